#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "base/bytes.h"

namespace skein::boot {

/// Changes with the layout of anything that Skein's processes tell each other at start-up.
inline constexpr std::uint32_t protocol = 0x736b0003;

/// Writes a value that is plain data, a string or vector of values, or has a function `fields` that ties its values.
template <class Value>
void encode(ByteWriter& writer, const Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    writer.put(value);
  } else if constexpr (requires { value.size(); }) {
    writer.put(value.size());
    for (const auto& item : value) {
      encode(writer, item);
    }
  } else {
    std::apply([&](const auto&... field) { (encode(writer, field), ...); }, const_cast<Value&>(value).fields());
  }
}

template <class Value>
void decode(ByteReader& reader, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    reader.take(value);
  } else if constexpr (requires { value.size(); }) {
    for (auto left = reader.take<std::size_t>(); left > 0; --left) {
      value.push_back({});
      decode(reader, value.back());
    }
  } else {
    std::apply([&](auto&... field) { (decode(reader, field), ...); }, value.fields());
  }
}

template <class Value>
std::string encoded(const Value& value) {
  ByteWriter writer;
  encode(writer, value);
  return std::move(writer.bytes);
}

/// Throws if the bytes end too soon.
template <class Value>
Value decoded(std::string_view bytes) {
  ByteReader reader{bytes};
  Value value{};
  decode(reader, value);
  return value;
}

/// Bytes for the standard input of an `mpirun` that Skein starts, behind Skein's version and their length.
std::string seal(std::string_view contents);
/// Reads such bytes from a descriptor, and none beyond them. Throws if they come from another version.
std::string read_sealed(int descriptor);

}  // namespace skein::boot
