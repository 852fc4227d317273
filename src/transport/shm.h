#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "base/settings.h"
#include "datatype/buffer.h"
#include "transport/chunk_pool.h"
#include "transport/segment.h"

namespace skein::transport {

/// One rank's end of one channel through shared memory. It delivers fragments reliably, in order for each pair of
/// ranks, and never blocks.
///
/// Fragments go to the receiver's inbox, which all senders share. A sender that proves busy takes one of the receiver's
/// lanes, which needs no atomic operation; a marker in the inbox keeps the order across the switch.
class Shm {
 public:
  static constexpr std::size_t largest_fragment = chunk_classes[1].size;
  /// Fragments up to this long have room of their own, which larger ones cannot use up.
  static constexpr std::size_t medium_fragment = chunk_classes[0].size;

  Shm(const Segment& segment, int channel, int rank, const Settings& settings);

  /// Sends `length` bytes of `data`, from `offset` on. Returns false, having sent nothing, if there is no room.
  bool try_send(int peer, const Header& header, const Buffer& data, std::size_t offset, std::size_t length);

  /// Whether there is a chunk now for a fragment of `length` bytes to `peer`.
  bool has_chunk(int peer, std::size_t length) { return pool_for(length).can_lend(peer); }

  /// How much of `length` bytes to send to `peer` next. Nothing may wait for a third rank to return a chunk, and what
  /// is `urgent` does not wait for a large one at all.
  std::size_t fitting(int peer, std::size_t length, bool urgent) {
    if (length > medium_fragment && (urgent ? !has_chunk(peer, length) : crowded_out(peer, length))) {
      length = medium_fragment;
    }
    return length <= medium_fragment && crowded_out(peer, length) ? Ring::largest_payload : length;
  }

  /// Hands arrived fragments to `sink`, which returns whether it wants more from the same source straight away.
  /// Returns whether there were any.
  template <class Sink>
  bool poll(Sink&& sink);

  /// Waits as long as it pays to between polls.
  void pause() {
    const int pauses = pauses_.load(std::memory_order_relaxed);
    for (int count = 0; count < pauses; ++count) {
      cpu::relax();
    }
    paused_.store(std::min(paused_.load(std::memory_order_relaxed) + pauses, far_wait), std::memory_order_relaxed);
    if (pauses > pauses_for_box) {
      pauses_.store(1, std::memory_order_relaxed);
    }
  }

  /// Whether everything that `peer` has sent so far has been handed over.
  bool drained(int peer);

  enum class Verdict { open, matched, cancelled };
  /// Decides the fate of the offer that `sender` made under `token`, unless its other party has, or `wish` is `open`.
  /// Returns what stands. Tokens that are `verdict_count` apart must not be in use together.
  Verdict settle(int sender, std::uint32_t token, Verdict wish);

  /// Asks for the doorbell to be rung once a send to `peer` may succeed.
  void await_room(int peer);
  /// Gives back all room that has been read, before a sleep.
  void release_room();

 private:
  static constexpr int batch = 64;
  /// Traffic is a stream, and no dialogue, from this streak on.
  static constexpr int stream = 8;
  static constexpr std::uint32_t stretch = Ring::byte_count / 4;

  /// A box that is polled too soon is taken from a peer that was about to reply in it.
  /// That matters only if the peer is far away, as a wait of `far_wait` pauses suggests.
  static constexpr int pauses_for_box = 3;
  static constexpr int far_wait = 7;
  /// On the heels of a stream, a reader would take each line from under the writer, so it lets that get ahead.
  static constexpr int pauses_for_stream = 64;

  /// The reading end of a ring.
  struct Reader {
    Ring* ring = nullptr;
    Position at;
    Position released;
    std::uint32_t count = 0;

    Record* next() const { return stamped(ring->record_at(at), ring_stamp(count)); }
    void release() {
      released = at;
      ring->consumed.store(at, std::memory_order_release);
    }
  };

  /// All that this rank knows of its traffic with one peer.
  struct Link {
    int peer = 0;
    std::uint32_t sent = 0;  // Through the inbox, until there is a lane; then through the lane.
    Ring* lane = nullptr;
    Position written;
    Position freed;
    Reader reader;
    std::uint32_t last_length = 0;  // Of what was read.
    /// How many fragments in a row have gone out, if positive, or have come in.
    std::int32_t streak = 0;
    /// Of the pair's two boxes, those that this rank may write, the warmest last, and those that the peer may.
    std::array<Record*, 2> held{};
    std::array<Record*, 2> watched{};
    std::uint8_t held_count = 0;
    std::uint8_t watched_count = 0;
  };

  /// The place found for a fragment; `record` is null if there is none.
  struct Claim {
    Record* record = nullptr;
    std::byte* bytes = nullptr;
    std::uint32_t stamp = 0;
  };

  static Record* stamped(Record& record, std::uint32_t stamp) {
    return record.stamp.load(std::memory_order_acquire) == stamp ? &record : nullptr;
  }

  /// `cpu::overwrite` is slow to start, so it suits only a long payload.
  static void fill(std::byte* to, const Buffer& data, std::size_t offset, std::size_t length) {
    if (data.layout == nullptr && length > 512) {
      cpu::overwrite(to, data.data + offset, length);
    } else {
      data.read(offset, to, length);
    }
  }

  ChunkPool& pool_for(std::size_t length) { return pools_[length > medium_fragment ? 1 : 0]; }
  /// Whether other peers have all the chunks for that length. They may not return them for a long time.
  bool crowded_out(int peer, std::size_t length) {
    return length > Ring::largest_payload && !has_chunk(peer, length) && !pool_for(length).has_lent_to(peer);
  }
  bool fits(Link& link, Ring& ring, Position end) const;
  Claim claim_lane(Link& link, std::size_t length);
  Claim claim_inbox(Link& link, std::size_t length);
  Claim claim_first_contact(Link& link, std::size_t length);
  void take_stretch(Link& link) const;
  void take_lane(Link& link);
  void watch_lane(const Record& marker);
  Record* take_box(Link& link) const;
  void anticipate(const Link& link, bool just_read);
  void wake_stalled_senders();

  template <class Sink>
  bool consume(Reader& reader, const Record& record, Sink& sink);
  template <class Sink>
  bool poll_lane(Link& link, Sink& sink);

  int rank_;
  std::uint32_t window_;  // Records that may be unread in a ring.
  Presence* presences_;
  Port* ports_;
  Lane* lanes_;
  std::atomic<int> pauses_ = 1;  // Before the next poll.
  std::atomic<int> paused_ = 0;  // Since the last fragment.
  Reader inbox_;
  std::vector<Link> links_;
  std::vector<Link*> incoming_;  // Those whose peer has a lane to this rank.
  std::array<ChunkPool, 2> pools_;
};

inline bool Shm::fits(Link& link, Ring& ring, Position end) const {
  // Signed, since a writer's idea of where an inbox ends can be older than what its reader has released.
  const auto within = [&] {
    return static_cast<std::int32_t>(end.records - link.freed.records) <= static_cast<std::int32_t>(window_) &&
           static_cast<std::int32_t>(end.bytes - link.freed.bytes) <= static_cast<std::int32_t>(Ring::byte_count);
  };
  if (link.lane != nullptr && within()) [[likely]] {
    return true;
  }
  link.freed = ring.consumed.load(std::memory_order_acquire);
  return within();
}

inline Shm::Claim Shm::claim_lane(Link& link, std::size_t length) {
  link.streak = std::clamp(link.streak + 1, 1, stream);
  // The ring takes a turn now and then, so that no stamp in it grows old enough to come round again.
  if (link.held_count > 0 && length <= Record::capacity && link.sent % 65536 != 0) {
    Record* box = link.held[--link.held_count];
    link.watched[link.watched_count++] = box;
    return {box, nullptr, box_stamp(link.sent++, rank_ < link.peer)};
  }
  const Position at = link.written;
  const Position end = Ring::advance(at, length);
  if (!fits(link, *link.lane, end)) [[unlikely]] {
    return {};
  }
  link.written = end;
  // A stream takes its lines ahead of time. Records much further ahead would be taken back by the reader's prefetcher.
  cpu::prefetch_for_write(&link.lane->record_at({at.records + 4}));
  if ((at.bytes ^ end.bytes) >= stretch && link.streak >= stream) [[unlikely]] {
    take_stretch(link);
  }
  return {&link.lane->record_at(at), link.lane->bytes_at(at), ring_stamp(link.sent++)};
}

inline bool Shm::try_send(int peer, const Header& header, const Buffer& data, std::size_t offset, std::size_t length) {
  if (length > Ring::largest_payload && !pool_for(length).can_lend(peer)) {
    return false;
  }
  Link& link = links_[peer];
  const Claim claim = link.lane != nullptr ? claim_lane(link, length) : claim_first_contact(link, length);
  if (claim.record == nullptr) [[unlikely]] {
    return false;
  }
  // The receiver is polling the record, so all stores to it come together, and last.
  Record& record = *claim.record;
  if (length <= Record::capacity) {
    data.read(offset, record.payload.data(), length);
  } else if (length <= Ring::largest_payload) {
    fill(claim.bytes, data, offset, length);
  } else {
    ChunkPool& pool = pool_for(length);
    const Loan loan = pool.lend(peer, length);
    fill(pool.data(loan.chunk), data, offset, length);
    record.loan = loan;
  }
  record.length = static_cast<std::uint16_t>(std::min(length, Ring::largest_payload + 1));
  record.sender = static_cast<std::uint16_t>(rank_);
  // Field by field: a wide load of what was just stored in parts would wait for the last message's cache miss.
  record.header.context = header.context;
  record.header.source = header.source;
  record.header.tag = header.tag;
  record.header.signature = header.signature;
  record.header.form = header.form;
  record.stamp.store(claim.stamp, std::memory_order_release);
  presences_[peer].doorbell.ring();
  return true;
}

inline Record* Shm::take_box(Link& link) const {
  for (int index = 0; index < link.watched_count; ++index) {
    if (Record* box = stamped(*link.watched[index], box_stamp(link.reader.count, link.peer < rank_))) {
      link.watched[index] = link.watched[--link.watched_count];
      return box;
    }
  }
  return nullptr;
}

/// Readies the next poll for a fragment like the last.
inline void Shm::anticipate(const Link& link, bool just_read) {
  const bool in_ring = link.last_length > Record::capacity && link.last_length <= Ring::largest_payload;
  const bool streaming = link.streak <= -stream;
  if (just_read) {
    const bool far_box = link.last_length <= Record::capacity && paused_.load(std::memory_order_relaxed) == far_wait;
    const int pauses = far_box ? pauses_for_box : in_ring && streaming ? pauses_for_stream : 1;
    paused_.store(0, std::memory_order_relaxed);
    pauses_.store(pauses, std::memory_order_relaxed);
  } else if (in_ring && !streaming && link.last_length <= 512) {
    // Watching the payload as well as the record saves a second trip for it.
    for (std::uint32_t offset = 0; offset < link.last_length; offset += cpu::line) {
      __builtin_prefetch(link.reader.ring->bytes_at(link.reader.at) + offset);
    }
  }
}

template <class Sink>
bool Shm::consume(Reader& reader, const Record& record, Sink& sink) {
  const std::size_t length = record.length <= Ring::largest_payload ? record.length : record.loan.length;
  const std::byte* data = length <= Record::capacity        ? record.payload.data()
                          : length <= Ring::largest_payload ? reader.ring->bytes_at(reader.at)
                                                            : pool_for(length).data(record.loan.chunk);
  bool more = true;
  if (record.header.kind() == 0) [[unlikely]] {
    watch_lane(record);
  } else {
    more = sink(Fragment{record.sender, record.header, data, length});
  }
  if (length > Ring::largest_payload) {
    pool_for(length).repay(record.sender, record.loan);
  }
  ++reader.count;
  if (&record == &reader.ring->record_at(reader.at)) {
    reader.at = Ring::advance(reader.at, length);
    if (reader.at.records - reader.released.records > window_ / 4 ||
        reader.at.bytes - reader.released.bytes > Ring::byte_count / 4) {
      reader.release();
    }
  }
  return more;
}

template <class Sink>
bool Shm::poll_lane(Link& link, Sink& sink) {
  Reader& reader = link.reader;
  int taken = 0;
  for (bool more = true; more && taken < batch; ++taken) {
    const Record* record = reader.next();
    Record* box = record == nullptr ? take_box(link) : nullptr;
    if (record == nullptr && box == nullptr) {
      break;
    }
    record = box != nullptr ? box : record;
    link.last_length = record->length;
    link.streak = std::clamp(link.streak - 1, -stream, -1);
    more = consume(reader, *record, sink);
    if (box != nullptr) {
      link.held[link.held_count++] = box;
    }
  }
  anticipate(link, taken > 0);
  return taken > 0;
}

template <class Sink>
bool Shm::poll(Sink&& sink) {
  bool any = false;
  for (int taken = 0; taken < batch; ++taken) {
    const Record* record = inbox_.next();
    any = any || record != nullptr;
    if (record == nullptr || !consume(inbox_, *record, sink)) {
      break;
    }
  }
  for (Link* link : incoming_) {
    any = poll_lane(*link, sink) || any;
  }
  if (any && ports_[rank_].room_wanted.load(std::memory_order_relaxed)) [[unlikely]] {
    wake_stalled_senders();
  }
  return any;
}

}  // namespace skein::transport
