#include "boot/host.h"

#include <sched.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"

namespace skein::boot {
namespace {

/// Version 2 keeps the quota and its period in one file, and version 1 in two. No limit is "max" or -1.
std::optional<int> quota_of(const std::string& folder, bool version_2) {
  const std::string limit = read_file(folder + (version_2 ? "/cpu.max" : "/cpu.cfs_quota_us")).value_or("");
  char* rest = nullptr;
  const long quota = std::strtol(limit.c_str(), &rest, 10);
  if (quota <= 0) {
    return std::nullopt;
  }
  const std::string period_text = version_2 ? rest : read_file(folder + "/cpu.cfs_period_us").value_or("");
  const long period = std::max(1L, std::strtol(period_text.c_str(), nullptr, 10));
  return (quota + period - 1) / period;
}

}  // namespace

std::string host_name() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

std::uint64_t node_identity() {
  struct stat network {};
  ::stat("/proc/self/ns/net", &network);
  return std::hash<std::string>()(read_file("/proc/sys/kernel/random/boot_id").value_or(host_name())) ^ network.st_ino;
}

// A bitset and the kernel's mask are both arrays of words, with the lowest bit first.
CpuMask cpu_mask() {
  CpuMask mask;
  ::sched_getaffinity(0, sizeof mask, reinterpret_cast<cpu_set_t*>(&mask));
  return mask;
}

void bind_to(const CpuMask& mask) {
  ::sched_setaffinity(0, sizeof mask, reinterpret_cast<const cpu_set_t*>(&mask));
}

int usable_cpus(const CpuMask& mask) {
  const int cpus = std::max<int>(1, mask.count());
  return std::min(cpus, cpu_quota(read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup").value_or(cpus));
}

void visit_cpu(int turn) {
  const CpuMask mask = cpu_mask();
  if (mask.none()) {
    return;
  }
  int cpu = -1;
  for (long left = turn % mask.count(); left >= 0;) {
    left -= mask[++cpu] ? 1 : 0;
  }
  bind_to(CpuMask().set(cpu));
  bind_to(mask);
}

std::optional<int> cpu_quota(std::string_view membership, const std::string& mount_point) {
  std::optional<int> least;
  while (!membership.empty()) {
    // Each line is "id:controllers:path", with no controllers named in version 2.
    std::string_view line = membership.substr(0, membership.find('\n'));
    membership.remove_prefix(std::min(membership.size(), line.size() + 1));
    line.remove_prefix(line.find(':') + 1);
    const std::string controllers(line.substr(0, line.find(':')));
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) {
      continue;
    }
    const std::string root = controllers.empty() ? mount_point : mount_point + "/cpu";
    std::string folder = root;
    folder.append(line.substr(line.find(':') + 1));
    while (folder.size() >= root.size()) {
      if (const std::optional<int> quota = quota_of(folder, controllers.empty())) {
        least = std::min(*quota, least.value_or(*quota));
      }
      folder.resize(folder.rfind('/'));
    }
  }
  return least;
}

}  // namespace skein::boot
