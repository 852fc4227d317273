#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "base/chain.h"

namespace skein::engine {

/// The threads of a rank whose waits have grown long. One of them keeps watch: it makes progress, sleeps on the
/// doorbell and looks for all of them. The others sleep until they have what they wait for, so a message wakes at most
/// two.
class Watch {
 public:
  /// Returns once `done` has given true, on any thread; it must not throw. While it is this thread's turn to keep
  /// watch, it calls `step` again and again.
  template <class Step>
  void wait(const std::function<bool()>& done, Step step) {
    Waiter waiter{done};
    std::unique_lock locked(mutex_);
    waiters_.push_back(waiter);
    waiter.released = done();  // The thread that keeps watch may be asleep.
    waiter.woken.wait(locked, [&] { return waiter.released || waiters_.front() == &waiter; });
    while (!waiter.released) {
      locked.unlock();
      step();
      locked.lock();
      release_those_done();
    }
    const bool kept_watch = waiters_.front() == &waiter;
    waiters_.erase(waiter);
    if (kept_watch && !waiters_.empty()) {
      waiters_.front()->woken.notify_one();
    }
  }

 private:
  struct Waiter {
    const std::function<bool()>& done;
    bool released = false;
    std::condition_variable woken;
    std::array<Hook<Waiter>, 1> hooks;
  };

  void release_those_done() {
    for (Waiter* waiter = waiters_.front(); waiter != nullptr; waiter = Chain<Waiter>::after(*waiter)) {
      if (!waiter->released && waiter->done()) {
        waiter->released = true;
        waiter->woken.notify_one();
      }
    }
  }

  std::mutex mutex_;
  Chain<Waiter> waiters_;  // The first keeps watch.
};

}  // namespace skein::engine
