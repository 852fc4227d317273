#pragma once

#include "rma/access.h"

namespace skein::rma {

/// The tags of a window's own communicator.
/// Orders have the first two by turns, as fences that count them go by.
enum Tag : int { even_order_tag, odd_order_tag, payload_tag, reply_tag, post_tag, complete_tag };

inline Tag other_turn(Tag tag) {
  return tag == even_order_tag ? odd_order_tag : even_order_tag;
}

/// The message that has a target's server carry out an action.
///
/// If the target has gaps, their `Shape` follows. If the order is `whole`, the encoded layout and the data follow too;
/// otherwise each comes as a payload, an update's data in pieces. A reply that is too short means a refusal.
struct Order {
  static constexpr std::size_t longest_message = 4096;

  struct Shape {
    std::int64_t extent;
    std::uint64_t encoded;
  };

  Action action;
  std::uint16_t gaps;
  std::uint16_t whole;
  /// From the base of the window.
  std::uint64_t offset;
  std::uint64_t size;

  /// The length of each message of data, going or coming, but the last.
  std::size_t stride() const { return action.kind == Action::Kind::accumulate ? Guard::piece : size; }
};
static_assert(sizeof(Order) + sizeof(double) == transport::Record::capacity);

}  // namespace skein::rma
