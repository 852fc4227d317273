#include "sandbox.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "boot/host.h"
#include "launcher/words.h"

namespace skein::launcher {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

std::string sorted(const std::string& text) {
  std::vector<std::string> lines = lines_of(text);
  std::ranges::sort(lines);
  std::string joined;
  for (const std::string& line : lines) {
    joined.append(line).push_back(',');
  }
  return joined;
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 15000; ++attempt) {
    if (condition()) {
      return true;
    }
    ::usleep(2000);
  }
  return false;
}

char state_of(pid_t pid) {
  const std::string stat = read_file(text("/proc/{}/stat", pid)).value_or("");
  return stat.empty() ? 'Z' : stat[stat.rfind(')') + 2];
}

Sandbox::Sandbox() {
  std::string name = std::filesystem::temp_directory_path() / "skein-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    fail_system("mkdtemp");
  }
  folder_ = std::filesystem::canonical(name);
}

Sandbox::~Sandbox() {
  if (script_ != 0) {
    ::killpg(script_, SIGKILL);
    ::waitpid(script_, nullptr, 0);
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

pid_t Sandbox::start(const std::string& script) {
  write(".out", "");
  const Words command = {"bash", "-c",
                         text("cd '{0}'; export PATH='{1}/bin':$PATH RANK='{1}/tests/bin/launcher_rank' LC_ALL=C\n"
                              "exec </dev/null >.out 2>.err; ulimit -Sc 0\n{2}",
                              folder_.string(), BUILD_FOLDER, script)};
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  EXPECT_EQ(::posix_spawnp(&script_, "bash", nullptr, &attributes, pointers_to(command).data(), environ), 0);
  ::posix_spawnattr_destroy(&attributes);
  return script_;
}

Outcome Sandbox::finish() {
  int status = 0;
  if (!eventually([&] { return ::waitpid(script_, &status, WNOHANG) != 0; })) {
    fail(Errc::other, "the script does not end; its errors are: {}", read(".err"));
  }
  script_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read(".out"), read(".err")};
}

Outcome Sandbox::run(const std::string& script) {
  start(script);
  return finish();
}

std::vector<std::string> Sandbox::await_lines(std::size_t count) const {
  if (!eventually([&] { return std::ranges::count(read(".out"), '\n') >= count; })) {
    fail(Errc::other, "{} lines do not come, only: {}{}", count, read(".out"), read(".err"));
  }
  return lines_of(read(".out"));
}

void Sandbox::expect_refusal(const std::string& script, const std::string& cause, int status) {
  SCOPED_TRACE(script);
  const Outcome outcome = run(script);
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(lines_of(outcome.err).size(), 1) << outcome.err;
  EXPECT_NE(outcome.err.find(cause), std::string::npos) << outcome.err;
}

std::string Sandbox::output_of(const std::string& script) {
  const Outcome outcome = run("set -eo pipefail\n" + script);
  EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.out << outcome.err;
  return outcome.out;
}

void Sandbox::expect_gone(const std::vector<std::string>& pids) {
  EXPECT_FALSE(pids.empty());
  for (const std::string& pid : pids) {
    EXPECT_TRUE(eventually([&] { return state_of(std::stoi(pid)) == 'Z'; })) << pid;
  }
}

std::string Sandbox::read(const std::string& name) const {
  return read_file(folder_ / name).value_or("");
}

void Sandbox::write(const std::string& name, const std::string& contents) const {
  std::ofstream(folder_ / name, std::ios::binary) << contents;
}

std::string Sandbox::about(int rank, const std::string& cause) {
  return text("skein: rank {} on {}: {}\n", rank, boot::host_name(), cause);
}

}  // namespace skein::launcher
