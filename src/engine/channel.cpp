#include "engine/channel.h"

#include "engine/engine.h"
#include "group/algebra.h"

namespace skein::engine {

Channel::Channel(Engine& engine, const transport::Members& members, const transport::Segment& segment, int number,
                 Ref<Group> processes)
    : engine_(engine),
      number_(number),
      transport_(members, segment, number, engine.settings()),
      sender_(transport_, ready_, members, engine.settings()),
      receiver_(transport_, sender_, ready_, segment, members.size(), engine.settings()),
      members_(members),
      presence_(segment.presences()[transport_.position(members.own)]),
      processes_(std::move(processes)),
      segment_(segment) {
  if (number == 0) {
    presence_.introduce(engine.seed());
  }
}

bool Channel::reaches(const Group& group) const {
  return subtract(group, joined() ? *processes_ : *Group::range(0, members_.size()))->size() == 0;
}

bool Channel::connects(const Group& group) {
  if (broken() || !reaches(group)) {
    return false;
  }
  const Ref<Group> peers = translate(group);
  const Locked locked(lock_);
  return receiver_.directory().has_context_of(*peers);
}

Ref<Group> Channel::translate(const Group& group) const {
  const RankIndex peer_of(*processes_);
  Ref<Group> peers = make<Group>();
  for (int rank = 0; rank < group.size(); ++rank) {
    peers->append(peer_of(group.process(rank)));
  }
  return peers;
}

void Channel::start(Send& send, Join& join) {
  const Locked locked(lock_);
  listen_now_and_then();
  sender_.start(send, join);
  engine_.wake_other_threads();  // They make the progress that this one may not stay for.
}

void Channel::start(Receive& receive, Join& join, Arrival& arrival) {
  const Locked locked(lock_);
  receiver_.start(receive, join, arrival);
}

void Channel::cancel(Send& send) {
  const Locked locked(lock_);
  sender_.cancel(send);
  engine_.wake_other_threads();
}

std::unique_ptr<Packed> Channel::leave_buffer(Send& send) {
  const Locked locked(lock_);
  return sender_.leave_buffer(send);
}

void Channel::cancel(Receive& receive) {
  const Locked locked(lock_);
  receiver_.cancel(receive);
  engine_.wake_other_threads();
}

void Channel::retag(Receive& receive, int tag) {
  const Locked locked(lock_);
  if (receive.posted) {
    Join& join = *receive.join;
    receive.matcher->withdraw(receive);
    receive.tag = tag;
    receiver_.start(receive, join);
    join.arrive(ready_);  // For the first start.
    engine_.wake_other_threads();
  }
}

bool Channel::probe(Receive& receive, Arrival** taken, bool blocked) {
  const Locked locked(lock_);
  Arrival* arrival = receiver_.probe(receive, taken != nullptr);
  if (arrival == nullptr) {
    receive.status.error = Errc::proc_aborted;
    return blocked ? is_lost(receive.peer) : broken();
  }
  receive.status = arrival->status();
  if (taken != nullptr) {
    receive.matcher->remove(*arrival);
    *taken = arrival;
  }
  return true;
}

bool Channel::when_done(Join& join, void (*then)(void*), void* argument) {
  const Locked locked(lock_);
  if (join.done()) {
    return false;
  }
  join.then = then;
  join.argument = argument;
  return true;
}

void Channel::expect(Join& join) {
  const Locked locked(lock_);
  join.expect();
}

void Channel::arrive(Join& join) {
  const Locked locked(lock_);
  join.arrive(ready_);
  engine_.wake_other_threads();
}

Queues& Channel::open(std::uint64_t id, const Group& local, const Group& peers) {
  const Locked locked(lock_);
  Queues& queues = receiver_.directory().open(id, local, peers);
  ++contexts_;
  return queues;
}

void Channel::close(Queues& queues) {
  const Locked locked(lock_);
  receiver_.directory().close(queues);
  --contexts_;
}

bool Channel::poll(bool in_passing) {
  return transport_.poll([&](const Fragment& fragment) { return receiver_.take(fragment); },
                         [&](const Fragment& fragment) { return receiver_.take_warily(fragment); }, in_passing);
}

void Channel::listen() {
  if (poll(true)) {
    engine_.wake_other_threads();
  }
}

bool Channel::look_out() {
  bool any = false;
  for (Lookout* next = lookouts_.front(); next != nullptr;) {
    if (Lookout& lookout = *std::exchange(next, Chain<Lookout>::after(*next));
        lookout.over() || is_lost(lookout.peer)) {
      if (!lookout.over()) {
        broken_ = true;  // That is how its collective hears.
      }
      lookouts_.erase(lookout);
      lookout.join->arrive(ready_);
      any = true;
    }
  }
  return any;
}

Need Channel::need_for(int peer) {
  Need need = sender_.depends_on(peer) ? Need::surely : receiver_.directory().need_for(peer);
  for (const Lookout* each = lookouts_.front(); each != nullptr; each = Chain<Lookout>::after(*each)) {
    need = std::max(need, each->peer == peer && each->join->take_interest() ? Need::surely : Need::perhaps);
  }
  return need;
}

Join* Channel::take_ready() {
  if (threaded && Agent::is_caller()) {
    while (!ready_.empty() && !ready_.front()->for_agent) {
      left_by_agent_.push_back(ready_.pop_front());
    }
  } else if (!left_by_agent_.empty()) {
    return &left_by_agent_.pop_front();
  }
  return ready_.empty() ? nullptr : &ready_.pop_front();
}

[[gnu::flatten]] bool Channel::progress(bool blocked) noexcept {
  std::unique_lock locked(lock_);
  try {
    bool moved = poll(false);
    moved = sender_.advance() || moved;
    moved = look_out() || moved;
    if (receiver_.throttle().holding()) [[unlikely]] {
      review_holds(blocked);
    }
    moved = receiver_.pull_stalled() || moved;
    while (Join* ready = ready_.empty() && left_by_agent_.empty() ? nullptr : take_ready()) {
      Join& join = *ready;
      const auto then = std::exchange(join.then, nullptr);
      locked.unlock();
      then(join.argument);
      locked.lock();
      moved = true;
    }
    if (moved) {
      engine_.wake_other_threads();
    }
    return moved;
  } catch (const std::exception& error) {
    engine_.give_up(error);
  }
}

[[gnu::noinline]] void Channel::review_holds(bool blocked) {
  receiver_.throttle().review(blocked, [&](int peer) {
    Need need = need_for(peer);
    for (int step = 1; !joined() && step < engine_.channel_count(); ++step) {
      Channel& other = engine_.channel_after(*this, step);
      // Waiting for a second lock could deadlock, and the question is soon asked again.
      if (const std::unique_lock locked(other.lock_, std::try_to_lock); locked) {
        need = std::max(need, other.need_for(peer));
      }
    }
    return need;
  });
}

void Channel::tend() {
  if (transport_.fabric() != nullptr && !broken() && transport_.fabric()->cut_off()) {
    lose(any_source);
  }
  const Locked locked(lock_);
  if (!lost_.empty()) {
    if (transport_.fabric() != nullptr) {
      transport_.fabric()->abandon(lost_);
    }
    sender_.abandon(lost_);
    receiver_.abandon(lost_, members_.own, broken());
  }
}

void Channel::lose(int peer) {
  while (progress(false)) {  // What it sent before it went still counts.
  }
  const Locked locked(lock_);
  lost_.resize(members_.size());
  if (peer == any_source) {
    lost_.assign(lost_.size(), true);
    broken_ = true;
    ++presence_.proof;  // The members that live on must not read the buffers of sends that fail.
  } else {
    lost_[peer] = true;
  }
}

std::uint64_t Channel::take_range(std::size_t bytes) {
  const Locked locked(lock_);
  const auto spare = spare_ranges_.extract(std::bit_ceil(bytes));
  return spare ? spare.mapped() : segment_.reserve(std::bit_ceil(bytes));
}

void Channel::give_range(std::uint64_t offset, std::size_t bytes) {
  const Locked locked(lock_);
  spare_ranges_.emplace(std::bit_ceil(bytes), offset);
}

bool Channel::drained(bool last) {
  const Locked locked(lock_);
  return is_drained(last);
}

bool Channel::flushed() {
  const Locked locked(lock_);
  return sender_.idle() && is_drained();
}

bool Channel::unused() {
  const Locked locked(lock_);
  return contexts_ == 0 && sender_.idle() && is_drained();
}

void Channel::arm(const transport::Bell* bell) {
  const Locked locked(lock_);
  transport_.shm().release_room();
  sender_.await_room();
  presence_.doorbell.arm(sender_.stalled(), bell);
}

bool Channel::watch_network(std::vector<pollfd>& descriptors, Clock::duration& limit) {
  const Locked locked(lock_);
  return transport_.fabric() == nullptr || transport_.fabric()->prepare_to_sleep(descriptors, limit);
}

}  // namespace skein::engine
