#pragma once

#include <memory>
#include <vector>

#include "transport/fabric.h"
#include "transport/members.h"
#include "transport/shm.h"

namespace skein::transport {

/// One rank's end of one channel: shared memory to the members on its node and, if there are others, a fabric to those.
/// It delivers fragments reliably, in order for each pair of members, and never blocks.
class Transport {
 public:
  /// No fragment is longer.
  static constexpr std::size_t largest_fragment = Shm::largest_fragment;
  static_assert(largest_fragment == packet::longest_fragment);

  Transport(const Members& members, const Segment& segment, int channel, const Settings& settings);

  /// Null unless the members span nodes.
  Fabric* fabric() const { return fabric_.get(); }
  Shm& shm() { return shm_; }
  /// A member's position in the segment, which is how `shm` knows it. Negative if it is on another node.
  int position(int peer) const { return fabric_ == nullptr ? peer : positions_[peer]; }
  bool remote(int peer) const { return position(peer) < 0; }

  /// Sends `length` bytes of `data`, from `offset` on. Returns false, having sent nothing, if it cannot keep that pace.
  bool try_send(int peer, const Header& header, const Buffer& data, std::size_t offset, std::size_t length,
                Pace pace = Pace::soon) {
    return remote(peer) ? fabric_->try_send(peer, header, data, offset, length, pace)
                        : shm_.try_send(position(peer), header, data, offset, length);
  }

  /// Whether what was last sent to `peer` waits for the next `poll`.
  bool has_batch(int peer) { return remote(peer) && fabric_->has_batch(peer); }
  /// Whether a fragment of `length` bytes is likely to find room now.
  bool has_room(int peer, std::size_t length) {
    return remote(peer) ? fabric_->has_room(peer) : shm_.has_chunk(position(peer), length);
  }
  /// The length of the fragments into which `message` is best cut.
  std::size_t fragment_length(int peer, const Buffer& message) const;
  /// How much of a large message is worth pushing before its receiver answers.
  std::size_t head_start(int peer, std::size_t size, std::size_t fragment) const;
  /// See `Shm::fitting`.
  std::size_t fitting(int peer, std::size_t length, bool urgent) {
    return remote(peer) ? length : shm_.fitting(position(peer), length, urgent);
  }

  /// Hands arrived fragments to `sink`, which returns whether it wants more from the same source straight away. Those
  /// from other nodes go to `wary_sink` instead. Returns whether anything moved. See also `Fabric::poll`.
  template <class Sink, class WarySink>
  bool poll(Sink sink, WarySink wary_sink, bool in_passing) {
    if (fabric_ != nullptr) [[unlikely]] {
      return poll_both(sink, wary_sink, in_passing);
    }
    return shm_.poll(sink);
  }

  /// Waits as long as it pays to between polls. Polling a fabric is slow enough.
  void pause() {
    if (fabric_ == nullptr) {
      shm_.pause();
    }
  }

  /// Asks for the doorbell to be rung once a send to `peer` may succeed. A fabric wakes its sleepers anyway.
  void await_room(int peer) {
    if (!remote(peer)) {
      shm_.await_room(position(peer));
    }
  }

 private:
  template <class Sink, class WarySink>
  [[gnu::noinline]] bool poll_both(Sink sink, WarySink wary_sink, bool in_passing) {
    const bool near = shm_.poll([&](const Fragment& fragment) {
      return sink(Fragment{neighbours_[fragment.peer], fragment.header, fragment.data, fragment.length});
    });
    // Polling a fabric can take a system call, which a message that has just come need not wait for.
    return (near && ++skips_ % 8 != 0) || fabric_->poll(wary_sink, in_passing) || near;
  }

  Shm shm_;
  std::unique_ptr<Fabric> fabric_;
  std::vector<int> positions_;   // By peer, if there is a fabric.
  std::vector<int> neighbours_;  // The reverse.
  bool crowded_;
  unsigned skips_ = 0;
};

}  // namespace skein::transport
