// The launcher: turns a request into a plan, fits that to the machine, and runs it.
//
// The request is a command line. Skein itself also starts this program with one on standard input: as
// `mpirun --spawned` for a job that a rank spawns, and as `mpirun --daemon` on each other node of a job.

#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "boot/host.h"
#include "boot/spawn.h"
#include "boot/wire.h"
#include "launcher/cluster.h"
#include "launcher/options.h"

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

/// What this node offers to a job.
struct Capacity {
  explicit Capacity(const Plan& plan) : room(plan.placement.default_ranks(machine, quota)) {}

  Machine machine = Machine::detect();
  int quota = boot::usable_cpus();
  int room;
};

/// No rank starts until every node has found that it can start its own.
void start_ranks(const Plan& plan, const Capacity& capacity, Supervisor& supervisor, Cluster& cluster, long busy) {
  std::string interface = cluster.agree_on_interface();
  const Layout layout(plan, cluster.gather(capacity.room));
  Share share(plan, layout, cluster.node(), capacity.machine, capacity.quota, busy);
  share.table.facts.crowded = std::ranges::max(cluster.gather(share.table.facts.crowded));
  if (std::ranges::count(layout.nodes, layout.nodes[0]) < layout.nodes.size()) {
    share.table.interface = std::move(interface);
  }
  cluster.begin(plan.input_rank ? std::optional(layout.nodes[*plan.input_rank]) : std::nullopt);
  supervisor.start(std::move(share));
}

/// Takes a job to its end, but for the last of its output. `start` sets `cluster`, and starts this node's ranks.
void run(const Plan& plan, Supervisor& supervisor, std::optional<Cluster>& cluster,
         const std::function<void()>& start) {
  try {
    start();
  } catch (const std::exception& error) {
    const std::string where = plan.nodes.size() > 1 ? text("on {}: ", plan.nodes[cluster ? cluster->node() : 0]) : "";
    supervisor.fail_job(status_for(error), text("mpirun: {}{}", where, error.what()));
  }
  supervisor.wait();
  if (cluster) {
    cluster->disband();
  }
}

void run_as_first_node(Plan& plan, Supervisor& supervisor, std::optional<Cluster>& cluster, long busy) {
  run(plan, supervisor, cluster, [&] {
    const Capacity capacity(plan);
    number_nodes(plan, capacity.room);
    start_ranks(plan, capacity, supervisor, cluster.emplace(supervisor, plan), busy);
  });
}

int run_command(const Words& arguments) {
  Plan plan = parse_arguments(arguments);
  if (!plan.answer.empty()) {
    std::fputs(plan.answer.c_str(), stdout);
    return 0;
  }
  Supervisor supervisor(plan, 0);
  std::optional<Cluster> cluster;
  run_as_first_node(plan, supervisor, cluster, 0);
  return supervisor.finish();
}

Plan plan_of(const boot::SpawnRequest& request) {
  ::clearenv();
  adopt_variables(request.origin.environment, true);
  request.origin.adopt_limits();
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
int run_spawned(long busy, Words output_options) {
  ::syscall(SYS_close_range, 3, ~0U, 0);  // A program with no launcher leaves us its open files.
  Plan plan;
  try {
    output_options.emplace_back("program");
    const OutputStyle style = parse_arguments(output_options).output;
    plan = plan_of(boot::decoded<boot::SpawnRequest>(boot::read_sealed(STDIN_FILENO)));
    plan.output = style;
    plan.output.job = ::getpid();
  } catch (const std::exception& error) {
    give_reason(STDIN_FILENO, error.what());
    return 0;
  }
  Supervisor supervisor(plan, busy);
  std::optional<Cluster> cluster;
  run_as_first_node(plan, supervisor, cluster, busy);
  const bool began = supervisor.roster().complete();
  supervisor.speaks = began;
  const std::string reason = supervisor.messages().empty() ? "" : supervisor.messages()[0];
  give_reason(STDIN_FILENO, !reason.empty() ? reason.substr(reason.find(' ') + 1)
                            : began         ? "the program ended"
                                            : "the program ended without calling MPI_Init");
  const int status = supervisor.finish();
  return began ? status : 0;
}

/// Makes this process like the first node's, but for what describes a login or a host.
void take_over(const boot::Origin& origin, Plan& plan) {
  Words variables = origin.environment;
  std::erase_if(variables, [](const std::string& entry) {
    return entry.starts_with("SSH_") || entry.starts_with("HOSTNAME=") || entry.starts_with("DISPLAY=");
  });
  // `srun` has passed them on already. What it adds about this node holds, but its step of one task is not the job.
  const bool under_srun = !variable("SLURM_STEP_ID").empty();
  const Environment own;
  for (const std::string& entry : own.assignments()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (under_srun && name.starts_with("SLURM_") && name != "SLURM_CPUS_ON_NODE") {
      ::unsetenv(name.c_str());
    }
  }
  adopt_variables(variables, !under_srun);
  origin.adopt_limits();
  // A node that lacks the directory can still run the programs that name another in full.
  if (::chdir(origin.directory.c_str()) != 0) {
    for (Program& program : plan.programs) {
      const std::string& named = program.directory.empty() ? plan.directory : program.directory;
      program.directory = named.starts_with('/') ? named : origin.directory + (named.empty() ? "" : "/") + named;
    }
  }
  // Fabrics pin memory, and a login often has a lower limit than it may ask for.
  if (rlimit limit{}; ::getrlimit(RLIMIT_MEMLOCK, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_MEMLOCK, &limit);
  }
}

/// The exit status tells only whether the daemon has done its part: that of the job goes by the link.
int run_daemon() {
  auto brief = boot::decoded<Brief>(boot::read_sealed(STDIN_FILENO));
  take_over(brief.origin, brief.plan);
  boot::Visit visit(brief.invitation);
  std::fwrite(arrival_mark.data(), 1, arrival_mark.size(), stderr);
  if (brief.merged) {
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
  }
  Supervisor supervisor(brief.plan, 0);
  supervisor.speaks = false;
  std::optional<Cluster> cluster(std::in_place, supervisor, brief, std::move(visit));
  run(brief.plan, supervisor, cluster, [&] { start_ranks(brief.plan, Capacity(brief.plan), supervisor, *cluster, 0); });
  supervisor.finish();
  return 0;
}

}  // namespace
}  // namespace skein::launcher

int main(int argc, char** argv) {
  using namespace skein::launcher;
  try {
    fill_standard_streams();
    const Words arguments(argv + 1, argv + argc);
    if (arguments.size() >= 2 && arguments[0] == "--spawned") {
      return run_spawned(number(arguments[1], "the count of running ranks", 0),
                         {arguments.begin() + 2, arguments.end()});
    }
    return arguments == Words{"--daemon"} ? run_daemon() : run_command(arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpirun: %s\n", error.what());
    return status_for(error);
  }
}
