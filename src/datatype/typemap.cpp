#include "datatype/typemap.h"

#include <algorithm>

#include "datatype/checked.h"

namespace skein {

void Typemap::Range::include(const Range& other, std::int64_t first, std::int64_t last) {
  if (other.low != no_low) {
    low = std::min(low, checked::sum(other.low, std::min(first, last)));
  }
  if (other.high != no_high) {
    high = std::max(high, checked::sum(other.high, std::max(first, last)));
  }
}

void Typemap::Bounds::include(const Bounds& other, std::int64_t displacement, std::int64_t count, std::int64_t stride) {
  if (count > 0) {
    const std::int64_t last = checked::sum(displacement, checked::product(count - 1, stride));
    data.include(other.data, displacement, last);
    markers.include(other.markers, displacement, last);
    alignment = std::max(alignment, other.alignment);
  }
}

Typemap::Typemap(const Bounds& bounds) : bounds_(bounds) {
  const auto& [data, markers, alignment] = bounds;
  const bool has_data = data.low != Range::no_low;
  const bool has_lb = markers.low != Range::no_low;
  const bool has_ub = markers.high != Range::no_high;
  if (has_data) {
    checked::difference(data.high, data.low);
  }
  if (has_ub) {
    lb_ = has_lb ? markers.low : std::min(data.low, markers.high);
    extent_ = checked::difference(markers.high, lb_);
  } else if (has_data || has_lb) {
    lb_ = has_lb ? markers.low : data.low;
    const std::int64_t end = has_data ? std::max(data.high, lb_) : 0;  // A lone lower marker ends at 0, as in MPICH.
    extent_ = checked::sum(checked::difference(end, lb_), alignment - 1) & -alignment;
    checked::sum(lb_, extent_);
  }
}

Typemap::Typemap(std::int64_t size, std::int64_t alignment)
    : layout_{0, size}, extent_(size), bounds_{.data = {0, size}, .alignment = alignment} {}

Typemap Typemap::of(Layout layout, std::int64_t extent) {
  Typemap map(std::abs(extent), 1);
  map.layout_ = std::move(layout);
  map.extent_ = extent;
  return map;
}

Typemap Typemap::lb_marker() {
  return Typemap(Bounds{.markers = {.low = 0}});
}

Typemap Typemap::ub_marker() {
  return Typemap(Bounds{.markers = {.high = 0}});
}

Typemap Typemap::spread(Block block, std::int64_t stride) const {
  if (block.length == 0) {
    return {};
  }
  checked::product(block.length, size());
  Bounds bounds;
  bounds.include(bounds_, block.displacement, block.length, stride);
  Typemap result(bounds);
  result.layout_ = layout_.shifted(block.displacement).repeated(block.length, stride);
  return result;
}

Typemap Typemap::repeated(std::int64_t count, std::int64_t stride) const {
  return spread({0, count}, stride);
}

Typemap Typemap::in_block(Block block) const {
  return spread(block, extent_);
}

Typemap Typemap::in_blocks(std::span<const Block> blocks) const {
  Bounds bounds;
  std::int64_t total = 0;
  for (const Block& block : blocks) {
    bounds.include(bounds_, block.displacement, block.length, extent_);
    total = checked::sum(total, checked::product(block.length, size()));
  }
  Typemap result(bounds);
  result.layout_ = layout_.in_blocks(blocks, extent_);
  return result;
}

Typemap Typemap::resized(std::int64_t lb, std::int64_t extent) const {
  Typemap result = *this;
  result.bounds_.markers = {lb, checked::sum(lb, extent)};
  result.lb_ = lb;
  result.extent_ = extent;
  return result;
}

Typemap Typemap::joined(std::span<const Typemap> parts) {
  Bounds bounds;
  std::int64_t total = 0;
  std::vector<Layout> layouts;
  layouts.reserve(parts.size());
  for (const Typemap& part : parts) {
    bounds.include(part.bounds_, 0, 1, 0);
    total = checked::sum(total, part.size());
    layouts.push_back(part.layout_);
  }
  Typemap result(bounds);
  result.layout_ = Layout::joined(layouts);
  return result;
}

}  // namespace skein
