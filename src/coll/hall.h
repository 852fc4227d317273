#pragma once

#include <span>
#include <vector>

#include "engine/channel.h"

namespace skein::coll {

class Team;

/// The boards of a team whose members share a node, through which its collectives pass data without messages.
///
/// All members go through the same numbered steps. In each, some of them post and any read, so a post is written once
/// for all readers. Its place is used again a few steps later, once every member has passed the step.
///
/// A rank has few boards, so a team claims them only once it has proved busy, and does without if a member has none.
class Hall {
 public:
  static constexpr std::size_t capacity = transport::Board::sheet_size;

  Hall() = default;
  Hall(const Hall&) = delete;
  Hall& operator=(const Hall&) = delete;
  ~Hall();

  bool open() const { return !seats_.empty(); }
  /// Counts some use of the closed hall, and returns whether it is time to try to open it.
  bool due(std::size_t weight);
  /// Takes one of this rank's boards. Returns its number, or -1 if there is none.
  static int claim(const Team& team);
  /// Opens with the `boards` that the members have claimed, or gives this rank's back if one of them has none.
  void open(const Team& team, std::span<const int> boards);

  /// Starts the next step, in which this rank will post `size` bytes. The round ends when there is room.
  void begin(const Team& team, std::size_t size);
  /// Starts the next step, in which this rank only reads.
  void begin() { ++step_; }
  /// Where this rank writes its post.
  std::byte* paper(std::size_t size) const { return place(rank_, size); }
  /// `size` may count bytes beyond `capacity`, which later steps will bring.
  void post(std::size_t size) const {
    transport::Notice& own = notice(rank_);
    own.size = size;
    own.stamp.store(step_, std::memory_order_release);
    ring();
  }
  /// Makes the round last until `member`, or every other one, has posted.
  void expect(const Team& team, int member) const;
  void expect_all(const Team& team);
  Buffer read(int member) const {
    const std::size_t size = notice(member).size;
    return {place(member, size), size};
  }
  /// Ends the step: this rank reads no more of it.
  void pass() const {
    seats_[rank_].board->passed.store(step_, std::memory_order_release);
    ring();
  }

  /// Nonblocking collectives use the hall one at a time, in the order of their calls. A turn begins when the round in
  /// which it was made ends.
  class Turn {
   public:
    Turn(Hall& hall, const Team& team);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    std::array<Hook<Turn>, 1> hooks;

   private:
    Hall& hall_;
    engine::Channel& channel_;
    engine::Join& join_;
  };

 private:
  using Board = transport::Board;

  struct Seat {
    Board* board;
    std::byte* sheets;
    transport::Doorbell* doorbell;
  };

  /// Two members trade places at each use, so that each writes the lines that it last read, which it still has.
  const Seat& seat_for(int member, std::size_t places) const { return seats_[member ^ (step_ / places & trade_)]; }
  transport::Notice& notice(int member) const {
    return seat_for(member, Board::notice_count).board->notices[step_ % Board::notice_count];
  }
  std::byte* place(int member, std::size_t size) const {
    return size <= transport::Notice::capacity
               ? notice(member).bytes.data()
               : seat_for(member, Board::sheet_count).sheets + step_ % Board::sheet_count * Board::sheet_size;
  }
  void ring() const {
    for (const Seat& seat : seats_) {
      seat.doorbell->ring();
    }
  }

  std::vector<Seat> seats_;
  std::uint64_t step_ = 0;
  /// Every member has passed this step, or will have when the round ends.
  std::uint64_t all_passed_ = 0;
  int rank_ = 0;
  unsigned trade_ = 0;
  std::size_t use_ = 0;
  std::size_t due_at_ = 8;
  Ref<engine::Channel> channel_;  // It keeps the boards mapped.
  Lock lock_;
  Chain<Turn> turns_;  // The first is being taken.
};

}  // namespace skein::coll
