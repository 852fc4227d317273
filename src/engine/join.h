#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/chain.h"

namespace skein::engine {

/// Counts unfinished transfers. It changes only under its channel's lock, and can be watched without it.
struct Join {
  /// Released when a transfer ends, and acquired by `done`.
  std::atomic<int> pending = 0;
  /// Whether the program is asking after it, which flow control needs to know.
  enum Interest : std::uint8_t { none, tested, awaited };
  std::atomic<Interest> interest = none;
  /// Whether `then` runs nothing of the program's, so that the agent may call it.
  bool for_agent = false;
  /// If set, progress calls it, outside the lock, once nothing is pending. It must neither block nor throw.
  void (*then)(void*) = nullptr;
  void* argument;
  std::array<Hook<Join>, 1> hooks;

  bool done() const { return pending.load(std::memory_order_acquire) == 0; }
  void note(Interest now) { interest.store(now, std::memory_order_relaxed); }
  /// Whether it is awaited, or has been tested since this was last called.
  bool take_interest() {
    Interest was = tested;
    return interest.compare_exchange_strong(was, none, std::memory_order_relaxed) || was == awaited;
  }
  void expect() { pending.store(pending.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

  /// Ends one transfer. Whoever watches the join may destroy it as soon as that is the last.
  void arrive(Chain<Join>& ready) {
    const int left = pending.load(std::memory_order_relaxed) - 1;
    if (then != nullptr && left == 0) {
      ready.push_back(*this);
    }
    pending.store(left, std::memory_order_release);
  }
};

}  // namespace skein::engine
