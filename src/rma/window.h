#pragma once

#include <memory>
#include <optional>

#include "rma/client.h"
#include "rma/memory.h"
#include "rma/server.h"

namespace skein::rma {

/// Numbered as in the standard ABI.
enum class Flavour { created = 311, allocated, dynamic, shared };

/// Where an access lands: `count` elements of `type`, `displacement` units into the window of `rank`.
struct Site {
  int rank;
  std::int64_t displacement;
  const Datatype& type;
  std::int64_t count;
};

/// A window. An origin that can address the target's memory (its own, or allocated memory on its node) makes each
/// access itself, at once; any other sends an order to the target's server.
class Window : public Object<Window> {
 public:
  /// It is collective. Only a created window is given its `base`.
  Window(Comm& parent, Flavour flavour, void* base, std::int64_t size, std::int64_t unit, const attr::Info& hints);
  void require_no_epoch(bool but_for_fence = false) const;
  /// The collective part of the window's end.
  void close();
  /// Serves the windows that the program has left open in `session`, or the world model, until all their ranks get
  /// here.
  static void see_out(const Counted* session);

  Comm& comm() const { return *comm_; }
  int size() const { return static_cast<int>(targets_.size()); }
  Flavour flavour() const { return flavour_; }

  /// One rank's part. Its base is null if this rank cannot address it.
  struct Part {
    std::byte* base;
    std::int64_t size;
    std::int64_t unit;
  };
  const Part& part(int rank) const { return targets_[rank].part; }
  bool can_address(int rank) const { return targets_[rank].direct; }
  /// Throws unless the window is dynamic.
  Regions& regions();

  void set_hints(const attr::Info& hints);
  attr::Info::Pairs hints() const;

  /// Moves `bytes` of the site's stream. With `request`, gives one unless the buffers are free already.
  engine::Request* access(Action action, const Buffer& origin, const Buffer& result, const Site& site,
                          std::size_t bytes, bool request = false);

  // Epochs. Ranks are those of the window, and `unchecked` is `MPI_MODE_NOCHECK`. A lock may be on `proc_null`.
  void fence(bool opens_epoch);
  void post(std::vector<int> origins, bool unchecked);
  void start(std::vector<int> targets, bool unchecked);
  void complete();
  /// Ends the exposure, or with `block` false returns whether that was possible.
  bool wait(bool block);
  void lock(int rank, bool exclusive, bool unchecked);
  void unlock(int rank);
  void lock_all(bool unchecked);
  void unlock_all();
  /// `rank` may be `any_source`.
  void flush(int rank, bool remotely);
  void sync();

  attr::HandlerCell errhandler{&attr::Errhandler::builtin(attr::Errhandler::fatal)};
  attr::Attributes attributes;
  /// Where the values of the predefined attributes that are `int`s lie.
  std::array<int, 3> attribute_values{};

 private:
  /// By what right this rank may access a target. `MPI_Win_lock_all` takes a lock on another node when it is first
  /// `due`.
  enum class Right : std::uint8_t { none, started, unchecked, locked, due, taking };

  struct Target {
    Part part{};
    Guard* guard = nullptr;  // Null on another node.
    bool direct = false;
    std::atomic<Right> right = Right::none;
  };

  void lay_out(void* base, std::int64_t size, std::int64_t unit, const attr::Info& hints);
  void open_access(int rank);
  [[noreturn]] void fail_range(const Site& site) const;
  void begin_epoch(const char* kind);
  void lock_here(std::span<Guard* const> guards, bool exclusive);
  void give_up_right(int rank);
  void end_passive(int first, int end);
  template <class Next>
  void finish_then(int rank, Next next);
  void count_orders();
  void see_served() const;
  void keep_moving();

  Ref<Comm> comm_;
  Flavour flavour_;
  std::vector<Target> targets_;
  std::vector<Guard*> guards_here_;
  NodeMemory memory_;
  Regions regions_;
  std::optional<Client> client_;
  std::unique_ptr<Server> server_;
  bool has_agent_ = false;
  attr::Info::Pairs hints_;

  enum class Fence : std::uint8_t { closed, open, used };
  std::atomic<Fence> fence_ = Fence::closed;
  bool locked_all_ = false;
  mutable Tally locks_;
  std::optional<std::vector<int>> started_;
  std::optional<std::vector<int>> posted_;  // Those that have yet to complete.
  std::atomic<std::uint32_t> syncs_ = 0;
};

inline engine::Request* Window::access(Action action, const Buffer& origin, const Buffer& result, const Site& site,
                                       std::size_t bytes, bool request) {
  const Target& target = targets_[site.rank];
  if (const Right right = target.right.load(std::memory_order_acquire); right == Right::none || right >= Right::due) {
    open_access(site.rank);
  }
  if (bytes == 0) {
    return nullptr;
  }
  const Datatype& type = site.type;
  const std::int64_t reach = (site.count - 1) * type.extent();
  const __int128 offset = __int128{site.displacement} * target.part.unit;
  const __int128 low = offset + type.true_lb() + std::min<std::int64_t>(reach, 0);
  if (flavour_ != Flavour::dynamic && (low < 0 || low + type.true_extent() + std::abs(reach) > target.part.size))
      [[unlikely]] {
    fail_range(site);
  }
  const std::uintptr_t address =
      reinterpret_cast<std::uintptr_t>(target.part.base) + static_cast<std::uint64_t>(offset);
  const Buffer there = type.buffer(reinterpret_cast<void*>(address), site.count).slice(0, bytes);
  if (!target.direct) {
    return client_->send(site.rank, action, origin, result, there, request);
  }
  if (flavour_ == Flavour::dynamic && !regions_.cover(there)) [[unlikely]] {
    fail_unattached(site.rank);
  }
  perform(action, origin, result, there, *target.guard);
  return nullptr;
}

}  // namespace skein::rma
