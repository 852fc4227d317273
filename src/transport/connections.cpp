#include "transport/connections.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/text.h"

namespace skein::transport {
namespace {

/// Empty if there is none left to list them with.
std::vector<int> open_descriptors() {
  std::vector<int> all;
  std::error_code error;
  for (std::filesystem::directory_iterator at("/proc/self/fd", error), end; !error && at != end; at.increment(error)) {
    all.push_back(static_cast<int>(to_integer(at->path().filename().string()).value_or(-1)));
  }
  return all;
}

}  // namespace

Connections::Connections(const SocketAddress& listener) {
  for (const int socket : open_descriptors()) {
    tcp_info info{};
    socklen_t size = sizeof info;
    SocketAddress near;
    SocketAddress far;
    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 && info.tcpi_state == TCP_ESTABLISHED &&
        getsockname(socket, near.get(), &near.length) == 0 && getpeername(socket, far.get(), &far.length) == 0) {
      const bool silent = (info.tcpi_retransmits > 0 || info.tcpi_probes > 0) && info.tcpi_last_ack_recv >= 1000;
      State& state = states_[{far.host(), near.port() == listener.port() ? 0 : far.port()}];
      state = std::max(state, silent ? State::unanswered : State::answered);
    }
  }
}

Connections::State Connections::find(const std::string& host, int port) const {
  const auto found = states_.find({host, port});
  return found != states_.end() ? found->second : State::none;
}

bool make_room_for_descriptors(std::size_t count) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t needed = (out_of_descriptors() ? limit.rlim_cur : open_descriptors().size()) + count;
  if (needed > limit.rlim_cur) {
    limit.rlim_cur = std::min(needed, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  return needed <= limit.rlim_max;
}

bool out_of_descriptors() {
  const Descriptor spare(eventfd(0, EFD_CLOEXEC));
  return !spare && errno == EMFILE;
}

}  // namespace skein::transport
