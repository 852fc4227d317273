#include "coll/choice.h"
#include "coll/coll.h"
#include "coll/direct.h"
#include "coll/staged.h"
#include "coll/tree.h"

namespace skein::coll {
namespace {

/// Dissemination (Hensgen, Finkel and Manber): ceil(log_k p) rounds of up to k - 1 messages.
Task disseminate(Team team, int radix) {
  for (std::int64_t step = 1; step < team.size; step *= radix) {
    for (std::int64_t distance = step; distance < std::min<std::int64_t>(step * radix, team.size); distance += step) {
      team.send(team.ahead(static_cast<int>(distance)));
      team.receive(team.behind(static_cast<int>(distance)));
    }
    co_await team.round();
  }
}

/// Up a tree and down again: 2 (p - 1) messages in all. At the top, the two sides of an intercommunicator meet.
Task climb(Team team, int radix) {
  const Team side = team.inter() ? team.local() : team;
  const Tree tree(side, 0, radix);
  tree.for_each_child([&](Tree::Child child) { side.receive(child.rank); });
  co_await team.round();
  if (!tree.is_root()) {
    side.send(tree.parent());
    side.receive(tree.parent());
  } else if (team.inter()) {
    team.send(0);
    team.receive(0);
  }
  co_await team.round();
  tree.for_each_child([&](Tree::Child child) { side.send(child.rank); });
  co_await team.round();
}

}  // namespace

Task barrier(Team team) {
  if (team.inter()) {
    return climb(team, choose(team.local().flat(), Name::barrier, 0).radix);
  }
  switch (const Choice choice = choose(team, Name::barrier, 0); choice.goal) {
    case Goal::staged:
      return staged::barrier(team);
    case Goal::direct:
      return direct::or_else(team, choice, direct::barrier, barrier);
    case Goal::crowd:
      return climb(team, choice.radix);
    default:
      return disseminate(team, choice.radix);
  }
}

}  // namespace skein::coll
