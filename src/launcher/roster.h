#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "boot/line.h"
#include "launcher/loop.h"
#include "launcher/note.h"

namespace skein::launcher {

/// The launcher's side of `boot::Job`: admits processes as ranks, and notices when the others would wait in vain.
///
/// One process holds a rank at a time. A script may run several MPI programs one after another: those that are each
/// rank's n-th form a round, with an id and shared memory of its own. A seat is a rank's position among the node's.
class Roster {
 public:
  struct Events {
    std::function<void(int seat, pid_t process)> joined;
    std::function<void(int seat, int status, const std::string& cause)> failed;
    std::function<void(long ranks, const Descriptor& request)> spawn;
    Tell tell;
  };

  Roster(Loop& loop, Events events);
  /// Expects these ranks, in rising order, of a job that has `size`.
  void open(Descriptor table, std::vector<int> ranks, int size);

  const std::string& address() const { return listener_.address(); }
  /// The process that holds a seat, or zero.
  pid_t holder(int seat) const { return seats_[seat].holder != nullptr ? seats_[seat].holder->line.peer() : 0; }
  /// Whether a rank has done its part. It first hears what the rank has said.
  bool has_finalized(int seat);
  /// The process that was started for this seat is gone, and no other will join for it.
  void retire(int seat);
  /// Some rank, on any node, has begun this many rounds.
  void begin_round(int rounds);
  /// Whether every rank here has joined.
  bool complete() const { return !rounds_.empty() ? rounds_[0].absent == 0 : seats_.empty() && begun_ > 0; }

  void post(std::int64_t key, const std::string& card);
  /// Calls `take` with a card, as soon as there is one.
  void lookup(std::int64_t key, std::function<void(const std::string&)> take);

 private:
  struct Caller {
    boot::Line line;
    std::optional<Watch> watch;
    int seat = -1;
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
  void serve(Caller& caller, const boot::Message& message);
  void catch_up(int seat);
  void admit(Caller& caller, std::int64_t rank);
  void check(int seat);

  Loop& loop_;
  Descriptor table_;
  Events events_;
  boot::Listener listener_;
  Watch calls_;
  Watch vanished_;
  std::list<Caller> callers_;
  std::vector<int> ranks_;
  int size_ = 0;
  int begun_ = 0;
  std::vector<Seat> seats_;
  std::vector<Round> rounds_;
  std::map<std::int64_t, std::string> cards_;
  std::multimap<std::int64_t, std::function<void(const std::string&)>> wanted_;
};

}  // namespace skein::launcher
