#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/posix.h"

namespace skein::boot {

/// The launcher tells a process no more than where to call, and which rank to claim. The environment passes through
/// shells, debuggers and Python's `subprocess`, as descriptors do not.
inline constexpr const char* address_variable = "SKEIN_LAUNCHER";
inline constexpr const char* rank_variable = "SKEIN_RANK";

/// A script may run several MPI programs in turn. Each is a round, in which every rank has another card.
inline std::int64_t card_key(std::int64_t round, int rank) {
  return round << 32 | rank;
}

struct Message {
  enum class Kind : std::int32_t {
    claim,   ///< From a process that would be rank `value`.
    grant,   ///< The answer, with the round as `value`, and the job table and the shared memory as descriptors.
    taken,   ///< The answer while another process holds that rank.
    leave,   ///< From a rank that has finalized.
    resume,  ///< From one that uses MPI again, as MPI sessions allow.
    abort,   ///< From a rank that ends the job with status `value`, for the reason in `text`.
    card,    ///< From a rank, or in answer to `lookup`: `text` tells how to reach it.
    lookup,  ///< On a line of its own: asks for the card whose key is `value`.
    spawn,   ///< Likewise: asks for a job of `value` ranks, which is described on the descriptor.
  };

  Kind kind;
  std::int64_t value = 0;
  std::string text;
  std::vector<Descriptor> descriptors;
};

/// One end of a connection between a rank and its launcher, which are known to belong to the same user.
class Line {
 public:
  Line() = default;
  /// Throws unless a launcher of this user listens at `address`.
  static Line call(std::string_view address);

  explicit operator bool() const { return static_cast<bool>(socket_); }
  int descriptor() const { return socket_.get(); }
  /// The process at the other end.
  pid_t peer() const { return peer_; }

  /// False if the other end has gone. Text beyond a few thousand bytes is cut off.
  bool send(Message::Kind kind, std::int64_t value = 0, std::string_view text = {},
            std::span<const int> descriptors = {}) const;
  /// Whether `receive` would return at once.
  bool ready() const;
  /// Waits for a message. There is none once the other end has gone, or if it speaks another version's protocol.
  std::optional<Message> receive() const;

 private:
  friend class Listener;
  /// Takes the socket only if its other end belongs to this user.
  static std::optional<Line> trusted(Descriptor socket);

  Descriptor socket_;
  pid_t peer_ = 0;
};

/// A Unix socket with a random name in the abstract namespace, so that no file can be left behind.
class Listener {
 public:
  Listener();

  int descriptor() const { return socket_.get(); }
  const std::string& address() const { return address_; }
  /// The next caller that is waiting, if any. Other users are turned away.
  std::optional<Line> answer() const;

 private:
  std::string address_;
  Descriptor socket_;
};

std::uint64_t random_id();

}  // namespace skein::boot
