#pragma once

#include <algorithm>
#include <vector>

#include "base/clock.h"
#include "engine/directory.h"
#include "engine/sender.h"
#include "engine/throttle.h"

namespace skein::engine {

/// The receiving half of the protocol. It takes every fragment as it comes, into the buffer of its receive or, failing
/// one, into memory of its own: to leave it in the ring would stop later messages that the program may need first.
class Receiver {
 public:
  Receiver(transport::Transport& transport, Sender& sender, Chain<Join>& ready, const transport::Segment& segment,
           int peers, const Settings& settings);

  Directory& directory() { return directory_; }
  Throttle& throttle() { return throttle_; }

  void start(Receive& receive, Join& join) {
    if (Arrival* arrival = receive.matcher->has_arrivals() ? find(receive, Verdict::matched) : nullptr) {
      receive.matcher->remove(*arrival);
      start(receive, join, *arrival);
      return;
    }
    join.expect();
    receive.join = &join;
    receive.posted = true;
    receive.matcher->post(receive);
  }
  /// Receives, and frees, a message that has been removed from its matcher.
  void start(Receive& receive, Join& join, Arrival& arrival);
  void cancel(Receive& receive);

  /// Fails the receives from the peers that are `lost`, as far as they are under way or stranded.
  void abandon(const std::vector<bool>& lost, int own, bool all);

  /// The unexpected message that `receive` would take. It stays in the matcher, but if it is `wanted` its sender can no
  /// longer cancel it.
  Arrival* probe(const Receive& receive, bool wanted);

  /// Takes one fragment. Returns false if that ends the last receive of its context, since the program is then likely
  /// to post another, and reading on would only copy its message twice.
  bool take(const Fragment& fragment) {
    const Header& header = fragment.header;
    if (kind_of(header) != Kind::eager) [[unlikely]] {
      return take_other(fragment);
    }
    Matcher& matcher = directory_.matcher_of(header.context);
    Receive* receive = matcher.take_receive(header.source, header.tag);
    if (receive == nullptr) {
      keep(matcher, fragment, nullptr);
      return true;
    }
    begin(*receive, header.source, header.tag, header.size());
    if (fragment.length < header.size()) {
      flows_[fragment.peer].aim(receive, nullptr);
    }
    return deliver(*receive, 0, fragment.data, fragment.length);
  }

  /// The same for one from the network. Throws if it does not fit what has gone before.
  bool take_warily(const Fragment& fragment);

  /// Reads from the memory of a sender whose stream has stopped. Returns whether that moved any data.
  bool pull_stalled() { return !streaming_.empty() && review_streams(); }

 private:
  using Verdict = transport::Shm::Verdict;

  /// What is under way from one peer.
  struct Flow {
    /// Where the pushed bytes of the message last opened go. If both are null, they are no longer wanted.
    Receive* receive = nullptr;
    Arrival* arrival = nullptr;
    /// The receives whose `go` has been sent, in that order, and when the first was last seen to have moved.
    Chain<Receive> streams;
    Clock::time_point moved_at;
    std::unique_ptr<transport::RemoteBuffer> pulled;  // The first's, once it has stalled.
    /// The receives whose bodies the fabric is fetching.
    Chain<Receive> landings;
    std::uint32_t unpushed = 0;  // Of the message last opened, if that came over the network.
    bool moved = false;
    bool readable = true;  // Until reading the peer's memory has failed.

    void aim(Receive* to_receive, Arrival* to_arrival) {
      receive = to_receive;
      arrival = to_arrival;
    }
  };

  static void begin(Receive& receive, int source, int tag, std::size_t size) {
    const bool fits = size <= receive.buffer.size;
    receive.status = {source, tag, fits ? size : receive.buffer.size, fits ? Errc::success : Errc::truncate};
    receive.size = size;
    receive.received = 0;
    receive.posted = false;
    receive.token = 0;
  }

  /// Writes the bytes that fit, and ends the receive with its last. Returns what `take` does.
  bool deliver(Receive& receive, std::size_t offset, const std::byte* data, std::size_t length) {
    if (receive.fold == nullptr && offset + length <= receive.buffer.size) [[likely]] {
      receive.buffer.write(offset, data, length);
    } else {
      write_with_care(receive, offset, data, length);
    }
    receive.received = offset + length;
    if (receive.received < receive.size) {
      return true;
    }
    const bool more = receive.matcher->has_receives() || !streaming_.empty();
    finish(receive);
    return more;
  }

  void finish(Receive& receive) {
    if (receive.token != 0) [[unlikely]] {
      end_stream(receive);
    }
    receive.join->arrive(ready_);
  }

  static void write_with_care(const Receive& receive, std::size_t offset, const std::byte* data, std::size_t length);
  bool take_other(const Fragment& fragment);
  bool take_offer(const Fragment& fragment);
  bool take_more(const Fragment& fragment);
  bool is_plausible(const Fragment& fragment);
  void take_landed(Flow& flow, const Header& header);
  static Receive& end_landing(Flow& flow, Receive& receive);
  bool stands(int peer, const Offer& offer, Verdict wish);
  Arrival* find(const Receive& receive, Verdict wish);
  void drop(Matcher& matcher, Arrival& arrival);
  void fail(Receive& receive);
  void revoke(const Fragment& fragment);
  void keep(Matcher& matcher, const Fragment& fragment, const Offer* offer);
  void discard(Arrival& arrival);
  void accept(Receive& receive, int peer, const Offer& offer, std::size_t pushed);
  void end_stream(Receive& receive);
  bool review_streams();
  bool pull(int peer, Receive& receive);

  transport::Transport& transport_;
  Sender& sender_;
  Chain<Join>& ready_;
  const transport::Presence* presences_;
  bool may_pull_;
  Directory directory_;
  Throttle throttle_;
  std::vector<Flow> flows_;
  std::vector<int> streaming_;  // The peers with streams.
};

}  // namespace skein::engine
