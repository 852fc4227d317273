#include "io/two_phase.h"

#include <cstring>

namespace skein::io {
namespace {

constexpr std::int64_t never = INT64_MAX;

/// What one rank has for, or wants of, one window. Both the rank and the aggregator keep one.
struct Order {
  /// It travels first.
  struct Note {
    std::int64_t stripes = 0;
    std::int64_t bytes = 0;
    /// The next sweep in which the rank has an order for every aggregator.
    std::int64_t next = never;
  };

  int peer = 0;
  Note note;
  Stripes stripes;
  Buffer data;
  /// Whether the aggregator is the rank itself, and uses the data where it lies.
  bool in_place = false;

  Buffer listing() const { return bytes_of(stripes.data(), stripes.size()); }
};

/// An aggregator's image of the part of its window that some orders touch.
class Window {
 public:
  void serve(const Storage& storage, Direction direction, std::span<const Order> orders) {
    Range range{never, 0};
    for (const Order& order : orders) {
      if (!order.stripes.empty()) {
        range = {std::min(range.first, order.stripes.front().offset), std::max(range.end, order.stripes.back().end())};
      }
    }
    if (range.first == never) {
      return;
    }
    const std::int64_t width = range.end - range.first;
    std::byte* image = image_.of(width);
    if (direction == Direction::read) {
      storage.read_padded(range.first, image, width);
    }
    for (const Order& order : orders) {
      std::byte* stream = order.data.data;
      for (const Stripe& stripe : order.stripes) {
        stripe.copy(direction, image + (stripe.offset - range.first), stream, stripe.bytes());
        stream += stripe.bytes();
      }
    }
    if (direction == Direction::write) {
      storage.write(close_holes(image, range, orders), image);
    }
  }

 private:
  /// Packs the bytes that were written to the front of the image, and returns where they belong. Counting them would
  /// not show that there is no hole, as ranks may overlap.
  const Stripes& close_holes(std::byte* image, Range range, std::span<const Order> orders) {
    const std::int64_t width = range.end - range.first;
    std::byte* marks = marks_.of(width);
    std::memset(marks, 0, width);
    for (const Order& order : orders) {
      for (const Stripe& stripe : order.stripes) {
        ones_.resize(std::max<std::size_t>(ones_.size(), stripe.bytes()), std::byte{1});
        stripe.copy(Direction::write, marks + (stripe.offset - range.first), ones_.data(), stripe.bytes());
      }
    }
    const auto find = [&](std::int64_t from, int mark) {
      const void* found = std::memchr(marks + from, mark, width - from);
      return found != nullptr ? static_cast<const std::byte*>(found) - marks : width;
    };
    written_.clear();
    for (std::int64_t first = 0, packed = 0; first < width;) {
      const std::int64_t end = find(first, 0);
      written_(range.first + first, end - first);
      if (packed != first) {
        std::memmove(image + packed, image + first, end - first);
      }
      packed += end - first;
      first = find(end, 1);
    }
    return written_;
  }

  Room image_;
  Room marks_;
  std::vector<std::byte> ones_;
  Stripes written_;
};

/// One rank's side of the exchange, as a customer of every aggregator and perhaps as one of them.
class Exchange {
 public:
  Exchange(coll::Team team, const Part& part)
      : team_(team), part_(part), aggregators_(part.file.aggregators()), window_(part.file.hints().window()) {
    std::int64_t file_size = part.direction == Direction::read ? 0 : never;
    for (const Share& share : part.shares) {
      file_size = std::max(file_size, share.file_size);
    }
    length_ = view().bytes_before(file_size, part.position, part.data.size);
    own_next_ = next_sweep();
    if (std::count(aggregators_.begin(), aggregators_.end(), team.rank) != 0) {
      for (const Share& share : part.shares) {
        due_.push_back(share.bytes != 0 && share.range.first < file_size ? sweep_of(share.range.first) : never);
      }
    }
  }

  std::int64_t length() const { return length_; }

  /// Starts the notes of the next sweep, if there is one.
  bool announce() {
    for (const Order& order : taken_) {
      due_[order.peer] = order.note.next;
    }
    const std::int64_t sweep = std::min(own_next_, due_.empty() ? never : *std::min_element(due_.begin(), due_.end()));
    if (sweep == never) {
      return false;
    }
    placed_.resize(own_next_ == sweep ? aggregators_.size() : 0);
    for (std::size_t i = 0; i < placed_.size(); ++i) {
      const std::int64_t end = (sweep * std::ssize(placed_) + i + 1) * window_;
      const std::int64_t bytes = view().bytes_before(end, part_.position + done_, length_ - done_);
      Order& order = placed_[i];
      view().list(part_.position + done_, bytes, order.stripes);
      order.peer = aggregators_[i];
      order.note = {std::ssize(order.stripes), bytes};
      order.data = part_.data.slice(done_, bytes);
      order.in_place = order.peer == team_.rank && order.data.layout == nullptr;
      own_data_ = order.in_place ? order.data : own_data_;
      done_ += bytes;
    }
    own_next_ = next_sweep();
    for (Order& order : placed_) {
      order.note.next = own_next_;
      team_.send(order.peer, bytes_of(&order.note));
    }
    taken_.resize(std::count(due_.begin(), due_.end(), sweep));
    for (std::size_t rank = 0, i = 0; rank < due_.size(); ++rank) {
      if (due_[rank] == sweep) {
        taken_[i].peer = rank;
        team_.receive(rank, bytes_of(&taken_[i++].note));
      }
    }
    return true;
  }

  /// Starts the lists of stripes, and finds room for the data.
  void describe() {
    std::int64_t total = 0;
    for (Order& order : taken_) {
      order.stripes.resize(order.note.stripes);
      order.in_place = order.peer == team_.rank && part_.data.layout == nullptr;
      total += order.in_place ? 0 : order.note.bytes;
    }
    std::byte* room = incoming_.of(total);
    for (Order& order : taken_) {
      order.data =
          order.in_place ? own_data_ : bytes_of(std::exchange(room, room + order.note.bytes), order.note.bytes);
    }
    pass(placed_, taken_, [](const Order& order) { return order.listing(); });
  }

  void pass_data() {
    const bool writes = part_.direction == Direction::write;
    pass(writes ? placed_ : taken_, writes ? taken_ : placed_,
         [](const Order& order) { return order.in_place ? Buffer{} : order.data; });
  }

  void serve() { image_.serve(part_.file.storage(), part_.direction, taken_); }

 private:
  const View& view() const { return part_.file.view(); }
  std::int64_t sweep_of(std::int64_t offset) const { return offset / window_ / std::ssize(aggregators_); }
  std::int64_t next_sweep() const {
    return done_ < length_ ? sweep_of(view().offset_at(part_.position + done_)) : never;
  }

  void pass(std::span<const Order> from, std::span<const Order> to, Buffer (*contents)(const Order&)) const {
    for (const Order& order : to) {
      if (const Buffer buffer = contents(order); buffer.size != 0) {
        team_.receive(order.peer, buffer);
      }
    }
    for (const Order& order : from) {
      if (const Buffer buffer = contents(order); buffer.size != 0) {
        team_.send(order.peer, buffer);
      }
    }
  }

  coll::Team team_;
  const Part& part_;
  std::span<const int> aggregators_;
  std::int64_t window_;
  std::int64_t length_;
  std::int64_t done_ = 0;
  std::int64_t own_next_;
  std::vector<Order> placed_;
  Buffer own_data_;
  // The rest is an aggregator's.
  std::vector<std::int64_t> due_;  // Each rank's next sweep.
  std::vector<Order> taken_;
  Room incoming_;
  Window image_;
};

}  // namespace

Share Share::of(const File& file, Direction direction, std::int64_t position, std::int64_t length, bool more) {
  const View& view = file.view();
  return {
      .range = view.range(position, length),
      .bytes = length,
      .pieces = length == 0 ? 0 : (length - 1) / view.piece() + 1,
      .file_size = length != 0 && direction == Direction::read && file.storage().regular() ? file.storage().size() : 0,
      .divisible = length == 0 || (view.ascending() && file.storage().regular()),
      .more = more};
}

bool worth_two_phases(const File& file, Direction direction, std::span<const Share> shares) {
  constexpr double longest_pitch = 16 << 10;
  constexpr double fewest_pieces_each = 4;
  Range all{never, 0};
  double widths = 0;
  double bytes = 0;
  double pieces = 0;
  for (const Share& share : shares) {
    if (!share.divisible) {
      return false;
    }
    if (share.bytes != 0) {
      all = {std::min(all.first, share.range.first), std::max(all.end, share.range.end)};
      widths += share.range.end - share.range.first;
      bytes += share.bytes;
      pieces += share.pieces;
    }
  }
  const double width = all.end - all.first;
  return file.hints().buffering[static_cast<int>(direction)] == Hints::enable ||
         (pieces >= fewest_pieces_each * shares.size() && widths > width && bytes <= width &&
          width <= pieces * longest_pitch);
}

coll::Task two_phase(coll::Team team, Part part, std::int64_t& moved, Outcome& outcome) {
  Exchange exchange(team, part);
  while (exchange.announce()) {
    co_await team.round();
    exchange.describe();
    if (part.direction == Direction::write) {
      exchange.pass_data();
    }
    co_await team.round();
    outcome.attempt([&] { exchange.serve(); });
    if (part.direction == Direction::read) {
      exchange.pass_data();
      co_await team.round();
    }
  }
  moved = exchange.length();
}

}  // namespace skein::io
