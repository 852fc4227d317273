#include "engine/sender.h"

#include <algorithm>

namespace skein::engine {
namespace {

using Stage = Send::Stage;
using transport::Shm;

/// A stream pauses after this many fragments, so that the rank gets to receive too.
constexpr int stream_turn = 16;

/// The length of a message's fragments. They are equal, so that a reply finds the same part of every chunk warm.
std::size_t fragment_length(const Buffer& message, std::size_t most) {
  // Packing is slower than copying, above all with a cache miss for each value, so it gains more from overlap.
  if (const Datatype* type = message.layout) {
    const bool sparse = type->true_extent() / 8 >= type->size() && type->size() / 64 < type->map().layout().runs();
    most = std::min<std::size_t>(most, sparse ? 8192 : 16384);
  }
  const std::size_t fragments = std::max<std::size_t>((message.size + most - 1) / most, 1);
  return std::min((message.size / fragments + cpu::line) & ~(cpu::line - 1), most);
}

}  // namespace

Sender::Sender(transport::Shm& transport, Chain<Join>& ready, const transport::Members& members,
               const Settings& settings)
    : transport_(transport),
      ready_(ready),
      eager_limit_(settings.eager_limit),
      at_once_limit_(std::min<std::int64_t>(eager_limit_, Shm::medium_fragment)),
      // Ranks that share a core share its cache, which large chunks would overflow.
      longest_fragment_(members.crowded ? Shm::medium_fragment : Shm::largest_fragment),
      flows_(members.size()),
      own_(members.own) {}

void Sender::start(Send& send, Join& join) {
  join.expect();
  send.join = &join;
  send.stage = Stage::queued;
  send.sent = 0;
  send.fragment = fragment_length(send.buffer, longest_fragment_);
  send.token = 0;
  flows_[send.peer].queued.push_back(send);
  flush(send.peer);
}

void Sender::cancel(Send& send) {
  if (send.stage == Stage::queued) {
    flows_[send.peer].queued.erase(send);
    finish(send, Stage::cancelled);
  } else if (send.stage == Stage::opened && send.token != 0) {
    const int peer = send.peer;
    const Header revocation = about(send.token, Kind::revoke, send.envelope.context);
    if ((send.token & contestable) == 0) {
      tell(peer, revocation);
    } else if (transport_.settle(own_, send.token, Shm::Verdict::cancelled) == Shm::Verdict::cancelled) {
      withdraw(send, Stage::cancelled);
      note_verdict(token_in(revocation), true);  // Until the receiver has seen this one.
      tell(peer, revocation);
    }
  }
}

void Sender::abandon(const std::vector<bool>& lost) {
  std::vector<Send*> offered;
  offered_.for_each([&](Send* send) { offered.push_back(send); });
  for (Send* send : offered) {
    if (lost[send->peer]) {
      withdraw(*send, Stage::failed);
    }
  }
  for (const int peer : busy_) {
    Flow& flow = flows_[peer];
    if (lost[peer]) {
      flow.notes.clear();
      while (flow.pushing != nullptr || !flow.queued.empty()) {
        withdraw(flow.pushing != nullptr ? *flow.pushing : flow.queued.pop_front(), Stage::failed);
      }
    }
  }
}

/// Ends a send that has left the queue, before all of it has gone.
void Sender::withdraw(Send& send, Stage stage) {
  Flow& flow = flows_[send.peer];
  if (send.stage == Stage::matched && send.pushed < send.buffer.size) {
    flow.streams.erase(send);
  }
  flow.pushing = flow.pushing == &send ? nullptr : flow.pushing;
  finish(send, stage);
}

void Sender::tell(int peer, const Header& header) {
  Flow& flow = flows_[peer];
  if (!flow.notes.empty() || !transport_.try_send(peer, header, {}, 0, 0)) {
    flow.notes.push_back(header);
    flush(peer);
  }
}

void Sender::hear(int peer, const Header& header) {
  Flow& flow = flows_[peer];
  const auto kind = kind_of(header);
  if (kind == Kind::hold || kind == Kind::resume) {
    flow.held = kind == Kind::hold;
  } else if (Send** found = offered_.find(token_in(header))) {
    Send& send = **found;
    const bool streams = send.pushed < send.buffer.size;
    if (kind == Kind::go) {
      send.stage = Stage::matched;
      if (streams) {
        flow.streams.push_back(send);
      } else if (flow.pushing != &send) {
        finish(send);
      }
    } else {
      withdraw(send, kind == Kind::pulled ? Stage::done : Stage::cancelled);
    }
  } else if (kind == Kind::revoked) {
    note_verdict(token_in(header), false);
  }
  flush(peer);
}

bool Sender::advance_busy() {
  const std::uint64_t before = fragments_;
  std::erase_if(busy_, [&](int peer) {
    flush(peer);
    Flow& flow = flows_[peer];
    flow.busy = flow.held || !flow.empty();
    return !flow.busy;
  });
  return fragments_ != before;
}

void Sender::flush(int peer) {
  Flow& flow = flows_[peer];
  if (flush_notes(peer, flow) && flush_pushes(flow)) {
    for (int turn = 0; turn < stream_turn && !flow.streams.empty(); ++turn) {
      Send& send = *flow.streams.front();
      if (!send_fragment(send, about(send.token, Kind::rest, send.sent), send.buffer.size)) {
        break;
      }
      if (send.sent == send.buffer.size) {
        // A receiver that reads the buffer after the program has reused it must also see these fragments: see
        // `Shm::drained`.
        std::atomic_thread_fence(std::memory_order_release);
        finish(flow.streams.pop_front());
      }
    }
  }
  if (!flow.busy && (flow.held || !flow.empty())) {
    flow.busy = true;
    busy_.push_back(peer);
  }
}

bool Sender::flush_notes(int peer, Flow& flow) {
  for (; !flow.notes.empty() && transport_.try_send(peer, flow.notes.front(), {}, 0, 0); ++fragments_) {
    flow.notes.pop_front();
  }
  return flow.notes.empty();
}

bool Sender::flush_pushes(Flow& flow) {
  while (flow.pushing != nullptr || (!flow.queued.empty() && !flow.held)) {
    if (flow.pushing == nullptr) {
      if (!open(*flow.queued.front())) {
        return false;
      }
      flow.pushing = &flow.queued.pop_front();
    }
    Send& send = *flow.pushing;
    while (send.sent < send.pushed) {
      if (!send_fragment(send, with_kind({}, Kind::more), send.pushed)) {
        return false;
      }
    }
    flow.pushing = nullptr;
    if (send.sent == send.buffer.size && (send.token == 0 || send.stage == Stage::matched)) {
      finish(send);
    }
  }
  return true;
}

std::uint32_t Sender::next_token(const Send& send) {
  const std::uint32_t mark = send.nonblocking && !verdicts_in_use_.all() ? contestable : 0;
  do {
    last_token_ = (last_token_ + 1) % contestable;
  } while (mark != 0 ? verdicts_in_use_[last_token_ % transport::verdict_count]
                     : last_token_ == 0 || offered_.find(last_token_) != nullptr);
  return last_token_ | mark;
}

void Sender::note_verdict(std::uint32_t token, bool in_use) {
  if ((token & contestable) != 0) {
    verdicts_in_use_[token % transport::verdict_count] = in_use;
  }
}

bool Sender::open(Send& send) {
  const std::size_t size = send.buffer.size;
  const bool small = static_cast<std::int64_t>(size) <= eager_limit_;
  if (small && !send.synchronous) {
    send.pushed = size;
    if (!send_fragment(send, with_kind(send.envelope, Kind::eager, size), size)) {
      return false;
    }
  } else {
    // A head start keeps both sides copying until the `go` is back. Behind other streams there is no such gap.
    const bool leads = eager_limit_ >= 0 && offered_.empty() && transport_.has_chunk(send.peer, send.fragment);
    send.pushed = small   ? size
                  : leads ? std::min<std::size_t>(size, Shm::largest_fragment / send.fragment * send.fragment)
                          : 0;
    // Describing a type takes time, which a sender that stays in the library can save.
    const bool shown = send.pushed < size && (send.nonblocking || send.buffer.layout == nullptr);
    const Offer offer{size, shown ? transport::Whereabouts::of(send.buffer) : transport::Whereabouts{},
                      next_token(send)};
    const Header header = with_kind(send.envelope, Kind::offer, send.pushed);
    if (!transport_.try_send(send.peer, header, bytes_of(&offer), 0, sizeof offer)) {
      return false;
    }
    ++fragments_;
    send.token = offer.token;
    offered_[send.token] = &send;
    note_verdict(send.token, true);
  }
  send.stage = Stage::opened;
  return true;
}

bool Sender::send_fragment(Send& send, const Header& header, std::size_t end) {
  std::size_t length = std::min<std::size_t>(end - send.sent, send.fragment);
  // What is pushed should go before the program leaves the library, and nothing may wait for a third rank.
  if (length > Shm::medium_fragment && (kind_of(header) == Kind::rest ? transport_.crowded_out(send.peer, length)
                                                                      : !transport_.has_chunk(send.peer, length))) {
    length = Shm::medium_fragment;
  }
  if (length <= Shm::medium_fragment && transport_.crowded_out(send.peer, length)) {
    length = Shm::small_fragment;
  }
  if (!transport_.try_send(send.peer, header, send.buffer, send.sent, length)) {
    return false;
  }
  send.sent += length;
  ++fragments_;
  return true;
}

void Sender::finish(Send& send, Stage stage) {
  if (send.token != 0) {
    offered_.erase(send.token);
    note_verdict(send.token, false);
  }
  send.stage = stage;
  send.join->arrive(ready_);
}

bool Sender::stalled() const {
  return std::any_of(busy_.begin(), busy_.end(), [&](int peer) { return !flows_[peer].empty(); });
}

bool Sender::depends_on(int peer) const {
  // A rank that is held by anyone may be part of a cycle of ranks that all send before they receive.
  bool found =
      std::any_of(busy_.begin(), busy_.end(), [&](int other) { return flows_[other].held && !flows_[other].empty(); });
  offered_.for_each([&](const Send* send) { found = found || (send->peer == peer && send->join->take_interest()); });
  return found;
}

void Sender::await_room() {
  for (const int peer : busy_) {
    transport_.await_room(peer);
  }
}

}  // namespace skein::engine
