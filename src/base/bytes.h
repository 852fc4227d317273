#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/error.h"

namespace skein {

/// Writes plain values, and strings or vectors of them, for a `ByteReader` in a process of the same kind.
struct ByteWriter {
  template <class T>
  ByteWriter& put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  template <class Sequence>
  ByteWriter& put_all(const Sequence& values) {
    put(std::uint64_t{values.size()});
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]);
    return *this;
  }

  std::string bytes;
};

/// Throws if the bytes run out, before it allocates anything for them.
struct ByteReader {
  template <class T>
  ByteReader& take(T& value) {
    next(1, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return *this;
  }

  template <class T>
  T take() {
    T value{};
    take(value);
    return value;
  }

  template <class Sequence>
  ByteReader& take_all(Sequence& values) {
    const auto count = take<std::uint64_t>();
    const std::string_view all = next(count, sizeof values[0]);
    values.resize(count);
    all.copy(reinterpret_cast<char*>(values.data()), all.size());
    return *this;
  }

  std::string_view next(std::uint64_t count, std::size_t each) {
    if (count > bytes.size() / each) {
      fail(Errc::intern, "a message between processes is cut short");
    }
    const std::string_view front = bytes.substr(0, count * each);
    bytes.remove_prefix(front.size());
    return front;
  }

  std::string_view bytes;
};

}  // namespace skein
