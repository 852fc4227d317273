#include "dpm/wire.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>

#include <cerrno>

namespace skein::dpm {

bool await(const engine::Channel& home, std::span<pollfd> descriptors, Clock::time_point deadline) {
  constexpr Clock::duration shortest = 100us;
  constexpr Clock::duration longest = 10ms;
  // Most answers come sooner than a sleeper wakes.
  const Clock::time_point awake_until = Clock::now() + 200us;
  for (Clock::duration nap = shortest;; nap = std::clamp(2 * nap, shortest, longest)) {
    nap = home.engine().progress_everywhere(true) || Clock::now() < awake_until ? Clock::duration() : nap;
    const timespec limit = to_timespec(nap);
    if (::ppoll(descriptors.data(), descriptors.size(), &limit, nullptr) > 0) {
      return true;
    }
    ::sched_yield();
    if (home.broken()) {
      engine::fail_lost();
    }
    if (Clock::now() >= deadline) {
      return false;
    }
  }
}

void swap_over(engine::Engine& engine, int socket, Buffer out, Buffer in) {
  const auto advance = [](Buffer& rest, ssize_t moved) {
    if (moved > 0) {
      rest = rest.slice(moved, rest.size - moved);
    } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
      fail(Errc::port, "the other side has closed the connection");
    }
  };
  while (out.size + in.size > 0) {
    pollfd ready{socket, static_cast<short>((out.size > 0 ? POLLOUT : 0) | (in.size > 0 ? POLLIN : 0))};
    await(engine.channel(), {&ready, 1});
    if (out.size > 0) {
      advance(out, ::send(socket, out.data, out.size, MSG_DONTWAIT | MSG_NOSIGNAL));
    }
    if (in.size > 0) {
      advance(in, ::recv(socket, in.data, in.size, MSG_DONTWAIT));
    }
  }
}

Descriptor dial(const SocketAddress& address, const Settings& settings) {
  constexpr int probes = 9;
  Descriptor socket = start_connecting(address);
  const auto set = [&](int level, int option, int value) {
    ::setsockopt(socket.get(), level, option, &value, sizeof value);
  };
  if (socket && address.storage.ss_family != AF_UNIX) {
    const auto period = static_cast<int>(std::clamp<std::int64_t>(settings.link_timeout / (probes + 1), 1, 32767));
    set(IPPROTO_TCP, TCP_SYNCNT, 2);
    set(IPPROTO_TCP, TCP_KEEPIDLE, period);
    set(IPPROTO_TCP, TCP_KEEPINTVL, period);
    set(IPPROTO_TCP, TCP_KEEPCNT, probes);
    set(SOL_SOCKET, SO_KEEPALIVE, settings.link_timeout > 0 ? 1 : 0);
  }
  return socket;
}

Descriptor listen_locally(std::string_view name) {
  const SocketAddress address = SocketAddress::abstract(name);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket || ::bind(socket.get(), address.get(), address.length) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    fail_system("cannot listen on a Unix socket");
  }
  return socket;
}

Descriptor next_caller(const Descriptor& listener) {
  return Descriptor(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

void say(const Descriptor& socket, std::string_view bytes) {
  ::send(socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace skein::dpm
