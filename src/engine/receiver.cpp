#include "engine/receiver.h"

#include <cstring>
#include <new>

namespace skein::engine {
namespace {

/// A stream that has stood still for this long has a sender that is outside the library.
constexpr Clock::duration stalled_after = 200us;

/// How much is read from a sender's memory before looking whether it has come back.
constexpr std::size_t pull_step = 1 << 20;

}  // namespace

Receiver::Receiver(transport::Transport& transport, Sender& sender, Chain<Join>& ready,
                   const transport::Segment& segment, int peers, const Settings& settings)
    : transport_(transport),
      sender_(sender),
      ready_(ready),
      presences_(segment.presences()),
      may_pull_(settings.cross_memory != 0),
      throttle_(sender, peers, settings),
      flows_(peers) {}

void Receiver::start(Receive& receive, Join& join, Arrival& arrival) {
  join.expect();
  receive.join = &join;
  begin(receive, arrival.source, arrival.tag, arrival.status().bytes);
  if (arrival.offered) {
    accept(receive, arrival.peer, arrival.offer(), arrival.pushed);
  }
  if (arrival.received < arrival.pushed) {
    flows_[arrival.peer].aim(&receive, nullptr);
  }
  deliver(receive, 0, arrival.data(), arrival.received);
  discard(arrival);
}

void Receiver::cancel(Receive& receive) {
  if (std::exchange(receive.posted, false)) {
    receive.matcher->withdraw(receive);
    receive.status = {.cancelled = true};
    receive.join->arrive(ready_);
  }
}

void Receiver::abandon(const std::vector<bool>& lost, int own, bool all) {
  for (Receive* receive : directory_.stranded(lost, own, all)) {
    receive->matcher->withdraw(*receive);
    begin(*receive, receive->source, receive->tag, 0);
    fail(*receive);
  }
  for (std::size_t peer = 0; peer < flows_.size(); ++peer) {
    Flow& flow = flows_[peer];
    while (lost[peer] && !flow.landings.empty()) {
      flow.receive = flow.receive == flow.landings.front() ? nullptr : flow.receive;
      fail(end_landing(flow, *flow.landings.front()));
    }
    while (lost[peer] && (flow.receive != nullptr || !flow.streams.empty())) {
      fail(flow.receive != nullptr ? *std::exchange(flow.receive, nullptr) : *flow.streams.front());
    }
  }
}

void Receiver::fail(Receive& receive) {
  receive.status.error = Errc::proc_aborted;
  finish(receive);
}

bool Receiver::stands(int peer, const Offer& offer, Verdict wish) {
  return (offer.token & contestable) == 0 ||
         transport_.shm().settle(transport_.position(peer), offer.token, wish) != Verdict::cancelled;
}

Arrival* Receiver::find(const Receive& receive, Verdict wish) {
  while (Arrival* arrival = receive.matcher->find_arrival(receive.source, receive.tag)) {
    if (!arrival->offered || stands(arrival->peer, arrival->offer(), wish)) {
      return arrival;
    }
    drop(*receive.matcher, *arrival);
  }
  return nullptr;
}

Arrival* Receiver::probe(const Receive& receive, bool wanted) {
  Arrival* arrival = find(receive, wanted ? Verdict::matched : Verdict::open);
  if (arrival == nullptr) {
    throttle_.probed(receive.peer);
  }
  return arrival;
}

void Receiver::write_with_care(const Receive& receive, std::size_t offset, const std::byte* data, std::size_t length) {
  if (offset >= receive.buffer.size) {
    return;
  }
  length = std::min(length, receive.buffer.size - offset);
  if (const Fold* fold = receive.fold) {
    const std::byte* local = fold->local + offset;
    fold->reduce(fold->local_first ? local : data, fold->local_first ? data : local, receive.buffer.data + offset,
                 static_cast<std::int64_t>(length >> std::countr_zero(fold->element)));
  } else {
    receive.buffer.write(offset, data, length);
  }
}

bool Receiver::take_other(const Fragment& fragment) {
  const Header& header = fragment.header;
  switch (kind_of(header)) {
    case Kind::offer:
      return take_offer(fragment);
    case Kind::more:
      return take_more(fragment);
    case Kind::rest: {
      Flow& flow = flows_[fragment.peer];
      Receive* receive = flow.streams.front();
      flow.moved = true;
      // What has been pulled from the sender's memory meanwhile is not needed again.
      return receive == nullptr || receive->token != token_in(header) ||
             header.context + fragment.length <= receive->received ||
             deliver(*receive, header.context, fragment.data, fragment.length);
    }
    case Kind::landed:
      take_landed(flows_[fragment.peer], header);
      return true;
    case Kind::revoke:
      revoke(fragment);
      return true;
    default:
      sender_.hear(fragment.peer, header);
      return true;
  }
}

bool Receiver::take_warily(const Fragment& fragment) {
  if (!is_plausible(fragment)) {
    transport::fail_garbled(fragment.peer);
  }
  return take(fragment);
}

bool Receiver::is_plausible(const Fragment& fragment) {
  const Header& header = fragment.header;
  Flow& flow = flows_[fragment.peer];
  const bool addressed = header.source != any_source && header.tag != any_tag;
  switch (kind_of(header)) {
    case Kind::eager:
      flow.unpushed = header.size() - fragment.length;
      return addressed && fragment.length <= header.size();
    case Kind::offer: {
      const Offer offer = fragment.length == sizeof offer ? transport::packet::read<Offer>(fragment.data) : Offer{};
      flow.unpushed = header.size();
      return addressed && offer.token != 0 && offer.token < contestable && header.size() <= offer.size &&
             offer.where.address == 0;
    }
    case Kind::more:
      return fragment.length > 0 && fragment.length <= std::exchange(flow.unpushed, flow.unpushed - fragment.length);
    case Kind::rest: {
      const Receive* receive = flow.streams.front();  // There is none if it has been abandoned.
      return receive == nullptr || (header.context == receive->received && flow.unpushed == 0 &&
                                    fragment.length <= receive->size - receive->received);
    }
    case Kind::go:
    case Kind::revoked:
      return sender_.awaits_answer(fragment.peer, token_in(header));
    case Kind::shipped:
    case Kind::landed:
      return fragment.data == nullptr;  // No packet brought it.
    default:
      return kind_of(header) == Kind::revoke || kind_of(header) == Kind::hold || kind_of(header) == Kind::resume;
  }
}

void Receiver::take_landed(Flow& flow, const Header& header) {
  Receive* receive = flow.landings.front();
  while (receive != nullptr && receive->token != token_in(header)) {
    receive = Chain<Receive>::after(*receive);
  }
  if (receive != nullptr) {
    // The body may have overtaken what was pushed, which is now all that is left to come.
    end_landing(flow, *receive).size = header.context;
    if (receive->received == receive->size) {
      flow.receive = flow.receive == receive ? nullptr : flow.receive;
      finish(*receive);
    }
  }
}

Receive& Receiver::end_landing(Flow& flow, Receive& receive) {
  flow.landings.erase(receive);
  receive.token = 0;
  return receive;
}

bool Receiver::take_offer(const Fragment& fragment) {
  const Header& header = fragment.header;
  Offer offer;
  std::memcpy(&offer, fragment.data, sizeof offer);
  Matcher& matcher = directory_.matcher_of(header.context);
  Receive* receive = matcher.find_receive(header.source, header.tag);
  if (receive == nullptr || !stands(fragment.peer, offer, Verdict::matched)) {
    keep(matcher, {fragment.peer, header, nullptr, 0}, &offer);
    return true;
  }
  matcher.withdraw(*receive);
  begin(*receive, header.source, header.tag, offer.size);
  flows_[fragment.peer].aim(header.size() > 0 ? receive : nullptr, nullptr);
  accept(*receive, fragment.peer, offer, header.size());
  return deliver(*receive, 0, nullptr, 0);
}

bool Receiver::take_more(const Fragment& fragment) {
  Flow& flow = flows_[fragment.peer];
  flow.moved = true;
  if (Receive* receive = flow.receive) {
    flow.receive = receive->received + fragment.length < receive->size ? receive : nullptr;
    return deliver(*receive, receive->received, fragment.data, fragment.length);
  }
  if (Arrival* arrival = flow.arrival) {
    std::memcpy(arrival->data() + arrival->received, fragment.data, fragment.length);
    arrival->received += fragment.length;
  }
  return true;
}

void Receiver::revoke(const Fragment& fragment) {
  Matcher& matcher = directory_.matcher_of(fragment.header.context);
  if (Arrival* arrival = matcher.find_offer(fragment.peer, token_in(fragment.header))) {
    drop(matcher, *arrival);
  }
}

void Receiver::drop(Matcher& matcher, Arrival& arrival) {
  sender_.tell(arrival.peer, about(arrival.offer().token, Kind::revoked));
  matcher.remove(arrival);
  discard(arrival);
}

void Receiver::keep(Matcher& matcher, const Fragment& fragment, const Offer* offer) {
  const Header& header = fragment.header;
  const std::size_t footprint = Arrival::footprint(offer != nullptr, header.size());
  Arrival& arrival = *new (::operator new(footprint)) Arrival;
  arrival.source = header.source;
  arrival.tag = header.tag;
  arrival.peer = fragment.peer;
  arrival.signature = header.signature;
  arrival.pushed = header.size();
  arrival.received = fragment.length;
  arrival.offered = offer != nullptr;
  if (offer != nullptr) {
    arrival.offer() = *offer;
  }
  copy_bytes(arrival.data(), fragment.data, fragment.length);
  flows_[fragment.peer].aim(nullptr, &arrival);
  matcher.add(arrival);
  throttle_.add(fragment.peer, footprint);
}

void Receiver::discard(Arrival& arrival) {
  Flow& flow = flows_[arrival.peer];
  flow.arrival = flow.arrival == &arrival ? nullptr : flow.arrival;
  throttle_.remove(arrival.peer, Arrival::footprint(arrival.offered, arrival.pushed));
  ::operator delete(&arrival);
}

void Receiver::accept(Receive& receive, int peer, const Offer& offer, std::size_t pushed) {
  Flow& flow = flows_[peer];
  const Buffer& body = receive.buffer;
  if (pushed < offer.size && offer.lent != 0 && offer.size <= body.size && body.layout == nullptr &&
      receive.fold == nullptr) {
    flow.landings.push_back(receive);
    receive.token = offer.token;
    return transport_.fabric()->fetch(peer, offer.token, pushed, {body.data + pushed, offer.size - pushed},
                                      about(offer.token, Kind::landed, pushed));
  }
  if (pushed < offer.size) {
    if (flow.streams.empty()) {
      streaming_.push_back(peer);
      flow.moved = true;
    }
    flow.streams.push_back(receive);
    receive.token = offer.token;
    receive.sender = peer;
    receive.where = offer.where;
  }
  sender_.tell(peer, about(offer.token, Kind::go));
}

void Receiver::end_stream(Receive& receive) {
  Flow& flow = flows_[receive.sender];
  flow.streams.erase(receive);
  flow.receive = flow.receive == &receive ? nullptr : flow.receive;
  flow.pulled = nullptr;
  if (flow.streams.empty()) {
    std::erase(streaming_, receive.sender);
  }
}

bool Receiver::review_streams() {
  const Clock::time_point now = Clock::now();
  for (const int peer : streaming_) {
    Flow& flow = flows_[peer];
    if (std::exchange(flow.moved, false)) {
      flow.moved_at = now;
    } else if (may_pull_ && flow.readable && now - flow.moved_at > stalled_after && pull(peer, *flow.streams.front())) {
      return true;
    }
  }
  return false;
}

bool Receiver::pull(int peer, Receive& receive) {
  // Bytes read here may prove stale and be written again, which a fold would count twice.
  if (receive.where.address == 0 || receive.fold != nullptr) {
    return false;
  }
  Flow& flow = flows_[peer];
  const std::size_t offset = std::min(receive.received, receive.status.bytes);
  const Buffer part = receive.buffer.slice(offset, std::min(receive.status.bytes - offset, pull_step));
  std::vector<std::byte> packed(part.layout != nullptr ? part.size : 0);
  std::byte* to = packed.empty() ? part.data : packed.data();
  const auto drained = [&] { return transport_.shm().drained(transport_.position(peer)); };
  if (flow.pulled == nullptr) {
    flow.pulled = std::make_unique<transport::RemoteBuffer>(presences_[transport_.position(peer)], receive.where);
  }
  flow.readable = flow.pulled->read(offset, {to, part.size}, drained);
  // If the sender has sent anything since, it may have finished and reused its buffer. Its fragments then decide.
  if (!drained()) {
    flow.readable = true;
    return false;
  }
  if (!flow.readable) {
    return false;
  }
  part.write(0, packed.data(), packed.size());
  flow.receive = flow.receive == &receive ? nullptr : flow.receive;
  receive.received = offset + part.size;
  if (receive.received == receive.status.bytes) {
    sender_.tell(peer, about(receive.token, Kind::pulled));
    finish(receive);
  }
  return true;
}

}  // namespace skein::engine
