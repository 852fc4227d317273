#pragma once

#include <sys/socket.h>

#include <string_view>

namespace skein {

/// The address of a socket of any family.
struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;

  /// A Unix socket's name that is in no file system, and so goes with its last user. A long one is cut off.
  static SocketAddress abstract(std::string_view name);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
};

}  // namespace skein
