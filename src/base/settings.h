#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/socket.h"

namespace skein {

/// The values in force. `all_settings` gives each its name, default, limits and description.
struct Settings {
  std::int64_t eager_limit;
  std::int64_t unexpected_mb;
  std::int64_t cross_memory;
  std::int64_t ring_records;
  std::int64_t collectives;
  std::int64_t reorder;
  std::int64_t spin_us;
  std::int64_t yield_us;
  std::int64_t link_timeout;
  std::int64_t fan_out;

  // These are given as text, and are empty by default.
  bool force_ofi;  ///< SKEIN_TRANSPORT=ofi
  std::string provider;
  std::string interface;
  PortRange ports;
  std::string names_dir;
  std::string remote_shell;

  /// The defaults, overridden by the site's file and then by the environment. Throws if a value is not allowed.
  static Settings from_environment();
};

/// One that takes a whole number.
struct Setting {
  const char* variable;
  std::int64_t Settings::*value;
  std::int64_t standard;
  std::int64_t least;
  std::int64_t most;
  std::string_view description;
};

std::span<const Setting> all_settings();

/// The table of settings, in Markdown, as the manual shows it.
std::string describe_settings();

}  // namespace skein
