#include "coll/hall.h"

#include <algorithm>

#include "coll/team.h"

namespace skein::coll {

Hall::~Hall() {
  for (const Seat& seat : seats_) {
    seat.board->users.fetch_sub(1, std::memory_order_release);
  }
}

bool Hall::due(std::size_t weight) {
  use_ += weight;
  if (use_ < due_at_) {
    return false;
  }
  due_at_ = 4 * use_;
  return true;
}

int Hall::claim(const Team& team) {
  const engine::Channel& channel = team.run().context().channel();
  const int ranks = channel.segment().ranks();
  for (int number = channel.rank_in_segment(); number < ranks * Board::per_rank; number += ranks) {
    Board& board = channel.segment().boards(channel.number())[number];
    if (int none = 0; board.users.compare_exchange_strong(none, team.size, std::memory_order_acquire)) {
      // The message that names the board orders these stores.
      board.passed.store(0, std::memory_order_relaxed);
      board.answer.store(0, std::memory_order_relaxed);
      for (transport::Notice& notice : board.notices) {
        notice.stamp.store(0, std::memory_order_relaxed);
      }
      return number;
    }
  }
  return -1;
}

void Hall::open(const Team& team, std::span<const int> boards) {
  engine::Channel& channel = team.run().context().channel();
  const transport::Segment& segment = channel.segment();
  if (*std::min_element(boards.begin(), boards.end()) < 0) {
    if (boards[team.rank] >= 0) {
      segment.boards(channel.number())[boards[team.rank]].users.store(0, std::memory_order_release);
    }
    return;
  }
  seats_.reserve(boards.size());
  for (const int number : boards) {
    seats_.push_back({segment.boards(channel.number()) + number,
                      segment.sheets(channel.number()) + number * Board::sheet_count * Board::sheet_size,
                      &segment.presences()[number % segment.ranks()].doorbell});
  }
  channel_ = &channel;
  rank_ = team.rank;
  trade_ = team.size == 2 ? 1 : 0;
}

bool Hall::await_passing(const Team& team, std::uint64_t step) {
  bool room = true;
  all_passed_ = step_;
  for (int member = 0; member < team.size; ++member) {
    const std::atomic<std::uint64_t>& passed = seats_[member].board->passed;
    room = team.look_out(member, passed, step) && room;
    all_passed_ = std::min(all_passed_, std::max(passed.load(std::memory_order_acquire), step));
  }
  return room;
}

bool Hall::expect(const Team& team, int member, std::size_t size) const {
  const std::size_t reach = size <= transport::Notice::capacity ? offsetof(transport::Notice, bytes) + size : 0;
  return team.look_out(member, notice(member).stamp, step_, reach);
}

bool Hall::expect_all(const Team& team, std::size_t size) {
  while (++heard_ < team.size) {
    if (!expect(team, team.ahead(heard_), size)) {
      return false;
    }
  }
  heard_ = 0;
  all_passed_ = step_ - 1;
  return true;
}

Hall::Turn::Turn(Hall& hall, const Team& team)
    : hall_(hall), channel_(team.run().context().channel()), join_(team.run().join()) {
  const Locked locked(hall_.lock_);
  if (!hall_.turns_.empty()) {
    channel_.expect(join_);
  }
  hall_.turns_.push_back(*this);
}

Hall::Turn::~Turn() {
  const Locked locked(hall_.lock_);
  hall_.turns_.pop_front();
  if (!hall_.turns_.empty()) {
    channel_.arrive(hall_.turns_.front()->join_);
  }
}

}  // namespace skein::coll
