#pragma once

#include <map>

#include "base/error.h"
#include "datatype/cursor.h"

namespace skein::rma {

/// The memory that is attached to a dynamic window.
class Regions {
 public:
  void attach(std::uintptr_t start, std::size_t size) {
    const Locked locked(lock_);
    const auto next = sizes_.lower_bound(start);
    if (size > 0 && (reach_of(start) > start || (next != sizes_.end() && next->first - start < size))) {
      fail(Errc::rma_attach, "the {} bytes at {:#x} overlap memory that is attached already", size, start);
    }
    size > 0 ? void(sizes_.emplace(start, size)) : void(++empty_[start]);
  }

  void detach(std::uintptr_t start) {
    const Locked locked(lock_);
    if (const auto empty = empty_.find(start); empty != empty_.end()) {
      --empty->second == 0 ? void(empty_.erase(empty)) : void();
    } else if (sizes_.erase(start) == 0) {
      fail(Errc::base, "no memory is attached at {:#x}", start);
    }
  }

  /// Whether every byte of `buffer` is attached.
  bool cover(const Buffer& buffer) const {
    const Locked locked(lock_);
    bool covered = true;
    const auto check = [&](cursor::Address start, std::size_t size) {
      for (std::size_t left = size; covered && left > 0;) {
        const std::size_t reached = std::min(reach_of(start) - start, left);
        covered = reached > 0;
        start += reached;
        left -= reached;
      }
    };
    if (buffer.layout == nullptr) {
      check(reinterpret_cast<cursor::Address>(buffer.data), buffer.size);
    } else {
      cursor::for_each_run(buffer.data, *buffer.layout, buffer.skipped, buffer.size, check);
    }
    return covered;
  }

 private:
  /// The end of the region that holds `address`, or `address` itself.
  std::uintptr_t reach_of(std::uintptr_t address) const {
    const auto after = sizes_.upper_bound(address);
    return after == sizes_.begin() ? address : std::max(address, std::prev(after)->first + std::prev(after)->second);
  }

  mutable Lock lock_;
  std::map<std::uintptr_t, std::size_t> sizes_;
  std::map<std::uintptr_t, int> empty_;  // How many regions of no bytes start there.
};

}  // namespace skein::rma
