#pragma once

#include <sys/socket.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/posix.h"

namespace skein {

/// The address of a socket of any family.
struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;

  /// A Unix socket's name that is in no file system, and so goes with its last user. A long one is cut off.
  static SocketAddress abstract(std::string_view name);
  /// An IPv4 or IPv6 address in digits. No name is looked up.
  static std::optional<SocketAddress> ip(const std::string& digits, int port = 0);
  /// The address that a socket is bound to.
  static SocketAddress of(const Descriptor& socket);

  /// The digits of an IP address.
  std::string host() const;
  int port() const;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
};

/// The TCP ports that may be listened on. Port zero lets the system choose.
struct PortRange {
  int first = 0;
  int last = 0;
};

/// A non-blocking socket that listens on all of this node's addresses, at a free port of the range.
Descriptor listen_tcp(PortRange ports);

/// A non-blocking socket that has begun to connect. It is empty if that failed at once.
Descriptor start_connecting(const SocketAddress& address);

/// Whether an IP address, in digits, reaches no other machine.
inline bool is_loopback(std::string_view digits) {
  return digits == "::1" || digits.starts_with("127.");
}

/// The addresses of this node's running interfaces: IPv4 before IPv6, fastest first, loopback last, and none that is
/// link-local. `choice` is as SKEIN_INTERFACE, and throws if it leaves none. With `machines`, each given by its
/// addresses, only those whose subnet has another address of every one.
std::vector<std::string> ip_addresses(std::string_view choice = {},
                                      const std::vector<std::vector<std::string>>& machines = {});

}  // namespace skein
