#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "transport/ring.h"

namespace skein::transport {

/// One step's post. The stamp shares a line with the first bytes, so a small one costs its readers one cache miss.
struct alignas(apart) Notice {
  static constexpr std::size_t capacity = 240;

  /// The number of the step. The writer releases it last, and readers acquire it.
  std::atomic<std::uint64_t> stamp;
  std::uint64_t size;
  std::array<std::byte, capacity> bytes;
};

/// Where one rank posts what several will read, step after step. `coll/hall.h` has the rules.
struct Board {
  static constexpr int per_rank = 32;
  static constexpr std::size_t notice_count = 8;
  /// What outgrows a notice lies on a sheet.
  static constexpr std::size_t sheet_count = 2;
  static constexpr std::size_t sheet_size = 128 << 10;

  /// How many ranks may still look at it. Each releases its share, and the owner acquires zero to use the board anew.
  alignas(apart) std::atomic<int> users;
  /// The last step that the owner has finished reading. It releases this, and writers that need room acquire it.
  alignas(apart) std::atomic<std::uint64_t> passed;
  /// A step and the member that has worked out its result, which releases this word. Those that copy it acquire it.
  alignas(apart) std::atomic<std::uint64_t> answer;
  std::array<Notice, notice_count> notices;
};

}  // namespace skein::transport
