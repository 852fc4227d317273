#include "engine/engine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "engine/request.h"

namespace skein::engine {
namespace {

using transport::Presence;

/// Sleeps end in time to review stalled streams and held senders, and grow with the wait.
constexpr Clock::duration shortest_sleep = 200us;
constexpr Clock::duration longest_sleep = 100ms;

/// A yield that takes longer has run something else.
constexpr Clock::duration lone_yield = 1500ns;
/// One that takes this long has given a whole time slice to something that does not yield. A sleeper gets the core
/// back sooner, so waits go without yields for a while.
constexpr Clock::duration lost_slice = 1ms;
constexpr Clock::duration shun_yields_for = 100ms;

}  // namespace

int Setup::channels() const {
  return threads && !job.span_nodes() ? transport::most_channels : 1;
}

std::size_t Setup::shared_bytes() const {
  const int ranks = job.neighbours();
  if (ranks > transport::most_ranks) {
    fail(Errc::other, "the job has {} ranks on this node, but the limit is {}", ranks, transport::most_ranks);
  }
  return transport::Segment::size(ranks, channels());
}

Engine::Engine(const Setup& setup, std::byte* shared)
    : setup_(setup),
      presences_(transport::Segment(shared, setup.job.neighbours()).presences()),
      presence_(presences_[setup.job.neighbours(setup.job.own)]),
      several_(setup.channels() > 1),
      crowded_(setup.job.crowded) {
  const transport::Segment segment(shared, setup.job.neighbours());
  for (int number = 0; number < setup.channels(); ++number) {
    channels_.emplace_back(std::make_unique<Channel>(*this, setup_.job, segment, number))->make_permanent();
  }
  if (setup.job.span_nodes()) {
    make_bell();
  }
  presence_.threads.store(channel_count() > 1 ? Presence::many : Presence::one, std::memory_order_relaxed);
}

void Engine::make_bell() {
  if (own_bell_ == nullptr) {
    own_bell_ = std::make_unique<transport::Bell>(ContextId{random()}.derive(0).value);
    bell_.store(own_bell_.get(), std::memory_order_release);
  }
}

bool Engine::everyone_uses_threads() const {
  return channel_count() > 1 && std::all_of(presences_, presences_ + setup_.job.size(), [](const Presence& other) {
           for (auto nap = 20us; other.threads.load(std::memory_order_relaxed) == Presence::unknown;) {
             std::this_thread::sleep_for(nap);
             nap = std::min<decltype(nap)>(nap + nap / 4, 10ms);
           }
           return other.threads.load(std::memory_order_relaxed) == Presence::many;
         });
}

Ref<Channel> Engine::joined_at(std::size_t index) {
  const Locked locked(joined_lock_);
  return index < joined_.size() ? joined_[index] : nullptr;
}

template <class Visit>
void Engine::for_each_channel(Visit visit) {
  for (const auto& channel : channels_) {
    visit(*channel);
  }
  for (std::size_t index = 0; const Ref<Channel> channel = joined_at(index); ++index) {
    visit(*channel);
  }
}

void Engine::adopt(Ref<Channel> joined) {
  const Locked locked(joined_lock_);
  make_bell();
  crowded_ = crowded_ || joined->members().crowded;
  several_ = true;
  joined_.push_back(std::move(joined));
  wake_other_threads();
}

void Engine::drop_unused() {
  const Locked locked(joined_lock_);
  std::erase_if(joined_, [&](const Ref<Channel>& joined) {
    const bool unused = joined->unused();
    if (unused) {
      Request::move_spares(*joined, channel());
    }
    return unused;
  });
  several_ = channel_count() > 1 || !joined_.empty();
  crowded_ = setup_.job.crowded ||
             std::any_of(joined_.begin(), joined_.end(), [](const auto& joined) { return joined->members().crowded; });
}

void Engine::leave_joined() {
  std::unique_lock locked(joined_lock_);
  const std::vector<Ref<Channel>> all = joined_;
  locked.unlock();
  for (const Ref<Channel>& joined : all) {
    wait_until(*joined, [&] { return joined->flushed(); });
    joined->leave();
  }
}

Ref<Channel> Engine::channel_for(const Group& group) {
  if (channel().reaches(group)) {
    return &channel();
  }
  drop_unused();
  Ref<Channel> found;
  for_each_channel([&](Channel& each) {
    found = each.joined() && each.connects(group) && (!found || each.members().secret < found->members().secret)
                ? &each
                : found;
  });
  if (!found) {
    fail(Errc::group, "the group has processes of several jobs, and no communicator connects them all");
  }
  return found;
}

bool Engine::progress_everywhere(bool blocked) {
  bool moved = false;
  bool any_joined = false;
  for_each_channel([&](Channel& channel) {
    moved = channel.progress(blocked) || moved;
    any_joined = channel.joined();
  });
  if (any_joined && !moved) {
    tend_joined();
  }
  return moved;
}

void Engine::tend_joined() {
  if (const Clock::time_point now = Clock::now(); now >= next_tending_.load(std::memory_order_relaxed)) {
    next_tending_.store(now + 1ms, std::memory_order_relaxed);
    for_each_channel([](Channel& channel) { channel.tend(); });
    drop_unused();
  }
}

void Engine::flush() {
  for_each_channel([&](Channel& channel) { wait_until(channel, [&] { return channel.flushed(); }); });
}

void Engine::drain(bool last) {
  wait_until(channel(), [&] { return channel().drained(last); });
}

void Engine::give_up(const std::exception& error) const {
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  setup_.abort(no_memory ? "out of memory while receiving a message" : error.what());
  std::abort();
}

void Engine::wait_among_threads(Channel& home, Patience patience, const std::function<bool()>& done) {
  patience.everywhere = true;
  ++long_waits_;
  wake_other_threads();  // The agent may be keeping watch, and has to give way.
  watch_.wait(done, [&] { step(home, patience); });
  --long_waits_;
}

void Engine::stand_in(const std::function<bool()>& dismissed) {
  Patience patience;
  watch_.wait([&] { return attended_.load(std::memory_order_relaxed) || long_waits_ > 0 || dismissed(); },
              [&] {
                // It never yields, which would lose the core to the computing thread for a whole time slice.
                const Clock::time_point now = Clock::now();
                patience.since = patience.since == Clock::time_point{} ? now : patience.since;
                progress_everywhere(true) ? patience.restart() : rest(patience, now);
              });
}

/// Among threads, other channels are mostly other threads' business, so they are visited only now and then.
void Engine::look_around(bool blocked) {
  thread_local Clock::time_point next_visit;
  if (!threaded) {
    progress_everywhere(blocked);
  } else if (const Clock::time_point now = Clock::now(); now >= next_visit) {
    next_visit = now + 50us;
    progress_everywhere(blocked);
  }
}

void Engine::idle(Channel& home, Patience& patience) {
  const bool may_spin = !crowded_.load(std::memory_order_relaxed) && !contended_.load(std::memory_order_relaxed);
  // The clock is left alone for the first few polls, within which most replies come.
  if (++patience.polls < 32 && may_spin && setup_.settings.spin_us > 0) {
    home.pause();
    return;
  }
  const Clock::time_point now = Clock::now();
  if (patience.since == Clock::time_point{}) {
    patience.since = now;
  }
  const auto waited = std::chrono::duration_cast<std::chrono::microseconds>(now - patience.since).count();
  const std::int64_t spin_us = may_spin ? setup_.settings.spin_us : 0;
  if (waited < spin_us) {
    cpu::relax();
  } else if (waited < spin_us + setup_.settings.yield_us && now >= no_yield_before_.load(std::memory_order_relaxed)) {
    yield(now);
  } else {
    rest(patience, now);
  }
}

void Engine::rest(Patience& patience, Clock::time_point now) {
  patience.resting = true;
  bool armed = patience.armed_at != Clock::time_point{};
  for_each_channel([&](const Channel& channel) { armed = armed && channel.armed(); });
  if (!armed) {
    for_each_channel([bell = bell_.load(std::memory_order_acquire)](Channel& channel) { channel.arm(bell); });
    patience.armed_at = now;
    patience.ripe = false;
  } else if (patience.ripe) {
    sleep(std::clamp(now - patience.since, shortest_sleep, longest_sleep));
    patience.armed_at = {};
  } else if (now - patience.armed_at < transport::Doorbell::grace) {
    Agent::is_caller() ? cpu::relax() : yield(now);
  } else {
    patience.ripe = true;
    if (progress_everywhere(true)) {
      patience.restart();
    }
  }
}

void Engine::sleep(Clock::duration limit) {
  const transport::Bell* bell = bell_.load(std::memory_order_acquire);
  if (bell == nullptr) {
    return presence_.doorbell.sleep(limit);
  }
  std::vector<pollfd> descriptors;
  bool quiet = true;
  for_each_channel([&](Channel& channel) { quiet = quiet && channel.watch_network(descriptors, limit); });
  if (quiet) {
    bell->sleep(std::move(descriptors), limit);
  }
}

void Engine::give_way() {
  thread_local unsigned misses = 0;
  // An occasional yield finds out whether another job or thread is on this core.
  if (crowded_.load(std::memory_order_relaxed) || contended_.load(std::memory_order_relaxed) || ++misses % 1024 == 0) {
    yield(Clock::now());
  }
}

void Engine::yield(Clock::time_point now) {
  if (crowded_.load(std::memory_order_relaxed)) {
    sched_yield();
  } else if (now >= no_yield_before_.load(std::memory_order_relaxed)) {
    sched_yield();
    const Clock::duration took = Clock::now() - now;
    const bool contended = took > lone_yield && took < lost_slice;
    if (contended != contended_.load(std::memory_order_relaxed)) {
      contended_.store(contended, std::memory_order_relaxed);
    }
    // Once may be chance, such as a virtual machine's core being paused.
    if (took >= lost_slice && now - last_lost_slice_.exchange(now, std::memory_order_relaxed) < 2 * shun_yields_for) {
      no_yield_before_.store(now + shun_yields_for, std::memory_order_relaxed);
    }
  }
}

}  // namespace skein::engine
