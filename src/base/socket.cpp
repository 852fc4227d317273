#include "base/socket.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>

#include "base/error.h"

namespace skein {
namespace {

std::string_view bytes_of(const SocketAddress& address) {
  if (address.storage.ss_family == AF_INET) {
    return {reinterpret_cast<const char*>(&reinterpret_cast<const sockaddr_in*>(address.get())->sin_addr), 4};
  }
  return {reinterpret_cast<const char*>(&reinterpret_cast<const sockaddr_in6*>(address.get())->sin6_addr), 16};
}

/// `subnet` is as in "10.1.0.0/16", or one address.
bool is_in(const SocketAddress& address, const std::string& subnet) {
  const std::vector<std::string> parts = split(subnet, '/');
  const std::optional<SocketAddress> base = SocketAddress::ip(parts[0]);
  const std::string_view bytes = bytes_of(address);
  const int bits = parts.size() == 1 ? 8 * static_cast<int>(bytes.size()) : to_integer(parts[1]).value_or(-1);
  if (!base || base->length != address.length || bits < 0 || bits > 8 * bytes.size()) {
    return false;
  }
  for (int bit = 0; bit < bits; ++bit) {
    if (((bytes[bit / 8] ^ bytes_of(*base)[bit / 8]) & (0x80 >> bit % 8)) != 0) {
      return false;
    }
  }
  return true;
}

bool is_linked(const SocketAddress& address, const sockaddr& netmask, const std::vector<std::string>& others) {
  SocketAddress mask = address;
  std::memcpy(&mask.storage, &netmask, address.length);
  int bits = 0;
  for (const char byte : bytes_of(mask)) {
    bits += std::popcount(static_cast<unsigned char>(byte));
  }
  return std::ranges::any_of(others, [&, subnet = text("{}/{}", address.host(), bits)](const std::string& digits) {
    const std::optional<SocketAddress> other = SocketAddress::ip(digits);
    return other && digits != address.host() && is_in(*other, subnet);
  });
}

/// Accepted sockets inherit the option, which sends small writes at once.
Descriptor open_tcp(int family) {
  Descriptor socket(::socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int yes = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  return socket;
}

}  // namespace

SocketAddress SocketAddress::abstract(std::string_view name) {
  SocketAddress address;
  auto& local = reinterpret_cast<sockaddr_un&>(address.storage);
  local.sun_family = AF_UNIX;
  address.length = offsetof(sockaddr_un, sun_path) + 1 + name.copy(local.sun_path + 1, sizeof local.sun_path - 1);
  return address;
}

std::optional<SocketAddress> SocketAddress::ip(const std::string& digits, int port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(digits.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    return std::nullopt;
  }
  SocketAddress address{.length = found->ai_addrlen};
  std::memcpy(&address.storage, found->ai_addr, found->ai_addrlen);
  ::freeaddrinfo(found);
  return address;
}

SocketAddress SocketAddress::of(const Descriptor& socket) {
  SocketAddress address;
  ::getsockname(socket.get(), address.get(), &address.length);
  return address;
}

std::string SocketAddress::host() const {
  // A listener for both families sees an IPv4 address inside an IPv6 one.
  const std::string_view bytes = bytes_of(*this);
  const bool four = bytes.size() == 4 || bytes.starts_with(std::string_view("\0\0\0\0\0\0\0\0\0\0\xff\xff", 12));
  std::array<char, INET6_ADDRSTRLEN> digits{};
  ::inet_ntop(four ? AF_INET : AF_INET6, &bytes[four ? bytes.size() - 4 : 0], digits.data(), digits.size());
  return digits.data();
}

int SocketAddress::port() const {
  static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
  return ntohs(reinterpret_cast<const sockaddr_in*>(get())->sin_port);
}

Descriptor listen_tcp(PortRange ports) {
  const bool six = static_cast<bool>(open_tcp(AF_INET6));
  for (int port = ports.first; port <= ports.last; ++port) {
    Descriptor socket = open_tcp(six ? AF_INET6 : AF_INET);
    const int yes = 1;
    const int no = 0;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);
    const SocketAddress any = SocketAddress::ip(six ? "::" : "0.0.0.0", port).value_or(SocketAddress());
    if (::bind(socket.get(), any.get(), any.length) == 0 && ::listen(socket.get(), SOMAXCONN) == 0) {
      return socket;
    }
  }
  fail_system(ports.last == 0 ? "cannot listen on TCP"
                              : text("cannot listen on any port of SKEIN_PORTS={}-{}", ports.first, ports.last));
}

Descriptor start_connecting(const SocketAddress& address) {
  Descriptor socket = open_tcp(address.storage.ss_family);
  if (::connect(socket.get(), address.get(), address.length) != 0 && errno != EINPROGRESS) {
    return {};
  }
  return socket;
}

std::vector<std::string> ip_addresses(std::string_view choice, const std::vector<std::vector<std::string>>& machines) {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) {
    fail_system("cannot list this machine's addresses");
  }
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> list(first, ::freeifaddrs);
  const bool excludes = choice.empty() || choice.starts_with('^');
  const std::vector<std::string> named = split(choice.substr(choice.starts_with('^') ? 1 : 0), ',');
  std::multimap<std::array<long, 4>, std::string> ranked;
  for (const ifaddrs* at = first; at != nullptr; at = at->ifa_next) {
    const int family = at->ifa_addr != nullptr ? at->ifa_addr->sa_family : AF_UNSPEC;
    if ((family != AF_INET && family != AF_INET6) || (at->ifa_flags & IFF_RUNNING) == 0) {
      continue;
    }
    SocketAddress address{.length =
                              static_cast<socklen_t>(family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6))};
    std::memcpy(&address.storage, at->ifa_addr, address.length);
    const auto name =
        std::ranges::find_if(named, [&](const std::string& one) { return one == at->ifa_name || is_in(address, one); });
    if ((name == named.end()) == excludes && !is_in(address, "fe80::/10") &&
        std::ranges::all_of(machines,
                            [&](const auto& others) { return is_linked(address, *at->ifa_netmask, others); })) {
      const long speed = std::atol(read_file(text("/sys/class/net/{}/speed", at->ifa_name)).value_or("").c_str());
      ranked.insert({{name - named.begin(), at->ifa_flags & IFF_LOOPBACK, family, -speed}, address.host()});
    }
  }
  if (ranked.empty() && !choice.empty() && machines.empty()) {
    fail(Errc::other, "SKEIN_INTERFACE is {:?}, which matches no running interface", choice);
  }
  std::vector<std::string> addresses;
  addresses.reserve(ranked.size());
  for (const auto& [order, address] : ranked) {
    addresses.push_back(address);
  }
  return addresses;
}

}  // namespace skein
