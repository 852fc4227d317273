#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "datatype/datatype.h"

namespace skein::io {

/// How values are stored in a file.
struct Representation {
  /// Converts `count` basic values, from number `first` on, between the elements at `address` and their `stored` form.
  /// `first` is the start of an element. Only reading may stop within one.
  using Convert = std::function<void(void* address, const Datatype& type, std::int64_t first, std::int64_t count,
                                     std::byte* stored)>;

  std::string name;
  /// The stored size of a basic type. Each function is empty where the file is like memory.
  std::function<std::int64_t(const Datatype& basic)> extent;
  Convert read;
  Convert write;

  std::int64_t size_of(const Datatype& type) const;
  /// How many basic values lie whole in the first `bytes` of a stored stream of `type`.
  std::int64_t values_in(const Datatype& type, std::int64_t bytes) const;

  /// Both throw if the name will not do. A representation lasts as long as the process.
  static const Representation& named(std::string_view name);
  static void add(Representation representation);
};

}  // namespace skein::io
