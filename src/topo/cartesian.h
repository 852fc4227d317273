#pragma once

#include <span>
#include <vector>

#include "comm/comm.h"

namespace skein::topo {

/// A grid whose ranks are numbered in row-major order, as one of them sees it.
class Cartesian final : public Topology {
 public:
  struct Axis {
    int size;
    bool periodic;
    /// This rank's position along it, and how far apart in rank its neighbours are.
    int coordinate = 0;
    int stride = 0;
  };

  Cartesian(std::vector<Axis> axes, int rank);

  /// How many ranks a grid has. Throws unless its sizes are positive, and it fits in `limit` ranks.
  static int size_of(std::span<const int> sizes, int limit);

  int dimensions() const { return static_cast<int>(axes_.size()); }

  /// Fills in as many entries of each array as it has room for.
  void describe(std::span<int> sizes, int* periods, int* coordinates) const {
    for (std::size_t index = 0; index < std::min(sizes.size(), axes_.size()); ++index) {
      sizes[index] = axes_[index].size;
      periods[index] = axes_[index].periodic ? 1 : 0;
      coordinates[index] = axes_[index].coordinate;
    }
  }
  void coordinates_of(int rank, std::span<int> coordinates) const;
  int rank_at(std::span<const int> coordinates) const;
  /// The rank `steps` along an axis, or `proc_null` past an edge.
  int shifted(int direction, std::int64_t steps) const;

  coll::Neighbours neighbours() const override { return {neighbours_, neighbours_, true}; }

  /// The communicator of the sub-grid through this rank, along the axes that `remain`. It sends no message.
  Ref<Comm> sub_grid(Comm& comm, std::span<const int> remain) const;

 private:
  std::vector<Axis> axes_;
  int rank_;
  std::vector<int> neighbours_;
};

/// Null on the ranks that the grid has no room for. It sends no message, unless it reorders.
Ref<Comm> create_cartesian(Comm& parent, std::span<const int> sizes, std::span<const int> periods, bool reorder);
/// The rank that `create_cartesian` would give this one with `reorder`, or `undefined`.
int map_cartesian(const Comm& parent, std::span<const int> sizes, std::span<const int> periods);

}  // namespace skein::topo
