#include "datatype/op.h"

#include <algorithm>
#include <memory>

#include "base/cpu.h"
#include "base/error.h"
#include "datatype/checked.h"

namespace skein {
namespace {

struct Named {
  BuiltinOp id;
  char name[12];
};

constexpr Named all_ops[] = {
    {BuiltinOp::sum, "MPI_SUM"},         {BuiltinOp::min, "MPI_MIN"},       {BuiltinOp::max, "MPI_MAX"},
    {BuiltinOp::prod, "MPI_PROD"},       {BuiltinOp::band, "MPI_BAND"},     {BuiltinOp::bor, "MPI_BOR"},
    {BuiltinOp::bxor, "MPI_BXOR"},       {BuiltinOp::land, "MPI_LAND"},     {BuiltinOp::lor, "MPI_LOR"},
    {BuiltinOp::lxor, "MPI_LXOR"},       {BuiltinOp::minloc, "MPI_MINLOC"}, {BuiltinOp::maxloc, "MPI_MAXLOC"},
    {BuiltinOp::replace, "MPI_REPLACE"}, {BuiltinOp::no_op, "MPI_NO_OP"},
};

/// Room for `count` elements as the type lays them out, aligned as those at `like` are. It covers their extents as well
/// as their data, since a user's function may assign whole structs.
class Scratch {
 public:
  Scratch(const Datatype& type, std::int64_t count, const void* like) {
    const std::int64_t last = checked::product(count - 1, type.extent());
    const std::int64_t low = std::min(type.lb(), type.true_lb());
    const std::int64_t high = std::max(type.lb() + type.extent(), type.true_lb() + type.true_extent());
    const std::size_t size = checked::sum(checked::difference(high, low), std::abs(last)) + cpu::line;
    if (size > sizeof small_) {
      large_.reset(new std::byte[size]);
    }
    origin_ = reinterpret_cast<std::uintptr_t>(large_ ? large_.get() : small_) - low - std::min<std::int64_t>(last, 0);
    origin_ += (reinterpret_cast<std::uintptr_t>(like) - origin_) % cpu::line;
  }

  void* origin() const { return reinterpret_cast<void*>(origin_); }

 private:
  std::byte small_[1024];
  std::unique_ptr<std::byte[]> large_;
  std::uintptr_t origin_;
};

}  // namespace

Op::Op(BuiltinOp id) : commutative_(id != BuiltinOp::replace && id != BuiltinOp::no_op), kernels_(kernels_of(id)) {}

std::string_view Op::name() const {
  for (const Named& op : all_ops) {
    if (static_cast<Slot>(op.id) == slot()) {
      return op.name;
    }
  }
  return {};
}

void predefine_ops() {
  [[maybe_unused]] static const bool done = [] {
    for (const Named& op : all_ops) {
      make_predefined<Op>(static_cast<Slot>(op.id), op.id);
    }
    return true;
  }();
}

void Reducer::refuse(const Op& op, const Datatype& type) {
  if (type.primitive() == nullptr) {
    fail(Errc::op, "{} needs a datatype made of one predefined type, but {} mixes several", op.name(),
         type.name().empty() ? "this one" : type.name());
  }
  fail(Errc::op, "{} is not defined for {}", op.name(), std::string_view(type.primitive()->name));
}

void Reducer::reduce_scattered(const void* left, const void* right, void* out, std::int64_t count) const {
  if (type_->predefined()) {
    if (const Kernel kernel = padded_kernel(static_cast<BuiltinOp>(op_->slot()), type_->primitive()->representation)) {
      kernel(static_cast<const std::byte*>(left), static_cast<const std::byte*>(right), static_cast<std::byte*>(out),
             count * type_->extent());
      return;
    }
  }
  combine_scattered(kernel_, type_->buffer(left, count), type_->buffer(right, count), type_->buffer(out, count));
}

void combine_scattered(Kernel kernel, const Buffer& left, const Buffer& right, const Buffer& out) {
  constexpr std::size_t tile = 3840;  // A multiple of the size of every predefined type.
  alignas(cpu::line) std::byte a[tile];
  alignas(cpu::line) std::byte b[tile];
  for (std::size_t done = 0; done < out.size; done += tile) {
    const std::size_t size = std::min(tile, out.size - done);
    left.read(done, a, size);
    right.read(done, b, size);
    kernel(a, b, b, size);
    out.write(done, b, size);
  }
}

void Reducer::call_user(const void* left, const void* right, void* out, std::int64_t count) const {
  const auto copy = [&](const void* from, void* to) {
    copy_stream(type_->buffer(from, count), type_->buffer(to, count), count * type_->size());
  };
  if (out != left) {
    if (out != right) {
      copy(right, out);
    }
    op_->trampoline_(op_->function_, left, out, count, *type_);
    return;
  }
  // Even a commutative function gets its operands in order, so that every rank computes the same bits.
  const Scratch scratch(*type_, count, right);
  copy(right, scratch.origin());
  op_->trampoline_(op_->function_, left, scratch.origin(), count, *type_);
  copy(scratch.origin(), out);
}

}  // namespace skein
