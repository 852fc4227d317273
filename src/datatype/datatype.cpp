#include "datatype/datatype.h"

#include <algorithm>

#include "base/error.h"
#include "datatype/encoding.h"

namespace skein {
namespace {

/// A pair lies as a C struct of its two members would.
Typemap pair_map(const Datatype& value, const Datatype& index) {
  const Typemap parts[] = {value.map(), index.map().in_block({std::max(value.size(), index.size()), 1})};
  return Typemap::joined(parts);
}

Typemap basic_map(const Primitive& primitive) {
  if (primitive.size == 0) {
    return primitive.id == Builtin::lb ? Typemap::lb_marker() : Typemap::ub_marker();
  }
  return {primitive.size, primitive.is_complex() ? primitive.size / 2 : primitive.size};
}

}  // namespace

Datatype::Datatype(const Primitive& primitive) : committed_(true) {
  if (primitive.is_pair()) {
    map_ = pair_map(builtin(primitive.value), builtin(primitive.index));
    members_ = {{&builtin(primitive.value), 1}, {&builtin(primitive.index), 1}};
  } else {
    map_ = basic_map(primitive);
    values_ = primitive.size == 0 ? 0 : 1;
    external_size_ = primitive.external_size;
  }
  summarise();
  primitive_ = &primitive;
}

Datatype::Datatype(Combiner combiner, Typemap map, std::vector<Member> members)
    : map_(std::move(map)), members_(std::move(members)), combiner_(combiner) {
  summarise();
}

void Datatype::summarise() {
  if (!map_.layout().node) {
    contiguous_up_to_ = size() == extent() || size() == 0 ? INT64_MAX : 1;
  }
  for (const auto& [type, count] : members_) {
    depth_ = std::max(depth_, type->depth_ + 1);
    if (count != 0 && type->size() != 0) {
      primitive_ = values_ == 0 || primitive_ == type->primitive_ ? type->primitive_ : nullptr;
      // Neither exceeds the size, so neither overflows.
      values_ += count * type->values_;
      external_size_ += count * type->external_size_;
    }
  }
  if (depth_ > depth_limit) {
    fail(Errc::type, "the new datatype is nested {} levels deep, but the limit is {}", depth_, depth_limit);
  }
}

void Datatype::commit() {
  // Other threads may be reading a type that is committed already.
  if (!committed_) {
    committed_ = true;
  }
}

const Datatype::Portrait& Datatype::portrait() const {
  const Locked locked(lock_);
  if (portrait_ == nullptr) {
    portrait_ = std::make_unique<std::pair<Portrait, std::string>>(Portrait{}, encode(map_.layout()));
    portrait_->first = {portrait_->second, extent()};
  }
  return portrait_->first;
}

std::string Datatype::name() const {
  const Locked locked(lock_);
  if (name_) {
    return *name_;
  }
  return combiner_ == Combiner::named ? primitive_->name : "";
}

void Datatype::set_name(std::string_view name) {
  const Locked locked(lock_);
  name_ = std::make_unique<std::string>(name);
}

void predefine_datatypes() {
  [[maybe_unused]] static const bool done = [] {
    for (const Primitive& primitive : primitives()) {
      make_predefined<Datatype>(static_cast<Slot>(primitive.id), primitive);
    }
    return true;
  }();
}

}  // namespace skein
