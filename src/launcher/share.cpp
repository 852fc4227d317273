#include "launcher/share.h"

#include <cstdio>
#include <memory>

#include "base/error.h"
#include "boot/host.h"
#include "launcher/installation.h"
#include "launcher/process.h"

namespace skein::launcher {
namespace {

Share::Command command_of(const Program& program, const Plan& plan) {
  Share::Command command{.directory = program.directory.empty() ? plan.directory : program.directory};
  Environment& environment = command.environment;
  if (!command.directory.empty()) {
    const std::string failure = text("cannot run in the directory {:?}", command.directory);
    const std::unique_ptr<char, decltype(&std::free)> full(::realpath((command.directory + "/.").c_str(), nullptr),
                                                           std::free);
    if (!full || ::access(full.get(), X_OK) != 0) {
      fail_system(failure);
    }
    environment.set("PWD", full.get());
  }
  environment.set(plan.environment);
  environment.set(program.environment);
  const std::string folders = (program.path.empty() ? "" : program.path + ':') + environment.get("PATH");
  command.path = find_program(program.command[0], folders, command.directory);
  environment.prefer_skein(installation(), Linkage::of(command.path));
  return command;
}

}  // namespace

Share::Share(const Plan& plan, const Layout& layout, int node, const Machine& machine, int quota, long busy)
    : table{.facts = {plan.id, plan.secret, quota}, .parent_port = plan.parent_port} {
  std::map<int, int> numbers;  // Ranks know only the nodes that have ranks.
  for (int program = 0, rank = 0; program < plan.programs.size(); ++program) {
    table.programs.push_back({layout.counts[program], plan.programs[program].command});
    for (const int end = rank + layout.counts[program]; rank < end; ++rank) {
      table.places.push_back({numbers.emplace(layout.nodes[rank], numbers.size()).first->second});
      if (layout.nodes[rank] == node) {
        ranks.push_back({rank, program});
      }
    }
    if (!ranks.empty() && ranks.back().program == program) {
      commands[program] = command_of(plan.programs[program], plan);
    }
  }
  table.facts.slots = layout.slots > 0 ? layout.slots : quota;
  Spawner::make_room(ranks.size(), plan.output.folder.empty() ? 3 : 5);
  if (plan.input_rank >= std::ssize(layout.nodes)) {
    fail(Errc::arg, "--stdin names rank {}, but the job has {} ranks", plan.input_rank.value_or(0),
         layout.nodes.size());
  }
  if (ranks.empty()) {
    return;
  }

  std::vector<Cpus> bindings = plan.placement.place(machine, ranks.size());
  Cpus used;
  for (std::size_t seat = 0; seat < ranks.size(); ++seat) {
    bindings[seat] = plan.placement.pinned(machine, ranks[seat].rank).value_or(bindings[seat]);
    used |= bindings[seat];
  }
  table.facts.crowded = busy + ranks.size() > std::min<long>(quota, used.count()) ? 1 : 0;
  for (std::size_t seat = 0; seat < ranks.size(); ++seat) {
    Rank& rank = ranks[seat];
    const Cpus& binding = busy > 0 && table.facts.crowded != 0 ? used : bindings[seat];
    table.places[rank.rank] = machine.place_of(table.places[rank.rank].node, binding);
    if (machine.real() && binding != machine.allowed()) {
      rank.binding = binding;
    }
    if (plan.report_bindings) {
      std::fputs(text("rank {} on {}: {}\n", rank.rank, boot::host_name(), machine.draw(binding)).c_str(), stderr);
    }
  }
}

}  // namespace skein::launcher
