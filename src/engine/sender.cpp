#include "engine/sender.h"

#include <algorithm>

namespace skein::engine {
namespace {

using Stage = Send::Stage;
using transport::Pace;
using transport::Shm;

/// A stream pauses after this many fragments, so that the rank gets to receive too.
constexpr int stream_turn = 16;

}  // namespace

Sender::Sender(transport::Transport& transport, Chain<Join>& ready, const transport::Members& members,
               const Settings& settings)
    : transport_(transport),
      ready_(ready),
      eager_limit_(settings.eager_limit),
      at_once_limit_(std::min<std::int64_t>(eager_limit_, Shm::medium_fragment)),
      one_node_limit_(transport.fabric() == nullptr ? at_once_limit_ : -1),
      flows_(members.size()),
      own_(transport.position(members.own)) {}

bool Sender::try_among_nodes(int peer, const Header& envelope, const Buffer& buffer) {
  return static_cast<std::int64_t>(buffer.size) <= at_once_limit_ && !flows_[peer].busy &&
         transport_.try_send(peer, with_kind(envelope, Kind::eager, buffer.size), buffer, 0, buffer.size,
                             Pace::at_once);
}

void Sender::start(Send& send, Join& join) {
  join.expect();
  send.join = &join;
  send.stage = Stage::queued;
  send.sent = 0;
  send.copy = nullptr;
  send.fragment = transport_.fragment_length(send.peer, send.buffer);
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
    } else if (transport_.shm().settle(own_, send.token, Shm::Verdict::cancelled) == Shm::Verdict::cancelled) {
      withdraw(send, Stage::cancelled);
      note_verdict(token_in(revocation), true);  // Until the receiver has seen this one.
      tell(peer, revocation);
    }
  }
}

std::unique_ptr<Packed> Sender::leave_buffer(Send& send) const {
  if (send.stage > Stage::matched || transport_.remote(send.peer) ||
      static_cast<std::int64_t>(send.buffer.size) <= eager_limit_) {
    return nullptr;
  }
  auto copy = std::make_unique<Packed>(send.buffer);
  send.copy = copy->buffer().data;
  return copy;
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
    } else if (kind == Kind::shipped) {
      send.stage = Stage::shipped;
      if (flow.pushing != &send) {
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

bool Sender::awaits_answer(int peer, std::uint32_t token) {
  Send** found = offered_.find(token);
  return token != 0 && (found == nullptr || ((*found)->peer == peer && (*found)->stage == Stage::opened));
}

bool Sender::advance_busy() {
  const std::uint64_t before = fragments_;
  std::erase_if(busy_, [&](int peer) {
    Flow& flow = flows_[peer];
    if (!flow.batched.empty() && !transport_.has_batch(peer)) {
      for (; !flow.batched.empty(); ++fragments_) {
        finish(flow.batched.pop_front());
      }
    }
    flush(peer);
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
    if (send.token == 0 && transport_.has_batch(send.peer)) {
      flow.batched.push_back(send);
    } else if (send.token == 0 || send.stage == (send.sent == send.buffer.size ? Stage::matched : Stage::shipped)) {
      finish(send);
    }
  }
  return true;
}

std::uint32_t Sender::next_token(const Send& send) {
  const std::uint32_t mark =
      send.nonblocking && !transport_.remote(send.peer) && !verdicts_in_use_.all() ? contestable : 0;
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
  // A head start keeps both sides copying until the `go` is back. Behind other streams there is no such gap.
  const bool leads = !small && eager_limit_ >= 0 && offered_.empty() && transport_.has_room(send.peer, send.fragment);
  send.pushed = small ? size : leads ? transport_.head_start(send.peer, size, send.fragment) : 0;
  const bool eager = small && !send.synchronous;
  if (!(eager ? send_fragment(send, with_kind(send.envelope, Kind::eager, size), size) : offer(send))) {
    return false;
  }
  send.stage = Stage::opened;
  return true;
}

bool Sender::offer(Send& send) {
  const Buffer& body = send.buffer;
  Offer offer{.size = body.size, .token = next_token(send)};
  if (send.pushed < body.size && transport_.remote(send.peer)) {
    offer.lent = body.layout == nullptr;
  } else if (send.pushed < body.size && (send.nonblocking || body.layout == nullptr)) {
    // Describing a type takes time, which a sender that stays in the library can save.
    offer.where = transport::Whereabouts::of(body);
  }
  if (offer.lent != 0) {
    transport_.fabric()->lend(send.peer, offer.token, {body.data, body.size}, about(offer.token, Kind::shipped));
  }
  const Header header = with_kind(send.envelope, Kind::offer, send.pushed);
  // An offer whose answer is needed for the rest goes ahead by itself.
  const bool whole = send.pushed == body.size && body.size > 0;
  if (!transport_.try_send(send.peer, header, bytes_of(&offer), 0, sizeof offer,
                           whole ? Pace::with_next : Pace::soon)) {
    take_back(send.peer, offer.token);
    return false;
  }
  ++fragments_;
  send.token = offer.token;
  offered_[send.token] = &send;
  note_verdict(send.token, true);
  return true;
}

void Sender::take_back(int peer, std::uint32_t token) {
  if (transport_.remote(peer)) {
    transport_.fabric()->take_back(token);
  }
}

bool Sender::send_fragment(Send& send, const Header& header, std::size_t end) {
  // What is pushed should go before the program leaves the library.
  const std::size_t length = transport_.fitting(send.peer, std::min<std::size_t>(end - send.sent, send.fragment),
                                                kind_of(header) != Kind::rest);
  const Buffer source = send.copy != nullptr ? Buffer{send.copy, send.buffer.size} : send.buffer;
  if (!transport_.try_send(send.peer, header, source, send.sent, length)) {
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
    take_back(send.peer, send.token);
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
