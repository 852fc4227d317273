#include "coll/choice.h"
#include "coll/circulant.h"
#include "coll/coll.h"
#include "coll/direct.h"
#include "coll/staged.h"
#include "coll/tree.h"

namespace skein::coll {
namespace {

/// ceil(log_k p) rounds, in each of which a rank sends the message up to k - 1 times.
Task down_tree(Team team, Buffer data, int root, int radix) {
  const Tree tree(team, root, radix);
  if (!tree.is_root()) {
    team.receive(tree.parent(), data, &data.size);  // Only what came is passed on, should this buffer be larger.
    co_await team.round();
  }
  tree.for_each_child([&](Tree::Child child) { team.send(child.rank, data); });
  co_await team.round();
}

/// A scatter down a binomial tree and an allgather (van de Geijn): 2 ceil(log2 p) rounds, and no rank sends more than
/// twice the message.
Task scatter_and_gather(Team team, Buffer data, int root) {
  const Tree tree(team, root, 2);
  const Partition parts{static_cast<std::int64_t>(data.size), team.size};
  if (!tree.is_root()) {
    parts.for_range(team.rank, tree.span(),
                    [&](auto start, auto length) { team.receive(tree.parent(), data.slice(start, length)); });
    co_await team.round();
  }
  tree.for_each_child([&](Tree::Child child) {
    parts.for_range(child.rank, child.span,
                    [&](auto start, auto length) { team.send(child.rank, data.slice(start, length)); });
  });
  co_await team.round();
  const Buffer own = data.slice(parts.start(team.rank), parts.length(team.rank));
  co_await circulant_allgather(team, own, data, parts, 1, root);
}

Task across(Team team, Buffer data, int root) {
  if (root == root_here) {
    team.send(0, data);
  } else if (root != proc_null && team.rank == 0) {
    team.receive(root, data);
  }
  co_await team.round();
  if (root >= 0) {
    co_await bcast(team.local(), data, 0);
  }
}

}  // namespace

Task bcast(Team team, Buffer data, int root) {
  if (team.inter()) {
    return across(team, data, root);
  }
  switch (const Choice choice = choose(team, Name::bcast, data.size); choice.goal) {
    case Goal::staged:
      return staged::bcast(team, data, root);
    case Goal::direct:
      return direct::or_else(
          team, choice, [=](Team on, Hall& hall) { return direct::bcast(on, hall, data, root); },
          [=](Team on) { return bcast(on, data, root); });
    case Goal::bandwidth:
      return scatter_and_gather(team, data, root);
    default:
      return down_tree(team, data, root, choice.radix);
  }
}

}  // namespace skein::coll
