#pragma once

#include <cstring>
#include <span>

#include "datatype/buffer.h"
#include "transport/header.h"

// What crosses the network in one message: a head, and then fragments, each behind a label. All of them start at
// multiples of 16 bytes, so that a payload can be reduced where it lies.
namespace skein::transport::packet {

struct Head {
  std::uint64_t secret;
  std::uint32_t sender;
  /// How many packets that sender has sent to this receiver before. It wraps.
  std::uint32_t number;
};

struct Label {
  Header header;
  std::uint64_t length;
};

/// A fragment of kind zero is the fabric's own. It has no payload, and one of these as its size.
enum class Signal : std::uint32_t {
  /// Asks for `source` bytes, from `context` on, of what was lent under the token in `tag`. A receive is posted for
  /// them, whose tag follows from `signature`.
  invitation = 1,
  /// Its sender may be about to go, and has had `context` packets from the receiver. It is alone in its packet.
  farewell,
  /// Means nothing, but its delivery is confirmed, as is a farewell's. It is alone in its packet too.
  check,
};
constexpr std::uint32_t form_of(Signal signal) {
  return static_cast<std::uint32_t>(signal) << 8;
}

constexpr std::size_t aligned(std::size_t length) {
  return (length + 15) & ~std::size_t{15};
}
/// The room that a fragment takes.
constexpr std::size_t room_for(std::size_t length) {
  return sizeof(Label) + aligned(length);
}

inline constexpr std::size_t longest_fragment = 65536;
/// Packets are built in buffers of two sizes.
inline constexpr std::size_t small = 8192;
inline constexpr std::size_t large = sizeof(Head) + room_for(longest_fragment);

template <class Part>
Part read(const std::byte* from) {
  Part part;
  std::memcpy(&part, from, sizeof part);
  return part;
}

inline void write_fragment(std::byte* to, const Header& header, const Buffer& data, std::size_t offset,
                           std::size_t length) {
  std::memset(to + room_for(length) - 16, 0, 16);  // The padding.
  const Label label{header, length};
  std::memcpy(to, &label, sizeof label);
  data.read(offset, to + sizeof label, length);
}

/// Calls `visit(fragment)` for each in turn. Returns false, before the first that does not lie within the packet.
template <class Visit>
bool read_fragments(std::span<const std::byte> packet, int peer, Visit visit) {
  for (std::span rest = packet.subspan(sizeof(Head)); !rest.empty();) {
    const Label label = rest.size() >= sizeof(Label) ? read<Label>(rest.data()) : Label{};
    if (label.length > longest_fragment || room_for(label.length) > rest.size()) {
      return false;
    }
    visit(Fragment{peer, label.header, rest.data() + sizeof label, label.length});
    rest = rest.subspan(room_for(label.length));
  }
  return true;
}

}  // namespace skein::transport::packet
