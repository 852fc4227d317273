#include "transport/courier.h"

#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "base/signals.h"

namespace skein::transport {
namespace {

/// Held during any courier's round. None may be inside libfabric when the process exits, and that clears up.
constinit std::mutex on_round;
constinit bool exiting = false;

void stop_rounds_at_exit() {
  static const pid_t owner = getpid();
  [[maybe_unused]] static const int once = std::atexit([] {
    if (getpid() == owner) {  // A forked child has no couriers, and may have the mutex locked.
      const std::lock_guard locked(on_round);
      exiting = true;
    }
  });
}

}  // namespace

Courier::Courier(std::mutex& mutex, std::function<Clock::duration()> round) : mutex_(mutex), round_(std::move(round)) {
  stop_rounds_at_exit();
  const BlockedSignals blocked;
  thread_ = std::thread(&Courier::work, this);
}

Courier::~Courier() {
  {
    const std::lock_guard locked(mutex_);
    dismissed_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

void Courier::work() {
  for (std::unique_lock locked(mutex_); !dismissed_; woken_.wait_for(locked, pause_)) {
    const std::lock_guard busy(on_round);
    pause_ = exiting ? 1h : std::min(round_(), std::exchange(asked_, Clock::duration::max()));
  }
}

}  // namespace skein::transport
