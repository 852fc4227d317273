#include "runtime/process.h"

#include <sys/utsname.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <mutex>

#include "datatype/op.h"
#include "p2p/probe.h"

namespace skein::runtime {
namespace {

constinit std::mutex opening;

/// A process claims its rank once, while it holds `opening`, and keeps it until it exits.
constinit boot::Job* own_job = nullptr;

/// From here on, the launcher expects this rank to leave before it exits.
boot::Job& enter_job() {
  if (own_job == nullptr) {
    own_job = new boot::Job(boot::Job::join());
  } else {
    own_job->resume();
  }
  return *own_job;
}

/// The job, for a process that may never start MPI.
const boot::Job& look_at_job() {
  const std::lock_guard locked(opening);
  if (own_job == nullptr) {
    enter_job().leave();
  }
  return *own_job;
}

/// Gives each rank a node of its own, so that they all use the network.
std::span<const Place> places_apart(int ranks) {
  static auto& places = *new std::vector<Place>;  // They last as long as the process.
  for (places.clear(); std::ssize(places) < ranks;) {
    places.push_back({.node = static_cast<std::int32_t>(places.size())});
  }
  return places;
}

Mapping memory_for(const boot::Job& job, const engine::Setup& setup) {
  const std::size_t bytes = setup.shared_bytes();
  return setup.settings.force_ofi ? boot::map_memory(boot::make_memory("skein"), bytes) : job.map_shared(bytes);
}

std::string interface_for(const boot::Job& job, const Settings& settings) {
  std::string reached = job.interface();
  if (reached.empty() && !settings.force_ofi) {
    return reached;
  }
  if (settings.interface.empty()) {
    return reached.empty() ? "127.0.0.1" : reached;  // On one machine, nothing need listen beyond it.
  }
  const std::vector<std::string> allowed = ip_addresses(settings.interface);
  return std::ranges::count(allowed, reached) > 0 ? reached : allowed[0];
}

engine::Setup setup_for(boot::Job& job, bool threads) {
  const Settings settings = Settings::from_environment();
  return {.job = {.own = job.rank(),
                  .places = settings.force_ofi ? places_apart(job.size()) : job.places(),
                  .crowded = job.crowded(),
                  .memory = &job.shared_memory(),
                  .secret = job.secret(),
                  .interface = interface_for(job, settings),
                  .publish = [&job](std::string_view card) { job.publish(card); },
                  .lookup = [&job](int member) { return job.lookup(member); }},
          .threads = threads,
          .seed = engine::ContextId{job.id()}.derive(engine::ContextId::process, job.rank()).value,
          .settings = settings,
          .abort = [](std::string_view reason) { abort(static_cast<int>(Errc::intern), reason); }};
}

}  // namespace

void prepare() {
  [[maybe_unused]] static const bool done = [] {
    for (const Slot slot : {attr::Errhandler::fatal, attr::Errhandler::aborts, attr::Errhandler::returns}) {
      make_predefined<attr::Errhandler>(slot);
    }
    return true;
  }();
}

Process::Process(boot::Job& job, const engine::Setup& setup)
    : job_(job), shared_(memory_for(job, setup)), engine_(setup, shared_.data()) {
  if (engine_.settings().cross_memory != 0) {
    job_.open_memory_to_job();
  }
  program = job_.program();
  spans_machines =
      std::any_of(job.places().begin(), job.places().end(), [](const Place& place) { return place.node != 0; });
  universe_size = std::max(job_.size(), to_integer(variable("MPIEXEC_UNIVERSE_SIZE")).value_or(job_.slots()));
  prepare();
  predefine_datatypes();
  predefine_ops();
  Group::empty();
  p2p::Message::no_process();
  engine::Request::predefine(engine_.channel());
}

Process& Process::open(bool threads, bool busy) {
  const std::lock_guard locked(opening);
  if (threads && !threaded) {
    threaded = true;
  }
  if (current_ == nullptr) {
    boot::Job& job = enter_job();
    current_ = new Process(job, setup_for(job, busy));
  } else if (current_->users_ == 0) {
    enter_job();
  }
  ++current_->users_;
  usable = true;
  return *current_;
}

void Process::close(bool flush) {
  const std::lock_guard locked(opening);
  if (--users_ == 0) {
    if (flush) {
      engine_.flush();
    }
    engine_.agent().stop();
    self_.finalize();
    usable = false;
    job_.leave();
  }
}

void abort(int code, std::string_view reason) {
  try {
    if (own_job != nullptr) {
      own_job->abort(code, reason);
    }
    boot::Job::join().abort(code, reason);
  } catch (const Error&) {  // There is no job to speak for this process.
    std::fputs(text("skein: {}\n", reason).c_str(), stderr);
    std::fflush(nullptr);
    _exit(code % 256 != 0 ? code : 1);
  }
}

attr::Info::Pairs describe_environment(std::vector<std::string> command) {
  const boot::Job& job = look_at_job();
  if (command.empty()) {
    command = job.command();
  }
  attr::Info::Pairs pairs = {{"command", command.empty() ? program_invocation_name : command.front()}};
  for (std::size_t index = 1; index < command.size(); ++index) {
    if (index == 1) {
      pairs.emplace_back("argv", command[1]);
    } else {
      pairs.back().second += " " + command[index];
    }
  }
  pairs.emplace_back("maxprocs", std::to_string(job.program_size()));
  utsname names{};
  uname(&names);
  pairs.emplace_back("host", names.nodename);
  pairs.emplace_back("arch", names.machine);
  if (std::array<char, PATH_MAX> directory; getcwd(directory.data(), directory.size()) != nullptr) {
    pairs.emplace_back("wdir", directory.data());
  }
  pairs.emplace_back("mpi_initial_errhandler", "mpi_errors_are_fatal");
  pairs.emplace_back("mpi_memory_alloc_kinds", memory_kinds);
  return pairs;
}

}  // namespace skein::runtime
