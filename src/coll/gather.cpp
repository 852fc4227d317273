// Gather, scatter and allgather.

#include "coll/choice.h"
#include "coll/circulant.h"
#include "coll/coll.h"
#include "coll/direct.h"
#include "coll/staged.h"
#include "coll/tree.h"

namespace skein::coll {
namespace {

bool is_root(const Team& team, int root) {
  return team.inter() ? root == root_here : root == team.rank;
}

/// Each rank sends to the root: one round, and each block moves once.
Task gather_directly(Team team, Buffer own, const Blocks& all, int root) {
  if (root == team.rank && !team.inter()) {
    team.copy(own, all[root]);
  } else if (root >= 0) {
    team.send(root, own);
  }
  for (int rank = 0; is_root(team, root) && rank < team.size; ++rank) {
    if (rank != root) {
      team.receive(rank, all[rank]);
    }
  }
  co_await team.round();
}

/// The reverse of `gather_directly`.
Task scatter_directly(Team team, const Blocks& all, Buffer own, int root) {
  for (int rank = 0; is_root(team, root) && rank < team.size; ++rank) {
    if (rank != root) {
      team.send(rank, all[rank]);
    }
  }
  if (root == team.rank && !team.inter()) {
    if (own.data == all.address) {
      co_await team.round();  // The root's block is about to replace the first.
    }
    team.copy(all[root], own);
  } else if (root >= 0) {
    team.receive(root, own);
  }
  co_await team.round();
}

/// ceil(log_k p) rounds, in which each rank passes on the blocks of its subtree as one message.
Task gather_up_tree(Team team, Buffer own, const Blocks& all, int root, int radix) {
  const Tree tree(team, root, radix);
  const std::size_t block = tree.is_root() ? all[0].size : own.size;
  const Buffer subtree = team.scratch(tree.span() * block);
  tree.for_each_child(
      [&](Tree::Child child) { team.receive(child.rank, subtree.slice(child.offset * block, child.span * block)); });
  team.copy(own, subtree.slice(0, block));
  co_await team.round();
  if (tree.is_root()) {
    for (int offset = 0; offset < team.size; ++offset) {
      team.copy(subtree.slice(offset * block, block), all[team.ahead(offset)]);
    }
  } else {
    team.send(tree.parent(), subtree);
    co_await team.round();
  }
}

/// The reverse of `gather_up_tree`.
Task scatter_down_tree(Team team, const Blocks& all, Buffer own, int root, int radix) {
  const Tree tree(team, root, radix);
  Buffer subtree = team.scratch(tree.span() * (tree.is_root() ? all[0].size : own.size));
  if (tree.is_root()) {
    for (int offset = 0; offset < team.size; ++offset) {
      team.copy(all[team.ahead(offset)], subtree.slice(offset * all[0].size, all[0].size));
    }
  } else {
    team.receive(tree.parent(), subtree, &subtree.size);
    co_await team.round();
  }
  const std::size_t block = subtree.size / tree.span();
  tree.for_each_child(
      [&](Tree::Child child) { team.send(child.rank, subtree.slice(child.offset * block, child.span * block)); });
  team.copy(tree.is_root() ? all[root] : subtree.slice(0, block), own);
  co_await team.round();
}

/// The blocks of an allgather as one stream: the program's own buffer if they are consecutive, and scratch if not.
class Stream {
 public:
  Stream(const Team& team, const Blocks& all) : parts(partition_of(team, team.size * all.count, all.counts)) {
    const void* first = all.address;
    if (!all.regular()) {
      for (int rank = 0; rank < team.size; ++rank) {
        apart_ = apart_ || all.displacements[rank] != all.displacements[0] + parts.start(rank);
      }
      first = displaced(first, all.displacements[0] * all.type->extent());
    }
    unit = all.type->size();
    whole = apart_ ? team.scratch(parts.total * unit) : all.type->buffer(first, parts.total);
  }

  Buffer part(int rank) const { return whole.slice(parts.start(rank) * unit, parts.length(rank) * unit); }

  void deliver(const Team& team, const Blocks& all) const {
    for (int rank = 0; apart_ && rank < team.size; ++rank) {
      team.copy(part(rank), all[rank]);
    }
  }

  Partition parts;
  Buffer whole;
  std::size_t unit;

 private:
  bool apart_ = false;
};

/// A gather to rank 0 (of the other group, on an intercommunicator), and a broadcast from there.
Task through_leader(Team team, Buffer own, const Stream& stream) {
  const bool leads = team.rank == 0;
  if (leads && !team.inter()) {
    team.copy(own, stream.part(0));
  } else {
    team.send(0, own);
  }
  for (int rank = team.inter() ? 0 : 1; leads && rank < team.size; ++rank) {
    team.receive(rank, stream.part(rank));
  }
  co_await team.round();
  co_await bcast(team.inter() ? team.local() : team, stream.whole, 0);
}

Task as_stream(Team team, Buffer own, const Blocks& all, Goal goal) {
  const Stream stream(team, all);
  if (goal == Goal::staged) {
    co_await staged::allgather(team, own, stream.whole, stream.parts, stream.unit);
  } else if (goal == Goal::crowd) {
    co_await through_leader(team, own, stream);
  } else {
    co_await circulant_allgather(team, own, stream.whole, stream.parts, stream.unit);
  }
  stream.deliver(team, all);
}

/// `regular` is the same on every rank, but only the root can tell it from the blocks.
Choice choose_rooted(const Team& team, Name name, std::size_t block, bool regular) {
  return regular && !team.inter() ? choose(team, name, block) : Choice{Goal::bandwidth, 0};
}

}  // namespace

Task gather(Team team, Buffer own, const Blocks& all, int root, bool regular) {
  const Choice choice = choose_rooted(team, Name::gather, own.size, regular);
  return choice.goal == Goal::staged      ? staged::gather(team, own, all, root)
         : choice.goal == Goal::bandwidth ? gather_directly(team, own, all, root)
                                          : gather_up_tree(team, own, all, root, choice.radix);
}

Task scatter(Team team, const Blocks& all, Buffer own, int root, bool regular) {
  const Choice choice = choose_rooted(team, Name::scatter, own.size, regular);
  return choice.goal == Goal::staged      ? staged::scatter(team, all, own, root)
         : choice.goal == Goal::bandwidth ? scatter_directly(team, all, own, root)
                                          : scatter_down_tree(team, all, own, root, choice.radix);
}

Task allgather(Team team, Buffer own, const Blocks& all) {
  if (own.data == all.address && own.data != nullptr && !team.inter()) {
    team.copy(own, all[team.rank]);  // Before the first block arrives in its place.
    own = all[team.rank];
  }
  std::int64_t most = all.regular() ? all.count : 0;
  std::int64_t total = most * team.size;
  for (int rank = 0; !all.regular() && rank < team.size; ++rank) {
    most = std::max(most, all.counts[rank]);
    total += all.counts[rank];
  }
  const std::size_t unit = all.type->size();
  const Choice choice = team.inter() ? Choice{Goal::crowd} : choose(team, Name::allgather, total * unit / team.size);
  if (choice.goal != Goal::direct) {
    return as_stream(team, own, all, choice.goal);
  }
  return direct::or_else(
      team, choice, [=, &all](Team on, Hall& hall) { return direct::allgather(on, hall, own, all, most * unit); },
      [=, &all](Team on) { return allgather(on, own, all); });
}

}  // namespace skein::coll
