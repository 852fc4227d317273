#include "transport/bell.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/socket.h"

namespace skein::transport {
namespace {

Descriptor datagram_socket() {
  return Descriptor(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

SocketAddress address_of(std::uint64_t name) {
  return SocketAddress::abstract(text("skein-bell-{:x}", name));
}

}  // namespace

Bell::Bell(std::uint64_t name) : name_(name), socket_(datagram_socket()) {
  const SocketAddress address = address_of(name);
  if (!socket_ || ::bind(socket_.get(), address.get(), address.length) != 0) {
    fail_system("cannot open a socket to sleep on");
  }
}

void Bell::ring(std::uint64_t name) {
  // If this fails, the bell has been rung already, or its owner has gone or will wake by itself.
  const SocketAddress address = address_of(name);
  ::sendto(datagram_socket().get(), "", 1, MSG_NOSIGNAL, address.get(), address.length);
}

void Bell::sleep(std::vector<pollfd> others, std::chrono::nanoseconds limit) const {
  others.push_back({socket_.get(), POLLIN});
  const timespec timeout = to_timespec(limit);
  ::ppoll(others.data(), others.size(), &timeout, nullptr);
  for (char sound = 0; others.back().revents != 0 && ::recv(socket_.get(), &sound, 1, 0) > 0;) {
  }
}

}  // namespace skein::transport
