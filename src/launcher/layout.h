#pragma once

#include <cstdint>
#include <vector>

#include "launcher/plan.h"

namespace skein::launcher {

/// Which node runs each rank. Every node works out the same from the plan, so nothing is sent for each rank.
struct Layout {
  /// `rooms` has each node's count of ranks for a host that is named once, with none.
  Layout(const Plan& plan, const std::vector<std::int64_t>& rooms);

  std::vector<int> counts;  ///< Of each program's ranks.
  std::vector<int> nodes;   ///< For each rank, an index into `Plan::nodes`.
  int slots = 0;            ///< How many ranks the job's hosts have room for, or zero if it names none.
};

/// Fills in `Plan::nodes` and `Host::node`. Nodes that can get no rank are left out, given `room` on this one.
void number_nodes(Plan& plan, int room);

}  // namespace skein::launcher
