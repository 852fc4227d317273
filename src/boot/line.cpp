#include "boot/line.h"

#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

#include "base/error.h"
#include "base/socket.h"
#include "boot/wire.h"

namespace skein::boot {
namespace {

constexpr std::size_t most_descriptors = 2;

struct Packet {
  std::uint32_t version;
  Message::Kind kind;
  std::int64_t value;
  std::array<char, 4000> text;
};

struct alignas(cmsghdr) Control : std::array<char, CMSG_SPACE(most_descriptors * sizeof(int))> {};

Descriptor open_socket(int flags) {
  Descriptor socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0));
  if (!socket) {
    fail_system("cannot open a Unix socket");
  }
  return socket;
}

}  // namespace

std::uint64_t random_id() {
  std::uint64_t id = 0;
  if (::getentropy(&id, sizeof id) != 0) {
    fail_system("cannot get random bytes");
  }
  return id;
}

Line Line::call(std::string_view address) {
  Descriptor socket = open_socket(0);
  const SocketAddress name = SocketAddress::abstract(address);
  if (TEMP_FAILURE_RETRY(::connect(socket.get(), name.get(), name.length)) != 0) {
    fail_system(text("cannot reach the mpirun that {} names", address_variable));
  }
  std::optional<Line> line = trusted(std::move(socket));
  if (!line) {
    fail(Errc::other, "the mpirun that {} names belongs to another user", address_variable);
  }
  return std::move(*line);
}

std::optional<Line> Line::trusted(Descriptor socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != ::geteuid()) {
    return std::nullopt;
  }
  Line line;
  line.socket_ = std::move(socket);
  line.peer_ = peer.pid;
  return line;
}

bool Line::send(Message::Kind kind, std::int64_t value, std::string_view text, std::span<const int> descriptors) const {
  Packet packet{protocol, kind, value};
  iovec data{&packet, offsetof(Packet, text) + text.copy(packet.text.data(), packet.text.size())};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1};
  Control control{};
  if (!descriptors.empty()) {
    const std::size_t bytes = std::min(descriptors.size(), most_descriptors) * sizeof(int);
    header.msg_control = control.data();
    header.msg_controllen = CMSG_SPACE(bytes);
    auto* rights = reinterpret_cast<cmsghdr*>(control.data());
    rights->cmsg_len = CMSG_LEN(bytes);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), descriptors.data(), bytes);
  }
  return TEMP_FAILURE_RETRY(::sendmsg(socket_.get(), &header, MSG_NOSIGNAL)) >= 0;
}

bool Line::ready() const {
  pollfd query{socket_.get(), POLLIN};
  return ::poll(&query, 1, 0) > 0;
}

std::optional<Message> Line::receive() const {
  Packet packet{};
  iovec data{&packet, sizeof packet};
  Control control{};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const ssize_t size = TEMP_FAILURE_RETRY(::recvmsg(socket_.get(), &header, MSG_CMSG_CLOEXEC));
  if (size <= 0) {
    return std::nullopt;
  }
  Message message{packet.kind, packet.value};
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
    for (std::size_t at = 0; CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
      int descriptor = -1;
      std::memcpy(&descriptor, CMSG_DATA(rights) + at, sizeof descriptor);
      message.descriptors.emplace_back(descriptor);
    }
  }
  if (size < offsetof(Packet, text) || packet.version != protocol) {
    return std::nullopt;
  }
  message.text.assign(packet.text.data(), size - offsetof(Packet, text));
  return message;
}

Listener::Listener() : address_(text("skein-{:016x}", random_id())), socket_(open_socket(SOCK_NONBLOCK)) {
  const SocketAddress name = SocketAddress::abstract(address_);
  if (::bind(socket_.get(), name.get(), name.length) != 0 || ::listen(socket_.get(), INT_MAX) != 0) {
    fail_system("cannot listen on a Unix socket");
  }
}

std::optional<Line> Listener::answer() const {
  Descriptor socket(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!socket && errno != EAGAIN && errno != ECONNABORTED) {
    fail_system("cannot accept a rank's connection");
  }
  return socket ? Line::trusted(std::move(socket)) : std::nullopt;
}

}  // namespace skein::boot
