#include "io/stripe.h"

#include "datatype/derive.h"

namespace skein::io {

std::int64_t Stripe::bytes_before(std::int64_t limit) const {
  if (limit >= end()) {
    return bytes();
  }
  const std::int64_t reach = std::max<std::int64_t>(limit - offset, 0);
  return reach / stride * size + std::min(reach % stride, size);
}

void Stripe::copy(Direction direction, std::byte* image, std::byte* stream, std::int64_t length) const {
  const auto move = [&](const Buffer& pieces, std::byte* packed, std::int64_t amount) {
    direction == Direction::read ? pieces.read(0, packed, amount) : pieces.write(0, packed, amount);
  };
  constexpr std::int64_t worth_a_type = 128;
  if (count >= worth_a_type) {
    const Ref<Datatype> type = derive::vector(Combiner::hvector, count, size, stride, Datatype::builtin(Builtin::byte));
    return move(type->buffer(image, 1), stream, length);
  }
  for (std::int64_t i = 0; i * size < length; ++i) {
    move(bytes_of(image + i * stride, size), stream + i * size, std::min(size, length - i * size));
  }
}

void Stripes::operator()(cursor::Address address, std::int64_t length) {
  const auto offset = static_cast<std::int64_t>(address);
  if (!empty()) {
    Stripe& last = back();
    if (last.count == 1 && offset == last.end()) {
      last.stride = last.size += length;
      return;
    }
    const std::int64_t stride = last.count == 1 ? offset - last.offset : last.stride;
    if (length == last.size && stride > length && stride <= Stripe::near &&
        offset == last.offset + last.count * stride && (last.count + 1) * stride <= Stripe::widest) {
      last.stride = stride;
      ++last.count;
      return;
    }
  }
  push_back({offset, length, 1, length});
}

bool Stripes::take_all(const Layout& unit, cursor::Strided places, std::int64_t count) {
  if (unit.node || places.stride < unit.size || (places.stride > unit.size && places.stride > Stripe::near)) {
    return false;
  }
  places.base += unit.offset;
  if (places.stride == unit.size) {
    (*this)(places[0], count * unit.size);
    return true;
  }
  const std::int64_t most = Stripe::widest / places.stride;
  for (std::int64_t i = 0; i < count; i += most) {
    push_back({static_cast<std::int64_t>(places[i]), unit.size, std::min(most, count - i), places.stride});
  }
  return true;
}

}  // namespace skein::io
