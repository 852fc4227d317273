#pragma once

#include <memory>
#include <vector>

#include "base/clock.h"
#include "engine/agent.h"
#include "engine/channel.h"
#include "engine/watch.h"
#include "transport/bell.h"

namespace skein::engine {

/// What an engine needs to know of its process.
struct Setup {
  transport::Members job;
  /// Whether threads will communicate at once, so that the rank needs several channels.
  bool threads;
  /// Random, and different on every rank.
  std::uint64_t seed;
  Settings settings;
  /// Ends the job. Progress calls it for what no request can report, such as running out of memory.
  void (*abort)(std::string_view reason);

  /// A job that spans nodes has one, since each would need an endpoint and its connections.
  int channels() const;
  std::size_t shared_bytes() const;
};

/// A rank's channels, and its way of waiting on them: spin, then yield, then sleep.
class Engine {
 public:
  /// `shared` is `setup.shared_bytes()` of memory that the node's ranks map, zeroed before the first one starts.
  Engine(const Setup& setup, std::byte* shared);

  int rank() const { return setup_.job.own; }
  const std::uint64_t& seed() const { return setup_.seed; }
  const Settings& settings() const { return setup_.settings; }

  /// The job's own channels: several if this rank uses threads, and otherwise one.
  int channel_count() const { return static_cast<int>(channels_.size()); }
  Channel& channel(int number = 0) const { return *channels_[number]; }
  Channel& channel_after(const Channel& first, std::uint64_t steps) const {
    return *channels_[(first.number() + steps) & (channels_.size() - 1)];
  }

  /// Whether every rank has several. If this one has, it waits for the others to start.
  bool everyone_uses_threads() const;

  /// Makes progress on a joined channel too, from now until it is unused.
  void adopt(Ref<Channel> joined);
  /// Lets go of the joined channels that are unused.
  void drop_unused();
  /// Lets what was sent on the others go out, and leaves them.
  void leave_joined();
  /// A channel that reaches all of `group`, and that all its processes choose. Throws if there is none.
  Ref<Channel> channel_for(const Group& group);

  /// A number that no other call, on any rank, is likely to give once it is hashed.
  std::uint64_t random() { return setup_.seed + draws_.fetch_add(1, std::memory_order_relaxed); }

  /// Makes progress until `done()`. That is mostly on `home`, unless it is to be `everywhere`, but no channel is
  /// starved. Another thread may call `done` on this one's behalf, so it must neither wait nor throw.
  template <class Done>
  void wait_until(Channel& home, Done done, bool everywhere = false) {
    for (Patience patience{everywhere}; !done();) {
      if (threaded && patience.resting) [[unlikely]] {
        return wait_among_threads(home, patience, std::ref(done));
      }
      step(home, patience);
    }
  }
  void wait(Channel& home, Join& join) {
    join.note(Join::awaited);
    wait_until(home, [&] { return join.done(); });
    join.note(Join::none);
  }

  /// Makes progress once, unless `done()` already. Returns `done()`, and gives way to others if that is false.
  template <class Done>
  bool test(Channel& home, Done done) {
    if (done()) {
      return true;
    }
    attend();
    if (several_.load(std::memory_order_relaxed)) {
      look_around(false);
    }
    if (home.progress(false) && done()) {
      return true;
    }
    give_way();
    return done();
  }

  /// Makes progress once on every channel, and returns whether anything moved.
  bool progress_everywhere(bool blocked = false);

  /// Waits until every send that was started has ended.
  void flush();
  /// Waits until what has been handed to the job's network has arrived. After the `last`, the peers owe nothing.
  void drain(bool last);

  Agent& agent() { return agent_; }
  /// For the agent. It makes progress until it is `dismissed`, unless the program has since its absence was noted.
  void stand_in(const std::function<bool()>& dismissed);
  void note_absence() { attended_.store(false, std::memory_order_relaxed); }

  /// To be called after doing what a sleeping thread may be waiting for.
  void wake_other_threads() {
    if (threaded) {
      presence_.doorbell.ring();
    }
  }

  [[noreturn]] void give_up(const std::exception& error) const;

 private:
  /// How long one wait has gone without progress.
  struct Patience {
    bool everywhere = false;
    std::uint32_t steps = 0;
    std::uint32_t polls = 0;
    bool resting = false;
    bool ripe = false;  // It has looked for work since the doorbell's grace ran out.
    Clock::time_point since;
    Clock::time_point armed_at;

    void restart() { *this = {.everywhere = everywhere, .steps = steps}; }
  };

  void attend() {
    if (!attended_.load(std::memory_order_relaxed)) [[unlikely]] {
      attended_.store(true, std::memory_order_relaxed);
    }
  }
  void step(Channel& home, Patience& patience) {
    attend();
    if (patience.everywhere ? progress_everywhere(true) : home.progress(true)) {
      patience.restart();
    } else {
      idle(home, patience);
    }
    if (several_.load(std::memory_order_relaxed) && ++patience.steps % 8 == 0) [[unlikely]] {
      look_around(true);
    }
  }
  void wait_among_threads(Channel& home, Patience patience, const std::function<bool()>& done);
  template <class Visit>
  void for_each_channel(Visit visit);
  Ref<Channel> joined_at(std::size_t index);
  void tend_joined();
  void make_bell();
  void sleep(Clock::duration limit);
  void look_around(bool blocked);
  void idle(Channel& home, Patience& patience);
  void rest(Patience& patience, Clock::time_point now);
  void give_way();
  void yield(Clock::time_point now);

  Setup setup_;
  transport::Presence* presences_;
  transport::Presence& presence_;
  std::vector<std::unique_ptr<Channel>> channels_;
  std::atomic<bool> several_;  // Whether there is more than one channel, of either kind.
  /// Whether processes outnumber the cores, so that spinning would only delay the one that is awaited.
  std::atomic<bool> crowded_;
  Lock joined_lock_;
  std::vector<Ref<Channel>> joined_;
  std::unique_ptr<transport::Bell> own_bell_;
  /// Null until the rank has to sleep on descriptors. Released once it is made, and acquired to arm it.
  std::atomic<const transport::Bell*> bell_ = nullptr;
  std::atomic<Clock::time_point> next_tending_{};
  Watch watch_;
  std::atomic<std::uint64_t> draws_ = 0;
  /// Whether the last yield found another thread or process wanting this core.
  std::atomic<bool> contended_ = false;
  std::atomic<Clock::time_point> last_lost_slice_{};
  std::atomic<Clock::time_point> no_yield_before_{};
  std::atomic<bool> attended_ = true;
  std::atomic<int> long_waits_ = 0;  // The program's threads in the watch.
  Agent agent_{*this};
};

}  // namespace skein::engine
