#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace skein {

/// Whether several threads may be inside the library at once. It is set before they are, and never cleared.
inline bool threaded = false;

/// A mutex for short sections, which costs one branch unless the program is `threaded`.
class Lock {
 public:
  void lock() {
    if (threaded) {
      seize();
    }
  }
  bool try_lock() { return !threaded || try_seize(); }
  void unlock() {
    if (threaded) {
      let_go();
    }
  }

  // These always act, as a lock that processes share must.
  void seize() {
    if (!try_seize()) {
      wait();
    }
  }
  /// The acquire pairs with the release in `let_go`.
  bool try_seize() { return !held_.exchange(true, std::memory_order_acquire); }
  void let_go() { held_.store(false, std::memory_order_release); }

 private:
  void wait();

  std::atomic<bool> held_ = false;
};

using Locked = std::lock_guard<Lock>;

/// A count that is atomic only if the program is `threaded`.
class Tally {
 public:
  constexpr explicit Tally(std::int32_t value = 0) : value_(value) {}

  /// Returns the new value. Whoever brings it to zero sees all that the others did before their `add`.
  std::int32_t add(std::int32_t change) {
    if (threaded) {
      return value_.fetch_add(change, std::memory_order_acq_rel) + change;
    }
    const std::int32_t sum = value_.load(std::memory_order_relaxed) + change;
    value_.store(sum, std::memory_order_relaxed);
    return sum;
  }

 private:
  std::atomic<std::int32_t> value_;
};

}  // namespace skein
