#include "launcher/link.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "boot/wire.h"

namespace skein::launcher {
namespace {

struct Header {
  Note::Kind kind;
  std::uint32_t size;
  std::int64_t value;
};

constexpr std::uint32_t longest_text = 16 << 20;

}  // namespace

Link::Link(Loop& loop, Descriptor socket, int probe_seconds, Tell hear, std::function<void()> lost)
    : socket_(std::move(socket)),
      hear_(std::move(hear)),
      lost_(std::move(lost)),
      readable_(loop, socket_.get(), EV_READ, [this] { read(); }),
      writable_(loop, socket_.get(), EV_WRITE, [this] { flush(); }) {
  // The kernel probes, and leaves it to us when to give up.
  const std::array<int, 3> options[] = {{SOL_SOCKET, SO_KEEPALIVE, 1},
                                        {IPPROTO_TCP, TCP_KEEPIDLE, probe_seconds},
                                        {IPPROTO_TCP, TCP_KEEPINTVL, probe_seconds},
                                        {IPPROTO_TCP, TCP_USER_TIMEOUT, INT_MAX}};
  for (const auto& [level, name, value] : options) {
    ::setsockopt(socket_.get(), level, name, &value, sizeof value);
  }
  readable_.start();
}

void Link::send(const Note& note) {
  if (open()) {
    out_ += boot::encoded(Header{note.kind, static_cast<std::uint32_t>(note.text.size()), note.value}) + note.text;
    flush();
  }
}

// An error shows up in `read` too.
void Link::flush() {
  const ssize_t size = ::send(socket_.get(), out_.data(), out_.size(), MSG_NOSIGNAL);
  out_.erase(0, size >= 0 ? size : errno == EAGAIN ? 0 : out_.size());
  if (out_.empty()) {
    writable_.stop();
  } else {
    writable_.start();
  }
}

void Link::read() {
  std::array<char, 16 << 10> block;
  const ssize_t size = ::read(socket_.get(), block.data(), block.size());
  if (size == 0 || (size < 0 && errno != EAGAIN)) {
    cut();
  }
  in_.append(block.data(), std::max<ssize_t>(size, 0));
  while (open() && in_.size() >= sizeof(Header)) {
    const auto header = boot::decoded<Header>(in_);
    if (header.size > longest_text) {
      cut();
    }
    if (!open() || in_.size() < sizeof header + header.size) {
      break;
    }
    const Note note{header.kind, header.value, in_.substr(sizeof header, header.size)};
    in_.erase(0, sizeof header + header.size);
    hear_(note);
  }
}

int Link::silent_seconds() const {
  tcp_info state{};
  socklen_t size = sizeof state;
  ::getsockopt(socket_.get(), IPPROTO_TCP, TCP_INFO, &state, &size);
  return static_cast<int>(std::min(state.tcpi_last_ack_recv, state.tcpi_last_data_recv) / 1000);
}

void Link::cut() {
  if (open()) {
    readable_.stop();
    writable_.stop();
    socket_ = Descriptor();
    lost_();
  }
}

}  // namespace skein::launcher
