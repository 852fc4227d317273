#include "boot/wire.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace skein::boot {
namespace {

/// Every version must begin with this many bytes of text that name it.
constexpr std::size_t version_width = 32;

std::string version() {
  return text("{}-{:x}", SKEIN_VERSION, protocol & 0xffff);
}

std::string read_exactly(int descriptor, std::size_t size) {
  std::string bytes;
  for (std::array<char, 16384> block; bytes.size() < size;) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(::read(descriptor, block.data(), std::min(block.size(), size - bytes.size())));
    if (got <= 0) {
      fail(Errc::other, "the description of the job has not arrived on standard input");
    }
    bytes.append(block.data(), got);
  }
  return bytes;
}

}  // namespace

std::string seal(std::string_view contents) {
  return text("{:{}}{}{}", version(), version_width, encoded(contents.size()), contents);
}

std::string read_sealed(int descriptor) {
  const std::string theirs = split(read_exactly(descriptor, version_width), ' ')[0];
  if (theirs != version()) {
    fail(Errc::other, "this is Skein {}, but the job comes from version {:?}", version(), theirs);
  }
  return read_exactly(descriptor, decoded<std::size_t>(read_exactly(descriptor, sizeof(std::size_t))));
}

}  // namespace skein::boot
