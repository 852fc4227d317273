#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "base/clock.h"

namespace skein::transport {

/// A thread that does the network's work in rounds while the program computes. It takes no signals.
class Courier {
 public:
  /// `round` is called with `mutex` held, and returns how long the next may wait. It must not throw.
  Courier(std::mutex& mutex, std::function<Clock::duration()> round);
  ~Courier();

  /// Asks for a round within `limit`. It costs no system call if that was asked for in the last round's time too.
  /// The caller holds the mutex.
  void come_within(Clock::duration limit) {
    asked_ = std::min(asked_, limit);
    if (limit < pause_) {
      pause_ = limit;
      woken_.notify_one();
    }
  }

 private:
  void work();

  std::mutex& mutex_;
  std::function<Clock::duration()> round_;
  std::condition_variable woken_;
  Clock::duration pause_{};
  Clock::duration asked_ = Clock::duration::max();
  bool dismissed_ = false;
  std::thread thread_;
};

}  // namespace skein::transport
