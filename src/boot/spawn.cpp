#include "boot/spawn.h"

#include <dlfcn.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>

#include "boot/line.h"
#include "boot/wire.h"

namespace skein::boot {
namespace {

constexpr std::array resources = {RLIMIT_STACK, RLIMIT_CORE};

/// Skein's libraries lie in lib or lib/skein, beside bin. The loader may know this one by a relative path or a link.
std::string find_mpirun() {
  Dl_info library{};
  std::array<char, PATH_MAX> full{};
  if (::dladdr(reinterpret_cast<void*>(find_mpirun), &library) != 0 &&
      ::realpath(library.dli_fname, full.data()) != nullptr) {
    std::string folder = full.data();
    folder.resize(folder.rfind('/'));
    for (const char* path : {"/../bin/mpirun", "/../../bin/mpirun"}) {
      if (::access((folder + path).c_str(), X_OK) == 0) {
        return folder + path;
      }
    }
  }
  fail(Errc::spawn, "cannot find Skein's mpirun beside {:?}", std::string_view(full.data()));
}

struct Orphan {
  std::string path = find_mpirun();
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  int error = 0;
};

[[gnu::no_sanitize_address]] int start_orphan(void* argument) {
  Orphan& orphan = *static_cast<Orphan*>(argument);
  char* const command[] = {orphan.path.data(), const_cast<char*>("--spawned"), const_cast<char*>("0"), nullptr};
  orphan.error = ::posix_spawn(nullptr, command[0], &orphan.actions, &orphan.attributes, command, environ);
  return 0;
}

/// A go-between that exits at once, and sends no signal, keeps the new process from being a child of the program.
void start_mpirun(const Descriptor& input) {
  Orphan orphan;
  sigset_t all;
  sigset_t own;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &own);  // No handler may run on the go-between's stack.
  ::posix_spawn_file_actions_init(&orphan.actions);
  ::posix_spawn_file_actions_adddup2(&orphan.actions, input.get(), STDIN_FILENO);
  ::posix_spawnattr_init(&orphan.attributes);
  ::posix_spawnattr_setflags(&orphan.attributes, POSIX_SPAWN_SETSIGMASK);  // To the empty one.
  std::vector<std::byte> stack(64 << 10);
  const pid_t pid = ::clone(start_orphan, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &orphan);
  const int error = pid < 0 ? errno : orphan.error;
  if (pid > 0) {
    ::waitpid(pid, nullptr, __WALL);
  }
  ::posix_spawn_file_actions_destroy(&orphan.actions);
  ::pthread_sigmask(SIG_SETMASK, &own, nullptr);
  if (error != 0) {
    fail(Errc::spawn, "cannot run {:?}: {}", orphan.path, std::strerror(error));
  }
}

}  // namespace

Origin Origin::here() {
  std::array<char, PATH_MAX> directory{};
  if (::getcwd(directory.data(), directory.size()) == nullptr) {
    fail_system("cannot find the current directory");
  }
  Origin origin{directory.data()};
  for (char** at = environ; at != nullptr && *at != nullptr; ++at) {
    origin.environment.emplace_back(*at);
  }
  // Asking `umask` would change it for a moment, under other threads.
  const std::string status = read_file("/proc/self/status").value_or("");
  if (const std::size_t line = status.find("\nUmask:"); line != std::string::npos) {
    origin.file_mask = std::strtol(&status[line + 7], nullptr, 8);
  }
  for (std::size_t at = 0; at < resources.size(); ++at) {
    rlimit limit{};
    ::getrlimit(resources[at], &limit);
    origin.limits[at] = limit.rlim_cur;
  }
  return origin;
}

void Origin::adopt_limits() const {
  ::umask(file_mask);
  for (std::size_t at = 0; at < resources.size(); ++at) {
    rlimit limit{};
    ::getrlimit(resources[at], &limit);
    limit.rlim_cur = std::min(limits[at], limit.rlim_max);
    ::setrlimit(resources[at], &limit);
  }
}

Descriptor request_job(const Spawn& spawn, const std::string& address) {
  const std::string request = seal(encoded(SpawnRequest{spawn, Origin::here()}));
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_system("cannot open a Unix socket");
  }
  Descriptor ours(ends[0]);
  if (const Descriptor theirs(ends[1]); address.empty()) {
    start_mpirun(theirs);
  } else {
    std::int64_t ranks = 0;
    for (const Spawn::Program& program : spawn.programs) {
      ranks += program.ranks;
    }
    const Line line = Line::call(address);
    line.send(Message::Kind::spawn, ranks, {}, std::array{theirs.get()});
    line.receive();  // The launcher hangs up once it has the job, and would not wait for one that it had yet to hear
                     // of.
  }
  // If the other end goes, the caller finds the reason on the socket.
  for (ssize_t sent = 0, size = 0; sent < request.size() && size >= 0; sent += size) {
    size = TEMP_FAILURE_RETRY(::send(ours.get(), &request[sent], request.size() - sent, MSG_NOSIGNAL));
  }
  return ours;
}

}  // namespace skein::boot
