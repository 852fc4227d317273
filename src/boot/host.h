#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skein::boot {

std::string host_name();

/// Equal for two processes if they can reach each other's abstract Unix sockets: they share a kernel and a network
/// namespace.
std::uint64_t node_identity();

/// How many CPUs this process can keep busy: those of its affinity mask, capped by the quotas of its cgroups.
int usable_cpus();

/// Moves this thread to the CPU of its mask whose turn it is, counting round and round, and leaves it free to move on.
void visit_cpu(int turn);

/// The tightest quota, in whole CPUs, on the cgroups listed in `membership` (as in /proc/self/cgroup) or above them.
std::optional<int> cpu_quota(std::string_view membership, const std::string& mount_point);

}  // namespace skein::boot
