#include "launcher/supervisor.h"

#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "boot/host.h"
#include "boot/spawn.h"
#include "launcher/installation.h"

namespace skein::launcher {
namespace {

constexpr int timed_out = ETIMEDOUT;  // The status that Open MPI gives.

/// Unlike libevent's signal events, a signalfd tells who sent a signal, and leaves no handler to run in a new child.
Descriptor catch_signals() {
  sigset_t caught;
  ::sigemptyset(&caught);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT, SIGPIPE}) {
    ::sigaddset(&caught, signal);
    ::signal(signal, SIG_DFL);
  }
  struct sigaction hang_up {};
  if (::sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) {  // As it is under nohup.
    ::sigaddset(&caught, SIGHUP);
  }
  Descriptor signals(::signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals || ::sigprocmask(SIG_BLOCK, &caught, nullptr) != 0) {
    fail_system("cannot catch signals");
  }
  return signals;
}

/// The command for a spawned job, whose output is to look like ours.
Words guest_command(long busy, const OutputStyle& style) {
  Words command = {own_mpirun(), "--spawned", std::to_string(busy)};
  if (style.tag != OutputStyle::Tag::none) {
    command.emplace_back(style.tag == OutputStyle::Tag::rank ? "-l" : "--tag-output");
  }
  if (style.timestamps) {
    command.emplace_back("--timestamp-output");
  }
  if (!style.folder.empty()) {
    command.push_back("--output-filename=" + (style.folder[0] == '/' ? "" : boot::Origin::here().directory + '/') +
                      style.folder);
  }
  return command;
}

int status_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

bool is_fatal(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

}  // namespace

Supervisor::Supervisor(const Plan& plan, long busy)
    : plan_(plan),
      busy_(busy),
      signals_(catch_signals()),
      no_input_(::open("/dev/null", O_RDONLY | O_CLOEXEC)),
      output_(loop_, plan.output,
              [this](int reason) {
                // A reader that has had enough, such as `head`, ends the job as quietly as it would any program.
                const std::string message = text("mpirun: cannot write the output: {}", std::strerror(reason));
                cancel(reason == EPIPE ? 128 + SIGPIPE : 1, reason == EPIPE ? "" : message);
              }),
      roster_(loop_, {[this](int seat, pid_t process) { joined(seat, process); },
                      [this](int seat, int status, const std::string& cause) { fail_job(status, about(seat, cause)); },
                      [this](long ranks, const Descriptor& request) { host_guest(ranks, request); },
                      [this](const Note& note) { tell(note); }}),
      signal_watch_(loop_, signals_.get(), EV_READ, [this] { take_signal(); }),
      time_limit_(
          loop_,
          [this] { cancel(timed_out, text("mpirun: the job reached its time limit of {} s", plan_.timeout_seconds)); }),
      grace_(loop_, [this] { force(); }),
      patience_(loop_, [this] { abandoned_ = true; }) {
  signal_watch_.start();
  if (plan.timeout_seconds > 0) {
    time_limit_.start_in(plan.timeout_seconds);
  }
}

Supervisor::~Supervisor() {
  send(SIGKILL);
  for (const Rank& rank : ranks_) {
    if (rank.pid != 0) {
      ::waitpid(rank.pid, nullptr, 0);
    }
  }
  for (const auto& [pid, ended] : helpers_) {
    ::kill(::getpgid(pid) == pid ? -pid : pid, SIGKILL);
    ::waitpid(pid, nullptr, 0);
  }
}

void Supervisor::start(Share share) {
  stage_ = Stage::running;
  const int size = share.table.places.size();
  std::vector<int> numbers(share.ranks.size());
  std::ranges::transform(share.ranks, numbers.begin(), &Share::Rank::rank);
  roster_.open(boot::Table::write(share.table), numbers, size);
  ranks_.resize(numbers.size());
  for (int seat = 0; seat < numbers.size(); ++seat) {
    const auto& [rank, program, binding] = share.ranks[seat];
    Share::Command& command = share.commands[program];
    command.environment.identify(roster_.address(), rank, size, seat, numbers.size());
    const bool reads = plan_.input_rank == rank;
    const bool foreground = reads && ::isatty(STDIN_FILENO) != 0;
    const Descriptor out = output_.open(rank, size, STDOUT_FILENO);
    const Descriptor err = output_.merges_streams() ? Descriptor() : output_.open(rank, size, STDERR_FILENO);
    const pid_t pid = spawner_.spawn({command.path,
                                      plan_.programs[program].command,
                                      command.environment.assignments(),
                                      command.directory,
                                      {reads ? STDIN_FILENO : no_input_.get(), out.get(), (err ? err : out).get()},
                                      binding ? &*binding : nullptr,
                                      foreground ? std::nullopt : std::optional(group_)});
    ranks_[seat] = {rank, pid};
    ++running_;
    if (!foreground && group_ == 0) {
      group_ = pid;
      lifeline_.emplace(-group_);
    }
  }
}

void Supervisor::wait() {
  loop_.run_until([&] { return running_ == 0; });
  if (!guests_.empty()) {
    say_messages();  // A job that has disconnected may go on for long.
  }
  loop_.run_until([&] { return guests_.empty(); });
}

int Supervisor::finish() {
  stage_ = Stage::over;
  // What the ranks left running in the background gets a moment to finish writing.
  time_limit_.stop();
  grace_.stop();
  grace_.start_in(1);
  impatient_ = abandoned_;
  loop_.run_until([&] { return impatient_ || !output_.has_writers(); });
  grace_.stop();
  impatient_ = false;
  lifeline_.reset();
  output_.close();
  if (signalled_ || cancelled_) {
    grace_.start_in(5);  // A reader that takes nothing must not keep us alive.
  }
  loop_.run_until([&] { return impatient_ || output_.delivered(); });
  output_.abandon();
  say_messages();
  loop_.run_until([&] { return impatient_ || output_.delivered(); });
  return status_.value_or(0);
}

void Supervisor::say_messages() {
  for (; said_ < messages_.size() && speaks; ++said_) {
    output_.say(std::string(messages_[said_]));
  }
}

void Supervisor::hear(const Note& note) {
  const int value = note.value;
  if (note.kind == Note::Kind::fail) {
    fail_job(value, note.text);
  } else if (note.kind == Note::Kind::cancel) {
    cancel(value, note.text);
  } else if (note.kind == Note::Kind::late) {
    note_late(value, note.text);
  } else if (note.kind == Note::Kind::signal) {
    pass_on(value, false);
  } else if (note.kind == Note::Kind::round) {
    roster_.begin_round(value);
  } else if (note.kind == Note::Kind::card) {
    roster_.post(note.value, note.text);
  }
}

void Supervisor::wait_for_others(const std::function<bool()>& done) {
  loop_.run_until([&] {
    if (ending_ && (signalled_ || cancelled_)) {
      patience_.start_in(3);
    }
    return abandoned_ || done();
  });
}

pid_t Supervisor::start_helper(const Words& command, std::array<int, 3> streams, bool apart,
                               std::function<void(int)> ended) {
  const std::string path = find_program(command[0], variable("PATH"), "");
  const pid_t pid = spawner_.spawn(
      {path, command, Environment().assignments(), "", streams, nullptr, apart ? std::optional(0) : std::nullopt});
  helpers_.emplace(pid, std::move(ended));
  return pid;
}

void Supervisor::host_guest(long ranks, const Descriptor& request) {
  try {
    if (ending_) {
      fail(Errc::spawn, "the job is ending");
    }
    long busy = busy_ + running_;
    for (const auto& [pid, count] : guests_) {
      busy += count;
    }
    std::array<Descriptor, 2> ends;
    for (int stream = 0; stream < (output_.merges_streams() ? 1 : 2); ++stream) {
      Pipe pipe;
      output_.relay(std::move(pipe.reader), STDOUT_FILENO + stream);
      ends[stream] = std::move(pipe.writer);
    }
    const pid_t pid =
        start_helper(guest_command(busy, plan_.output), {request.get(), ends[0].get(), ends[ends[1] ? 1 : 0].get()},
                     true, [this](int status) { note_late(status, ""); });
    guests_[pid] = ranks;
  } catch (const std::exception& error) {
    give_reason(request.get(), error.what());
  }
}

void Supervisor::take_signal() {
  signalfd_siginfo info{};
  if (::read(signals_.get(), &info, sizeof info) != sizeof info || info.ssi_signo == SIGPIPE) {
    return;
  }
  const int signal = info.ssi_signo;
  if (signal == SIGCHLD) {
    reap(info.ssi_pid);  // The first to end, of all those that this one signal stands for.
    reap(-1);
  } else if (is_fatal(signal) && stage_ == Stage::over) {
    status_ = status_.value_or(128 + signal);
    signalled_ = true;
    impatient_ = true;
  } else if (signal == SIGINT && std::exchange(interrupted_, true)) {
    cancel(128 + signal, "mpirun: interrupted twice");
  } else {
    tell({Note::Kind::signal, signal});
    pass_on(signal, info.ssi_code == SI_KERNEL && signal != SIGHUP);
    if (signal == SIGTSTP) {
      ::raise(SIGSTOP);
    }
  }
}

void Supervisor::pass_on(int signal, bool from_terminal) {
  if (is_fatal(signal) && stage_ != Stage::running) {
    cancel(128 + signal, "");
  }
  signalled_ = signalled_ || is_fatal(signal);
  send(signal, from_terminal);
  send_to_guests(signal);
}

void Supervisor::reap(pid_t which) {
  int wait_status = 0;
  for (pid_t pid = 0; (pid = ::waitpid(which, &wait_status, WNOHANG)) > 0;) {
    const auto rank = std::ranges::find(ranks_, pid, &Rank::pid);
    if (rank != ranks_.end()) {
      rank->pid = 0;
      --running_;
      judge(rank - ranks_.begin(), wait_status);
    } else if (const auto helper = helpers_.extract(pid)) {
      guests_.erase(pid);
      helper.mapped()(status_of(wait_status));
    }
  }
}

void Supervisor::judge(int seat, int wait_status) {
  const bool finalized = roster_.has_finalized(seat);
  const int status = status_of(wait_status);
  std::string cause = text("exited with status {}", status);
  if (WIFSIGNALED(wait_status)) {
    const int signal = WTERMSIG(wait_status);
    cause =
        text("killed by signal {} ({}){}", signal, ::strsignal(signal), WCOREDUMP(wait_status) ? ", core dumped" : "");
  }
  if (status != 0 && !finalized) {
    fail_job(status, about(seat, cause));
  } else {
    note_late(status, about(seat, cause + " after MPI_Finalize"));
  }
  roster_.retire(seat);
}

std::string Supervisor::about(int seat, const std::string& cause) const {
  const char* kind = plan_.parent_port.empty() ? "rank" : "spawned rank";
  return text("skein: {} {} on {}: {}", kind, ranks_[seat].rank, boot::host_name(), cause);
}

void Supervisor::note_late(int status, const std::string& message) {
  if (status != 0 && !status_) {
    record({Note::Kind::late, status, message});
  }
}

void Supervisor::record(const Note& failure) {
  status_ = status_.value_or(failure.value);
  if (!failure.text.empty()) {
    messages_.push_back(failure.text);
  }
  tell(failure);
}

void Supervisor::joined(int seat, pid_t process) {
  if (process != ranks_[seat].pid && process != 0 && ::getpgid(process) != group_) {
    ranks_[seat].stray.emplace(process);
  }
}

void Supervisor::fail_job(int status, const std::string& message) {
  if (std::exchange(ending_, true)) {
    return;
  }
  record({Note::Kind::fail, status, message});
  if (running_ > 0) {
    send(SIGTERM);
    grace_.start_in(1);
  }
}

void Supervisor::cancel(int status, const std::string& message) {
  fail_job(status, message);
  if (!std::exchange(cancelled_, true)) {
    tell({Note::Kind::cancel, status});
    if (!guests_.empty()) {
      send_to_guests(SIGTERM);
      grace_.start_in(1);
    }
  }
}

void Supervisor::force() {
  if (cancelled_) {
    send_to_guests(SIGKILL);
  }
  const std::vector<pid_t> all = processes();
  if (std::ranges::none_of(all, is_dumping_core)) {
    send(SIGKILL);
    impatient_ = running_ == 0;
    return;
  }
  for (const pid_t pid : all) {
    if (!is_dumping_core(pid)) {
      ::kill(pid, SIGKILL);
    }
  }
  grace_.start_in(1);
}

std::vector<pid_t> Supervisor::processes() const {
  std::vector<pid_t> all;
  for (int seat = 0; seat < ranks_.size(); ++seat) {
    all.push_back(ranks_[seat].pid);
    all.push_back(roster_.holder(seat) == ranks_[seat].pid ? 0 : roster_.holder(seat));
  }
  std::erase(all, 0);
  return all;
}

// Each process gets the signal once: the terminal has already sent its own to the foreground group.
void Supervisor::send(int signal, bool from_terminal) const {
  bool group_lives = false;
  for (const pid_t pid : processes()) {
    const pid_t group = ::getpgid(pid);
    if (group == group_ && group_ != 0) {
      group_lives = true;
    } else if (!from_terminal || group != ::getpgrp()) {
      ::kill(pid, signal);
    }
  }
  if (group_lives) {
    ::killpg(group_, signal);
  }
}

void Supervisor::send_to_guests(int signal) const {
  for (const auto& [pid, ranks] : guests_) {
    ::kill(pid, signal);
  }
}

void give_reason(int request, std::string_view reason) {
  const std::string line = text("{}\n", reason);
  ::send(request, line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  ::shutdown(request, SHUT_RDWR);
}

}  // namespace skein::launcher
