#pragma once

#include "rma/window.h"

namespace skein::rma {

/// A number, zero at first, that the ranks of a communicator update atomically and without one another's help.
class Counter {
 public:
  /// It is collective, as is `free`.
  explicit Counter(Comm& comm)
      : window_(make<Window>(comm, Flavour::allocated, nullptr, comm.rank() == 0 ? sizeof(std::int64_t) : 0, 1,
                             *make<attr::Info>())) {
    window_->lock_all(true);
  }

  void free() {
    window_->unlock_all();
    window_->close();
  }

  /// Returns the value before.
  std::int64_t add(std::int64_t change) {
    std::int64_t before = 0;
    window_->access({Action::Kind::accumulate, true, static_cast<std::uint8_t>(BuiltinOp::sum), Representation::i64},
                    bytes_of(&change), bytes_of(&before), {0, 0, Datatype::builtin(Builtin::int64), 1}, sizeof before);
    window_->flush(0, true);
    return before;
  }

 private:
  Ref<Window> window_;
};

}  // namespace skein::rma
