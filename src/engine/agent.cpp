#include "engine/agent.h"

#include "base/signals.h"
#include "engine/engine.h"

namespace skein::engine {

void Agent::engage() {
  const std::lock_guard locked(mutex_);
  if (!thread_.joinable()) {
    if (!threaded) {
      threaded = true;
    }
    const BlockedSignals blocked;
    thread_ = std::thread([this] { run(); });
  }
  ++clients_;
  changed_.notify_one();
}

void Agent::stop() {
  if (thread_.joinable()) {
    {
      const std::lock_guard locked(mutex_);
      stopping_ = true;
    }
    changed_.notify_one();
    engine_.wake_other_threads();
    thread_.join();
    stopping_ = false;
    clients_ = 0;
  }
}

void Agent::run() {
  constexpr Clock::duration period = 2ms;
  is_caller_ = true;
  std::unique_lock locked(mutex_);
  while (!stopping_) {
    changed_.wait(locked, [&] { return clients_ > 0 || stopping_; });
    engine_.note_absence();
    changed_.wait_for(locked, period, [&] { return stopping_.load(); });
    locked.unlock();
    engine_.stand_in([&] { return clients_ <= 0 || stopping_; });
    locked.lock();
  }
}

}  // namespace skein::engine
