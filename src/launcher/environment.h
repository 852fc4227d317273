#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "launcher/linkage.h"
#include "launcher/words.h"

namespace skein::launcher {

/// The variables that a rank starts with.
class Environment {
 public:
  /// Those of this process.
  Environment();

  std::string get(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  /// Sets each NAME=VALUE.
  void set(const Words& assignments);

  /// Makes the loader choose Skein's library for a program that was built against any MPI.
  void prefer_skein(const std::string& installation, const Linkage& program);
  /// Tells a process, and the wrapper scripts written for other launchers, where it stands.
  void identify(std::string_view address, int rank, int size, int local_rank, int local_size);

  const Words& assignments() const { return assignments_; }

 private:
  std::size_t find(std::string_view name) const;
  void prepend(std::string_view name, const std::string& path);

  Words assignments_;
};

/// Sets each NAME=VALUE in this process. One that it has already is kept, unless `replace` says otherwise.
void adopt_variables(const Words& assignments, bool replace);

}  // namespace skein::launcher
