#include "transport/shm.h"

#include <algorithm>

namespace skein::transport {
namespace {

/// A peer counts as busy, and gets a lane if one is left, after this many fragments.
constexpr std::uint32_t busy_after = 16;

}  // namespace

Shm::Shm(const Segment& segment, int channel, int rank, const Settings& settings)
    : rank_(rank),
      window_(static_cast<std::uint32_t>(settings.ring_records)),
      presences_(segment.presences()),
      ports_(segment.ports(channel)),
      lanes_(segment.lanes(channel)),
      inbox_{.ring = &ports_[rank].inbox},
      links_(segment.ranks()),
      pools_{{{segment, channel, 0, rank}, {segment, channel, 1, rank}}} {
  for (int peer = 0; peer < segment.ranks(); ++peer) {
    links_[peer].peer = peer;
  }
  incoming_.reserve(lanes_per_rank);
}

Shm::Claim Shm::claim_inbox(Link& link, std::size_t length) {
  Ring& inbox = ports_[link.peer].inbox;
  Position at = inbox.claimed.load(std::memory_order_relaxed);
  do {
    if (!fits(link, inbox, Ring::advance(at, length))) {
      return {};
    }
  } while (!inbox.claimed.compare_exchange_weak(at, Ring::advance(at, length), std::memory_order_relaxed));
  return {&inbox.record_at(at), inbox.bytes_at(at), ring_stamp(at.records)};
}

Shm::Claim Shm::claim_first_contact(Link& link, std::size_t length) {
  if (link.sent == busy_after && link.peer != rank_) {
    take_lane(link);
    if (link.lane != nullptr) {
      return claim_lane(link, length);
    }
  }
  link.sent += link.sent < busy_after ? 1 : 0;
  return claim_inbox(link, length);
}

/// Overwriting the stretch of the ring that a stream has just entered gets its lines several times faster than storing
/// to them a message at a time.
void Shm::take_stretch(Link& link) const {
  const Position start{link.written.records, link.written.bytes & ~(stretch - 1)};
  if (fits(link, *link.lane, {start.records, start.bytes + stretch})) {
    cpu::clear(link.lane->bytes_at(start), stretch);
  }
}

void Shm::take_lane(Link& link) {
  const Claim claim = claim_inbox(link, 0);
  if (claim.record == nullptr) {
    return;
  }
  const std::uint32_t number = ports_[link.peer].lanes_taken.fetch_add(1, std::memory_order_relaxed);
  claim.record->length = 0;
  claim.record->sender = static_cast<std::uint16_t>(rank_);
  claim.record->header = {.context = number};
  claim.record->stamp.store(claim.stamp, std::memory_order_release);
  presences_[link.peer].doorbell.ring();
  if (number >= lanes_per_rank) {
    ++link.sent;  // Never to ask again.
    return;
  }
  Lane& lane = lanes_[link.peer * lanes_per_rank + number];
  link.lane = &lane.ring;
  link.sent = 0;
  link.freed = {};
  link.held[link.held_count++] = &lane.box;
}

void Shm::watch_lane(const Record& marker) {
  if (const std::uint64_t number = marker.header.context; number < lanes_per_rank) {
    Lane& lane = lanes_[rank_ * lanes_per_rank + number];
    Link& link = links_[marker.sender];
    link.reader.ring = &lane.ring;
    link.watched[link.watched_count++] = &lane.box;
    incoming_.push_back(&link);
  }
}

bool Shm::drained(int peer) {
  std::atomic_thread_fence(std::memory_order_acquire);  // Pairs with the fence with which a large send completes.
  if (inbox_.ring->claimed.load(std::memory_order_relaxed).records != inbox_.at.records) {
    return false;
  }
  Link link = links_[peer];  // A copy, so that looking in its boxes takes nothing.
  return link.reader.ring == nullptr || (link.reader.next() == nullptr && take_box(link) == nullptr);
}

Shm::Verdict Shm::settle(int sender, std::uint32_t token, Verdict wish) {
  std::atomic<std::uint64_t>& word = ports_[sender].verdicts[token % verdict_count];
  std::uint64_t seen = word.load(std::memory_order_relaxed);
  while (seen >> 2 != token) {
    if (wish == Verdict::open || word.compare_exchange_weak(seen, std::uint64_t{token} << 2 | static_cast<int>(wish),
                                                            std::memory_order_relaxed)) {
      return wish;
    }
  }
  return static_cast<Verdict>(seen & 3);
}

void Shm::await_room(int peer) {
  const auto ask = [&](int rank) { ports_[rank].room_wanted.store(true); };
  ask(peer);
  for (const ChunkPool& pool : pools_) {
    pool.for_each_borrower(ask);
  }
}

void Shm::release_room() {
  inbox_.release();
  for (Link* link : incoming_) {
    link->reader.release();
  }
}

void Shm::wake_stalled_senders() {
  release_room();
  ports_[rank_].room_wanted.exchange(false);
  std::for_each_n(presences_, links_.size(), [](Presence& other) { other.doorbell.ring_if_stalled(); });
}

}  // namespace skein::transport
