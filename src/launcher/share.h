#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "boot/table.h"
#include "launcher/environment.h"
#include "launcher/layout.h"

namespace skein::launcher {

/// One node's part of a job, checked and ready to start.
struct Share {
  struct Rank {
    int rank;
    int program;
    std::optional<Cpus> binding;
  };
  struct Command {
    std::string path;
    std::string directory;
    Environment environment;
  };

  /// `quota` counts the node's usable CPUs, and `busy` the ranks that related jobs have on them.
  Share(const Plan& plan, const Layout& layout, int node, const Machine& machine, int quota, long busy);

  std::vector<Rank> ranks;
  std::map<int, Command> commands;  ///< For the programs that have ranks here.
  boot::Table::Contents table;      ///< Its `crowded` speaks only for this node.
};

}  // namespace skein::launcher
