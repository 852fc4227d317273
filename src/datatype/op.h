#pragma once

#include <cstdint>
#include <string_view>

#include "base/object.h"
#include "datatype/builtin.h"
#include "datatype/datatype.h"
#include "datatype/kernels.h"

namespace skein {

/// A predefined or user-defined reduction operation.
class Op : public Object<Op> {
 public:
  /// Calls a program's `function`, to compute `inout[i] = in[i] op inout[i]`.
  using Trampoline = void (*)(void (*function)(), const void* in, void* inout, std::int64_t count, const Datatype&);

  explicit Op(BuiltinOp id);
  Op(bool commutative, void (*function)(), Trampoline trampoline)
      : commutative_(commutative), function_(function), trampoline_(trampoline) {}

  static Op& builtin(BuiltinOp id) { return *find(static_cast<Slot>(id)); }

  bool commutative() const { return commutative_; }
  /// Null for a user's operation, and where a predefined one has no meaning.
  Kernel kernel(Representation representation) const { return kernels_[static_cast<std::size_t>(representation)]; }
  /// Empty for a user's operation.
  std::string_view name() const;

 private:
  friend class Reducer;

  bool commutative_;
  void (*function_)() = nullptr;
  Trampoline trampoline_ = nullptr;
  Kernels kernels_{};
};

/// Makes every `BuiltinOp`, on the first call.
void predefine_ops();

void combine_scattered(Kernel kernel, const Buffer& left, const Buffer& right, const Buffer& out);

/// Applies `kernel` to streams of any layout, for the length of `out`.
inline void combine(Kernel kernel, const Buffer& left, const Buffer& right, const Buffer& out) {
  if (left.layout == nullptr && right.layout == nullptr && out.layout == nullptr) [[likely]] {
    kernel(left.data, right.data, out.data, out.size);
  } else {
    combine_scattered(kernel, left, right, out);
  }
}

/// An operation bound to a datatype. It owns neither.
class Reducer {
 public:
  /// Fails if the operation has no meaning for the type.
  Reducer(const Op& op, const Datatype& type) : op_(&op), type_(&type) {
    const Representation representation = type.primitive() ? type.primitive()->representation : Representation::opaque;
    kernel_ = op.kernel(representation);
    if (kernel_ == nullptr && op.trampoline_ == nullptr && type.size() != 0) {
      refuse(op, type);
    }
  }

  bool commutative() const { return op_->commutative(); }

  /// Computes `out[i] = left[i] op right[i]` for `count` elements, laid out as the type says and at any alignment.
  /// `out` is exactly one of the operands, or apart from both. Gaps are never written. `MPI_REPLACE` yields the left
  /// operand and `MPI_NO_OP` the right, which is the one that accumulates.
  void operator()(const void* left, const void* right, void* out, std::int64_t count) const {
    const Buffer result = type_->buffer(out, count);
    if (kernel_ != nullptr && result.layout == nullptr) [[likely]] {
      kernel_(type_->buffer(left, count).data, type_->buffer(right, count).data, result.data, result.size);
    } else if (kernel_ != nullptr) {
      reduce_scattered(left, right, out, count);
    } else if (result.size != 0) {
      call_user(left, right, out, count);
    }
  }

 private:
  [[noreturn]] static void refuse(const Op& op, const Datatype& type);
  void reduce_scattered(const void* left, const void* right, void* out, std::int64_t count) const;
  void call_user(const void* left, const void* right, void* out, std::int64_t count) const;

  const Op* op_;
  const Datatype* type_;
  Kernel kernel_;
};

}  // namespace skein
