#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "transport/board.h"
#include "transport/doorbell.h"
#include "transport/ring.h"

namespace skein::transport {

inline constexpr int most_ranks = 65536;  // A record names its sender in 16 bits.
inline constexpr int most_channels = 8;   // A power of two.
inline constexpr std::uint32_t lanes_per_rank = 32;
inline constexpr std::uint32_t verdict_count = 512;

/// Chunks come in two sizes: many for a burst of medium messages, and a few so large that the cost of a fragment, about
/// that of copying 8 KB, hardly counts.
struct ChunkClass {
  std::size_t size;
  std::uint32_t count;  // For each rank; a power of two.
};
inline constexpr std::uint32_t most_chunks = 64;
inline constexpr std::array<ChunkClass, 2> chunk_classes = {{{8192, most_chunks}, {65536, 32}}};

/// What a rank shows to the others on its node.
struct alignas(apart) Presence {
  enum Threads : std::uint32_t { unknown, one, many };

  Doorbell doorbell;
  std::atomic<Threads> threads;
  pid_t pid;
  /// A random word, and where the rank keeps it in private memory: proof that `pid` means the same process to both.
  /// The rank spoils it when it gives up on its sends.
  std::atomic<std::uint64_t> proof;
  const std::uint64_t* proof_address;
  /// Whether it has left a joined channel in good order.
  std::atomic<bool> left;
  /// See `Segment::reserve`. Only the first rank's is used.
  alignas(cpu::line) std::atomic<std::uint64_t> reserved;

  void introduce(const std::uint64_t& random) {
    pid = getpid();
    proof = random;
    proof_address = &random;
  }
};

/// Where a rank can be reached on one channel.
struct Port {
  /// For each ticket, one more than the chunk that came back, or zero. Released by the borrower, acquired by the owner.
  alignas(apart) std::array<std::array<std::atomic<std::uint32_t>, most_chunks>, chunk_classes.size()> returned;
  alignas(apart) std::atomic<std::uint32_t> lanes_taken;
  /// Set by a sender that sleeps until this rank makes room.
  alignas(apart) std::atomic<bool> room_wanted;
  /// Whether each of this rank's offers was matched or cancelled first. Only the word itself is at stake.
  alignas(apart) std::array<std::atomic<std::uint64_t>, verdict_count> verdicts;
  Ring inbox;
};

/// The layout of a node's shared memory, which is linear in its ranks and valid when zeroed. Things of one kind lie
/// together, so that a rank that reaches every inbox needs few page tables.
class Segment {
 public:
  Segment(std::byte* base, int ranks) : base_(base), ranks_(ranks) {}

  static std::size_t size(int ranks, int channels) { return Segment(nullptr, ranks).start_of(channels); }

  int ranks() const { return static_cast<int>(ranks_); }
  Presence* presences() const { return at<Presence>(0); }
  Port* ports(int channel) const { return at<Port>(start_of(channel)); }
  Lane* lanes(int channel) const { return at<Lane>(start_of(channel) + ports_size()); }
  std::byte* chunks(int channel, std::size_t kind) const {
    return base_ + start_of(channel) + ports_size() + lanes_size() + chunks_size(kind);
  }
  /// Each rank's first board, then each one's second, and so on. Their sheets have the same order.
  Board* boards(int channel) const { return at<Board>(start_of(channel + 1) - sheets_size() - boards_size()); }
  std::byte* sheets(int channel) const { return base_ + start_of(channel + 1) - sheets_size(); }

  /// The offset of `bytes` of the segment's file, beyond any segment, that have never been used.
  std::uint64_t reserve(std::size_t bytes) const {
    return start_of(most_channels) + presences()->reserved.fetch_add(bytes);
  }

 private:
  static std::size_t in_pages(std::size_t bytes) { return (bytes + 4095) / 4096 * 4096; }
  std::size_t ports_size() const { return in_pages(ranks_ * sizeof(Port)); }
  std::size_t lanes_size() const { return in_pages(ranks_ * lanes_per_rank * sizeof(Lane)); }
  std::size_t boards_size() const { return in_pages(ranks_ * Board::per_rank * sizeof(Board)); }
  std::size_t sheets_size() const { return ranks_ * Board::per_rank * Board::sheet_count * Board::sheet_size; }
  /// Of the classes before `end`.
  std::size_t chunks_size(std::size_t end) const {
    return end == 0 ? 0 : chunks_size(end - 1) + ranks_ * chunk_classes[end - 1].size * chunk_classes[end - 1].count;
  }
  std::size_t start_of(int channel) const {
    const std::size_t each =
        ports_size() + lanes_size() + chunks_size(chunk_classes.size()) + boards_size() + sheets_size();
    return in_pages(ranks_ * sizeof(Presence)) + channel * each;
  }
  template <class T>
  T* at(std::size_t offset) const {
    return reinterpret_cast<T*>(base_ + offset);
  }

  std::byte* base_;
  std::size_t ranks_;
};

}  // namespace skein::transport
