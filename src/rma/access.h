#pragma once

#include <atomic>
#include <cstdint>

#include "datatype/op.h"
#include "transport/ring.h"

namespace skein::rma {

/// What a one-sided call does at its target. Whoever can address the target's memory carries it out: the origin, or
/// else the target's `Server`.
struct Action {
  enum class Kind : std::uint8_t { put, get, accumulate, compare_and_swap, flush, lock_shared, lock_exclusive, unlock };

  Kind kind;
  /// Whether anything comes back.
  bool fetches = false;
  std::uint8_t op = 0;  // A `BuiltinOp`.
  Representation representation = Representation::opaque;

  bool brings_values() const {
    return kind == Kind::put || (kind == Kind::accumulate && op != static_cast<std::uint8_t>(BuiltinOp::no_op));
  }
  /// How many bytes go to a target of `size`. A comparison sends the new value, and then the expected one.
  std::size_t carries(std::size_t size) const {
    return brings_values() ? size : kind == Kind::compare_and_swap ? 2 * size : 0;
  }
};

/// The words that guard one rank's part of a window, in memory that its node shares.
///
/// All accumulates, from near or far, take one short lock. So they are atomic for every type and operation alike, and
/// long ones run at the speed of the vector unit.
struct alignas(transport::apart) Guard {
  /// Updates are cut into pieces of this length, which is a multiple of the size of every predefined type.
  static constexpr std::size_t piece = 16 * 3840;

  /// Carries out an update of at most one piece.
  void update(Action action, const Buffer& origin, const Buffer& result, const Buffer& target) {
    updating.seize();
    if (action.fetches) {
      copy_stream(target, result, target.size);
    }
    if (action.kind == Action::Kind::compare_and_swap) {
      if (std::memcmp(target.data, origin.data + target.size, target.size) == 0) {
        target.write(0, origin.data, target.size);
      }
    } else if (action.op == static_cast<std::uint8_t>(BuiltinOp::replace)) {
      copy_stream(origin, target, target.size);
    } else if (action.op != static_cast<std::uint8_t>(BuiltinOp::no_op)) {
      combine(Op::builtin(static_cast<BuiltinOp>(action.op)).kernel(action.representation), origin, target, target);
    }
    updating.let_go();
  }

  /// The lock of `MPI_Win_lock`. Its acquires and releases pair with one another.
  bool try_lock(bool exclusive) {
    std::uint32_t seen = holders.load();
    while (exclusive ? seen == 0 : seen != held_exclusively) {
      if (holders.compare_exchange_weak(seen, exclusive ? held_exclusively : seen + 1, std::memory_order_acquire)) {
        return true;
      }
    }
    return false;
  }
  void unlock() {
    holders.fetch_sub(holders.load(std::memory_order_relaxed) == held_exclusively ? held_exclusively : 1);
  }

  static constexpr std::uint32_t held_exclusively = 1U << 31;

  Lock updating;
  std::atomic<std::uint32_t> holders;
  /// How many ranks are waiting for that lock, and how often it has been released while any were.
  std::atomic<std::uint32_t> waiters;
  std::atomic<std::uint64_t> releases;
};

/// The part of a transfer that goes with the `length` bytes of its target from `offset` on.
inline Buffer part_of(const Buffer& whole, std::size_t target_size, std::size_t offset, std::size_t length) {
  return length == target_size || whole.size == 0 ? whole : whole.slice(offset, length);
}

/// Whether a flush has left its fence to the next get, which alone could overtake the stores before it.
inline bool fence_owed = false;

/// Carries out a put, get or update.
inline void perform(Action action, const Buffer& origin, const Buffer& result, const Buffer& target, Guard& guard) {
  if (action.kind == Action::Kind::put) {
    copy_stream(origin, target, target.size);
  } else if (action.kind == Action::Kind::get) {
    if (threaded || std::exchange(fence_owed, false)) {
      std::atomic_thread_fence(std::memory_order_seq_cst);
    }
    copy_stream(target, result, target.size);
  } else {
    for (std::size_t done = 0; done < target.size; done += Guard::piece) {
      const std::size_t length = std::min(Guard::piece, target.size - done);
      guard.update(action, part_of(origin, target.size, done, length), part_of(result, target.size, done, length),
                   target.slice(done, length));
    }
  }
}

}  // namespace skein::rma
