#pragma once

#include <optional>

#include "rma/counter.h"

namespace skein::io {

/// The file pointer that all ranks share, in etypes. It is an origin, which collective calls move on every rank alike,
/// plus a count of all that ranks have taken alone. So only calls that are not collective touch the count.
class SharedPointer {
 public:
  /// Collective.
  SharedPointer(Comm& comm, std::int64_t origin);
  /// Collective, once every rank has stopped using the pointer.
  void free();

  /// Moves the pointer on, and returns where it was. It needs nothing of other ranks.
  std::int64_t take(std::int64_t etypes);
  /// The same for all ranks together, in their order.
  std::int64_t take_in_order(engine::Context& context, std::int64_t etypes);
  /// Moves it by what all ranks agree on.
  void shift(std::int64_t etypes) { origin_ += etypes; }

 private:
  std::int64_t origin_;
  std::atomic<std::int64_t> taken_here_ = 0;
  std::optional<rma::Counter> counter_;
};

}  // namespace skein::io
