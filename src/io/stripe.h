#pragma once

// The places in a file that some consecutive bytes of data go to.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "datatype/cursor.h"

namespace skein::io {

enum class Direction { read, write };

/// `count` pieces of `size` bytes, `stride` apart. Several pieces are `near` each other, and together at most `widest`.
struct Stripe {
  /// Passing over a gap of this many bytes costs about as much as a system call.
  static constexpr std::int64_t near = 4096;
  static constexpr std::int64_t widest = 512 << 10;

  std::int64_t offset;
  std::int64_t size;
  std::int64_t count;
  std::int64_t stride;

  std::int64_t end() const { return offset + (count - 1) * stride + size; }
  std::int64_t bytes() const { return count * size; }
  std::int64_t bytes_before(std::int64_t limit) const;

  /// Copies the first `length` bytes between `stream` and an `image` of the file, which starts at the first piece.
  void copy(Direction direction, std::byte* image, std::byte* stream, std::int64_t length) const;
};

/// Stripes in the order of their data. It is a visitor for the cursor, whose addresses are offsets in the file.
struct Stripes : std::vector<Stripe> {
  void operator()(cursor::Address address, std::int64_t length);
  bool take_all(const Layout& unit, cursor::Strided places, std::int64_t count);
};

/// Memory that grows to the most that has been asked of it, and does not keep its contents when it does.
class Room {
 public:
  std::byte* of(std::size_t bytes) {
    if (bytes > size_) {
      data_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
      size_ = bytes;
    }
    return data_.get();
  }

 private:
  std::unique_ptr<std::byte[]> data_;
  std::size_t size_ = 0;
};

}  // namespace skein::io
