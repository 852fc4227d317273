#pragma once

#include <bitset>
#include <list>
#include <vector>

#include "base/flat_map.h"
#include "datatype/packed.h"
#include "engine/transfer.h"
#include "transport/transport.h"

namespace skein::engine {

/// The sending half of the protocol. Messages to one peer open in the order in which they were started, and what finds
/// no room waits here. The body of a large message goes last, so it never delays a small one.
class Sender {
 public:
  Sender(transport::Transport& transport, Chain<Join>& ready, const transport::Members& members,
         const Settings& settings);

  /// Sends a standard-mode message that is one fragment, if nothing is ahead of it and it can go now.
  bool try_at_once(int peer, const Header& envelope, const Buffer& buffer) {
    if (static_cast<std::int64_t>(buffer.size) > one_node_limit_) [[unlikely]] {
      // Copies, so that the originals can stay in registers.
      return try_among_nodes(peer, Header{envelope}, Buffer{buffer});
    }
    return !flows_[peer].busy &&
           transport_.shm().try_send(peer, with_kind(envelope, Kind::eager, buffer.size), buffer, 0, buffer.size);
  }

  void start(Send& send, Join& join);
  /// The send ends as usual, or with its stage `cancelled`.
  void cancel(Send& send);
  /// If the receiver could pull the message, has the send go on from a copy, which it returns.
  std::unique_ptr<Packed> leave_buffer(Send& send) const;

  /// Fails the sends to the peers that are `lost`.
  void abandon(const std::vector<bool>& lost);

  /// Sends a fragment that is only a header, ahead of any data that waits.
  void tell(int peer, const Header& header);
  /// Acts on what a receiver tells this sender.
  void hear(int peer, const Header& header);
  /// Whether `peer` may answer the offer of `token`. One that has ended may get any answer.
  bool awaits_answer(int peer, std::uint32_t token);

  /// Sends what has been waiting, as far as there is room. Returns whether anything went.
  bool advance() { return !busy_.empty() && advance_busy(); }

  /// Whether anything waits to go.
  bool stalled() const;
  /// Whether a send may be waiting for `peer` to get on with its program.
  bool depends_on(int peer) const;
  /// Whether every send that was started has ended.
  bool idle() const { return offered_.empty() && !stalled(); }
  /// Asks to be woken when there is room for what waits.
  void await_room();

 private:
  /// What waits to go to one peer, in order of priority.
  struct Flow {
    std::list<Header> notes;
    Send* pushing = nullptr;
    Chain<Send> queued;
    Chain<Send> streams;
    /// Sends that are in a batch. They end once it has gone, so that a program that waits for them sends it off.
    Chain<Send> batched;
    bool held = false;
    bool busy = false;  // It is in `busy_`.

    bool empty() const {
      return notes.empty() && pushing == nullptr && queued.empty() && streams.empty() && batched.empty();
    }
  };

  bool try_among_nodes(int peer, const Header& envelope, const Buffer& buffer);
  bool advance_busy();
  void flush(int peer);
  bool flush_notes(int peer, Flow& flow);
  bool flush_pushes(Flow& flow);
  std::uint32_t next_token(const Send& send);
  void note_verdict(std::uint32_t token, bool in_use);
  bool open(Send& send);
  bool offer(Send& send);
  void take_back(int peer, std::uint32_t token);
  bool send_fragment(Send& send, const Header& header, std::size_t end);
  void withdraw(Send& send, Send::Stage stage);
  void finish(Send& send, Send::Stage stage = Send::Stage::done);

  transport::Transport& transport_;
  Chain<Join>& ready_;
  std::int64_t eager_limit_;
  std::int64_t at_once_limit_;
  std::int64_t one_node_limit_;  // The same, but negative if there is a fabric: one test does for both.
  std::vector<Flow> flows_;
  std::vector<int> busy_;  // The peers that are held, or for which something waits.
  FlatMap<Send*> offered_;
  std::bitset<transport::verdict_count> verdicts_in_use_;
  int own_;  // In the segment.
  std::uint32_t last_token_ = 0;
  std::uint64_t fragments_ = 0;
};

}  // namespace skein::engine
