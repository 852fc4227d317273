#pragma once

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

  static Origin here();
  auto fields() { return std::tie(directory, environment); }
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
