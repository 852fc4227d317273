#pragma once

#include <poll.h>

#include <map>

#include "base/object.h"
#include "engine/receiver.h"
#include "engine/sender.h"
#include "transport/members.h"

namespace skein::engine {

class Engine;
class Request;

/// One of a rank's independent ways to reach the others: a transport, both halves of the protocol, and the one lock
/// that guards them. Every context lives on one channel, so threads that use different ones never meet.
///
/// A *peer* is the address of one of the channel's members. On a job's own channels that is its process number; a
/// *joined* channel connects processes of several jobs, and has a numbering of its own.
class Channel : public Counted {
 public:
  /// A joined channel has the `processes` that its members are.
  Channel(Engine& engine, const transport::Members& members, const transport::Segment& segment, int number,
          Ref<Group> processes = {});

  Engine& engine() const { return engine_; }
  int number() const { return number_; }
  const transport::Members& members() const { return members_; }
  /// The memory of the members on this node, and this rank's position among them.
  const transport::Segment& segment() const { return segment_; }
  /// Where `bytes` of zeros lie in the segment's file. They must be zeros again when they are given back.
  std::uint64_t take_range(std::size_t bytes);
  void give_range(std::uint64_t offset, std::size_t bytes);
  int rank_in_segment() const { return static_cast<int>(&presence_ - segment_.presences()); }
  bool joined() const { return static_cast<bool>(processes_); }
  /// Whether every process of `group` is a member.
  bool reaches(const Group& group) const;
  /// Whether they all are, of one context on a joined channel that is not broken.
  bool connects(const Group& group);
  /// The peers that are the processes of `group`.
  Ref<Group> peers_of(Group& group) const { return joined() ? translate(group) : &group; }

  /// A short cut through `start` for a standard send. If it returns true, the send is over.
  bool try_at_once(int peer, const Header& envelope, const Buffer& buffer) {
    const Locked locked(lock_);
    listen_now_and_then();
    return sender_.try_at_once(peer, envelope, buffer);
  }

  void start(Send& send, Join& join);
  void start(Receive& receive, Join& join) {
    const Locked locked(lock_);
    receiver_.start(receive, join);
  }
  void start(Receive& receive, Join& join, Arrival& arrival);
  void start(Lookout& lookout, Join& join) {
    const Locked locked(lock_);
    join.expect();
    lookout.join = &join;
    lookouts_.push_back(lookout);
  }
  void cancel(Send& send);
  void cancel(Receive& receive);
  std::unique_ptr<Packed> leave_buffer(Send& send);
  /// Has a receive that is still posted wait for another tag.
  void retag(Receive& receive, int tag);

  /// Whether `receive` would find a message now; if so, fills in its status, which has an error if none can ever come.
  /// With `taken`, also removes that message.
  bool probe(Receive& receive, Arrival** taken, bool blocked);

  /// Has `then(argument)` called by progress once `join` is done. Returns false, and does not, if it is done already.
  bool when_done(Join& join, void (*then)(void*), void* argument);
  /// Count work that is no transfer in and out of a join.
  void expect(Join& join);
  void arrive(Join& join);

  Queues& open(std::uint64_t id, const Group& local, const Group& peers);
  void close(Queues& queues);

  /// Moves whatever can move, and never waits. `blocked` is whether the caller will. Returns whether anything moved.
  bool progress(bool blocked) noexcept;

  /// Waits as long as it pays to before the next `progress`.
  void pause() { transport_.pause(); }

  /// Whether what has been handed to the network has arrived, so that it outlives this process. See `Fabric::drained`.
  bool drained(bool last);
  /// Whether every send that was started has ended, and is drained.
  bool flushed();
  /// Whether no context lives here, and all is flushed.
  bool unused();

  /// Makes sure that peers neither wait on this rank while it sleeps, nor fail to wake it.
  void arm(const transport::Bell* bell);
  bool armed() const { return presence_.doorbell.armed(); }
  /// The same for the network, which may also shorten the sleep's `limit`.
  bool watch_network(std::vector<pollfd>& descriptors, Clock::duration& limit);
  /// Called now and then on a joined channel. It fails whatever needs a peer that is lost.
  virtual void tend();
  /// Tells the members of a joined channel that this one's end is no failure.
  virtual void leave() {}

  /// Notes that `peer` has left or, for `any_source`, that one has died and so broken the channel for all.
  void lose(int peer);
  bool broken() const { return broken_.load(std::memory_order_relaxed); }

 private:
  friend class Request;

  /// A rank that only sends would otherwise never hear that it is being held.
  void listen_now_and_then() {
    if (++sends_ % 256 == 0) [[unlikely]] {
      listen();
    }
  }
  Ref<Group> translate(const Group& group) const;
  bool is_lost(int peer) const { return peer == any_source ? broken() : !lost_.empty() && lost_[peer]; }
  void listen();
  bool poll(bool in_passing);
  Join* take_ready();
  bool is_drained(bool last = true) { return transport_.fabric() == nullptr || transport_.fabric()->drained(last); }
  void review_holds(bool blocked);
  bool look_out();
  Need need_for(int peer);

  Lock lock_;
  std::uint32_t sends_ = 0;
  Request* spare_requests_ = nullptr;
  Engine& engine_;
  int number_;
  int contexts_ = 0;
  Chain<Join> ready_;
  Chain<Join> left_by_agent_;
  Chain<Lookout> lookouts_;
  transport::Transport transport_;
  Sender sender_;
  Receiver receiver_;
  const transport::Members& members_;
  transport::Presence& presence_;
  Ref<Group> processes_;
  transport::Segment segment_;
  std::multimap<std::size_t, std::uint64_t> spare_ranges_;
  std::vector<bool> lost_;  // By peer, or empty.
  std::atomic<bool> broken_ = false;
};

}  // namespace skein::engine
