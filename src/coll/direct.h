#pragma once

#include "coll/choice.h"
#include "coll/task.h"

// The collectives of a team on one node, through its hall. Each step is one round, in which all wait for all at once.
namespace skein::coll::direct {

/// One step.
Task barrier(Team team, Hall& hall);
/// The root posts the message once, a sheet in each step.
Task bcast(Team team, Hall& hall, Buffer data, int root);
/// Each rank posts its block, a sheet in each step, and reads all the others'. No block is longer than `longest`.
Task allgather(Team team, Hall& hall, Buffer own, const Blocks& all, std::size_t longest);
/// Each rank posts its equal blocks, a sheet in each step, and reads its own from each.
Task alltoall(Team team, Hall& hall, const Blocks& out, const Blocks& in);
/// Each rank of a grid posts its equal blocks in one step, and waits only for its `neighbours`.
Task grid_exchange(Team team, Hall& hall, std::span<const int> neighbours, const Blocks& out, bool same_to_all,
                   const Blocks& in);

// The reductions combine the ranks one after another, from `first` on. Every rank gets the result if `root` is -1.

/// Each rank posts the message, and each that wants the result reads them all.
Task reduce_whole(Team team, Hall& hall, const Reduction& reduction, const void* in, void* out, int root, int first);
/// Each rank reduces a slice of every sheet, and posts that in the next step: it reads under twice the message.
Task reduce_slices(Team team, Hall& hall, const Reduction& reduction, const void* in, void* out, int root, int first);

/// Tries to open the hall, if that is due for a call on `bytes`.
Task consider_opening(Team team, Hall& hall, std::size_t bytes);

template <class Direct, class Otherwise>
Task enter(Team team, Hall& hall, std::size_t bytes, Direct direct, Otherwise otherwise) {
  {
    Hall::Turn turn(hall, team);
    co_await team.round();
    if (!hall.open()) {
      co_await consider_opening(team, hall, bytes);
    }
    if (hall.open()) {
      co_await direct(team, hall);
      co_return;
    }
  }
  co_await otherwise(team.flat());
}

/// `direct(team, hall)` if the team has boards, and `otherwise(team)`, by messages, if not.
template <class Direct, class Otherwise>
Task or_else(Team team, const Choice& choice, Direct direct, Otherwise otherwise) {
  if (choice.hall == nullptr) {
    return otherwise(team.flat());
  }
  return !team.run().takes_turns() && choice.hall->open() ? direct(team, *choice.hall)
                                                          : enter(team, *choice.hall, choice.bytes, direct, otherwise);
}

}  // namespace skein::coll::direct
