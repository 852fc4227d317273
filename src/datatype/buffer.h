#pragma once

#include <cstddef>

#include "base/copy.h"

namespace skein {

class Datatype;

/// A program's data, seen as the stream of bytes that it packs into. Any range of that stream can be read or written,
/// so a message can be cut anywhere. It owns neither the memory nor the type.
struct Buffer {
  std::byte* data = nullptr;
  /// The length of the packed stream.
  std::size_t size = 0;
  /// The type of the elements that start at `data`, or null if the stream itself lies there.
  const Datatype* layout = nullptr;
  /// With a layout, how much of the elements' stream lies before this buffer.
  std::size_t skipped = 0;

  /// `length` bytes of the stream, from `offset` on.
  Buffer slice(std::size_t offset, std::size_t length) const {
    return layout == nullptr ? Buffer{data + offset, length} : Buffer{data, length, layout, skipped + offset};
  }

  /// Packs `length` bytes of the stream, from `offset` on, into `to`.
  void read(std::size_t offset, std::byte* to, std::size_t length) const {
    if (layout == nullptr) [[likely]] {
      copy_bytes(to, data + offset, length);
    } else {
      gather(data, *layout, skipped + offset, to, length);
    }
  }

  /// Unpacks `length` bytes into the stream at `offset`. The gaps of the type are never written.
  void write(std::size_t offset, const std::byte* from, std::size_t length) const {
    if (layout == nullptr) [[likely]] {
      copy_bytes(data + offset, from, length);
    } else {
      scatter(data, *layout, skipped + offset, from, length);
    }
  }

 private:
  // Static, so that a buffer can stay in registers.
  static void gather(std::byte* elements, const Datatype& type, std::size_t offset, std::byte* to, std::size_t length);
  static void scatter(std::byte* elements, const Datatype& type, std::size_t offset, const std::byte* from,
                      std::size_t length);
};

/// The bytes of `count` plain objects.
template <class T>
Buffer bytes_of(const T* objects, std::size_t count = 1) {
  return {reinterpret_cast<std::byte*>(const_cast<T*>(objects)), count * sizeof(T)};
}

void copy_between_layouts(const Buffer& from, const Buffer& to, std::size_t length);

/// Copies the first `length` bytes of one stream to the other, whatever their layouts.
inline void copy_stream(const Buffer& from, const Buffer& to, std::size_t length) {
  if (from.layout == nullptr) {
    to.write(0, from.data, length);
  } else if (to.layout == nullptr) {
    from.read(0, to.data, length);
  } else {
    copy_between_layouts(from, to, length);
  }
}

}  // namespace skein
