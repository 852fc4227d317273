#include "base/settings.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>

#include "base/error.h"

namespace skein {
namespace {

constexpr std::array table = {
    Setting{"SKEIN_EAGER_LIMIT", &Settings::eager_limit, 65536, -1, 1 << 23,
            "The largest standard send, in bytes, that completes with no matching receive. With -1 every send waits, "
            "which exposes programs that rely on buffering."},
    Setting{"SKEIN_UNEXPECTED_MB", &Settings::unexpected_mb, 128, 0, 1 << 24,
            "Megabytes of messages with no matching receive that a rank buffers before it holds their senders back."},
    Setting{"SKEIN_CROSS_MEMORY", &Settings::cross_memory, 1, 0, 1,
            "Whether a receiver may read a large message from the memory of a sender that has gone off to compute."},
    Setting{"SKEIN_RING_RECORDS", &Settings::ring_records, 256, 1, 256,
            "How many fragments may wait in one ring. Small values exercise back-pressure."},
    Setting{"SKEIN_COLLECTIVES", &Settings::collectives, 0, 0, 5,
            "Forces the algorithms for small messages (1), large messages (2), crowded cores (3), shared memory (4) or "
            "a stage for each level of the machine (5) on every collective. It must be the same on all ranks."},
    Setting{"SKEIN_REORDER", &Settings::reorder, 0, 0, 1,
            "Whether `MPI_Cart_create` heeds `reorder`, and renumbers the ranks so that neighbours share a node and a "
            "cache. It must be the same on all ranks."},
    Setting{"SKEIN_SPIN_US", &Settings::spin_us, 10, 0, 1'000'000'000,
            "Microseconds for which a waiting rank spins before it yields its core. Ranks that outnumber the cores "
            "never spin."},
    Setting{"SKEIN_YIELD_US", &Settings::yield_us, 2000, 0, 1'000'000'000,
            "Microseconds for which a waiting rank then yields before it sleeps."},
    Setting{"SKEIN_LINK_TIMEOUT", &Settings::link_timeout, 300, 0, 1'000'000,
            "Seconds for which another node may be unreachable before the job ends. `mpirun` warns after a tenth "
            "of that. With 0 it waits for ever."},
    Setting{"SKEIN_FAN_OUT", &Settings::fan_out, 32, 1, 1'000'000,
            "How many hosts `mpirun`, and then each of those, logs in to. Raise it above the count of hosts if they "
            "cannot log in to each other."},
};

struct TextSetting {
  const char* variable;
  std::string_view form;
  bool (*take)(Settings&, std::string_view);  ///< False if the text does not have the form.
  std::string_view description;
};

template <std::string Settings::*field>
bool take_text(Settings& settings, std::string_view given) {
  settings.*field = given;
  return true;
}

bool take_transport(Settings& settings, std::string_view given) {
  settings.force_ofi = given == "ofi";
  return settings.force_ofi || given == "auto";
}

bool take_ports(Settings& settings, std::string_view given) {
  const std::vector<std::string> ends = split(given, '-');
  const auto [first, last] = settings.ports = {to_integer(ends[0]).value_or(0), to_integer(ends.back()).value_or(0)};
  return ends.size() == 2 && 0 < first && first <= last && last <= 65535;
}

constexpr std::array text_table = {
    TextSetting{"SKEIN_TRANSPORT", "auto or ofi", take_transport,
                "With `ofi`, the ranks of one node use libfabric too, instead of shared memory."},
    TextSetting{"SKEIN_PROVIDER", "a name", take_text<&Settings::provider>,
                "The libfabric provider to use, instead of the best one present."},
    TextSetting{"SKEIN_INTERFACE", "a list", take_text<&Settings::interface>,
                "The interfaces that may be used between nodes, best first, by name or subnet: `ib0,10.1.0.0/16`. "
                "After a leading `^`, those that may not."},
    TextSetting{"SKEIN_PORTS", "a range of ports, such as 50000-50999", take_ports,
                "The TCP ports that Skein may listen on, for a firewall."},
    TextSetting{"SKEIN_NAMES_DIR", "a folder", take_text<&Settings::names_dir>,
                "Where `MPI_Publish_name` keeps names. Jobs on different nodes need one that they share."},
    TextSetting{"SKEIN_REMOTE_SHELL", "a command", take_text<&Settings::remote_shell>,
                "What `mpirun` reaches other hosts with, instead of `ssh`, or of `srun` in a Slurm allocation."},
};

std::int64_t parse(const Setting& setting, std::string_view given) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(given.begin(), given.end(), value);
  if (error != std::errc{} || end != given.end() || value < setting.least || value > setting.most) {
    fail(Errc::arg, "{} is \"{}\", but must be a whole number from {} to {}", setting.variable, given, setting.least,
         setting.most);
  }
  return value;
}

void assign(Settings& settings, std::string_view variable, std::string_view given) {
  const auto* const numeric = std::ranges::find(table, variable, &Setting::variable);
  const auto* const textual = std::ranges::find(text_table, variable, &TextSetting::variable);
  if (numeric != table.end()) {
    settings.*numeric->value = parse(*numeric, given);
  } else if (textual == text_table.end()) {
    fail(Errc::arg, "{:?} is no setting: a line is NAME=VALUE", variable);
  } else if (!textual->take(settings, given)) {
    fail(Errc::arg, "{} is \"{}\", but must be {}", variable, given, textual->form);
  }
}

void read_site_file(Settings& settings) {
  const std::string named = variable("SKEIN_SETTINGS_FILE");
  const std::string path(named.empty() ? "/etc/skein.conf" : named);
  const std::optional<std::string> contents = read_file(path);
  if (!contents && (errno != ENOENT || !named.empty())) {
    fail_system(text("cannot read the settings in {:?}", path));
  }
  int number = 0;
  for (const std::string_view whole : split(contents.value_or(""), '\n')) {
    ++number;
    const std::string_view line = trimmed(whole.substr(0, whole.find('#')));
    const std::size_t sign = line.find('=');
    try {
      if (!line.empty()) {
        assign(settings, sign == line.npos ? text("{} ...", line) : trimmed(line.substr(0, sign)),
               trimmed(line.substr(sign + 1)));
      }
    } catch (const Error& error) {
      fail(error.code(), "{}:{}: {}", path, number, error.what());
    }
  }
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings{};
  for (const Setting& setting : table) {
    settings.*setting.value = setting.standard;
  }
  read_site_file(settings);
  const auto take = [&](const auto& setting) {
    if (const std::string given = variable(setting.variable); !given.empty()) {
      assign(settings, setting.variable, given);
    }
  };
  std::ranges::for_each(table, take);
  std::ranges::for_each(text_table, take);
  return settings;
}

std::span<const Setting> all_settings() {
  return table;
}

std::string describe_settings() {
  std::string rows = "| Variable | Default | Range | Meaning |\n|---|---|---|---|\n";
  for (const Setting& setting : table) {
    rows += text("| `{}` | {} | {} to {} | {} |\n", setting.variable, setting.standard, setting.least, setting.most,
                 setting.description);
  }
  for (const TextSetting& setting : text_table) {
    rows += text("| `{}` | | {} | {} |\n", setting.variable, setting.form, setting.description);
  }
  return rows;
}

}  // namespace skein
