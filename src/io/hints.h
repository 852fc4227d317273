#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>

#include "attr/info.h"

namespace skein::io {

/// The hints that a file heeds. Every rank has those of the first.
struct Hints {
  enum Buffering { automatic, enable, disable };

  /// By `Direction`.
  std::array<Buffering, 2> buffering{};
  int buffer_size = 0;
  int aggregators = 0;
  int striping_unit = 0;
  mode_t permissions = 0666;
  /// Whether writes lock their ranges, and so may be sieved. It is fixed when the file is opened.
  bool locking = true;

  /// Values that make no sense are ignored.
  void take(const attr::Info& info);
  attr::Info::Pairs describe() const;

  /// How much of the file an aggregator takes at a time: whole stripes of the file system.
  std::int64_t window() const {
    return striping_unit == 0 ? buffer_size : std::max(buffer_size / striping_unit, 1) * striping_unit;
  }
};

}  // namespace skein::io
