#include "dpm/lifelines.h"

#include <fcntl.h>

#include <cerrno>

namespace skein::dpm {
namespace {

constexpr Clock::duration review_period = 20ms;
/// What a member sent before it left may still be on the network.
constexpr Clock::duration last_words = 1s;

flock lock_at(int position) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = position, .l_len = 1};
}

}  // namespace

Lifelines::Lifelines(engine::Engine& engine, const std::string& host) : engine_(engine) {
  if (!host.empty()) {
    listener_ = listen_tcp(engine.settings().ports);
    spare_ = Descriptor(::open("/", O_PATH | O_CLOEXEC));
    contact_.port = SocketAddress::of(*listener_).port();
    host.copy(contact_.host.data(), contact_.host.size() - 1);
  }
}

void Lifelines::appear(const Descriptor& file, transport::Presence* presences, int position) {
  // This kind of lock belongs to the process, and so does not pass to a child.
  if (flock lock = lock_at(position); ::fcntl(file.get(), F_SETLK, &lock) != 0) {
    fail_system("cannot lock the joined jobs' shared memory");
  }
  file_ = file.get();
  presences_ = presences;
  own_ = {&presences[position], [](transport::Presence* own) { own->left = true; }};
}

Descriptor Lifelines::call(const Member& member) const {
  const Contact& contact = member.contact;
  return dial(SocketAddress::ip(contact.host.data(), contact.port).value_or(SocketAddress()), engine_.settings());
}

void Lifelines::watch(std::deque<Member> members) {
  Line& line = lines_.emplace_back(Line{std::move(members)});
  if (const Member& first = line.members.front(); first.position < 0) {
    line.socket = call(first);
    line.from_the_start = true;
    pollfd ready{line.socket.get(), POLLOUT};
    if (!line.socket || (await(engine_.channel(), {&ready, 1}) && ready.revents != POLLOUT)) {
      fail(Errc::port, "a process of the other job cannot be reached at {}", first.contact.host.data());
    }
  }
}

Lifelines::Fate Lifelines::fate_of(Line& line) const {
  const Member& member = line.members.front();
  if (member.position >= 0) {
    flock lock = lock_at(member.position);
    const bool gone = ::fcntl(file_, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
    return presences_[member.position].left ? Fate::left : gone ? Fate::died : Fate::here;
  }
  if (!line.socket) {
    line.socket = call(member);
    return line.socket || errno != ECONNREFUSED ? Fate::here : Fate::left;
  }
  char goodbye = 0;
  const ssize_t heard = ::recv(line.socket.get(), &goodbye, 1, 0);
  return heard < 0 && errno == EAGAIN ? Fate::here : heard <= 0 && line.from_the_start ? Fate::died : Fate::left;
}

std::vector<int> Lifelines::review() {
  const Clock::time_point now = Clock::now();
  if (now < next_review_) {
    return {};
  }
  next_review_ = now + review_period;
  for (Line& line : lines_) {
    for (Fate fate{}; !line.members.empty() && (fate = fate_of(line)) != Fate::here; line.members.pop_front()) {
      if (fate == Fate::died) {
        lines_.clear();
        return {any_source};
      }
      departed_.emplace_back(now + last_words, line.members.front().peer);
      line.socket = {};
      line.from_the_start = false;
    }
  }
  std::vector<int> lost;
  for (; !departed_.empty() && departed_.front().first <= now; departed_.pop_front()) {
    lost.push_back(departed_.front().second);
  }
  return lost;
}

void Lifelines::leave() {
  own_ = nullptr;
  spare_ = {};
  while (const Descriptor watcher = *listener_ ? next_caller(*listener_) : Descriptor()) {
    say(watcher, ".");
  }
  listener_ = {};
}

}  // namespace skein::dpm
