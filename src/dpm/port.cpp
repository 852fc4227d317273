#include "dpm/port.h"

#include <algorithm>
#include <cerrno>

#include "boot/host.h"
#include "boot/line.h"

namespace skein::dpm {
namespace {

constexpr std::size_t id_length = 16;
constexpr std::size_t token_length = 32;
constexpr std::string_view yes = "y";
constexpr std::string_view no = "n";

// A caller that is dropped for either reason tries again.
constexpr Clock::duration stalled_after = 5s;
constexpr std::size_t most_callers = 128;
constexpr int most_attempts = 50;

std::string random_word() {
  return text("{:016x}", boot::random_id());
}

std::string local_name(std::string_view id) {
  return text("skein-port-{}", id);
}

/// The parts of a port's name: "skein/NODE/ID/TOKEN/TCP PORT/ADDRESS,ADDRESS".
struct Name {
  explicit Name(std::string_view whole) {
    const std::vector<std::string> parts = split(whole, '/');
    if (parts.size() != 6 || parts[0] != "skein" || parts[2].size() != id_length || parts[3].size() != token_length) {
      fail(Errc::port, "{:?} is not the name of a port", whole.substr(0, Port::longest_name));
    }
    id = parts[2];
    token = parts[3];
    if (parts[1] == text("{:x}", boot::node_identity())) {
      addresses.push_back(SocketAddress::abstract(local_name(id)));
      return;
    }
    const std::vector<std::string> own = ip_addresses();  // Another machine's docker0 may have one of these too.
    for (const std::string& host : split(parts[5], ',')) {
      const std::optional<SocketAddress> address = SocketAddress::ip(host, to_integer(parts[4]).value_or(0));
      if (address && std::find(own.begin(), own.end(), host) == own.end()) {
        addresses.push_back(*address);
      }
    }
  }

  std::string id;
  std::string token;
  std::vector<SocketAddress> addresses;
};

[[noreturn]] void fail_timeout() {
  fail(Errc::port, "the other side did not come within the timeout");
}

/// Up to `most` bytes that have arrived, or nothing if the connection is over, with the reason in `errno`.
std::optional<std::string> hear(int socket, std::size_t most) {
  std::string bytes(most, '\0');
  errno = ECONNRESET;
  const ssize_t count = ::recv(socket, bytes.data(), most, MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EAGAIN)) {
    return std::nullopt;
  }
  return bytes.substr(0, std::max<ssize_t>(count, 0));
}

/// Calls at all the addresses together, and keeps the first that greets with the port's id. Gives nothing if the port
/// was there but has hung up.
Descriptor reach(const engine::Channel& home, const Name& name, Clock::time_point deadline) {
  std::vector<Descriptor> sockets;
  std::vector<pollfd> ready;
  bool hung_up = false;
  for (const SocketAddress& address : name.addresses) {
    ready.push_back({sockets.emplace_back(dial(address, home.engine().settings())).get(), POLLIN});
    if (!sockets.back() && (errno == EMFILE || errno == ENFILE)) {
      fail_system("cannot call the port");
    }
  }
  while (std::any_of(ready.begin(), ready.end(), [](const pollfd& each) { return each.fd >= 0; })) {
    if (!await(home, ready, deadline)) {
      fail_timeout();
    }
    for (std::size_t index = 0; index < ready.size(); ++index) {
      if (ready[index].revents != 0) {
        const std::optional<std::string> greeting = hear(std::exchange(ready[index].fd, -1), id_length);
        hung_up = hung_up || (!greeting && errno == ECONNRESET);
        if (greeting == name.id) {
          return std::move(sockets[index]);
        }
      }
    }
  }
  if (!hung_up) {
    fail(Errc::port, "the port is closed, or its process has ended or cannot be reached");
  }
  return {};
}

}  // namespace

Port::Port(const Settings& settings, Reach reach) : id_(random_word()), token_(random_word() + random_word()) {
  listeners_[0] = listen_locally(local_name(id_));
  std::vector<std::string> hosts;
  if (reach == Reach::network) {
    hosts = ip_addresses(settings.interface);
    std::erase_if(hosts, is_loopback);
  }
  if (!hosts.empty()) {
    listeners_[1] = listen_tcp(settings.ports);
  }
  name_ = text("skein/{:x}/{}/{}/{}/", boot::node_identity(), id_, token_,
               hosts.empty() ? 0 : SocketAddress::of(*listeners_[1]).port());
  for (const std::string& host : hosts) {
    if (name_.size() + 1 + host.size() <= longest_name) {
      name_ += name_.ends_with('/') ? host : "," + host;
    }
  }
}

void Port::admit() {
  for (const Unforked& listener : listeners_) {
    // A few at a time, so that those before them are heard before they can be pushed out.
    for (int count = 0; *listener && count < 8; ++count) {
      const auto stranger =
          std::find_if(callers_.begin(), callers_.end(), [&](const Caller& caller) { return caller.heard != token_; });
      Descriptor socket = next_caller(*listener);
      const bool full = socket ? callers_.size() >= most_callers : errno == EMFILE;
      if (full && stranger != callers_.end() && !stranger->invited) {
        callers_.erase(stranger);
      } else if (full && callers_.empty()) {
        fail_system("cannot accept a connection");
      }
      if (!socket) {
        break;
      }
      say(callers_.emplace_back(Caller{std::move(socket), Clock::now()}).socket, id_);
    }
  }
}

/// Returns whether the caller is to be kept.
bool Port::listen_to(Caller& caller) const {
  const std::size_t due = caller.invited ? token_length + yes.size() : token_length;
  const std::optional<std::string> more =
      hear(caller.socket.get(), std::max<std::size_t>(due - caller.heard.size(), 1));
  caller.heard += more.value_or("");
  if (caller.heard.size() > due || (caller.heard.size() == due && !caller.heard.starts_with(token_))) {
    say(caller.socket, no);
    return false;
  }
  return more && (caller.heard.size() == due || Clock::now() - caller.since < stalled_after);
}

Descriptor Port::accept(const engine::Channel& home, Clock::time_point deadline, int alarm) {
  std::unique_lock locked(accepting_, std::defer_lock);
  while (!locked.try_lock()) {  // Another thread is accepting.
    if (!await(home, {}, Clock::now() + 20ms) && Clock::now() >= deadline) {
      fail_timeout();
    }
  }
  while (!closed_) {
    std::vector<pollfd> ready = {{alarm, POLLIN}, {listeners_[0].get(), POLLIN}, {listeners_[1].get(), POLLIN}};
    callers_.remove_if([&](Caller& caller) { return !listen_to(caller); });
    // The one that has been invited, if any, is in front.
    const auto next = std::find_if(callers_.begin(), callers_.end(),
                                   [&](const Caller& caller) { return caller.heard.starts_with(token_); });
    if (next == callers_.end()) {
      if (Clock::now() >= deadline) {
        fail_timeout();
      }
    } else if (!std::exchange(next->invited, true)) {
      next->since = Clock::now();
      say(next->socket, yes);
      callers_.splice(callers_.begin(), callers_, next);
    } else if (next->heard.size() > token_length) {
      Descriptor socket = std::move(next->socket);
      callers_.erase(next);
      return socket;
    }
    for (const Caller& caller : callers_) {
      ready.push_back({caller.socket.get(), POLLIN});
    }
    await(home, ready, Clock::now() + 50ms);
    if (ready[0].revents != 0) {
      return {};
    }
    admit();
  }
  fail(Errc::port, "the port has been closed");
}

Descriptor Port::call(const engine::Channel& home, std::string_view whole_name, Clock::time_point deadline) {
  const Name name(whole_name);
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    Descriptor socket = reach(home, name, deadline);
    if (!socket) {
      continue;
    }
    say(socket, name.token);
    if (pollfd ready{socket.get(), POLLIN}; !await(home, {&ready, 1}, deadline)) {
      fail_timeout();
    }
    const std::optional<std::string> answer = hear(socket.get(), 1);
    if (answer == no) {
      fail(Errc::port, "the port has refused the token in its name");
    }
    if (answer == yes) {
      say(socket, yes);
      return socket;
    }
  }
  fail(Errc::port, "the port has hung up {} times", most_attempts);
}

}  // namespace skein::dpm
