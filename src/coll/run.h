#pragma once

#include <coroutine>

#include "coll/arena.h"
#include "coll/data.h"
#include "coll/hall.h"
#include "coll/layout.h"
#include "engine/context.h"

namespace skein::coll {

using engine::Context;

enum class Name : std::uint8_t {
  barrier = 1,
  bcast,
  gather,
  scatter,
  allgather,
  alltoall,
  reduce,
  allreduce,
  reduce_scatter,
  scan,
  exscan,
  neighbour,
  file,
};

/// Which collective a call is. It travels in the header of each of its messages.
struct Signature {
  Name name;
  int root = 0;

  std::uint32_t packed() const { return static_cast<std::uint32_t>(root) << 8 | static_cast<std::uint8_t>(name); }
};

/// One thing that a rank did in a collective. Costs are worked out from these.
struct Entry {
  enum Kind { sent, received, read, round } kind;
  int peer;
  std::size_t bytes;
};

/// What the collectives of a context keep from one call to the next.
struct Premises final : Counted {
  explicit Premises(const Context& context);

  static Premises& of(Context& context) {
    Ref<Counted>& state = context.collective_state();
    if (!state) [[unlikely]] {
      state = make<Premises>(context);
    }
    return static_cast<Premises&>(*state);
  }

  Layout::Rules rules;
  Layout layout;
  /// Calls of different forms never meet, so each form has its own halls: blocking ones, one for each layout.
  std::vector<Hall> blocking;
  Hall nonblocking;
  std::atomic<unsigned> calls_without_progress = 0;
};

/// The transfers and memory of one collective while it runs.
///
/// An algorithm starts some transfers and awaits the round. In a blocking call that waits on the spot, so the coroutine
/// never suspends; otherwise progress resumes it.
class Run {
 public:
  Run(Context& context, Signature signature, bool blocking, bool persistent)
      : context_(context),
        premises_(Premises::of(context)),
        own_halls_(persistent ? premises_.blocking.size() : 0),
        envelope_{.context = context.id().value | engine::collective_bit,
                  .source = context.channel().members().own,
                  .tag = context.next_tag(persistent),
                  .signature = signature.packed()},
        blocking_(blocking) {}

  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() {
    // Only a lack of memory stops an algorithm in mid-round, and the other ranks are then waiting for this one.
    if (!join_.done()) [[unlikely]] {
      context_.engine().give_up(Error(Errc::no_mem, "out of memory in a collective"));
    }
  }

  Context& context() const { return context_; }
  Name name() const { return static_cast<Name>(envelope_.signature & 0xff); }
  engine::Join& join() { return join_; }
  const Layout& layout() const { return premises_.layout; }

  /// Whether other calls that are under way may want the same hall. That is so for nonblocking ones.
  bool takes_turns() const { return !blocking_ && own_halls_.empty(); }
  /// The hall for a `stage` of this collective on `layout`, or null if it must do without. Turns are taken in the order
  /// of the calls, so a nonblocking one has the hall only from its very start.
  Hall* hall(const Layout& layout, Name stage) {
    if (takes_turns()) {
      return layout.number == 0 && stage == name() && !context_.inter() ? &premises_.nonblocking : nullptr;
    }
    return &(blocking_ ? premises_.blocking : own_halls_)[layout.number];
  }

  /// If set, the run adds what it does.
  std::vector<Entry>* ledger = nullptr;
  void note(Entry::Kind kind, int peer = 0, std::size_t bytes = 0) const {
    if (ledger != nullptr) [[unlikely]] {
      record({kind, peer, bytes});
    }
  }

  /// Memory that lasts until the collective ends.
  std::byte* allocate(std::size_t bytes) { return memory_.allocate(bytes); }
  template <class T>
  T* array(std::size_t count) {
    return reinterpret_cast<T*>(allocate(count * sizeof(T)));
  }
  /// Room for the elements of `reduction`, addressed as the program's are.
  void* allocate(const Reduction& reduction) { return room_for(reduction, memory_); }
  /// A copy that lasts until the round ends.
  Buffer snapshot(const Buffer& buffer);

  /// Returns whether the buffer may be reused already.
  bool send(int peer, const Buffer& buffer);
  /// With `length`, the end of the round stores there how many bytes came.
  void receive(int peer, const Buffer& buffer, std::size_t* length);
  /// Receives elements and combines them with `local` into `out`, as they arrive if `out_is_free`.
  void fold(int peer, const Reduction& reduction, const void* local, void* out, bool local_first, bool out_is_free);
  void look_out(const engine::Lookout& lookout) {
    context_.channel().start(round_memory_.make<engine::Lookout>() = lookout, join_);
  }
  /// Copies a rank's message to itself.
  void copy(const Buffer& from, const Buffer& to);

  struct Round {
    Run& run;

    bool await_ready() const {
      if (run.blocking_ && !run.join_.done()) {
        run.premises_.calls_without_progress.store(0, std::memory_order_relaxed);
        run.context_.engine().wait(run.context_.channel(), run.join_);
      }
      return run.join_.done();
    }
    bool await_suspend(std::coroutine_handle<> waiter) const {
      const auto resume = [](void* frame) { std::coroutine_handle<>::from_address(frame).resume(); };
      return run.context_.channel().when_done(run.join_, resume, waiter.address());
    }
    void await_resume() const { run.end_round(); }
  };

  /// For the end of a call. The slowest rank finds every post in a hall made, and so would never make progress.
  void keep_others_moving() {
    const unsigned calls = premises_.calls_without_progress.load(std::memory_order_relaxed) + 1;
    premises_.calls_without_progress.store(calls, std::memory_order_relaxed);
    if (calls % 4 == 0) {
      context_.engine().progress_everywhere();
    }
  }

  void note_mismatch(std::size_t sent, std::size_t room) { truncated_ = {sent, room}; }
  /// Throws if a message was truncated. That does not stop the algorithm, so that the other ranks finish too.
  void check() const {
    if (truncated_.sent != truncated_.room) [[unlikely]] {
      fail(Errc::truncate, "a block of {} bytes was sent, but the buffer holds {}", truncated_.sent, truncated_.room);
    }
  }

  /// Readies a persistent collective to run again.
  void reset() {
    memory_.reset();
    truncated_ = {};
  }

 private:
  /// A receive, and the reduction, if any, that goes with it.
  struct Awaited {
    std::array<Hook<Awaited>, 1> hooks;
    engine::Receive receive;
    std::size_t* length;
    const Reduction* deferred;
    const void* left;
    const void* right;
    void* out;
  };

  template <class Memory>
  static void* room_for(const Reduction& reduction, Memory& memory) {
    const Datatype& type = *reduction.type;
    const std::int64_t reach = std::max<std::int64_t>(reduction.count - 1, 0) * type.extent();
    // Programs' operations assign whole structures, so the padding of the last element is there too.
    constexpr std::int64_t most_padding = 1 << 28;
    const std::int64_t true_ub = type.true_lb() + type.true_extent();
    const std::int64_t low =
        std::clamp(type.lb(), type.true_lb() - most_padding, type.true_lb()) + std::min<std::int64_t>(reach, 0);
    const std::int64_t end = std::clamp(type.lb() + type.extent(), true_ub, true_ub + most_padding);
    const std::int64_t aligned = low & -std::int64_t{alignof(std::max_align_t)};
    return displaced(memory.allocate(end + std::max<std::int64_t>(reach, 0) - aligned), -aligned);
  }

  Awaited& await(int peer, const Buffer& buffer, const engine::Fold* fold);
  void end_round();
  [[gnu::noinline]] void record(const Entry& entry) const;

  Context& context_;
  Premises& premises_;
  std::vector<Hall> own_halls_;  // Persistent calls start in any order, so each has its own.
  engine::Header envelope_;
  bool blocking_;
  engine::Join join_;
  Chain<Awaited> awaited_;
  struct {
    std::size_t sent = 0;
    std::size_t room = 0;
  } truncated_;
  Arena<1024> memory_;
  Arena<2560> round_memory_;
};

}  // namespace skein::coll
