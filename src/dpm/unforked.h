#pragma once

#include "base/posix.h"

namespace skein::dpm {

/// Owns a descriptor whose closing tells others that this process has gone, and which a child of `fork` must therefore
/// not keep open.
class Unforked {
 public:
  Unforked(Descriptor descriptor = {});
  Unforked(Unforked&&) = default;
  Unforked& operator=(Unforked other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Unforked();

  const Descriptor& operator*() const { return descriptor_; }
  int get() const { return descriptor_.get(); }

 private:
  Descriptor descriptor_;
};

}  // namespace skein::dpm
