#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "attr/attributes.h"
#include "base/lock.h"
#include "base/object.h"
#include "datatype/buffer.h"
#include "datatype/builtin.h"
#include "datatype/primitive.h"
#include "datatype/typemap.h"

namespace skein {

/// The constructor that made a type, numbered as in the standard ABI.
enum class Combiner : int {
  named = 101,
  dup,
  contiguous,
  vector,
  hvector,
  indexed,
  hindexed,
  indexed_block,
  hindexed_block,
  structure,
  subarray,
  darray,
  f90_real,
  f90_complex,
  f90_integer,
  resized,
};

/// The numbers that a program gave to a constructor, as `MPI_Type_get_contents` returns them.
struct Arguments {
  std::vector<int> integers;
  std::vector<std::int64_t> addresses;
  std::vector<std::int64_t> large_counts;
};

/// A predefined or derived datatype. Its shape and signature never change, so any thread may use it.
class Datatype : public Object<Datatype> {
 public:
  /// `count` values of `type` in the signature.
  struct Member {
    Ref<const Datatype> type;
    std::int64_t count;
  };

  /// Walks and destructors recurse once for each level of nesting.
  static constexpr int depth_limit = 4096;

  explicit Datatype(const Primitive& primitive);
  /// `members` has one entry for each type that was given to the constructor.
  Datatype(Combiner combiner, Typemap map, std::vector<Member> members);

  static Datatype& builtin(Builtin id) { return *find(static_cast<Slot>(id)); }

  std::int64_t size() const { return map_.size(); }
  std::int64_t extent() const { return map_.extent(); }
  std::int64_t lb() const { return map_.lb(); }
  std::int64_t true_lb() const { return map_.true_lb(); }
  std::int64_t true_extent() const { return map_.true_extent(); }
  const Typemap& map() const { return map_; }

  /// `count` elements at `address`, which may be null. Their size must not overflow.
  Buffer buffer(const void* address, std::int64_t count) const {
    const auto base = reinterpret_cast<std::uintptr_t>(address);
    const auto bytes = static_cast<std::size_t>(count * size());
    if (count <= contiguous_up_to_) [[likely]] {
      return {reinterpret_cast<std::byte*>(base + map_.layout().offset), bytes, nullptr};
    }
    return {reinterpret_cast<std::byte*>(base), bytes, this};
  }

  /// The one predefined type that this is made of, if there is one.
  std::optional<Builtin> element() const { return primitive_ ? std::optional(primitive_->id) : std::nullopt; }
  const Primitive* primitive() const { return primitive_; }

  /// The signature. Basic types have no members, and pair types have two.
  std::span<const Member> members() const { return members_; }
  /// The number of basic values in the signature.
  std::int64_t values() const { return values_; }
  std::int64_t external_size() const { return external_size_; }

  /// What another process needs to find the elements' bytes.
  struct Portrait {
    std::string_view layout;  // Encoded.
    std::int64_t extent;
  };
  /// It is drawn on the first call, and lasts as long as the type.
  const Portrait& portrait() const;

  bool committed() const { return committed_; }
  void commit();

  std::string name() const;
  void set_name(std::string_view name);

  Combiner combiner() const { return combiner_; }
  /// Null until they are recorded.
  const Arguments* arguments() const { return arguments_.get(); }
  void record(Arguments arguments) { arguments_ = std::make_unique<Arguments>(std::move(arguments)); }

 private:
  void summarise();

  bool committed_ = false;
  /// The largest number of elements that lie in one run.
  std::int64_t contiguous_up_to_ = 0;
  Typemap map_;
  const Primitive* primitive_ = nullptr;
  std::vector<Member> members_;
  std::int64_t values_ = 0;
  std::int64_t external_size_ = 0;
  int depth_ = 0;
  Combiner combiner_ = Combiner::named;
  std::unique_ptr<Arguments> arguments_;
  mutable Lock lock_;
  std::unique_ptr<std::string> name_;
  mutable std::unique_ptr<std::pair<Portrait, std::string>> portrait_;

 public:
  /// Last, so that what a send reads shares a cache line or two.
  attr::Attributes attributes;
};

/// Makes every `Builtin`, on the first call.
void predefine_datatypes();

}  // namespace skein
