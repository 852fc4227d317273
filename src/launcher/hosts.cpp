#include "launcher/hosts.h"

#include <arpa/inet.h>
#include <strings.h>

#include <algorithm>

#include "base/error.h"
#include "base/socket.h"
#include "boot/host.h"
#include "launcher/words.h"

namespace skein::launcher {
namespace {

Host parse_host(const std::string& entry) {
  // The colons of an IPv6 address introduce no count.
  const Words parts = std::ranges::count(entry, ':') == 1 ? split(entry, ':') : Words{entry};
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == ':' || c == '@';
  };
  if (parts[0].empty() || parts[0][0] == '-' || !std::ranges::all_of(parts[0], allowed)) {
    fail(Errc::arg, "{:?} is not a host name", parts[0]);
  }
  return {parts[0], parts.size() == 2 ? std::optional(number(parts[1], "the slot count")) : std::nullopt};
}

/// Slurm's "a[01-02,7],b" is a01, a02, a7 and b.
void expand_nodes(const std::string& list, Words& names) {
  for (std::size_t at = 0; at < list.size();) {
    std::size_t end = at;
    for (bool inside = false; end < list.size() && (inside || list[end] != ','); ++end) {
      inside = list[end] == '[' || (inside && list[end] != ']');
    }
    const std::string name = list.substr(at, end - at);
    at = end + 1;
    const std::size_t open = name.find('[');
    const std::size_t close = name.find(']', open);
    if (close == std::string::npos) {
      names.push_back(name);
      continue;
    }
    for (const std::string& range : split(name.substr(open + 1, close - open - 1), ',')) {
      const Words ends = split(range, '-');
      const int last = number(ends.back(), "a number in SLURM_JOB_NODELIST", 0);
      for (long n = number(ends[0], "a number in SLURM_JOB_NODELIST", 0); n <= last; ++n) {
        expand_nodes(text("{}{:0{}}{}", name.substr(0, open), n, ends[0].size(), name.substr(close + 1)), names);
      }
    }
  }
}

/// `tasks` is as in "4(x2),1".
std::vector<Host> slurm_hosts(const std::string& list, const std::string& tasks) {
  Words names;
  expand_nodes(list, names);
  std::vector<Host> hosts;
  for (const std::string& name : names) {
    hosts.push_back(parse_host(name));
  }
  auto host = hosts.begin();
  for (const std::string& run : tasks.empty() ? Words() : split(tasks, ',')) {
    const Words parts = split(run.substr(0, run.find(')')), 'x');
    const char* what = "a count in SLURM_TASKS_PER_NODE";
    for (int left = parts.size() > 1 ? number(parts[1], what) : 1; left > 0 && host != hosts.end(); --left) {
      host++->slots = number(run.substr(0, run.find('(')), what);
    }
  }
  return hosts;
}

}  // namespace

bool is_this_machine(const std::string& name) {
  const auto same = [](const std::string& a, const std::string& b) { return ::strcasecmp(a.c_str(), b.c_str()) == 0; };
  const std::string own = boot::host_name();
  const std::string first_label = split(name, '.')[0];
  in_addr address{};
  const bool loopback = name == "::1" || (first_label == "127" && ::inet_pton(AF_INET, name.c_str(), &address) == 1);
  // Either name may lack the domain.
  return loopback || same(first_label, "localhost") || same(name, own) || same(first_label, own) ||
         same(name, split(own, '.')[0]) || name == variable("SLURMD_NODENAME") ||
         (SocketAddress::ip(name) && std::ranges::count(ip_addresses(), name) > 0);
}

std::vector<Host> with_a_slot_each(std::vector<Host> hosts) {
  for (Host& host : hosts) {
    host.slots = host.slots.value_or(1);
  }
  return hosts;
}

std::vector<Host> parse_host_list(std::string_view list) {
  std::vector<Host> hosts;
  std::ranges::transform(split(list, ','), std::back_inserter(hosts), parse_host);
  return with_a_slot_each(hosts);
}

std::vector<Host> read_host_file(const std::string& path) {
  std::vector<Host> hosts;
  for_each_line(path, [&](const Words& words) {
    Host& host = hosts.emplace_back(parse_host(words[0]));
    std::optional<int> most;
    for (std::size_t i = 1; i < words.size(); ++i) {
      const Words field = split(words[i], '=');
      if (field.size() == 2 && field[0] == "slots" && !host.slots) {
        host.slots = number(field[1], "the slot count");
      } else if (field.size() == 2 && (field[0] == "max_slots" || field[0] == "max-slots")) {
        most = number(field[1], field[0]);
      } else if (field.size() != 2 || field[0] != "ifhn") {  // MPICH needs telling what is found out here.
        fail(Errc::arg, "{:?} is unexpected: a line is HOST, HOST:N or HOST slots=N", words[i]);
      }
    }
    host.slots = host.slots ? host.slots : most;
  });
  if (hosts.empty()) {
    fail(Errc::arg, "{:?} names no host", path);
  }
  return hosts;
}

std::vector<Host> allocated_hosts() {
  if (const std::string list = variable("SLURM_JOB_NODELIST"); !list.empty()) {
    return slurm_hosts(list, variable("SLURM_TASKS_PER_NODE"));
  }
  const std::string file = variable("PBS_NODEFILE");
  return file.empty() ? std::vector<Host>() : with_a_slot_each(read_host_file(file));
}

}  // namespace skein::launcher
