#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skein::boot {

std::string host_name();

/// Equal for two processes if they can reach each other's abstract Unix sockets: they share a kernel and a network
/// namespace.
std::uint64_t node_identity();

/// Hardware threads, by the operating system's numbers. There is room for the most that Linux can be built for.
using CpuMask = std::bitset<8192>;

/// Those that this thread may run on.
CpuMask cpu_mask();
/// Lets this thread run on no others. It allocates nothing, and a sandbox that forbids it does no harm.
void bind_to(const CpuMask& mask);

/// How many CPUs this process can keep busy: those of the mask, capped by the quotas of its cgroups.
int usable_cpus(const CpuMask& mask = cpu_mask());

/// Moves this thread to the CPU of its mask whose turn it is, counting round and round, and leaves it free to move on.
void visit_cpu(int turn);

/// The tightest quota, in whole CPUs, on the cgroups listed in `membership` (as in /proc/self/cgroup) or above them.
std::optional<int> cpu_quota(std::string_view membership, const std::string& mount_point);

}  // namespace skein::boot
