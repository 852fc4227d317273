#pragma once

#include <memory>

#include "datatype/buffer.h"

namespace skein {

/// A private copy of a message.
class Packed {
 public:
  explicit Packed(const Buffer& original)
      : bytes_(std::make_unique_for_overwrite<std::byte[]>(original.size)), size_(original.size) {
    original.read(0, bytes_.get(), size_);
  }

  Buffer buffer() const { return {bytes_.get(), size_}; }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  std::size_t size_;
};

}  // namespace skein
