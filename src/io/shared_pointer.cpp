#include "io/shared_pointer.h"

#include <fcntl.h>

#include "comm/exchange.h"
#include "datatype/checked.h"

namespace skein::io {

SharedPointer::SharedPointer(Comm& comm, std::string side, std::int64_t origin)
    : origin_(origin), side_path_(std::move(side)) {
  if (side_path_.empty() && comm.size() > 1) {
    counter_.emplace(comm);
  }
}

void SharedPointer::free(engine::Context& context) {
  side_.reset();
  if (counter_) {
    counter_->free();
  } else if (!side_path_.empty() && context.rank() == 0) {
    ::unlink(side_path_.c_str());  // It may never have been made.
  }
}

std::int64_t SharedPointer::take(std::int64_t etypes) {
  if (!counter_ && side_path_.empty()) {
    return origin_ + taken_here_.fetch_add(etypes);
  }
  const std::int64_t before = counter_ ? counter_->add(etypes) : add_in_side_file(etypes);
  taken_here_ += etypes;
  return origin_ + before;
}

std::int64_t SharedPointer::add_in_side_file(std::int64_t etypes) {
  if (const std::lock_guard locked(opening_); !side_) {
    side_.emplace(side_path_, O_RDWR | O_CREAT | O_NOFOLLOW, 0600, false);
  }
  std::int64_t count = 0;
  const Buffer stored = bytes_of(&count);
  const Storage::Claim claim(*side_, {0, sizeof count}, Direction::write);
  side_->read(0, stored.data, stored.size);
  count += etypes;
  side_->write(0, stored.data, stored.size);
  return count - etypes;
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
