#include "launcher/shells.h"

#include <fcntl.h>

#include <algorithm>

#include "boot/wire.h"
#include "launcher/installation.h"

namespace skein::launcher {
namespace {

/// As one word for any login shell.
std::string quoted(const std::string& word) {
  std::string all = "'";
  for (const char letter : word) {
    all += letter == '\'' || letter == '!' ? text("'\\{}'", letter) : std::string(1, letter);
  }
  return all + "'";
}

Words remote_command(const std::string& shell, const std::string& host, const std::string& mpirun) {
  if (shell.empty() && !variable("SLURM_JOB_ID").empty()) {
    return {"srun",
            "--nodes=1",
            "--ntasks=1",
            "--ntasks-per-node=1",
            "--nodelist=" + host,
            "--overlap",
            "--whole",
            "--cpu-bind=none",
            "--mpi=none",
            "--unbuffered",
            "--quiet",
            "--export=ALL",
            mpirun,
            "--daemon"};
  }
  Words command = words_of(shell);
  command.resize(std::max<std::size_t>(command.size(), 1), "ssh");
  if (('/' + command[0])
          .ends_with("/ssh")) {  // Nobody could answer a prompt. The user's own options come first, and win.
    command.insert(command.end(), {"-T", "-oBatchMode=yes", "-oConnectTimeout=20"});
  }
  command.insert(command.end(), {host, text("exec {} --daemon", quoted(mpirun))});
  return command;
}

/// The last few lines, as one. A login may print much before what matters.
std::string gist(const std::string& said) {
  Words lines = split(said, '\n');
  std::string gist;
  for (int taken = 0; taken < 3 && !lines.empty(); lines.pop_back()) {
    std::string& line = lines.back();
    std::erase(line, '\r');
    if (!line.empty()) {
      gist = text("{}{}{}", line.substr(line.starts_with("mpirun: ") ? 8 : 0), taken++ > 0 ? "; " : "", gist);
    }
  }
  return gist;
}

}  // namespace

std::string lost_daemon(const std::string& host) {
  return text("mpirun: lost the daemon on {}, and its ranks with it", host);
}

Shells::Shells(Supervisor& supervisor, const Brief& own) : supervisor_(supervisor) {
  const std::string mpirun = own.plan.prefix.empty() ? own_mpirun() : own.plan.prefix + "/bin/mpirun";
  const long below = own.end - own.node - 1;
  const long branches = std::min(below, own.fan_out);
  Brief brief = own;
  for (long branch = 0; branch < branches; ++branch) {
    brief.node = own.node + 1 + branch * below / branches;
    brief.end = own.node + 1 + (branch + 1) * below / branches;
    const std::string& host = own.plan.nodes[brief.node];
    try {
      start(remote_command(own.remote_shell, host, mpirun), brief);
    } catch (const std::exception& error) {
      supervisor_.fail_job(1, text("mpirun: cannot start Skein on {}: {}", host, error.what()));
      break;
    }
  }
}

void Shells::start(const Words& command, const Brief& brief) {
  Pipe in;
  Pipe out;
  Pipe err;
  Shell& shell = shells_.emplace_back();
  shell.host = brief.plan.nodes[brief.node];
  shell.node = brief.node;
  shell.end = brief.end;
  shell.pid = supervisor_.start_helper(command, {in.reader.get(), out.writer.get(), err.writer.get()}, true,
                                       [this, &shell](int status) { ended(shell, status); });
  supervisor_.output().relay(std::move(out.reader), STDOUT_FILENO);
  shell.errors = std::move(err.reader);
  ::fcntl(shell.errors.get(), F_SETFL, O_NONBLOCK);
  shell.watch.emplace(supervisor_.loop(), shell.errors.get(), EV_READ, [this, &shell] { listen(shell); }).start();

  // With room for it all in the pipe, we do not wait for the login.
  const std::string bytes = boot::seal(boot::encoded(brief));
  in.reader = Descriptor();
  shell.input = std::move(in.writer);
  ::fcntl(shell.input.get(), F_SETPIPE_SZ, std::clamp<int>(bytes.size(), 64 << 10, 1 << 20));
  std::ignore = ::write(shell.input.get(), bytes.data(), bytes.size());  // A shell that has ended says why.
}

void Shells::listen(Shell& shell) {
  char letter = 0;
  ssize_t size = -1;
  while (shell.watch && (size = ::read(shell.errors.get(), &letter, 1)) == 1) {
    shell.said.erase(0, shell.said.size() > 4096 ? 2048 : 0).push_back(letter);
    if (shell.said.ends_with(arrival_mark)) {
      shell.arrived = true;
      shell.watch.reset();
      supervisor_.output().relay(std::move(shell.errors), STDERR_FILENO);
    }
  }
  if (size == 0) {
    shell.watch.reset();
  }
}

void Shells::ended(Shell& shell, int status) {
  shell.pid = 0;
  listen(shell);
  shell.watch.reset();
  if (!shell.arrived) {
    const std::string cause = gist(shell.said);
    supervisor_.fail_job(1, text("mpirun: cannot start Skein on {}: {}", shell.host,
                                 cause.empty() ? text("the remote shell ended with status {}", status) : cause));
  } else if (status != 0) {
    supervisor_.cancel(1, lost_daemon(shell.host));
  }
}

void Shells::feed(std::optional<int> node) {
  for (Shell& shell : shells_) {
    if (node >= shell.node && node < shell.end) {
      // Only a process of its own can wait on any kind of file. In the background, it must not stop us for a terminal.
      const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
      supervisor_.start_helper({"/bin/sh", "-c", "trap '' INT TTIN; PATH=/bin:/usr/bin:$PATH; exec cat"},
                               {STDIN_FILENO, shell.input.get(), nowhere.get()}, false, [](int /*status*/) {});
    }
    shell.input = Descriptor();
  }
}

void Shells::recall() const {
  for (const Shell& shell : shells_) {
    if (shell.pid != 0 && !shell.arrived) {
      ::killpg(shell.pid, SIGKILL);
    }
  }
}

std::optional<std::string> Shells::remaining() const {
  const auto shell = std::ranges::find_if(shells_, [](const Shell& one) { return one.pid != 0; });
  return shell != shells_.end() ? std::optional(shell->host) : std::nullopt;
}

}  // namespace skein::launcher
