#include "topo/cartesian.h"

#include "comm/construct.h"
#include "topo/reorder.h"

namespace skein::topo {
namespace {

/// Where `position` lies on `axis`, or -1 if it is off the end.
int place_on(const Cartesian::Axis& axis, std::int64_t position) {
  if (position >= 0 && position < axis.size) {
    return static_cast<int>(position);
  }
  return axis.periodic ? static_cast<int>((position % axis.size + axis.size) % axis.size) : -1;
}

/// Many programs pass `reorder` and go on using their old rank, so it takes a setting too.
bool may_reorder(const Comm& parent) {
  return parent.engine().settings().reorder != 0;
}

}  // namespace

Cartesian::Cartesian(std::vector<Axis> axes, int rank)
    : Topology(Kind::cartesian), axes_(std::move(axes)), rank_(rank) {
  int stride = 1;
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
    axis->stride = stride;
    axis->coordinate = rank / stride % axis->size;
    stride *= axis->size;
  }
  neighbours_.reserve(2 * axes_.size());
  for (int direction = 0; direction < dimensions(); ++direction) {
    neighbours_.push_back(shifted(direction, -1));
    neighbours_.push_back(shifted(direction, 1));
  }
}

int Cartesian::size_of(std::span<const int> sizes, int limit) {
  std::int64_t total = 1;
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    if (sizes[index] <= 0) {
      fail(Errc::dims, "dims[{}] is {}, but must be positive", index, sizes[index]);
    }
    total *= sizes[index];
    if (total > limit) {
      fail(Errc::arg, "the grid has {}{} ranks, but the communicator has {}",
           index + 1 < sizes.size() ? "at least " : "", total, limit);
    }
  }
  return static_cast<int>(total);
}

void Cartesian::coordinates_of(int rank, std::span<int> coordinates) const {
  for (std::size_t index = 0; index < std::min(coordinates.size(), axes_.size()); ++index) {
    coordinates[index] = rank / axes_[index].stride % axes_[index].size;
  }
}

int Cartesian::rank_at(std::span<const int> coordinates) const {
  int rank = 0;
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    const int place = place_on(axes_[index], coordinates[index]);
    if (place < 0) {
      fail(Errc::arg, "coords[{}] is {}, but that dimension has size {} and is not periodic", index, coordinates[index],
           axes_[index].size);
    }
    rank += place * axes_[index].stride;
  }
  return rank;
}

int Cartesian::shifted(int direction, std::int64_t steps) const {
  if (direction < 0 || direction >= dimensions()) {
    fail(dimensions() == 0 ? Errc::topology : Errc::arg, "the direction is {}, but the grid has {} dimensions",
         direction, dimensions());
  }
  const Axis& axis = axes_[direction];
  const int place = place_on(axis, axis.coordinate + steps);
  return place < 0 ? proc_null : rank_ + (place - axis.coordinate) * axis.stride;
}

Ref<Comm> Cartesian::sub_grid(Comm& comm, std::span<const int> remain) const {
  std::vector<Axis> kept;
  std::vector<int> ranks = {rank_};
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    if (remain[index] != 0) {
      const Axis& axis = kept.emplace_back(axes_[index]);
      std::vector<int> wider;
      for (const int rank : ranks) {
        for (int place = 0; place < axis.size; ++place) {
          wider.push_back(rank + (place - axis.coordinate) * axis.stride);
        }
      }
      ranks = std::move(wider);
    }
  }
  Ref<Comm> sub = comm::create(comm, *include(comm.group(), ranks));
  sub->topology = make<Cartesian>(std::move(kept), sub->rank());
  return sub;
}

int map_cartesian(const Comm& parent, std::span<const int> sizes, std::span<const int> periods) {
  const int size = Cartesian::size_of(sizes, parent.size());
  if (parent.rank() >= size || !may_reorder(parent)) {
    return parent.rank() < size ? parent.rank() : undefined;
  }
  std::vector<Place> places(size);
  for (int rank = 0; rank < size; ++rank) {
    places[rank] = parent.channel().members().places[parent.local_addresses().process(rank)];
  }
  return cell_for(parent.rank(), sizes, periods, places);
}

Ref<Comm> create_cartesian(Comm& parent, std::span<const int> sizes, std::span<const int> periods, bool reorder) {
  Ref<Comm> grid;
  if (reorder && may_reorder(parent)) {
    const int cell = map_cartesian(parent, sizes, periods);
    grid = comm::split(parent, cell == undefined ? undefined : 0, cell);
  } else {
    grid = comm::prefix(parent, Cartesian::size_of(sizes, parent.size()));
  }
  if (grid) {
    std::vector<Cartesian::Axis> axes(sizes.size());
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      axes[index] = {sizes[index], periods[index] != 0};
    }
    grid->topology = make<Cartesian>(std::move(axes), grid->rank());
  }
  return grid;
}

}  // namespace skein::topo
