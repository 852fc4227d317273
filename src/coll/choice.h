#pragma once

#include "coll/team.h"

namespace skein::coll {

/// What a collective's algorithm is chosen for, numbered as in `SKEIN_COLLECTIVES`.
enum class Goal {
  latency = 1,  ///< Few rounds.
  bandwidth,    ///< Few bytes through any one rank.
  crowd,        ///< Few turns on a core, which each round costs when ranks outnumber cores.
  direct,       ///< No messages, but posts in shared memory.
  staged,       ///< Little traffic between nodes, or between the parts of one.
};

struct Choice {
  Goal goal;
  /// How many ranks meet in one round of a tree.
  int radix;
  std::size_t bytes;
  /// For `direct`. It is null if this call may not use one.
  Hall* hall;
};

inline Goal forced(const Context& context) {
  return static_cast<Goal>(context.engine().settings().collectives);
}

/// When teams are divided within a node. Caches mean nothing to ranks that take turns on the cores.
inline Layout::Rules rules_for(const Context& context) {
  const transport::Members& members = context.channel().members();
  return forced(context) == Goal::staged ? Layout::Rules{members.places, 2, 4}
         : members.crowded               ? Layout::Rules{members.places, Layout::widest, Layout::widest}
                                         : Layout::Rules{members.places, 8, 16};
}

/// What a call's arguments allow.
struct Allowed {
  /// Whether domains may be combined in an order other than that of the ranks.
  bool any_order = true;
  bool direct = true;
};

/// Chooses from values that are equal on every rank. `bytes` is the size of one rank's contribution or block.
[[gnu::always_inline]] inline Choice choose(const Team& team, Name name, std::size_t bytes, Allowed allowed = {}) {
  struct Rule {
    // Blocks smaller than this go in stages,
    std::size_t nodes;  // between nodes,
    std::size_t parts;  // or between the parts of a node;
    // and else directly,
    std::size_t pair;   // between two ranks,
    std::size_t group;  // or among more.
    // The rest go by messages.
    std::size_t large;          // Blocks from this size on need bandwidth,
    std::size_t large_crowded;  // or from this size, where ranks outnumber cores,
    int ranks;                  // if there are this many ranks.
    int always_up_to;           // With this few ranks the bandwidth algorithm is also the quickest.
  };
  constexpr std::size_t any = SIZE_MAX;
  constexpr std::size_t never = SIZE_MAX;
  constexpr std::size_t kib = 1024;
  const Context& context = team.run().context();
  const bool crowded = team.crowded();
  const auto rule = [&]() -> Rule {
    // A leader holds a row for each rank of its node.
    const std::size_t row = std::min<std::size_t>(512, 64 * kib / team.size);
    switch (name) {
      // clang-format off
      case Name::barrier:        return {any,     any, any, any,      never,     never,    0, 0};
      case Name::bcast:
      case Name::reduce:         return {any,     any, 0,   any,      64 * kib,  never,    3, 0};
      case Name::allreduce:      return {any,     any, any, any,      32 * kib,  64 * kib, 2, 0};
      case Name::reduce_scatter: return {any,     0,   0,   0,        0,         16 * kib, 2, 2};
      case Name::allgather:      return {any,     any, any, any,      0,         4 * kib,  2, 2};
      case Name::gather:
      case Name::scatter:        return {4 * kib, 0,   0,   0,        4 * kib,   0,        2, 16};
      case Name::alltoall:       return {row,     0,   any, 64 * kib, 256,       128,      2, crowded ? 4 : 32};
      case Name::scan:           return {any,     0,   0,   0,        256 * kib, 0,        3, 0};
      default:  /* neighbour */  return {0,       0,   any, kib,      0,         0,        0, 0};
        // clang-format on
    }
  }();
  Goal goal = forced(context);
  const bool only_messages = goal != Goal{} && goal < Goal::direct;
  if (const Layout* layout = team.layout()) {
    const std::size_t parts = only_messages ? 0 : rule.parts;
    const bool in_stages = goal == Goal::staged || bytes < (layout->one_node ? parts : rule.nodes);
    if (layout->inner != nullptr && (allowed.any_order || layout->consecutive) && in_stages) {
      return {Goal::staged};
    }
    const std::size_t limit = team.size == 2 ? rule.pair : rule.group;
    const bool fits_hall = layout->one_node && team.size > 1 && team.size <= Layout::widest;
    if (!only_messages && allowed.direct && fits_hall && (goal == Goal{} ? bytes : 0) < limit) {
      // Small nonblocking calls overlap as messages, but would take turns in a hall.
      const bool overlaps = goal == Goal{} && team.run().takes_turns() && bytes <= (team.size == 2 ? 32 : 16 * kib);
      return {Goal::direct, 0, bytes, overlaps ? nullptr : team.run().hall(*layout, name)};
    }
  }
  if (!only_messages) {
    const bool large = team.size <= rule.always_up_to ||
                       (team.size >= rule.ranks && bytes >= (crowded ? rule.large_crowded : rule.large));
    goal = large ? Goal::bandwidth : crowded ? Goal::crowd : Goal::latency;
  }
  return {goal, goal == Goal::crowd ? 64 : bytes <= 1024 ? 4 : 2};
}

}  // namespace skein::coll
