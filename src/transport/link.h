#pragma once

#include <map>

#include "transport/courier.h"
#include "transport/endpoint.h"
#include "transport/fabric.h"

// What the parts of `Fabric` share.
namespace skein::transport {

// How soon the courier comes: for a batch, for other unfinished work at first and at last, and to accept connections.
inline constexpr Clock::duration for_batch = 500us;
inline constexpr Clock::duration for_work = 2ms;
inline constexpr Clock::duration for_stuck_work = 16ms;
inline constexpr Clock::duration when_idle = 250ms;

/// An operation, and what it is for.
struct Fabric::Errand : Operation {
  enum class Role { inbound, outbound, confirmed, shipment, landing, copy };

  Role role = Role::copy;
  Link* link = nullptr;  // Unless it is inbound.
  bool posted = false;
  /// A packet's own memory.
  std::unique_ptr<std::byte[]> memory;
  std::size_t capacity = 0;
  /// A piece of a body is `left` bytes from its end. The last brings the notice.
  std::uint32_t token = 0;
  std::size_t offset = 0;
  std::size_t left = 0;
  Header notice{};
  std::list<Errand>::iterator place;
  std::array<Hook<Errand>, 1> hooks{};

  packet::Head head() const { return packet::read<packet::Head>(data); }
};

/// All that this rank knows of its traffic with one peer.
struct Fabric::Link {
  int peer = 0;
  std::string host;        // Empty until the first send, as are the addresses.
  SocketAddress listener;  // Over TCP.
  fi_addr_t address = FI_ADDR_NOTAVAIL;

  Chain<Errand> unsent;
  Errand* open = nullptr;  // The last of those, if it takes more fragments.
  bool batching = false;   // It is open by choice, and not because the provider has refused it.
  bool busy = false;       // It is in `busy_`.
  int outgoing = 0;        // Unsent or posted.
  std::uint64_t sent_in_poll = 0;
  Clock::time_point sent_at;

  std::uint32_t numbered = 0;
  std::uint32_t heard = 0;
  std::map<std::uint32_t, Errand*> early;  // Copies of the packets that have overtaken another.
  Chain<Errand> uninvited;
  int landing = 0;

  /// How many packets the peer must have heard, to have all but farewells and checks.
  std::uint32_t vital = 0;
  std::uint32_t checked = 0;  // What that was at the last check.
  /// If a farewell is the last that was heard of the peer, what it had heard.
  std::optional<std::uint32_t> parting;
  bool owes_farewell = false;
  Clock::time_point farewell_at;

  bool connected = false;
  bool lost = false;
  /// Since when the provider has refused every send, or when one failed.
  Clock::time_point troubled_since;
  int error = 0;
  Clock::duration silence{};  // For how long the peer has been out of reach.
  bool warned = false;
  bool excused = false;  // The engine knows that it is lost.

  /// Trouble is to be expected with a peer that has said farewell.
  bool troubled() const { return troubled_since != Clock::time_point{} && !parting; }
  bool takes(std::size_t room) const { return open != nullptr && open->length + room <= open->capacity; }
};

template <class Work>
void Fabric::deferring_faults(Work work) {
  try {
    if (fault_ == nullptr && !shut_) {
      work();
    }
  } catch (const std::exception&) {
    fault_ = std::current_exception();
    doorbell_.ring();
  }
}

}  // namespace skein::transport
