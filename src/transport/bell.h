#pragma once

#include <poll.h>

#include <chrono>
#include <cstdint>
#include <vector>

#include "base/posix.h"

namespace skein::transport {

/// What a rank sleeps on when one futex will not do: when it waits for the network, or on several segments. It is a
/// datagram socket that others reach by a number, so no descriptor has to be handed round.
class Bell {
 public:
  /// `name` is random, and not zero.
  explicit Bell(std::uint64_t name);

  std::uint64_t name() const { return name_; }
  static void ring(std::uint64_t name);

  /// Returns when rung, when one of `others` is ready, on a signal, or after `limit`.
  void sleep(std::vector<pollfd> others, std::chrono::nanoseconds limit) const;

 private:
  std::uint64_t name_;
  Descriptor socket_;
};

}  // namespace skein::transport
