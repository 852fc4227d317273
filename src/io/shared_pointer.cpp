#include "io/shared_pointer.h"

#include "comm/exchange.h"
#include "datatype/checked.h"

namespace skein::io {

SharedPointer::SharedPointer(Comm& comm, std::int64_t origin) : origin_(origin) {
  if (comm.size() > 1) {
    counter_.emplace(comm);
  }
}

void SharedPointer::free() {
  if (counter_) {
    counter_->free();
  }
}

std::int64_t SharedPointer::take(std::int64_t etypes) {
  const std::int64_t here = taken_here_.fetch_add(etypes);
  return checked::sum(origin_, counter_ ? counter_->add(etypes) : here);
}

std::int64_t SharedPointer::take_in_order(engine::Context& context, std::int64_t etypes) {
  const auto all = comm::allgather(context, std::array{taken_here_.load(), etypes}, true);
  std::int64_t own = origin_;
  for (int rank = 0; rank < context.size(); ++rank) {
    const auto [taken, wanted] = all[rank];
    own = checked::sum(own, taken + (rank < context.rank() ? wanted : 0));
    origin_ = checked::sum(origin_, wanted);
  }
  return own;
}

}  // namespace skein::io
