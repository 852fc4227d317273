#pragma once

#include <vector>

#include "p2p/p2p.h"
#include "rma/order.h"

namespace skein::rma {

/// Sends orders to the servers of a window, and keeps track of them until they are over.
class Client {
 public:
  explicit Client(engine::Context& context) : context_(context), routes_(context.size()), sent_(context.size()) {}
  /// All orders must be over.
  ~Client();

  /// The `data` of `target` is its offset in the window. With `request`, gives one unless the buffers are free already.
  engine::Request* send(int rank, Action action, const Buffer& origin, const Buffer& result, const Buffer& target,
                        bool request = false);

  void lock(int rank, bool exclusive);
  /// Has `rank` confirm, with `Kind::flush` or `Kind::unlock`, that it has carried out all orders.
  void confirm(int rank, Action::Kind kind = Action::Kind::flush);

  /// Waits until the orders that have been sent to `rank`, or to `any_source`, no longer need their buffers; and with
  /// `remotely` until they are carried out. Throws if one has failed.
  void finish(int rank, bool remotely);

  /// How many orders each rank has been sent.
  const std::vector<std::uint64_t>& sent() const { return sent_; }
  /// For a fence after which all ranks will carry those out before any more.
  void turn_epoch();

 private:
  /// An order that is not over when it has been sent.
  struct Errand {
    Client* client;
    int rank;
    std::uint64_t number;
    engine::Join join;
    engine::Request* request;
    std::string message;
    std::vector<engine::Send> sends;
    std::vector<engine::Receive> replies;
    std::array<Ref<const Datatype>, 3> types;
    std::array<Hook<Errand>, 1> hooks;
  };

  struct Route {
    Chain<Errand> errands;
    /// Of the first order that has failed since the last was reported.
    Errc failure = Errc::success;
    bool unconfirmed = false;
    bool listed = false;        // It is in `in_use_`.
    bool confirmation = false;  // Where that is received.
  };

  Errand& begin_errand(int rank);
  void carry(Errand& errand, const Buffer& buffer, Tag tag);
  void end(Errand& errand);

  engine::Context& context_;
  Lock lock_;
  std::vector<Route> routes_;
  std::vector<std::uint64_t> sent_;
  Tag order_tag_ = even_order_tag;
  std::vector<int> in_use_;
  Chain<Errand> spares_;
  std::uint64_t begun_ = 0;
  std::atomic<int> under_way_ = 0;
  std::atomic<int> failures_ = 0;
};

[[noreturn]] void fail_unattached(int rank);

}  // namespace skein::rma
