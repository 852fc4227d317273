#pragma once

#include <span>

#include "base/place.h"

namespace skein::topo {

/// Lays a grid on the machine, so that few neighbours are on different nodes, then NUMA nodes, then caches. There are
/// `places` for as many ranks as the grid has cells; of those on other nodes only the node is looked at. Returns the
/// cell for `rank`, in row-major order. Ranks keep their order unless another is better.
int cell_for(int rank, std::span<const int> sizes, std::span<const int> periods, std::span<const Place> places);

}  // namespace skein::topo
