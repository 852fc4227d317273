#include "base/socket.h"

#include <sys/un.h>

#include <cstddef>

namespace skein {

SocketAddress SocketAddress::abstract(std::string_view name) {
  SocketAddress address;
  auto& local = reinterpret_cast<sockaddr_un&>(address.storage);
  local.sun_family = AF_UNIX;
  address.length = offsetof(sockaddr_un, sun_path) + 1 + name.copy(local.sun_path + 1, sizeof local.sun_path - 1);
  return address;
}

}  // namespace skein
