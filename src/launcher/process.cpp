#include "launcher/process.h"

#include <fcntl.h>
#include <paths.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "base/error.h"

namespace skein::launcher {
namespace {

/// What a child needs between `clone` and `execve`, where it runs in our memory and so must not allocate.
struct Child {
  const Launch& launch;
  const sigset_t& signal_mask;
  const rlimit& descriptors;
  std::vector<char*> command = pointers_to(launch.command);
  std::vector<char*> environment = pointers_to(launch.environment);
  pid_t parent = ::getpid();
  int error = 0;
};

[[gnu::no_sanitize_address]] int become_rank(void* argument) {
  Child& child = *static_cast<Child*>(argument);
  const Launch& launch = child.launch;
  bool well = ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == child.parent;
  well = well && (!launch.group || ::setpgid(0, *launch.group) == 0);
  for (int stream = 0; stream < 3; ++stream) {
    well = well && ::dup2(launch.streams[stream], stream) == stream;
  }
  if (well && (launch.directory.empty() || ::chdir(launch.directory.c_str()) == 0)) {
    if (launch.binding != nullptr) {
      boot::bind_to(*launch.binding);
    }
    ::setrlimit(RLIMIT_NOFILE, &child.descriptors);
    ::sigprocmask(SIG_SETMASK, &child.signal_mask, nullptr);
    ::execve(launch.path.c_str(), child.command.data(), child.environment.data());
  }
  child.error = errno;
  return 127;
}

}  // namespace

CannotRun::CannotRun(const std::string& program, int reason)
    : std::runtime_error(text("cannot run {:?}: {}", program, std::strerror(reason))),
      status_(reason == ENOENT ? 127 : 126) {}

std::string find_program(const std::string& name, const std::string& search_path, const std::string& directory) {
  Words folders =
      name.find('/') == std::string::npos ? split(search_path.empty() ? _PATH_DEFPATH : search_path, ':') : Words();
  folders.insert(folders.end(), {directory, ""});
  int reason = ENOENT;
  for (const std::string& folder : folders) {
    std::string path = folder.empty() || name.starts_with('/') ? name : text("{}/{}", folder, name);
    struct stat file {};
    if (name.empty() || ::stat(path.c_str(), &file) != 0) {
      continue;
    }
    if (S_ISREG(file.st_mode) && ::access(path.c_str(), X_OK) == 0) {
      std::array<char, PATH_MAX> here{};
      const bool must_anchor = !path.starts_with('/') && !directory.empty();
      return must_anchor && ::getcwd(here.data(), here.size()) != nullptr ? text("{}/{}", here.data(), path) : path;
    }
    reason = S_ISDIR(file.st_mode) ? EISDIR : EACCES;
  }
  throw CannotRun(name, reason);
}

Spawner::Spawner() {
  ::sigprocmask(SIG_SETMASK, nullptr, &signal_mask_);
  ::getrlimit(RLIMIT_NOFILE, &descriptors_);
}

void Spawner::make_room(long ranks, int descriptors_each) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NPROC, &limit);
  if (ranks >= limit.rlim_cur) {
    fail(Errc::spawn, "{} ranks are too many for the limit of {} processes (ulimit -u)", ranks, limit.rlim_cur);
  }
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const long needed = ranks * descriptors_each + 20;
  if (needed > limit.rlim_max) {
    fail(Errc::spawn, "{} ranks need {} open files, but the limit is {} (ulimit -n)", ranks, needed, limit.rlim_max);
  }
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

// `posix_spawn` can neither bind a process nor tie its life to ours, and `fork` would copy our page tables.
pid_t Spawner::spawn(const Launch& launch) const {
  Child child{launch, signal_mask_, descriptors_};
  alignas(16) std::array<std::byte, 64 << 10> stack;
  const pid_t pid = ::clone(become_rank, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, &child);
  if (pid < 0) {
    fail_system("cannot start another process");
  }
  if (child.error != 0) {
    ::waitpid(pid, nullptr, 0);
    throw CannotRun(launch.command[0], child.error);
  }
  return pid;
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    fail_system("cannot open a pipe");
  }
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

// When one end of a pipe closes, the owner of the other is sent the signal that it chose. Either may be first.
Lifeline::Lifeline(pid_t target) {
  for (const int end : {pipe_.reader.get(), pipe_.writer.get()}) {
    ::fcntl(end, F_SETOWN, target);
    ::fcntl(end, F_SETSIG, SIGKILL);
    ::fcntl(end, F_SETFL, O_ASYNC);
  }
}

bool is_dumping_core(pid_t pid) {
  return read_file(text("/proc/{}/status", pid)).value_or("").find("\nCoreDumping:\t1") != std::string::npos;
}

}  // namespace skein::launcher
