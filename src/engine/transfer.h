#pragma once

#include <array>
#include <cstdint>

#include "base/constants.h"
#include "base/cpu.h"
#include "base/error.h"
#include "datatype/buffer.h"
#include "datatype/op.h"
#include "engine/join.h"
#include "engine/protocol.h"

namespace skein::engine {

class Matcher;

/// Whether what the program is asking after has to come from a given peer.
enum class Need { none, perhaps, surely };

/// The outcome of an operation. The default is the standard's empty status.
struct Status {
  int source = any_source;
  int tag = any_tag;
  std::size_t bytes = 0;
  Errc error = Errc::success;
  bool cancelled = false;
};

/// Throws the error of an operation that needs a process of another job, which has gone.
[[noreturn, gnu::cold]] inline void fail_lost() {
  fail(Errc::proc_aborted, "a process of a connected job has ended");
}

/// One message on its way out. It stays where it is until its join hears of it, and can then be started again.
struct Send {
  enum class Stage : std::uint8_t { queued, opened, matched, shipped, done, cancelled, failed };

  Header envelope;
  Buffer buffer;
  int peer;
  bool synchronous;
  /// Whether the program gets control back before it ends, and so may cancel it or go off to compute.
  bool nonblocking;

  // The sender's own.
  Stage stage;
  Join* join;
  std::size_t sent;
  std::byte* copy;  // If set, is sent in place of `buffer`, which stays as it is for a receiver that pulls.
  std::uint32_t fragment;
  std::uint32_t pushed;
  std::uint32_t token;  // Zero unless it was offered.
  std::array<Hook<Send>, 1> hooks;

  void check() const {
    if (stage == Stage::failed) [[unlikely]] {
      fail_lost();
    }
  }
};

/// Makes a receive combine what arrives with local data, straight from the transport's memory.
struct Fold {
  Reducer reduce;
  const std::byte* local;
  /// The size of an element: a power of two, so that fragments hold whole ones.
  std::size_t element;
  bool local_first;
};

/// One message awaited. It stays where it is until its join hears of it, and can then be started again.
struct Receive {
  Matcher* matcher;
  int source;
  int tag;
  /// The process behind `source`, or `any_source`.
  int peer;
  Buffer buffer;
  const Fold* fold;

  /// The outcome, and the length of the message, which is greater if it was truncated.
  Status status;
  std::size_t size;

  // The receiver's own.
  bool posted;
  std::uint64_t order;  // Zero unless the matcher has indexed it.
  std::uint32_t token;  // Zero unless the body is still to come from `sender`, which keeps it `where`.
  int sender;
  transport::Whereabouts where;
  std::size_t received;
  Join* join;
  std::array<Hook<Receive>, 1> hooks;

  /// Makes it a receive from `proc_null`, which is over without being started.
  void from_nobody() {
    source = proc_null;
    status = {.source = proc_null};
    posted = false;
  }

  /// Throws if the message did not fit, or will never come.
  void check() const {
    if (status.error == Errc::proc_aborted) [[unlikely]] {
      fail_lost();
    }
    if (status.error != Errc::success) [[unlikely]] {
      fail(status.error, "the message from rank {} has {} bytes, but the buffer holds {}", status.source, size,
           buffer.size);
    }
  }
};

/// A wait for `peer` to raise a word of shared memory to `least`, after which it rings this rank's doorbell.
struct Lookout {
  const std::atomic<std::uint64_t>* word;
  std::uint64_t least;
  /// How many bytes from the word on will be read then. Watching them too saves a second trip.
  std::size_t reach;
  int peer;
  Join* join;
  std::array<Hook<Lookout>, 1> hooks;

  bool over() const {
    for (std::size_t offset = cpu::line; offset < reach; offset += cpu::line) {
      __builtin_prefetch(reinterpret_cast<const std::byte*>(word) + offset);
    }
    return word->load(std::memory_order_acquire) >= least;
  }
};

/// A message that came before its receive. The `Offer`, if it has one, and then the pushed bytes follow it in memory.
struct Arrival {
  std::array<Hook<Arrival>, 4> hooks;
  int source;
  int tag;
  int peer;
  std::uint32_t signature;
  std::uint32_t received;
  std::uint32_t pushed : 31;
  bool offered : 1;

  static constexpr std::size_t offer_room = sizeof(Offer);

  static std::size_t footprint(bool with_offer, std::size_t bytes) {
    return sizeof(Arrival) + (with_offer ? offer_room : 0) + bytes;
  }

  Offer& offer() { return *reinterpret_cast<Offer*>(this + 1); }
  std::byte* data() { return reinterpret_cast<std::byte*>(this + 1) + (offered ? offer_room : 0); }
  Status status() { return {source, tag, offered ? offer().size : std::size_t{pushed}}; }
};

}  // namespace skein::engine
