#pragma once

#include <coroutine>
#include <deque>
#include <set>

#include "p2p/p2p.h"
#include "rma/order.h"
#include "rma/regions.h"

namespace skein::rma {

/// Carries out the orders of ranks that cannot address this one's part of a window, one at a time, and so in order.
/// It runs within progress, on the program's thread or the engine's agent.
class Server {
 public:
  /// Only a dynamic window has `regions`; the origins check their orders for any other.
  Server(engine::Context& context, std::byte* base, Guard& guard, const Regions* regions);
  /// No order may be on its way.
  ~Server();

  /// How many orders it has carried out. The load acquires what they wrote.
  std::uint64_t served() const { return turns_.load(std::memory_order_acquire) - 1; }
  /// Goes on to the orders of the next epoch, once all those of this one are served.
  void turn_epoch();

 private:
  struct Loop {
    struct promise_type {
      static Loop get_return_object() { return {}; }
      static std::suspend_never initial_suspend() { return {}; }
      static std::suspend_never final_suspend() noexcept { return {}; }
      static void return_void() {}
      static void unhandled_exception() { throw; }
    };
  };
  /// Awaits the transfers that have been started.
  struct Transfers {
    Server& server;
    bool await_ready() const { return server.join_.done(); }
    bool await_suspend(std::coroutine_handle<> loop) const;
    void await_resume() const {}
  };

  Loop run();
  bool listen();
  Transfers receive(int origin, const Buffer& buffer);
  Transfers reply(int origin, const Buffer& buffer);
  const Datatype& type_of(std::string_view encoded, std::int64_t extent);
  void queue_for_lock(int origin, bool exclusive);
  void grant_locks();

  engine::Context& context_;
  std::byte* base_;
  Guard& guard_;
  const Regions* regions_;
  Lock lock_;
  Tag order_tag_ = even_order_tag;
  std::atomic<std::uint64_t> turns_ = 0;
  bool stopping_ = false;
  std::atomic<bool> stopped_ = false;

  engine::Join join_;
  engine::Receive order_{};
  engine::Receive payload_;
  engine::Send reply_;
  std::array<char, Order::longest_message> message_;
  std::string encoded_;
  std::string scratch_;
  /// Programs use one type again and again.
  std::pair<std::string, Ref<Datatype>> last_type_;
  /// The origins that wait for the lock, and whether they want it exclusively. While there are any, a release is
  /// awaited.
  std::deque<std::pair<int, bool>> askers_;
  engine::Lookout release_;
  engine::Join released_;
  /// The origins that have yet to hear that an order of theirs was refused.
  std::set<int> refused_;
};

/// Wakes the ranks of this node that may be waiting for the lock of `guard`, once that is released.
inline void release(Guard& guard, const engine::Channel& channel) {
  guard.unlock();
  if (guard.waiters.load() > 0) [[unlikely]] {
    ++guard.releases;
    std::for_each_n(channel.segment().presences(), channel.segment().ranks(), [](auto& each) { each.doorbell.ring(); });
  }
}

}  // namespace skein::rma
