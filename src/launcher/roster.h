#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "boot/line.h"
#include "launcher/loop.h"
#include "launcher/process.h"

namespace skein::launcher {

/// The launcher's side of `boot::Job`: admits processes as ranks, and notices when the others would wait in vain.
///
/// One process holds a rank at a time. A script may run several MPI programs one after another: those that are each
/// rank's n-th form a round, with an id and shared memory of its own.
class Roster {
 public:
  struct Events {
    std::function<void(int rank, pid_t process)> joined;
    std::function<void(int rank, int status, const std::string& cause)> failed;
  };

  Roster(Loop& loop, Descriptor table, int size, Events events);

  const std::string& address() const { return listener_.address(); }
  /// The process that holds a rank, or zero.
  pid_t holder(int rank) const { return seats_[rank].holder != nullptr ? seats_[rank].holder->line.peer() : 0; }
  /// Whether a rank has done its part. It first hears what the rank has said.
  bool has_finalized(int rank);
  /// The process that was started for this rank is gone, and no other will join for it.
  void retire(int rank);

 private:
  struct Caller {
    boot::Line line;
    std::optional<Watch> watch;
    int rank = -1;
    std::int64_t wanted = -1;  ///< The key of the card that it waits for.
  };
  struct Seat {
    Caller* holder = nullptr;
    int rounds = 0;
    bool active = false;  ///< Between joining and leaving.
    bool retired = false;
  };
  struct Round {
    Descriptor memory;
    int absent;
  };

  void answer();
  void hear(Caller& caller);
  void post(std::int64_t key, const std::string& card);
  void catch_up(int rank);
  bool admit(Caller& caller, std::int64_t rank);
  void check(int rank);

  Loop& loop_;
  Descriptor table_;
  Events events_;
  boot::Listener listener_;
  Watch calls_;
  Watch vanished_;
  std::list<Caller> callers_;
  std::vector<Seat> seats_;
  std::vector<Round> rounds_;
  std::map<std::int64_t, std::string> cards_;
};

}  // namespace skein::launcher
