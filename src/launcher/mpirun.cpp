// The launcher: turns the command line into a plan, fits that to the machine, and runs it.

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>

#include "base/error.h"
#include "boot/host.h"
#include "boot/table.h"
#include "launcher/installation.h"
#include "launcher/options.h"
#include "launcher/supervisor.h"

namespace skein::launcher {
namespace {

/// A closed standard stream would be taken by the next descriptor that we open.
void fill_standard_streams() {
  for (int stream = 0; stream < 3; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) < 0) {
      fail_system("cannot open /dev/null");
    }
  }
}

int ranks_of(const Program& program, const Plan& plan, const Machine& machine, int cpus) {
  const std::optional<int> own_slots = local_slots(program.hosts);
  const std::optional<int> job_slots = local_slots(plan.hosts);
  for (const std::optional<int>& count : {program.ranks, plan.ranks_per_node}) {
    if (count) {
      return *count;
    }
  }
  const int fitting = plan.placement.default_ranks(machine, cpus);
  return plan.placement.counts_ranks() ? fitting : own_slots.value_or(job_slots.value_or(fitting));
}

Environment environment_of(const Program& program, const Plan& plan, Environment environment) {
  if (!program.directory.empty()) {
    const std::string failure = text("cannot run in the directory {:?}", program.directory);
    const std::unique_ptr<char, decltype(&std::free)> full(::realpath((program.directory + "/.").c_str(), nullptr),
                                                           std::free);
    if (!full || ::access(full.get(), X_OK) != 0) {
      fail_system(failure);
    }
    environment.set("PWD", full.get());
  }
  environment.set(plan.environment);
  environment.set(program.environment);
  return environment;
}

int run(Plan plan) {
  const Environment inherited;
  const Spawner spawner;
  const Machine machine = Machine::detect();
  const int quota = boot::usable_cpus();

  std::vector<boot::Table::Program> programs;
  std::vector<Environment> environments;
  Words paths;
  long size = 0;
  for (Program& program : plan.programs) {
    program.directory = program.directory.empty() ? plan.directory : program.directory;
    programs.push_back({ranks_of(program, plan, machine, quota), program.command});
    environments.push_back(environment_of(program, plan, inherited));
    paths.push_back(find_program(program.command[0], environments.back().get("PATH"), program.directory));
    environments.back().prefer_skein(installation(), Linkage::of(paths.back()));
    size += programs.back().ranks;
  }
  Spawner::make_room(size, plan.output.folder.empty() ? 3 : 5);
  if (plan.input_rank >= size) {
    fail(Errc::arg, "--stdin names rank {}, but the job has {} ranks", plan.input_rank.value_or(0), size);
  }

  const std::vector<Cpus> bindings = plan.placement.place(machine, size);
  Cpus used;
  std::vector<Place> places;
  for (int rank = 0; rank < size; ++rank) {
    used |= bindings[rank];
    places.push_back(machine.place_of(bindings[rank]));
    if (plan.report_bindings) {
      std::fputs(text("rank {} on {}: {}\n", rank, boot::host_name(), machine.draw(bindings[rank])).c_str(), stderr);
    }
  }
  const bool crowded = size > std::min<long>(quota, used.count());

  const boot::Table::Facts facts{boot::random_id(), boot::random_id(), quota, crowded};
  Supervisor supervisor(plan, spawner, boot::Table::write({facts, programs, places}), size);
  for (std::size_t index = 0, rank = 0; index < programs.size(); ++index) {
    for (const std::size_t end = rank + programs[index].ranks; rank < end; ++rank) {
      const bool bound = machine.real() && bindings[rank] != machine.allowed();
      supervisor.start(plan.programs[index], paths[index], environments[index], bound ? &bindings[rank] : nullptr);
    }
  }
  return supervisor.wait();
}

}  // namespace
}  // namespace skein::launcher

int main(int argc, char** argv) {
  using namespace skein::launcher;
  try {
    fill_standard_streams();
    Plan plan = parse_arguments({argv + 1, argv + argc});
    if (!plan.answer.empty()) {
      std::fputs(plan.answer.c_str(), stdout);
      return 0;
    }
    return run(std::move(plan));
  } catch (const CannotRun& error) {
    std::fprintf(stderr, "mpirun: %s\n", error.what());
    return error.status();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpirun: %s\n", error.what());
    return 1;
  }
}
