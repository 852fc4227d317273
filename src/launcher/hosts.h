#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace skein::launcher {

/// One entry of a host list or a host file. A host may have several.
struct Host {
  std::string name;
  std::optional<int> slots;
  int node = 0;  ///< Its place in `Plan::nodes`.

  auto fields() { return std::tie(name, slots, node); }
};

/// Gives one slot to each entry that has no count.
std::vector<Host> with_a_slot_each(std::vector<Host> hosts);

/// Reads "a:2,b". An entry with no count has one slot.
std::vector<Host> parse_host_list(std::string_view list);

/// Reads lines such as "a slots=2" and "a:2".
std::vector<Host> read_host_file(const std::string& path);

/// The hosts that Slurm or PBS has given to this job, if either has.
std::vector<Host> allocated_hosts();

/// It is decided without DNS.
bool is_this_machine(const std::string& name);

}  // namespace skein::launcher
