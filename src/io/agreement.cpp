#include "io/agreement.h"

#include "coll/coll.h"

namespace skein::io {

coll::Task agree(coll::Team team, const Outcome& outcome) {
  int first = outcome.error() ? team.rank : team.size;
  const coll::Reduction least(Op::builtin(BuiltinOp::min), Datatype::builtin(Builtin::int32), 1);
  co_await coll::allreduce(team, least, &first, &first);
  if (first == team.size) {
    co_return;
  }
  struct Report {
    Errc code;
    std::array<char, 1020> message;
  };
  Report report{};
  if (first == team.rank) {
    report.code = outcome.error()->code();
    std::string_view(outcome.error()->what()).copy(report.message.data(), report.message.size() - 1);
  }
  co_await coll::bcast(team, bytes_of(&report), first);
  if (outcome.error() && outcome.error()->code() == report.code) {
    throw Error(*outcome.error());
  }
  fail(report.code, "{} (on rank {})", report.message.data(), first);
}

Queue::Turn::Turn(Queue& queue, coll::Team team) : queue_(queue), channel_(team.run().context().channel()) {
  const Locked locked(queue_.lock_);
  queue_.waiting_.push_back(&team.run().join());
  if (queue_.waiting_.size() > 1) {
    channel_.expect(*queue_.waiting_.back());
  }
}

Queue::Turn::~Turn() {
  const Locked locked(queue_.lock_);
  queue_.waiting_.pop_front();
  if (!queue_.waiting_.empty()) {
    channel_.arrive(*queue_.waiting_.front());
  }
}

}  // namespace skein::io
