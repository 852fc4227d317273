#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "base/posix.h"

namespace skein::boot {

/// A job that a rank asks for.
struct Spawn {
  struct Program {
    int ranks;
    std::vector<std::string> command;
    std::string directory;  ///< Empty for the caller's.
    std::string hosts;      ///< As for --host. With no hosts and no file of them, the caller's node.
    std::string host_file;
    std::string path;                      ///< Folders to look for the program in, before those of PATH.
    std::vector<std::string> environment;  ///< As NAME=VALUE, added to the caller's.

    auto fields() { return std::tie(ranks, command, directory, hosts, host_file, path, environment); }
  };

  std::vector<Program> programs;
  std::string parent_port;

  auto fields() { return std::tie(programs, parent_port); }
};

/// What a job takes over from the process that asks for it.
struct Origin {
  std::string directory;
  std::vector<std::string> environment;
  mode_t file_mask = 022;
  std::array<rlim_t, 2> limits{};  ///< Of the stack and of core files.

  static Origin here();
  /// Gives this process the mask, and the limits as far as its hard ones allow.
  void adopt_limits() const;
  auto fields() { return std::tie(directory, environment, file_mask, limits); }
};

/// What `mpirun --spawned` reads on its standard input. That is a socket, on which it says why the job is over.
struct SpawnRequest {
  Spawn spawn;
  Origin origin;

  auto fields() { return std::tie(spawn, origin); }
};

/// Has the launcher at `address` run the job, or if that is empty, starts a launcher for it. See `Job::spawn`.
Descriptor request_job(const Spawn& spawn, const std::string& address);

}  // namespace skein::boot
