#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "attr/info.h"
#include "comm/comm.h"

// Where in the machine this process may run, by hwloc, which is loaded only when one of these needs it.
// A resource is named `hwloc://` and one of hwloc's types, such as `hwloc://NUMANode`; the prefix is optional.
namespace skein::runtime {

inline constexpr std::string_view shared_memory_resource = "mpi_shared_memory";

/// Splits by the instance of a resource, or the process set of that name, that each rank is confined to. The
/// communicator is null on a rank that is confined to none. Ranks on different nodes never share a resource.
Ref<Comm> split_by_resource(Comm& comm, std::string_view resource, int key);

/// Splits at the first level, from the top, that leaves this rank with fewer ranks than `comm` has, and names it.
/// The communicator is null if there is no such level.
std::pair<Ref<Comm>, std::string> split_by_next_level(Comm& comm, int key);

/// For each kind of resource, whether this process is confined to one instance.
Ref<attr::Info> describe_hardware();

}  // namespace skein::runtime
