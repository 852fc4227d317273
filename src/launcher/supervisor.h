#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "launcher/loop.h"
#include "launcher/note.h"
#include "launcher/output.h"
#include "launcher/plan.h"
#include "launcher/process.h"
#include "launcher/roster.h"
#include "launcher/share.h"

namespace skein::launcher {

/// Runs the ranks of one node to their end. However that comes, and even if this process is killed, none is left.
///
/// The ranks form one process group, so that a signal reaches whatever they start too. A rank that reads the
/// terminal stays in our group instead, because only the foreground may do that. A job that a rank spawns runs under
/// an `mpirun` of its own, which is our guest: it gets our signals, but neither job's failure ends the other.
class Supervisor {
 public:
  /// `busy` counts the ranks that the jobs above a spawned one have on this node.
  Supervisor(const Plan& plan, long busy);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // The stages of a job, in order.

  void start(Share share);
  /// Waits for the ranks of this node, and for the jobs that they spawned.
  void wait();
  /// Delivers the last of the output, and returns the exit status of the job.
  int finish();

  /// Ends the job. Only the first reason counts.
  void fail_job(int status, const std::string& message);
  /// Likewise, with the jobs that it spawned, and with little patience for other nodes or the reader of the output.
  void cancel(int status, const std::string& message);
  bool ending() const { return ending_; }
  /// What has gone wrong. It is printed at the end, if this is the one that `speaks` for the job.
  const Words& messages() const { return messages_; }
  bool speaks = true;

  // For a job of several nodes.

  /// Hears what the other nodes need to know.
  Tell tell = [](const Note& /*note*/) {};
  void hear(const Note& note);
  /// Waits for something on another node, unless the job is cancelled and that takes too long.
  void wait_for_others(const std::function<bool()>& done);
  /// No node has ranks left, so a signal that would have ended them cancels the job instead.
  void drain() { stage_ = Stage::draining; }
  /// Starts a process that is no rank, in a group of its own if it is to be `apart`. `ended` hears its exit status.
  pid_t start_helper(const Words& command, std::array<int, 3> streams, bool apart, std::function<void(int)> ended);

  Loop& loop() { return loop_; }
  Output& output() { return output_; }
  Roster& roster() { return roster_; }

 private:
  struct Rank {
    int rank;
    pid_t pid;                      ///< Zero once it has been reaped.
    std::optional<Lifeline> stray;  ///< For an MPI process that a script started outside the group.
  };
  enum class Stage : std::uint8_t { starting, running, draining, over };

  void take_signal();
  void pass_on(int signal, bool from_terminal);
  void reap(pid_t which);
  void judge(int seat, int wait_status);
  std::string about(int seat, const std::string& cause) const;
  void note_late(int status, const std::string& message);
  void record(const Note& failure);
  void joined(int seat, pid_t process);
  void host_guest(long ranks, const Descriptor& request);
  void force();
  void say_messages();
  std::vector<pid_t> processes() const;
  void send(int signal, bool from_terminal = false) const;
  void send_to_guests(int signal) const;

  const Plan& plan_;
  long busy_;
  Spawner spawner_;
  Descriptor signals_;
  Descriptor no_input_;
  Loop loop_;
  Output output_;
  Roster roster_;
  Watch signal_watch_;
  Watch time_limit_;
  Watch grace_;
  Watch patience_;
  std::vector<Rank> ranks_;
  std::map<pid_t, std::function<void(int)>> helpers_;
  std::map<pid_t, long> guests_;  ///< With their counts of ranks. They are helpers too.
  int running_ = 0;
  pid_t group_ = 0;
  std::optional<Lifeline> lifeline_;
  std::optional<int> status_;
  Words messages_;
  std::size_t said_ = 0;
  Stage stage_ = Stage::starting;
  bool ending_ = false;
  bool interrupted_ = false;
  bool signalled_ = false;  ///< Whether the ranks have been sent a signal that is meant to end them.
  bool cancelled_ = false;
  bool impatient_ = false;  ///< Whether to stop waiting for output, now that the ranks are gone.
  bool abandoned_ = false;  ///< Whether to stop waiting for other nodes.
};

/// Tells the rank that asked for a job, on the socket of its request, why the job is over.
void give_reason(int request, std::string_view reason);

}  // namespace skein::launcher
