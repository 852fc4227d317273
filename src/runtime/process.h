#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "attr/info.h"
#include "boot/job.h"
#include "dpm/self.h"

namespace skein::runtime {

/// Numbered as in the standard ABI.
enum class ThreadLevel { single = 0, funneled = 1024, serialized = 2048, multiple = 4096 };

/// Whether the world model or a session is open, so that MPI may be called.
inline std::atomic<bool> usable = false;

/// Makes the predefined objects that a program may use before it starts MPI.
void prepare();

/// This process's part in its job. The first `MPI_Init` or session makes it, and it lasts until the process exits,
/// since handles may outlive both.
class Process {
 public:
  /// Counts one more user: the world model or a session. It may allow `threads`; if the first user says that they are
  /// `busy`, they get channels of their own.
  static Process& open(bool threads, bool busy);
  /// Undoes `open`. With `flush`, the last user first waits for every send to end.
  void close(bool flush);

  /// Null before the first `open`.
  static Process* current() { return current_; }

  const boot::Job& job() const { return job_; }
  engine::Engine& engine() { return engine_; }
  dpm::Self& self() { return self_; }

  /// Where buffered sends go when their communicator and session have no buffer.
  p2p::SendBuffer send_buffer;
  /// The values of `MPI_APPNUM` and `MPI_UNIVERSE_SIZE`.
  int program = 0;
  int universe_size = 0;
  bool spans_machines = false;

 private:
  Process(boot::Job& job, const engine::Setup& setup);

  static inline Process* current_ = nullptr;
  boot::Job& job_;
  Mapping shared_;
  engine::Engine engine_;
  dpm::Self self_{job_, engine_};
  int users_ = 0;
};

/// Ends the job with exit status `code`, and has `reason` printed once.
[[noreturn]] void abort(int code, std::string_view reason);

/// What `MPI_INFO_ENV` holds, which is the same before MPI starts. `command` stands in for the program and its
/// arguments, unless it is empty.
attr::Info::Pairs describe_environment(std::vector<std::string> command);

}  // namespace skein::runtime
