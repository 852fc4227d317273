#include "dpm/lifelines.h"

#include <cerrno>

#include "boot/line.h"

namespace skein::dpm {
namespace {

/// What a member sent before it left may still be on the network.
constexpr Clock::duration last_words = 1s;

std::string local_name(std::uint64_t name) {
  return text("skein-life-{:x}", name);
}

}  // namespace

Lifelines::Lifelines(engine::Engine& engine, const std::string& host) : engine_(engine), contact_{boot::random_id()} {
  listeners_[0] = listen_locally(local_name(contact_.name));
  if (!host.empty()) {
    listeners_[1] = listen_tcp(engine.settings().ports);
    contact_.port = SocketAddress::of(listeners_[1]).port();
    host.copy(contact_.host.data(), contact_.host.size() - 1);
  }
}

Lifelines::Member Lifelines::member(int peer, const Contact& contact, bool on_this_node) {
  return {peer, on_this_node ? SocketAddress::abstract(local_name(contact.name))
                             : SocketAddress::ip(contact.host.data(), contact.port).value_or(SocketAddress())};
}

void Lifelines::watch(std::deque<Member> members) {
  Descriptor socket = dial(members.front().address, engine_.settings());
  pollfd ready{socket.get(), POLLOUT};
  if (!socket || (await(engine_, {&ready, 1}) && ready.revents != POLLOUT)) {
    fail(Errc::port, "a process of the other job cannot be reached");
  }
  lines_.push_back({std::move(members), std::move(socket)});
}

std::vector<int> Lifelines::review() {
  const Clock::time_point now = Clock::now();
  for (Line& line : lines_) {
    char goodbye = 0;
    const ssize_t heard = line.socket ? ::recv(line.socket.get(), &goodbye, 1, 0) : 0;
    if (!line.socket || (heard < 0 && errno == EAGAIN)) {
      continue;
    }
    if (heard <= 0 && line.sure) {
      lines_.clear();
      return {any_source};
    }
    for (line.socket = {}; !line.socket && !line.members.empty();) {
      departed_.emplace_back(now + last_words, line.members.front().peer);
      line.members.pop_front();
      if (!line.members.empty()) {
        line.socket = dial(line.members.front().address, engine_.settings());
        line.sure = line.members.front().address.storage.ss_family == AF_UNIX;
      }
    }
  }
  std::vector<int> lost;
  for (; !departed_.empty() && departed_.front().first <= now; departed_.pop_front()) {
    lost.push_back(departed_.front().second);
  }
  return lost;
}

void Lifelines::add_descriptors(std::vector<pollfd>& descriptors) const {
  for (const Line& line : lines_) {
    descriptors.push_back({line.socket.get(), POLLIN});
  }
}

void Lifelines::leave() {
  ::shutdown(listeners_[0].get(), SHUT_RD);  // A Unix socket then refuses new callers, but keeps those that wait.
  for (Descriptor& listener : listeners_) {
    while (const Descriptor watcher = listener ? next_caller(listener) : Descriptor()) {
      say(watcher, ".");
    }
    listener = {};
  }
}

}  // namespace skein::dpm
