#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace skein::transport {

class Bell;

/// The word in shared memory on which a rank sleeps.
///
/// Whoever gives the rank work rings afterwards, with no fence between the two: a fence would stall every send. So a
/// ring can miss a rank that is just arming. The rank therefore arms, looks for work again after `grace`, by when any
/// such store has landed, and only then sleeps; and every sleep is bounded, so nothing rests on that timing.
class Doorbell {
 public:
  static constexpr std::chrono::microseconds grace{20};

  void ring() {
    if (armed()) [[unlikely]] {
      wake();
    }
  }
  /// Rings only if the rank has fragments that it found no room for.
  void ring_if_stalled();

  /// With a `bell`, that is what a ring sounds, and the rank sleeps on it instead.
  void arm(bool stalled, const Bell* bell);
  bool armed() const { return state_.load(std::memory_order_relaxed) != 0; }
  /// Returns when rung, on a signal, or after `limit`.
  void sleep(std::chrono::nanoseconds limit);

 private:
  [[gnu::cold]] void wake();

  std::atomic<std::uint32_t> state_;
  std::atomic<std::uint64_t> bell_;  // Ordered by the updates of `state_`.
};

}  // namespace skein::transport
