#pragma once

#include <optional>

#include "io/storage.h"
#include "rma/counter.h"

namespace skein::io {

/// The file pointer that all ranks share, in etypes. It is an origin, which collective calls move on every rank alike,
/// plus a count of all that ranks have taken alone. So only calls that are not collective touch the count.
class SharedPointer {
 public:
  /// Collective. The count is kept in the file `side`, made on first use, or in a counter if there is no such path.
  SharedPointer(Comm& comm, std::string side, std::int64_t origin);
  /// Collective, once every rank has stopped using the pointer.
  void free(engine::Context& context);

  /// Moves the pointer on, and returns where it was. It needs nothing of other ranks.
  std::int64_t take(std::int64_t etypes);
  /// The same for all ranks together, in their order.
  std::int64_t take_in_order(engine::Context& context, std::int64_t etypes);
  /// Moves it by what all ranks agree on.
  void shift(std::int64_t etypes) { origin_ += etypes; }

 private:
  std::int64_t add_in_side_file(std::int64_t etypes);

  std::int64_t origin_;
  std::atomic<std::int64_t> taken_here_ = 0;
  std::optional<rma::Counter> counter_;
  std::string side_path_;
  std::mutex opening_;
  std::optional<Storage> side_;
};

}  // namespace skein::io
