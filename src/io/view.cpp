#include "io/view.h"

#include "datatype/checked.h"

namespace skein::io {
namespace {

/// Leaves room to round any offset up.
constexpr std::int64_t longest_file = std::int64_t{1} << 62;

/// How far the last byte ends from the start of the first, if each lies beyond the one before.
std::optional<std::int64_t> reach(const Layout& layout) {
  if (!layout.node) {
    return layout.size;
  }
  const Layout::Node& node = *layout.node;
  std::optional<std::int64_t> end = 0;
  const auto add = [&](std::int64_t start, std::optional<std::int64_t> width) {
    end = end && width && start >= *end ? std::optional(start + *width) : std::nullopt;
  };
  const std::optional<std::int64_t> unit = reach(node.unit);
  for (const Layout& part : node.parts) {
    add(part.offset, reach(part));
  }
  for (const std::int64_t place : node.places) {
    add(place, unit);
  }
  if (node.form == Layout::Node::Form::strided) {
    add((node.count - 1) * node.stride, unit && node.stride >= *unit ? unit : std::nullopt);
  }
  return end;
}

/// Displacements may be neither negative nor decreasing, and may overlap only for reading. The class is MPICH's.
void check_order(const Datatype& type, const char* name, bool writable) {
  if (type.size() != 0 && (type.true_lb() < 0 || type.extent() < 0)) {
    fail(Errc::io, "the {} starts at {} and has an extent of {}, but neither may be negative", name, type.true_lb(),
         type.extent());
  }
  if (reach(type.map().layout())) {
    return;
  }
  Range last;
  cursor::for_each_run(nullptr, type, 0, type.size(), [&](std::int64_t start, std::int64_t size) {
    if (start < (writable ? last.end : last.first)) {
      fail(Errc::io, "the {} goes back to byte {} after bytes {} to {}, but its displacements must rise", name, start,
           last.first, last.end - 1);
    }
    last = {start == last.end && last.end != 0 ? last.first : start, start + size};
  });
}

}  // namespace

View::View(Given given, Ref<const Datatype> tile, bool writable)
    : given_(std::move(given)),
      tile_(std::move(tile)),
      unit_(given_.representation->size_of(*given_.etype)),
      ascending_(reach(tile_->map().layout()) && tile_->extent() >= tile_->true_extent()) {
  if (given_.displacement < 0) {
    fail(Errc::arg, "disp is {}, but must not be negative", given_.displacement);
  }
  if (!empty() && (unit_ == 0 || tile_->size() % unit_ != 0)) {
    fail(Errc::type, "the filetype has {} bytes, but must be made of etypes of {}", tile_->size(), unit_);
  }
  check_order(*given_.etype, "etype", writable);
  check_order(*tile_, "filetype", writable);
}

Range View::range(std::int64_t position, std::int64_t length) const {
  if (length == 0) {
    return {};
  }
  const auto tile_at = [&](std::int64_t place) {
    return __int128{given_.displacement} + __int128{place / tile_->size()} * tile_->extent() + tile_->true_lb();
  };
  const std::int64_t last = checked::sum(position, length - 1);
  const __int128 end = tile_at(last) + tile_->true_extent();
  if (position < 0 || end > longest_file || last >= longest_file) {
    fail(Errc::arg, "the access ends beyond byte {}, which is the limit", longest_file);
  }
  return ascending_ || length == 1
             ? Range{offset_at(position), offset_at(last) + 1}
             : Range{static_cast<std::int64_t>(tile_at(position)), static_cast<std::int64_t>(end)};
}

std::int64_t View::offset_at(std::int64_t position) const {
  cursor::Address found = 0;
  cursor::for_each_run(nullptr, *tile_, position, 1, [&](cursor::Address address, std::int64_t) { found = address; });
  return given_.displacement + static_cast<std::int64_t>(found);
}

void View::list(std::int64_t position, std::int64_t length, Stripes& stripes) const {
  stripes.clear();
  if (length != 0) {
    const cursor::Strided tiles{static_cast<cursor::Address>(given_.displacement), tile_->extent()};
    cursor::walk_units(tile_->map().layout(), tiles, position, length, stripes);
  }
}

std::int64_t View::bytes_before(std::int64_t offset, std::int64_t position, std::int64_t length) const {
  std::int64_t before = 0;
  while (before < length) {
    const std::int64_t middle = before + (length - before) / 2;
    if (offset_at(position + middle) < offset) {
      before = middle + 1;
    } else {
      length = middle;
    }
  }
  return before;
}

std::int64_t View::etypes_in(std::int64_t size) const {
  if (empty()) {
    return 0;
  }
  const std::int64_t tiles = tile_->extent() == 0 ? 1 : size / tile_->extent() + 1;
  const std::int64_t length = checked::product(tiles, tile_->size());
  range(0, length);
  return (bytes_before(size, 0, length) + unit_ - 1) / unit_;
}

}  // namespace skein::io
