#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "base/error.h"

namespace skein::boot {

/// Changes with the layout of anything that Skein's processes tell each other at start-up.
inline constexpr std::uint32_t protocol = 0x736b0003;

/// Values as bytes, for another process of the same version. A value is plain data, a string or vector of values, or
/// has a function `fields` that ties those that it consists of.
template <class Value>
void encode(std::string& bytes, const Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.size(); }) {
    encode(bytes, value.size());
    for (const auto& item : value) {
      encode(bytes, item);
    }
  } else {
    std::apply([&](const auto&... field) { (encode(bytes, field), ...); }, const_cast<Value&>(value).fields());
  }
}

/// Takes a value off the front of `bytes`. Throws if they end too soon.
template <class Value>
void decode(std::string_view& bytes, Value& value) {
  const auto require = [&](std::size_t size) {
    if (size > bytes.size()) {
      fail(Errc::intern, "a message from another of Skein's processes is cut short");
    }
  };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    require(sizeof value);
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = 0;
    decode(bytes, size);
    require(size);
    value.resize(size);
    for (auto& item : value) {
      decode(bytes, item);
    }
  } else {
    std::apply([&](auto&... field) { (decode(bytes, field), ...); }, value.fields());
  }
}

template <class Value>
std::string encoded(const Value& value) {
  std::string bytes;
  encode(bytes, value);
  return bytes;
}

template <class Value>
Value decoded(std::string_view bytes) {
  Value value{};
  decode(bytes, value);
  return value;
}

/// Bytes for the standard input of an `mpirun` that Skein starts, behind Skein's version and their length.
std::string seal(std::string_view contents);
/// Reads such bytes from a descriptor, and none beyond them. Throws if they come from another version.
std::string read_sealed(int descriptor);

}  // namespace skein::boot
