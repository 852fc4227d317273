#pragma once

#include "coll/team.h"

namespace skein::coll {

/// What a collective's algorithm is chosen for, numbered as in `SKEIN_COLLECTIVES`.
enum class Goal {
  latency = 1,  ///< Few rounds.
  bandwidth,    ///< Few bytes through any one rank.
  crowd,        ///< Few turns on a core, which each round costs when ranks outnumber cores.
};

struct Choice {
  Goal goal;
  /// How many ranks meet in one round of a tree.
  int radix;
};

/// Chooses from values that are equal on every rank. `bytes` is the size of one rank's contribution or block.
inline Choice choose(const Team& team, Name name, std::size_t bytes) {
  struct Rule {
    std::size_t large;          // Blocks from this size on need bandwidth,
    std::size_t large_crowded;  // or from this size, where ranks outnumber cores,
    int ranks;                  // if there are this many ranks.
    int always_up_to;           // With this few ranks the bandwidth algorithm is also the quickest.
  };
  constexpr std::size_t never = SIZE_MAX;
  const engine::Engine& engine = team.run().context().engine();
  const bool crowded = team.run().context().channel().members().crowded && team.size > 2;
  const auto rule = [&]() -> Rule {
    switch (name) {
      // clang-format off
      case Name::bcast:
      case Name::reduce:         return {64 << 10, never,    3, 0};
      case Name::allreduce:      return {32 << 10, 64 << 10, 2, 0};
      case Name::reduce_scatter: return {0,        16 << 10, 2, 2};
      case Name::allgather:      return {0,        4 << 10,  2, 2};
      case Name::gather:
      case Name::scatter:        return {4 << 10,  0,        2, 16};
      case Name::alltoall:       return {256,      128,      2, crowded ? 4 : 32};
      case Name::scan:           return {256 << 10, 0,       3, 0};
      default:                   return {never,    never,    0, 0};
        // clang-format on
    }
  }();
  const bool large = team.size <= rule.always_up_to ||
                     (team.size >= rule.ranks && bytes >= (crowded ? rule.large_crowded : rule.large));
  const auto forced = static_cast<Goal>(engine.settings().collectives);
  const Goal goal = forced != Goal{} ? forced : large ? Goal::bandwidth : crowded ? Goal::crowd : Goal::latency;
  return {goal, goal == Goal::crowd ? 64 : bytes <= 1024 ? 4 : 2};
}

}  // namespace skein::coll
