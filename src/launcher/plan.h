#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "boot/line.h"
#include "launcher/hosts.h"
#include "launcher/placement.h"
#include "launcher/words.h"

namespace skein::launcher {

struct Program {
  Words command;
  std::optional<int> ranks;
  std::string directory;
  Words environment;  ///< As NAME=VALUE. They outrank the plan's.
  std::vector<Host> hosts;
  std::string path;  ///< Folders to look for it in, before those of PATH.

  auto fields() { return std::tie(command, ranks, directory, environment, hosts, path); }
};

struct OutputStyle {
  enum class Tag { none, rank, rank_and_stream };

  Tag tag = Tag::none;
  bool timestamps = false;
  std::string folder;  ///< Where each rank's output is also saved, if anywhere.
  int job = 1;         ///< The number in labels and folders. A spawned job has the process id of its `mpirun`.

  auto fields() { return std::tie(tag, timestamps, folder, job); }
};

/// A job as it was asked for, before the machine is looked at.
struct Plan {
  std::vector<Program> programs;
  Words environment;
  std::string directory;
  std::vector<Host> hosts;
  std::optional<int> ranks_per_node;
  Placement placement;
  bool report_bindings = false;
  OutputStyle output;
  std::optional<int> input_rank = 0;
  int timeout_seconds = 0;  ///< Zero for no limit.
  std::string answer;       ///< What to print instead of running anything, as for --help.
  std::string prefix;       ///< Where Skein is installed on other hosts, if not where it is here.
  std::string parent_port;  ///< Of a job that a rank has spawned.
  Words nodes;              ///< The hosts, once each. The first is the one that `mpirun` runs on.
  std::uint64_t id = boot::random_id();
  std::uint64_t secret = boot::random_id();

  /// What other nodes need to know.
  auto fields() {
    return std::tie(programs, environment, directory, hosts, ranks_per_node, placement, report_bindings, output,
                    input_rank, prefix, parent_port, nodes, id, secret);
  }
};

}  // namespace skein::launcher
