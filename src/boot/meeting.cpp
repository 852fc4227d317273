#include "boot/meeting.h"

#include <poll.h>
#include <sys/epoll.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <numeric>

#include "base/clock.h"
#include "base/error.h"
#include "boot/line.h"

namespace skein::boot {
namespace {

constexpr std::size_t most_addresses = 62;
/// Beyond this many callers, those that have not knocked are dropped, the oldest first.
constexpr std::size_t most_callers = 256;
constexpr std::size_t token = sizeof(std::uint64_t);

template <class Value>
bool send_value(const Descriptor& socket, const Value& value) {
  return ::send(socket.get(), &value, sizeof value, MSG_NOSIGNAL) == sizeof value;
}

void watch(const Descriptor& events, const Descriptor& socket, std::uint64_t key) {
  epoll_event event{EPOLLIN, {.u64 = key}};
  if (::epoll_ctl(events.get(), EPOLL_CTL_ADD, socket.get(), &event) != 0) {
    fail_system("cannot watch a socket");
  }
}

/// Those that the user chose come first. This node need not have them, if it runs no rank.
std::vector<std::string> addresses_to_offer(const std::string& choice) {
  std::vector<std::string> all = ip_addresses();
  try {
    auto front = all.begin();
    for (const std::string& chosen : ip_addresses(choice)) {
      front = std::stable_partition(front, all.end(), [&](const std::string& address) { return address == chosen; });
    }
  } catch (const Error&) {  // MPI_Init reports it where it matters.
  }
  all.resize(std::min(all.size(), most_addresses));
  return all;
}

}  // namespace

Reception::Reception(const Settings& settings)
    : listener_(listen_tcp(settings.ports)),
      events_(::epoll_create1(EPOLL_CLOEXEC)),
      invitation_{addresses_to_offer(settings.interface), SocketAddress::of(listener_).port(), random_id(), random_id(),
                  random_id()} {
  watch(events_, listener_, arrivals_++);
}

std::vector<Reception::Guest> Reception::admit() {
  std::vector<Guest> guests;
  std::array<epoll_event, 64> ready{};
  const int count = std::max(0, ::epoll_wait(events_.get(), ready.data(), ready.size(), 0));
  for (const epoll_event& event : std::span(ready).first(count)) {
    const std::uint64_t key = event.data.u64;
    const auto caller = callers_.find(key);
    if (caller == callers_.end()) {
      continue;
    }
    const bool welcome = hear(caller->second);
    if (!welcome || caller->second.size == sizeof caller->second.said) {
      ::epoll_ctl(events_.get(), EPOLL_CTL_DEL, caller->second.socket.get(), nullptr);
      if (welcome) {
        guests.push_back({std::move(caller->second.socket), static_cast<std::int64_t>(caller->second.said[2])});
      }
      callers_.erase(caller);
    }
  }
  if (Descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
    const auto silent = std::ranges::find_if(callers_, [](const auto& caller) { return caller.second.size < token; });
    if (callers_.size() >= most_callers && silent != callers_.end()) {
      callers_.erase(silent);
    }
    watch(events_, socket, arrivals_);
    callers_[arrivals_++].socket = std::move(socket);
  } else if (errno == EMFILE || errno == ENFILE) {
    fail_system("cannot accept a connection from another node");
  }
  return guests;
}

bool Reception::hear(Caller& caller) const {
  const std::size_t wanted = caller.size < token ? token : sizeof caller.said;
  const ssize_t size =
      ::recv(caller.socket.get(), reinterpret_cast<char*>(caller.said.data()) + caller.size, wanted - caller.size, 0);
  if (size <= 0) {
    return size < 0 && errno == EAGAIN;
  }
  caller.size += size;
  if (caller.size == token) {
    return caller.said[0] == invitation_.knock && send_value(caller.socket, invitation_.answer);
  }
  return caller.size < sizeof caller.said || caller.said[1] == invitation_.pass;
}

Visit::Visit(const Invitation& invitation) : pass_(invitation.pass), addresses_(invitation.addresses.size()) {
  // An address that this node has too, as docker0's, leads here. That is right only if this is the first node.
  const std::vector<std::string> own = ip_addresses();
  const auto is_own = [&](const std::string& digits) { return std::ranges::count(own, digits) > 0; };
  const bool first_node = std::ranges::all_of(invitation.addresses, is_own);
  std::vector<pollfd> waits;
  for (const std::string& digits : invitation.addresses) {
    const std::optional<SocketAddress> address = SocketAddress::ip(digits, invitation.port);
    sockets_.push_back(address && (first_node || !is_own(digits)) ? start_connecting(*address) : Descriptor());
    waits.push_back({sockets_.back().get(), POLLOUT});
  }
  // An address that leads nowhere may never fail. One that has connected may wait for a reception that is busy.
  Clock::time_point deadline = Clock::now() + 10s;
  const auto waiting_for = [&](short events) {
    return std::ranges::any_of(waits, [&](const pollfd& wait) { return wait.fd >= 0 && wait.events == events; });
  };
  while ((waiting_for(POLLIN) && reached_ == 0) ||
         ((waiting_for(POLLIN) || waiting_for(POLLOUT)) && Clock::now() < deadline)) {
    if (::poll(waits.data(), waits.size(), 20) <= 0) {
      continue;
    }
    for (std::size_t at = 0; at < waits.size(); ++at) {
      pollfd& wait = waits[at];
      std::uint64_t answer = 0;
      if (wait.revents == POLLOUT && send_value(sockets_[at], invitation.knock)) {
        wait.events = POLLIN;
      } else if (wait.revents != 0) {
        if (::recv(wait.fd, &answer, token, 0) == token && answer == invitation.answer) {
          deadline = reached_ == 0 ? Clock::now() + 100ms : deadline;
          reached_ |= Networks{1} << at;
          addresses_[at] = SocketAddress::of(sockets_[at]).host();
        }
        wait.fd = -1;
      }
    }
  }
  if (reached_ == 0) {
    std::string tried;
    for (const std::string& address : invitation.addresses) {
      tried += address + ", ";
    }
    fail(Errc::other, "cannot reach the job's first node at {}port {}: is a firewall in the way? (see SKEIN_PORTS)",
         tried, invitation.port);
  }
}

Descriptor Visit::enter(std::int64_t word, Networks among) {
  Descriptor socket = std::move(sockets_.at(std::countr_zero<std::uint64_t>(reached_ & among)));
  if (!send_value(socket, std::array<std::uint64_t, 2>{pass_, static_cast<std::uint64_t>(word)})) {
    fail_system("cannot talk to the job's first node");
  }
  return socket;
}

Networks common_networks(std::span<const Networks> reached) {
  return std::accumulate(reached.begin(), reached.end(), Networks{-1}, std::bit_and());
}

std::string address_on(Networks chosen, const std::vector<std::string>& addresses) {
  for (std::size_t at = 0; at < addresses.size(); ++at) {
    if ((chosen == 0 || (chosen >> at & 1) != 0) && !addresses[at].empty()) {
      return addresses[at];
    }
  }
  return "";
}

}  // namespace skein::boot
