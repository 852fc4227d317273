#include "transport/cross_memory.h"

#include <climits>

#include "datatype/cursor.h"
#include "datatype/encoding.h"

namespace skein::transport {
namespace {

/// The kernel pins pages anew for each range, which costs more than reading a gap this wide. It is less than a page, so
/// both its ends being mapped means that all of it is.
constexpr std::size_t widest_gap = 2048;
/// Bounds the memory for the gaps that are read, and for the list of runs.
constexpr std::size_t most_staged = 1 << 18;

}  // namespace

Whereabouts Whereabouts::of(const Buffer& buffer) {
  if (buffer.layout == nullptr) {
    return {reinterpret_cast<std::uintptr_t>(buffer.data), 0};
  }
  return {reinterpret_cast<std::uintptr_t>(&buffer), reinterpret_cast<std::uintptr_t>(&buffer.layout->portrait())};
}

bool RemoteBuffer::fetch(std::span<const iovec> from, void* to, std::size_t length) const {
  const iovec local{to, length};
  return process_vm_readv(owner_.pid, &local, 1, from.data(), from.size(), 0) == static_cast<ssize_t>(length);
}

bool RemoteBuffer::fetch(std::uint64_t address, void* to, std::size_t length) const {
  const iovec remote{reinterpret_cast<void*>(address), length};
  return fetch({&remote, 1}, to, length);
}

bool RemoteBuffer::read(std::size_t offset, std::span<std::byte> to, const std::function<bool()>& still_there) {
  // From another PID namespace the number may name a stranger, whose memory must not pass for the message.
  const auto is_owner = [&] {
    std::uint64_t proof = 0;
    return fetch(reinterpret_cast<std::uintptr_t>(owner_.proof_address), &proof, sizeof proof) && proof == owner_.proof;
  };
  if (where_.portrait == 0) {
    return fetch(where_.address + offset, to.data(), to.size()) && is_owner();
  }
  return (layout_ || learn_layout([&] { return is_owner() && still_there(); })) && read_runs(offset, to) && is_owner();
}

bool RemoteBuffer::learn_layout(const std::function<bool()>& still_there) {
  Datatype::Portrait portrait{};
  if (!fetch(where_.address, &buffer_, sizeof buffer_) || !fetch(where_.portrait, &portrait, sizeof portrait) ||
      !still_there()) {
    return false;
  }
  std::string bytes(portrait.layout.size(), '\0');
  if (!fetch(reinterpret_cast<std::uintptr_t>(portrait.layout.data()), bytes.data(), bytes.size()) || !still_there()) {
    return false;
  }
  const Layout element = decode(bytes);
  layout_ = element.repeated((buffer_.skipped + buffer_.size + element.size - 1) / element.size, portrait.extent);
  return true;
}

bool RemoteBuffer::read_runs(std::size_t offset, std::span<std::byte> to) const {
  // Runs that lie close together are read as one range, gaps and all, and then picked out.
  std::vector<iovec> ranges;
  struct Run {
    std::size_t range;
    cursor::Address address;
    std::size_t size;
  };
  std::vector<Run> runs;
  std::vector<std::byte> staged;
  std::size_t total = 0;
  bool readable = true;
  const auto start_of = [](const iovec& range) { return reinterpret_cast<cursor::Address>(range.iov_base); };
  const auto flush = [&] {
    staged.resize(std::max(staged.size(), total));
    readable = readable && fetch(ranges, staged.data(), total);
    std::size_t range = 0;
    std::size_t before = 0;
    for (const Run& run : runs) {
      before += run.range != range ? ranges[range++].iov_len : 0;
      copy_bytes(to.data(), &staged[before + run.address - start_of(ranges[range])], run.size);
      to = to.subspan(run.size);
    }
    ranges.clear();
    runs.clear();
    total = 0;
  };
  auto add_run = [&](cursor::Address address, std::size_t size) {
    if (total >= most_staged || runs.size() >= most_staged / 4 || ranges.size() == IOV_MAX) {
      flush();
    }
    if (ranges.empty() || address + size + widest_gap < start_of(ranges.back()) ||
        address > start_of(ranges.back()) + ranges.back().iov_len + widest_gap) {
      ranges.push_back({reinterpret_cast<void*>(address), 0});
    }
    iovec& range = ranges.back();
    const cursor::Address low = std::min(address, start_of(range));
    const std::size_t length = std::max(address + size, start_of(range) + range.iov_len) - low;
    total += length - range.iov_len;
    range = {reinterpret_cast<void*>(low), length};
    runs.push_back({ranges.size() - 1, address, size});
  };
  if (!to.empty()) {
    cursor::walk(*layout_, reinterpret_cast<cursor::Address>(buffer_.data), buffer_.skipped + offset, to.size(),
                 add_run);
    flush();
  }
  return readable;
}

}  // namespace skein::transport
