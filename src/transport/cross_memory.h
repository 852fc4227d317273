#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "datatype/buffer.h"
#include "datatype/layout.h"
#include "transport/segment.h"

namespace skein::transport {

/// Where a `Buffer` lies in its owner's private memory.
struct Whereabouts {
  /// Of the data or, if that has gaps, of the `Buffer`.
  std::uint64_t address;
  /// Of the type's `portrait`, if there are gaps.
  std::uint64_t portrait;

  /// It holds for as long as `buffer` stays where it is.
  static Whereabouts of(const Buffer& buffer);
};

/// A buffer of another rank on this node, read without that rank's help.
class RemoteBuffer {
 public:
  RemoteBuffer(const Presence& owner, Whereabouts where) : owner_(owner), where_(where) {}

  /// Packs the stream, from `offset` on, into `to`. Returns false if the system does not allow it. The owner may have
  /// let go of the buffer, so nothing that is read is trusted unless `still_there()` afterwards.
  bool read(std::size_t offset, std::span<std::byte> to, const std::function<bool()>& still_there);

 private:
  bool fetch(std::span<const iovec> from, void* to, std::size_t length) const;
  bool fetch(std::uint64_t address, void* to, std::size_t length) const;
  bool learn_layout(const std::function<bool()>& still_there);
  bool read_runs(std::size_t offset, std::span<std::byte> to) const;

  const Presence& owner_;
  Whereabouts where_;
  Buffer buffer_;
  std::optional<Layout> layout_;  // Of all the elements.
};

}  // namespace skein::transport
