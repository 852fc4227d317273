#pragma once

#include <cstdint>
#include <span>

#include "datatype/layout.h"

namespace skein {

/// The standard's type map, less its signature: where the data lies, and the bounds that follow from the data, its
/// alignment and any markers. Every operation fails if a size, bound or extent would overflow.
class Typemap {
 public:
  Typemap() = default;
  /// One value of a basic type.
  Typemap(std::int64_t size, std::int64_t alignment);
  /// Enough of another process's map to move its elements' bytes. The true bounds are a guess.
  static Typemap of(Layout layout, std::int64_t extent);
  static Typemap lb_marker();
  static Typemap ub_marker();

  const Layout& layout() const { return layout_; }
  std::int64_t size() const { return layout_.size; }
  std::int64_t lb() const { return lb_; }
  std::int64_t extent() const { return extent_; }
  std::int64_t true_lb() const { return size() == 0 ? 0 : bounds_.data.low; }
  std::int64_t true_extent() const { return size() == 0 ? 0 : bounds_.data.high - bounds_.data.low; }

  Typemap repeated(std::int64_t count, std::int64_t stride) const;
  /// Copies in blocks, one extent apart within each.
  Typemap in_blocks(std::span<const Block> blocks) const;
  Typemap in_block(Block block) const;
  /// The same data, with new markers in place of any old ones.
  Typemap resized(std::int64_t lb, std::int64_t extent) const;
  static Typemap joined(std::span<const Typemap> parts);

 private:
  /// The least and the greatest of some displacements. An end that nothing has set lies beyond the other.
  struct Range {
    static constexpr std::int64_t no_low = INT64_MAX;
    static constexpr std::int64_t no_high = INT64_MIN;
    std::int64_t low = no_low;
    std::int64_t high = no_high;

    void include(const Range& other, std::int64_t first, std::int64_t last);
  };

  struct Bounds {
    Range data;
    Range markers;
    std::int64_t alignment = 1;

    /// Takes in `count` copies of `other`, the first at `displacement`.
    void include(const Bounds& other, std::int64_t displacement, std::int64_t count, std::int64_t stride);
  };

  /// A map with these bounds, whose layout is still to be set.
  explicit Typemap(const Bounds& bounds);
  Typemap spread(Block block, std::int64_t stride) const;

  Layout layout_;
  std::int64_t lb_ = 0;
  std::int64_t extent_ = 0;
  Bounds bounds_;
};

}  // namespace skein
