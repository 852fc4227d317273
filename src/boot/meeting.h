#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/posix.h"
#include "base/settings.h"

// How a job's nodes find a network that they all share. One of them listens, and each of the others tries all its
// addresses. Two tokens show that an address leads to that very node, and a third lets the caller in: so what a
// stranger at some other address is sent does not admit it.

namespace skein::boot {

/// A set of an invitation's addresses, as bits.
using Networks = std::int64_t;

/// It must reach the other nodes by a path that strangers cannot read.
struct Invitation {
  std::vector<std::string> addresses;  ///< The best first.
  int port = 0;
  std::uint64_t knock = 0;
  std::uint64_t answer = 0;
  std::uint64_t pass = 0;

  auto fields() { return std::tie(addresses, port, knock, answer, pass); }
};

class Reception {
 public:
  struct Guest {
    Descriptor socket;
    std::int64_t word;
  };

  explicit Reception(const Settings& settings);

  const Invitation& invitation() const { return invitation_; }
  /// It is readable when `admit` has something to do.
  int descriptor() const { return events_.get(); }
  /// Those that have just shown their tokens. It never waits.
  std::vector<Guest> admit();

 private:
  struct Caller {
    Descriptor socket;
    std::array<std::uint64_t, 3> said{};  ///< The knock, the pass and the word.
    std::size_t size = 0;
  };

  bool hear(Caller& caller) const;

  Descriptor listener_;
  Descriptor events_;
  Invitation invitation_;
  std::map<std::uint64_t, Caller> callers_;  ///< In the order of their arrival.
  std::uint64_t arrivals_ = 0;
};

/// What to say after naming nodes that share no network.
inline constexpr const char* no_common_network = "name one with SKEIN_INTERFACE if the ranks can use it";

class Visit {
 public:
  /// Throws unless some address leads to the reception.
  explicit Visit(const Invitation& invitation);

  Networks reached() const { return reached_; }
  /// For each of the invitation's addresses that it reached, the one from which it did.
  const std::vector<std::string>& addresses() const { return addresses_; }
  /// Returns the non-blocking socket on the best of these networks that it reached. The reception hears `word`.
  Descriptor enter(std::int64_t word, Networks among = -1);

 private:
  std::uint64_t pass_;
  Networks reached_ = 0;
  std::vector<std::string> addresses_;
  std::vector<Descriptor> sockets_;
};

/// The networks that all the visitors reached.
Networks common_networks(std::span<const Networks> reached);

/// The first of a set, alone.
inline Networks best_of(Networks networks) {
  return networks & -networks;
}

/// A node's address, among those that it has on each network, on the best of `chosen`, or else on any.
std::string address_on(Networks chosen, const std::vector<std::string>& addresses);

}  // namespace skein::boot
