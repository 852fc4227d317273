#pragma once

#include "io/representation.h"
#include "io/storage.h"

namespace skein::io {

/// The bytes of a file that a rank sees, as one stream: those of a type that is repeated from a displacement on.
/// A *position* counts bytes of that stream, and an *offset* bytes of the file.
class View {
 public:
  /// What the program gave.
  struct Given {
    std::int64_t displacement = 0;
    Ref<const Datatype> etype = &Datatype::builtin(Builtin::byte);
    Ref<const Datatype> filetype = etype;
    const Representation* representation = &Representation::named("native");
  };

  View() : View({}, &Datatype::builtin(Builtin::byte), true) {}
  /// `tile` is the file type as it lies in that representation. Throws if the standard forbids the view.
  View(Given given, Ref<const Datatype> tile, bool writable);

  const Given& given() const { return given_; }
  /// The stored size of an etype.
  std::int64_t unit() const { return unit_; }
  bool empty() const { return tile_->size() == 0; }
  bool dense() const { return !tile_->map().layout().node && tile_->size() == tile_->extent(); }
  /// Whether offsets rise with positions. Overlapping pieces, which are fine for reading, are the usual exception.
  bool ascending() const { return ascending_; }
  /// The mean length of a piece.
  std::int64_t piece() const { return dense() ? INT64_MAX : tile_->size() / tile_->map().layout().runs(); }

  /// Holds `length` bytes from `position` on, tightly if the view is ascending. Throws if no file can be that long.
  Range range(std::int64_t position, std::int64_t length) const;
  // These take only positions that have passed `range`.
  std::int64_t offset_at(std::int64_t position) const;
  void list(std::int64_t position, std::int64_t length, Stripes& stripes) const;
  /// How many of `length` bytes from `position` on lie before `offset`.
  std::int64_t bytes_before(std::int64_t offset, std::int64_t position, std::int64_t length) const;

  /// The number of etypes that start within a file of `size` bytes.
  std::int64_t etypes_in(std::int64_t size) const;

 private:
  Given given_;
  Ref<const Datatype> tile_;
  std::int64_t unit_;
  bool ascending_;
};

}  // namespace skein::io
