// The launcher: turns a request into a plan, fits that to the machine, and runs it.
//
// The request is a command line. Skein itself also starts this program with one on standard input: as
// `mpirun --spawned` for a job that a rank spawns.

#include <fcntl.h>
#include <sys/syscall.h>

#include <cstdio>

#include "base/error.h"
#include "boot/host.h"
#include "boot/spawn.h"
#include "boot/wire.h"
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

int status_for(const std::exception& error) {
  const auto* program = dynamic_cast<const CannotRun*>(&error);
  return program != nullptr ? program->status() : 1;
}

/// Takes a job as far as the end of its ranks.
void run(Plan& plan, Supervisor& supervisor, long busy) {
  try {
    const Machine machine = Machine::detect();
    const int quota = boot::usable_cpus();
    const int room = plan.placement.default_ranks(machine, quota);
    number_nodes(plan, room);
    if (plan.nodes.size() > 1) {
      fail(Errc::arg, "cannot start ranks on {:?}: jobs run only on this machine", plan.nodes[1]);
    }
    supervisor.start(Share(plan, Layout(plan, {room}), 0, machine, quota, busy));
  } catch (const std::exception& error) {
    supervisor.fail_job(status_for(error), text("mpirun: {}", error.what()));
  }
  supervisor.wait();
}

int run_command(const Words& arguments) {
  Plan plan = parse_arguments(arguments);
  if (!plan.answer.empty()) {
    std::fputs(plan.answer.c_str(), stdout);
    return 0;
  }
  Supervisor supervisor(plan, 0);
  run(plan, supervisor, 0);
  return supervisor.finish();
}

Plan plan_of(const boot::SpawnRequest& request) {
  ::clearenv();
  adopt_variables(request.origin.environment, true);
  if (::chdir(request.origin.directory.c_str()) != 0) {
    fail_system(text("cannot run in the directory {:?}", request.origin.directory));
  }
  Plan plan{.input_rank = std::nullopt, .parent_port = request.spawn.parent_port};
  for (const boot::Spawn::Program& asked : request.spawn.programs) {
    if (asked.command.empty() || asked.ranks < 1) {
      fail(Errc::arg, "a program to spawn needs a command and at least one rank");
    }
    plan.programs.push_back({asked.command, asked.ranks, asked.directory, asked.environment, {}, asked.path});
    if (!asked.hosts.empty() || !asked.host_file.empty()) {
      plan.programs.back().hosts = asked.hosts.empty() ? read_host_file(asked.host_file) : parse_host_list(asked.hosts);
    }
  }
  return plan;
}

/// A job that never gets going is an error of the call that asked for it, and neither prints nor sets a status.
int run_spawned(long busy) {
  ::syscall(SYS_close_range, 3, ~0U, 0);  // A program with no launcher leaves us its open files.
  Plan plan;
  try {
    plan = plan_of(boot::decoded<boot::SpawnRequest>(boot::read_sealed(STDIN_FILENO)));
  } catch (const std::exception& error) {
    give_reason(STDIN_FILENO, error.what());
    return 0;
  }
  Supervisor supervisor(plan, busy);
  run(plan, supervisor, busy);
  const bool began = supervisor.speaks = supervisor.roster().complete();
  const std::string reason = supervisor.messages().empty() ? "" : supervisor.messages()[0];
  give_reason(STDIN_FILENO, !reason.empty() ? reason.substr(reason.find(' ') + 1)
                            : began         ? "the program ended"
                                            : "the program ended without calling MPI_Init");
  const int status = supervisor.finish();
  return began ? status : 0;
}

}  // namespace
}  // namespace skein::launcher

int main(int argc, char** argv) {
  using namespace skein::launcher;
  try {
    fill_standard_streams();
    const Words arguments(argv + 1, argv + argc);
    if (arguments.size() == 2 && arguments[0] == "--spawned") {
      return run_spawned(number(arguments[1], "the count of running ranks", 0));
    }
    return run_command(arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpirun: %s\n", error.what());
    return status_for(error);
  }
}
