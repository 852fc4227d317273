#include "transport/doorbell.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "base/clock.h"
#include "transport/bell.h"

namespace skein::transport {
namespace {

constexpr std::uint32_t armed_bit = 1;
constexpr std::uint32_t stalled_bit = 2;

}  // namespace

void Doorbell::ring_if_stalled() {
  if ((state_.load(std::memory_order_relaxed) & stalled_bit) != 0) {
    wake();
  }
}

void Doorbell::arm(bool stalled, const Bell* bell) {
  bell_.store(bell != nullptr ? bell->name() : 0, std::memory_order_relaxed);
  state_.fetch_or(stalled ? armed_bit | stalled_bit : armed_bit);
}

void Doorbell::sleep(std::chrono::nanoseconds limit) {
  const timespec timeout = to_timespec(limit);
  if (const std::uint32_t state = state_.load(); state != 0) {
    syscall(SYS_futex, &state_, FUTEX_WAIT, state, &timeout);
  }
}

void Doorbell::wake() {
  if (state_.exchange(0) == 0) {
    return;
  }
  if (const std::uint64_t bell = bell_.load(std::memory_order_relaxed); bell != 0) {
    Bell::ring(bell);
  } else {
    syscall(SYS_futex, &state_, FUTEX_WAKE, INT_MAX);
  }
}

}  // namespace skein::transport
