#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/place.h"
#include "boot/host.h"

struct hwloc_topology;

namespace skein::launcher {

using Cpus = boot::CpuMask;

enum class Level : std::uint8_t { thread, core, l1, l2, l3, numa, package, node };

/// What placement needs to know of hwloc's view of a machine.
class Machine {
 public:
  /// This machine, within the inherited CPU mask and cgroup.
  static Machine detect();
  Machine(hwloc_topology* topology, const Cpus& allowed);

  /// False if hwloc was told to imagine another machine, to which no process can be bound.
  bool real() const { return real_; }
  const Cpus& allowed() const { return allowed_; }
  /// All the objects of a level, in hwloc's order.
  const std::vector<Cpus>& objects(Level level) const { return objects_[static_cast<int>(level)]; }
  /// Those that reach into `region`, cut down to it.
  std::vector<Cpus> objects(Level level, const Cpus& region) const;

  /// Where a process with this binding runs.
  Place place_of(int node, const Cpus& binding) const;

  /// As in "[BB/..][../..] cpus 0,4": brackets hold a package, and slashes part its cores.
  std::string draw(const Cpus& binding) const;

 private:
  std::array<std::vector<Cpus>, static_cast<int>(Level::node) + 1> objects_;
  Cpus allowed_;
  bool real_;
};

}  // namespace skein::launcher
