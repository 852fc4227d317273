#pragma once

#include <cstdint>

#include "transport/cross_memory.h"
#include "transport/header.h"

namespace skein::engine {

using transport::Fragment;
using transport::Header;

/// What a fragment means. A message opens with `eager` or `offer`, whose header is its envelope and whose `size` says
/// how many bytes are pushed without asking. Every other kind but `more` names an offer's token in `tag`.
enum class Kind : std::uint8_t {
  eager = 1,  ///< Opens a message that is pushed whole, and carries its first bytes.
  offer,      ///< Opens a message whose sender waits for a match. It carries an `Offer`.
  more,       ///< The next pushed bytes of the message last opened.
  go,         ///< The offer is matched: send what was not pushed.
  rest,       ///< Bytes that follow a `go`, at the offset in `context`.
  pulled,     ///< The receiver has read the message from the sender's memory: send no more of it.
  revoke,     ///< The sender would like to cancel its offer, or has if that is contestable.
  revoked,    ///< The offer was still unmatched, and is dropped.
  hold,       ///< The receiver has buffered too much: open no more messages.
  resume,     ///< Ends a `hold`.
  shipped,    ///< From this rank's own fabric: the receiver has fetched what was not pushed.
  landed,     ///< Likewise: all from the offset in `context` on has been fetched.
};

struct Offer {
  std::uint64_t size;
  transport::Whereabouts where;
  std::uint32_t token;
  /// Whether the body can be fetched through the fabric, which then takes the place of a `go`.
  std::uint32_t lent;
};

/// Set in the token of an offer that its sender may cancel unaided. Both sides then `settle` its fate first.
inline constexpr std::uint32_t contestable = 1U << 31;

constexpr Header with_kind(const Header& header, Kind kind, std::size_t size = 0) {
  return {header.context, header.source, header.tag, header.signature,
          static_cast<std::uint32_t>(size << 8) | static_cast<std::uint8_t>(kind)};
}

/// The header of a fragment that concerns an offer.
constexpr Header about(std::uint32_t token, Kind kind, std::uint64_t offset = 0) {
  return with_kind({.context = offset, .tag = static_cast<std::int32_t>(token)}, kind);
}

inline Kind kind_of(const Header& header) {
  return static_cast<Kind>(header.kind());
}

constexpr std::uint32_t token_in(const Header& header) {
  return static_cast<std::uint32_t>(header.tag);
}

}  // namespace skein::engine
