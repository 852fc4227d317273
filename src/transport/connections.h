#pragma once

#include <map>
#include <string>

#include "base/socket.h"

namespace skein::transport {

/// What the kernel knows, at one moment, of the TCP connections of one endpoint. libfabric tells nothing of data that
/// go unacknowledged, and a peer's kernel acknowledges even while the peer is busy or suspended.
class Connections {
 public:
  /// Of several connections, the latest state in this order counts.
  enum class State { none, answered, unanswered };

  explicit Connections(const SocketAddress& listener);

  /// Those that were made to a peer's listener.
  State to(const SocketAddress& peer) const { return find(peer.host(), peer.port()); }
  /// Those that were accepted from a peer's node. Nothing tells which of its processes made them.
  State from(const SocketAddress& peer) const { return find(peer.host(), 0); }

 private:
  State find(const std::string& host, int port) const;

  std::map<std::pair<std::string, int>, State> states_;
};

/// Raises the soft limit on open files, if need be, so that `count` more fit. Returns false if the hard one is too low.
bool make_room_for_descriptors(std::size_t count);

/// Whether the process has all the open files that it may.
bool out_of_descriptors();

}  // namespace skein::transport
