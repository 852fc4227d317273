// A window's synchronisation calls.

#include "comm/exchange.h"
#include "p2p/probe.h"
#include "rma/window.h"

namespace skein::rma {
namespace {

/// A rank lets those that wait for a lock go first for this long, so that neither readers nor one quick writer starve
/// them.
constexpr Clock::duration courtesy = 200us;

}  // namespace

/// Acquires what the server has written on another thread. The way by which this one learnt of it leads through another
/// process, where the language's memory model, and so a race detector, cannot follow.
void Window::see_served() const {
  if (server_ != nullptr) {
    Lock& updating = targets_[comm_->rank()].guard->updating;
    updating.seize();
    updating.let_go();
    server_->served();
  }
}

void Window::open_access(int rank) {
  std::atomic<Right>& right = targets_[rank].right;
  if (Right due = Right::due; right == Right::due && right.compare_exchange_strong(due, Right::taking)) {
    try {
      client_->lock(rank, false);
    } catch (const Error&) {
      right = Right::due;
      throw;
    }
    right = Right::locked;
  } else if (right != Right::none) {
    comm_->engine().wait_until(comm_->channel(), [&] { return right != Right::taking; });
  } else if (fence_.load(std::memory_order_relaxed) != Fence::closed) {
    fence_.store(Fence::used, std::memory_order_relaxed);
  } else {
    fail(Errc::rma_sync, "no epoch is open for access to rank {}", rank);
  }
}

/// A fence that no access has followed turns out to have opened no epoch.
void Window::begin_epoch(const char* kind) {
  const Fence fence = fence_.load(std::memory_order_relaxed);
  if (locked_all_ || started_ || fence == Fence::used) {
    fail(Errc::rma_sync, "{} cannot begin within the epoch of {}", kind,
         locked_all_ ? "MPI_Win_lock_all"
         : started_  ? "MPI_Win_start"
                     : "MPI_Win_fence");
  }
  if (fence != Fence::closed) {
    fence_ = Fence::closed;
  }
}

/// Completes the accesses to `rank`, or to `any_source`. What comes `next` is owed to other ranks even if one has
/// failed.
template <class Next>
void Window::finish_then(int rank, Next next) {
  try {
    if (client_) {
      client_->finish(rank, true);
    }
  } catch (const Error&) {
    next();
    throw;
  }
  next();
}

void Window::fence(bool opens_epoch) {
  require_no_epoch(true);
  fence_.store(opens_epoch ? Fence::open : Fence::closed, std::memory_order_relaxed);
  if (client_ && flavour_ == Flavour::created) {
    return count_orders();
  }
  finish_then(any_source, [&] { comm::barrier(*comm_); });
  see_served();
}

/// Where every access is an order that cannot be refused, a rank need only learn how many are on their way to it. Those
/// of the next epoch have another tag, and wait.
void Window::count_orders() {
  client_->finish(any_source, false);
  const std::uint64_t due = comm::sum_for_each(*comm_, client_->sent());
  engine::Channel& channel = comm_->channel();
  channel.engine().wait_until(channel, [&] { return server_->served() == due || channel.broken(); });
  if (channel.broken()) {
    engine::fail_lost();
  }
  client_->turn_epoch();
  server_->turn_epoch();
}

void Window::post(std::vector<int> origins, bool unchecked) {
  if (posted_ || fence_ == Fence::used) {
    fail(Errc::rma_sync, "the window is exposed already");
  }
  for (const int origin : unchecked ? std::span<int>() : origins) {
    p2p::send_and_forget(*comm_, {{}, origin, post_tag});
  }
  posted_ = std::move(origins);
}

void Window::start(std::vector<int> targets, bool unchecked) {
  if (locks_.add(0) > 0) {
    fail(Errc::rma_sync, "this rank holds a lock on the window");
  }
  begin_epoch("an access epoch");
  for (const int target : targets) {
    if (engine::Status status; !unchecked) {
      p2p::receive(*comm_, {{}, target, post_tag}, status);
    }
    targets_[target].right = Right::started;
  }
  started_ = std::move(targets);
}

void Window::complete() {
  if (!started_) {
    fail(Errc::rma_sync, "MPI_Win_start has not been called");
  }
  const std::vector<int> targets = *std::exchange(started_, std::nullopt);
  finish_then(any_source, [&] {
    for (const int target : targets) {
      targets_[target].right = Right::none;
      p2p::send_and_forget(*comm_, {{}, target, complete_tag});
    }
  });
}

bool Window::wait(bool block) {
  if (!posted_) {
    fail(Errc::rma_sync, "MPI_Win_post has not been called");
  }
  for (engine::Status status; !posted_->empty(); posted_->pop_back()) {
    if (!block && !p2p::probe(*comm_, posted_->back(), complete_tag, false, status)) {
      return false;
    }
    p2p::receive(*comm_, {{}, posted_->back(), complete_tag}, status);
  }
  posted_.reset();
  see_served();
  return true;
}

/// It takes all the locks or none, lest it hold one that the holder of another is waiting for.
void Window::lock_here(std::span<Guard* const> guards, bool exclusive) {
  engine::Channel& channel = comm_->channel();
  const auto wanted = [&] {
    return std::any_of(guards.begin(), guards.end(), [](const Guard* guard) { return guard->waiters > 0; });
  };
  bool taken = false;
  const auto take = [&] {
    const auto busy = [](const Guard* guard) { return guard->holders == Guard::held_exclusively; };
    const auto refused =
        std::any_of(guards.begin(), guards.end(), busy)
            ? guards.begin()
            : std::find_if(guards.begin(), guards.end(), [&](Guard* each) { return !each->try_lock(exclusive); });
    taken = refused == guards.end();
    std::for_each(guards.begin(), taken ? guards.begin() : refused, [&](Guard* each) { rma::release(*each, channel); });
    return taken || channel.broken();
  };
  if (wanted()) [[unlikely]] {
    const Clock::time_point until = Clock::now() + courtesy;
    channel.engine().wait_until(channel, [&] { return !wanted() || Clock::now() > until; });
  }
  if (!take()) [[unlikely]] {
    std::for_each(guards.begin(), guards.end(), [](Guard* guard) { ++guard->waiters; });
    channel.engine().wait_until(channel, take);
    std::for_each(guards.begin(), guards.end(), [](Guard* guard) { --guard->waiters; });
  }
  if (!taken) {
    engine::fail_lost();
  }
  see_served();
}

void Window::lock(int rank, bool exclusive, bool unchecked) {
  begin_epoch("a lock");
  if (rank == proc_null) {
    return void(locks_.add(1));
  }
  Target& target = targets_[rank];
  if (target.right.load(std::memory_order_relaxed) != Right::none) {
    fail(Errc::rma_sync, "this rank has locked rank {} already", rank);
  }
  if (!unchecked) {
    target.guard != nullptr ? lock_here({&target.guard, 1}, exclusive) : client_->lock(rank, exclusive);
  }
  target.right.store(unchecked ? Right::unchecked : Right::locked, std::memory_order_release);
  locks_.add(1);
}

/// Ends a passive epoch at one target, but for waiting on another node's.
void Window::give_up_right(int rank) {
  Target& target = targets_[rank];
  const bool holds = target.right.load(std::memory_order_relaxed) == Right::locked;
  target.right.store(Right::none, std::memory_order_relaxed);
  if (holds) {
    target.guard != nullptr ? rma::release(*target.guard, comm_->channel())
                            : client_->confirm(rank, Action::Kind::unlock);
  }
}

void Window::unlock(int rank) {
  if (rank == proc_null) {
    return void(locks_.add(locks_.add(0) > 0 ? -1 : 0));
  }
  const Right right = targets_[rank].right.load(std::memory_order_relaxed);
  if (locked_all_ || (right != Right::locked && right != Right::unchecked)) {
    fail(Errc::rma_sync, "this rank has not locked rank {} with MPI_Win_lock", rank);
  }
  locks_.add(-1);
  end_passive(rank, rank + 1);
}

void Window::lock_all(bool unchecked) {
  if (locks_.add(0) > 0) {
    fail(Errc::rma_sync, "this rank holds a lock on the window");
  }
  begin_epoch("a lock");
  if (!unchecked) {
    lock_here(guards_here_, false);
  }
  for (Target& target : targets_) {
    const Right right = unchecked ? Right::unchecked : target.guard != nullptr ? Right::locked : Right::due;
    target.right.store(right, std::memory_order_relaxed);
  }
  locked_all_ = true;
}

void Window::unlock_all() {
  if (!std::exchange(locked_all_, false)) {
    fail(Errc::rma_sync, "MPI_Win_lock_all has not been called");
  }
  end_passive(0, size());
}

/// Another node's server unlocks after the orders that went before, but a lock on this one must wait for them.
void Window::end_passive(int first, int end) {
  const auto give_up = [&](bool here) {
    for (int rank = first; rank < end; ++rank) {
      if ((targets_[rank].guard != nullptr) == here) {
        give_up_right(rank);
      }
    }
  };
  give_up(false);
  finish_then(end - first == 1 ? first : any_source, [&] { give_up(true); });
  sync();
}

void Window::flush(int rank, bool remotely) {
  const Right right = rank == any_source ? Right::none : targets_[rank].right.load(std::memory_order_relaxed);
  if (right < Right::unchecked && (rank != any_source || (!locked_all_ && locks_.add(0) == 0))) [[unlikely]] {
    fail(Errc::rma_sync, "this rank holds no lock on {}", rank == any_source ? "the window" : text("rank {}", rank));
  }
  if (client_ && (rank == any_source || !targets_[rank].direct)) {
    client_->finish(rank, remotely);
  }
  if (!threaded) {
    fence_owed = true;
  }
  keep_moving();
}

void Window::sync() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  see_served();
  keep_moving();
}

/// A program that polls a window's memory must let its messages move, and other ranks run.
inline void Window::keep_moving() {
  engine::Channel& channel = comm_->channel();
  const std::uint32_t count = syncs_.load(std::memory_order_relaxed) + 1;
  syncs_.store(count, std::memory_order_relaxed);
  if ((count & (server_ != nullptr || channel.members().crowded ? 3 : 255)) == 0) [[unlikely]] {
    channel.engine().test(channel, [] { return false; });
    if (channel.broken()) {
      engine::fail_lost();
    }
  }
}

}  // namespace skein::rma
