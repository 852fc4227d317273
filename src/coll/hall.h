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
/// A team of two must both post and read in every step. Each then writes where it has just read, in lines that are
/// still in its cache, and never waits for room.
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

  /// Starts the next step, in which this rank will post `size` bytes. Unless it returns true, there is no room for them
  /// until the round ends.
  bool begin(const Team& team, std::size_t size) {
    const std::size_t places = size <= transport::Notice::capacity ? Board::notice_count : Board::sheet_count;
    return ++step_ <= all_passed_ + places || trade_ != 0 || await_passing(team, step_ - places);
  }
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
  /// Whether `member` has posted, about `size` bytes. If not, the round lasts until it has.
  bool expect(const Team& team, int member, std::size_t size) const;
  /// Whether all the others have. If not, the round lasts until the next one has: to look at a notice too soon is to
  /// take its line from the writer.
  bool expect_all(const Team& team, std::size_t size);
  Buffer read(int member) const {
    const std::size_t size = notice(member).size;
    return {place(member, size), size};
  }
  /// Once all have posted, a rank may add what they are all about to work out, to save the later ones the work. It lies
  /// in the second half of that rank's sheet.
  std::byte* answer_paper(int member) const { return place(member, capacity) + capacity / 2; }
  void post_answer() const { seats_[0].board->answer.store(step_ << 8 | rank_, std::memory_order_release); }
  /// The member that has, or -1.
  int answerer() const {
    const std::uint64_t answer = seats_[0].board->answer.load(std::memory_order_acquire);
    return answer >> 8 == step_ ? static_cast<int>(answer & 0xff) : -1;
  }

  /// Ends the step: this rank reads no more of it.
  void pass() const {
    if (trade_ == 0) {
      seats_[rank_].board->passed.store(step_, std::memory_order_release);
      ring();
    }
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

  bool await_passing(const Team& team, std::uint64_t step);
  const Seat& seat_for(int member) const { return seats_[member ^ (step_ & trade_)]; }
  std::size_t turn_of(std::size_t places) const { return trade_ != 0 ? 0 : step_ % places; }
  transport::Notice& notice(int member) const { return seat_for(member).board->notices[turn_of(Board::notice_count)]; }
  std::byte* place(int member, std::size_t size) const {
    return size <= transport::Notice::capacity
               ? notice(member).bytes.data()
               : seat_for(member).sheets + turn_of(Board::sheet_count) * Board::sheet_size;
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
  int heard_ = 0;  // How many of the others, going round from this rank, have posted.
  unsigned trade_ = 0;
  std::size_t use_ = 0;
  std::size_t due_at_ = 8;
  Ref<engine::Channel> channel_;  // It keeps the boards mapped.
  Lock lock_;
  Chain<Turn> turns_;  // The first is being taken.
};

}  // namespace skein::coll
