#include "runtime/hardware.h"

#include <dlfcn.h>
#include <hwloc.h>

#include <algorithm>
#include <array>
#include <memory>

#include "comm/construct.h"
#include "comm/exchange.h"
#include "runtime/session.h"

namespace skein::runtime {
namespace {

constexpr std::string_view scheme = "hwloc://";

/// From the top down.
constexpr std::array levels = {HWLOC_OBJ_MACHINE,  HWLOC_OBJ_PACKAGE, HWLOC_OBJ_DIE,
                               HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE,
                               HWLOC_OBJ_L1CACHE,  HWLOC_OBJ_CORE,    HWLOC_OBJ_PU};

/// For each level: its name, whether the machine has it, and the instance that holds all of this process's CPUs.
struct Level {
  std::string name;
  bool present = false;
  int instance = undefined;
};
using Whereabouts = std::array<Level, levels.size()>;

/// Linking to hwloc would slow the start of every process, for calls that few make.
class Hwloc {
 public:
  Hwloc() : library_(dlopen(SKEIN_HWLOC_LIBRARY, RTLD_LAZY | RTLD_LOCAL)) {
    if (library_ == nullptr) {
      fail(Errc::other, "hwloc cannot be loaded: {}", dlerror());
    }
  }

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

 private:
  void* library_;  // It stays loaded, as its plug-ins do.
};

Whereabouts locate() {
  static const Hwloc hwloc;
  static const auto topology = [] {
    hwloc_topology_t loaded = nullptr;
    if (hwloc.function<decltype(hwloc_topology_init)>("hwloc_topology_init")(&loaded) != 0 ||
        hwloc.function<decltype(hwloc_topology_load)>("hwloc_topology_load")(loaded) != 0) {
      fail_system("hwloc cannot read the machine's topology");
    }
    return loaded;
  }();
  const auto object_at = hwloc.function<decltype(hwloc_get_obj_by_depth)>("hwloc_get_obj_by_depth");
  const auto within = hwloc.function<decltype(hwloc_bitmap_isincluded)>("hwloc_bitmap_isincluded");
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> cpus(
      hwloc.function<decltype(hwloc_bitmap_alloc)>("hwloc_bitmap_alloc")(),
      hwloc.function<decltype(hwloc_bitmap_free)>("hwloc_bitmap_free"));
  const bool bound = hwloc.function<decltype(hwloc_get_cpubind)>("hwloc_get_cpubind")(topology, cpus.get(),
                                                                                      HWLOC_CPUBIND_PROCESS) == 0;
  Whereabouts place;
  for (std::size_t index = 0; index < levels.size(); ++index) {
    Level& level = place[index];
    level.name = hwloc.function<decltype(hwloc_obj_type_string)>("hwloc_obj_type_string")(levels[index]);
    const int depth = hwloc.function<decltype(hwloc_get_type_depth)>("hwloc_get_type_depth")(topology, levels[index]);
    for (const hwloc_obj* object = object_at(topology, depth, 0); object != nullptr; object = object->next_cousin) {
      level.present = true;
      if (level.instance == undefined && (index == 0 || (bound && within(cpus.get(), object->cpuset) != 0))) {
        level.instance = static_cast<int>(object->logical_index);
      }
    }
  }
  return place;
}

/// Which instance of one of hwloc's resources this process is confined to on its node, or `undefined`.
int instance_of(std::string_view resource) {
  resource.remove_prefix(resource.starts_with(scheme) ? scheme.size() : 0);
  resource = same_but_for_case(resource, "socket")     ? "Package"
             : same_but_for_case(resource, "hwthread") ? "PU"
                                                       : resource;
  const Whereabouts place = locate();
  const auto* level = std::find_if(place.begin(), place.end(),
                                   [&](const Level& each) { return same_but_for_case(each.name, resource); });
  return level != place.end() ? level->instance : undefined;
}

int node_of(const Comm& comm) {
  const transport::Members& members = comm.channel().members();
  return members.places[members.own].node;
}

/// A number for this rank's job: the lowest peer that the communicator has of it.
int job_of(const Comm& comm) {
  const int job_size = Process::current()->job().size();
  int lowest = comm.channel().members().own;
  for (const auto& [group, addresses] :
       {std::pair(&comm.group(), &comm.local_addresses()), std::pair(&comm.peers(), &comm.peer_addresses())}) {
    for (int rank = 0; rank < group->size(); ++rank) {
      lowest = group->process(rank) < job_size ? std::min(lowest, addresses->process(rank)) : lowest;
    }
  }
  return lowest;
}

}  // namespace

Ref<Comm> split_by_resource(Comm& comm, std::string_view resource, int key) {
  const bool world = same_but_for_case(resource, Session::process_sets[0]);
  const bool self = same_but_for_case(resource, Session::process_sets[1]);
  const bool on_node = !world && !self;
  const int instance = resource.empty()                     ? undefined
                       : resource == shared_memory_resource ? 0
                       : world                              ? job_of(comm)
                       : self                               ? comm.channel().members().own
                                                            : instance_of(resource);
  // Every node numbers its instances from 0. Places are known to all, so all agree on whether that matters.
  const Ref<Comm> alike = comm::split(comm, instance, key);
  const std::span<const Place> places = comm.channel().members().places;
  const auto elsewhere = [&](const Place& place) { return place.node != places.front().node; };
  const bool again = alike && on_node && std::any_of(places.begin(), places.end(), elsewhere);
  return again ? comm::split(*alike, node_of(comm), 0) : alike;
}

std::pair<Ref<Comm>, std::string> split_by_next_level(Comm& comm, int key) {
  using Instances = std::array<int, levels.size()>;
  const Whereabouts place = locate();
  Instances own;
  std::transform(place.begin(), place.end(), own.begin(), [](const Level& level) { return level.instance; });
  own.front() = node_of(comm);
  const std::vector<Instances> all = comm::allgather(comm, own, true);
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (std::any_of(all.begin(), all.end(), [&](const Instances& other) { return other[level] != all[0][level]; })) {
      return {comm::split(comm, own[level], key), text("{}{}", scheme, place[level].name)};
    }
  }
  return {comm::split(comm, undefined, key), ""};
}

Ref<attr::Info> describe_hardware() {
  Ref<attr::Info> info = make<attr::Info>();
  for (const Level& level : locate()) {
    if (level.present) {
      info->set(text("{}{}", scheme, level.name), level.instance != undefined ? "true" : "false");
    }
  }
  return info;
}

}  // namespace skein::runtime
