#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/settings.h"
#include "dpm/unforked.h"

namespace skein::dpm {

/// The names that this user's programs have published. Each is a file in a private directory, which holds the port's
/// name and which its publisher keeps locked; so a file that is not locked is a dead process's.
class Names {
 public:
  explicit Names(const Settings& settings) : settings_(settings) {}

  void publish(std::string_view service, std::string_view port);
  void unpublish(std::string_view service, std::string_view port);
  /// Also purges the names of processes that have ended.
  std::string lookup(std::string_view service) const;
  void withdraw_all();

 private:
  std::string directory() const;
  std::string path_of(std::string_view service) const;

  const Settings& settings_;
  std::mutex mutex_;
  std::map<std::string, Unforked> published_;  // By path.
};

}  // namespace skein::dpm
