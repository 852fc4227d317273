#include "launcher/machine.h"

#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>

#include "base/error.h"

namespace skein::launcher {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Cpus cpus_of(hwloc_const_bitmap_t bitmap) {
  Cpus cpus;
  for (int cpu = hwloc_bitmap_first(bitmap); cpu != -1; cpu = hwloc_bitmap_next(bitmap, cpu)) {
    cpus.set(cpu);
  }
  return cpus;
}

}  // namespace

Machine Machine::detect() {
  // Plug-ins, and the x86 back end that visits every CPU, take most of hwloc's time and add nothing that we use.
  constexpr const char* plugins = "HWLOC_PLUGINS_PATH";
  const std::optional<std::string> users =
      std::getenv(plugins) != nullptr ? std::optional(variable(plugins)) : std::nullopt;
  ::setenv(plugins, "", 1);
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) {
    fail_system("cannot start hwloc");
  }
  static_cast<void>(users ? ::setenv(plugins, users->c_str(), 1) : ::unsetenv(plugins));  // The ranks inherit it.
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(topology, hwloc_topology_destroy);
  hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  const Bitmap mask(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (hwloc_topology_load(topology) != 0 || hwloc_get_cpubind(topology, mask.get(), HWLOC_CPUBIND_THREAD) != 0) {
    fail_system("hwloc cannot describe this machine");
  }
  return {topology, cpus_of(mask.get())};
}

Machine::Machine(hwloc_topology* topology, const Cpus& allowed)
    : allowed_(allowed & cpus_of(hwloc_topology_get_topology_cpuset(topology))),
      real_(hwloc_topology_is_thissystem(topology) != 0) {
  constexpr std::array types = {HWLOC_OBJ_PU,      HWLOC_OBJ_CORE,     HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE,
                                HWLOC_OBJ_L3CACHE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_PACKAGE, HWLOC_OBJ_MACHINE};
  for (std::size_t level = 0; level < types.size(); ++level) {
    Cpus seen;
    for (hwloc_obj_t at = nullptr; (at = hwloc_get_next_obj_by_type(topology, types[level], at)) != nullptr;) {
      // A second kind of memory is a NUMA node over the same CPUs, or over none.
      const Cpus cpus = cpus_of(at->cpuset) & ~seen;
      if (cpus.any()) {
        objects_[level].push_back(cpus);
        seen |= cpus;
      }
    }
  }
  // Some virtual machines show neither cores nor packages.
  for (const auto& [level, stand_in] : {std::pair(Level::core, Level::thread), {Level::package, Level::node}}) {
    if (objects(level).empty()) {
      objects_[static_cast<int>(level)] = objects(stand_in);
    }
  }
}

std::vector<Cpus> Machine::objects(Level level, const Cpus& region) const {
  std::vector<Cpus> parts;
  for (const Cpus& object : objects(level)) {
    if ((object & region).any()) {
      parts.push_back(object & region);
    }
  }
  return parts;
}

Place Machine::place_of(int node, const Cpus& binding) const {
  const auto around = [&](Level level) {
    const std::vector<Cpus>& all = objects(level);
    const auto object = std::ranges::find_if(all, [&](const Cpus& cpus) { return (cpus & binding) == binding; });
    return static_cast<std::int16_t>(object == all.end() ? -1 : object - all.begin());
  };
  return {node, around(Level::numa), around(objects(Level::l3).empty() ? Level::l2 : Level::l3)};
}

std::string Machine::draw(const Cpus& binding) const {
  std::string picture;
  const Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const Cpus& package : objects(Level::package)) {
    picture += '[';
    for (const Cpus& core : objects(Level::core, package)) {
      for (std::size_t cpu = 0, left = core.count(); left > 0; left -= core[cpu++] ? 1 : 0) {
        if (core[cpu] && binding[cpu]) {
          picture += 'B';
          hwloc_bitmap_set(bitmap.get(), cpu);
        } else if (core[cpu]) {
          picture += '.';
        }
      }
      picture += '/';
    }
    picture.back() = ']';
  }
  std::string list(hwloc_bitmap_list_snprintf(nullptr, 0, bitmap.get()), '\0');
  hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, bitmap.get());
  return text("{} cpus {}", picture, list);
}

}  // namespace skein::launcher
