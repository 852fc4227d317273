#include "coll/run.h"

#include <bit>

#include "coll/choice.h"

namespace skein::coll {

Premises::Premises(const Context& context)
    : rules(rules_for(context)), layout(&context.local_addresses(), context.rank(), rules), blocking(rules.made) {}

Buffer Run::snapshot(const Buffer& buffer) {
  const Buffer copy{round_memory_.allocate(buffer.size), buffer.size};
  buffer.read(0, copy.data, copy.size);
  return copy;
}

[[gnu::flatten]] bool Run::send(int peer, const Buffer& buffer) {
  note(Entry::sent, peer, buffer.size);
  if (context_.channel().try_at_once(peer, envelope_, buffer)) {
    return true;
  }
  auto& send = round_memory_.make<engine::Send>();
  send = {envelope_, buffer, peer, false};
  context_.channel().start(send, join_);
  return join_.done();
}

[[gnu::flatten]] Run::Awaited& Run::await(int peer, const Buffer& buffer, const engine::Fold* fold) {
  note(Entry::received, peer, buffer.size);
  auto& awaited = round_memory_.make<Awaited>();
  engine::Receive& receive = awaited.receive;
  receive.matcher = &context_.matcher(true);
  receive.source = peer;
  receive.tag = envelope_.tag;
  receive.peer = peer;
  receive.buffer = buffer;
  receive.fold = fold;
  awaited.length = nullptr;
  awaited.deferred = nullptr;
  awaited_.push_back(awaited);
  context_.channel().start(receive, join_);
  return awaited;
}

void Run::receive(int peer, const Buffer& buffer, std::size_t* length) {
  await(peer, buffer, nullptr).length = length;
}

void Run::fold(int peer, const Reduction& reduction, const void* local, void* out, bool local_first, bool out_is_free) {
  const Datatype& type = *reduction.type;
  const auto element = static_cast<std::size_t>(type.size());
  // A program's own operation may call MPI, so it never runs inside the engine.
  if (out_is_free && reduction.predefined && type.predefined() && type.size() == type.extent() &&
      std::has_single_bit(element)) {
    await(peer, reduction.buffer(out),
          new (round_memory_.allocate(sizeof(engine::Fold)))
              engine::Fold{reduction.reduce, static_cast<const std::byte*>(local), element, local_first});
    return;
  }
  void* incoming = room_for(reduction, round_memory_);
  const auto* deferred = new (round_memory_.allocate(sizeof(Reduction))) Reduction(reduction);
  Awaited& awaited = await(peer, reduction.buffer(incoming), nullptr);
  awaited.deferred = deferred;
  awaited.left = local_first ? local : incoming;
  awaited.right = local_first ? incoming : local;
  awaited.out = out;
}

void Run::record(const Entry& entry) const {
  ledger->push_back(entry);
}

void Run::copy(const Buffer& from, const Buffer& to) {
  if (from.size > to.size) {
    truncated_ = {from.size, to.size};
  }
  if (from.data != to.data || from.layout != to.layout || from.skipped != to.skipped) {
    copy_stream(from, to, std::min(from.size, to.size));
  }
}

void Run::end_round() {
  bool lost = context_.channel().broken();
  note(Entry::round);
  while (!awaited_.empty()) {
    const Awaited& awaited = awaited_.pop_front();
    if (awaited.receive.status.error != Errc::success) [[unlikely]] {
      lost = lost || awaited.receive.status.error == Errc::proc_aborted;
      truncated_ = {awaited.receive.size, awaited.receive.buffer.size};
    }
    if (awaited.length != nullptr) {
      *awaited.length = awaited.receive.status.bytes;
    }
    if (awaited.deferred != nullptr) {
      awaited.deferred->reduce(awaited.left, awaited.right, awaited.out, awaited.deferred->count);
    }
  }
  round_memory_.reset();
  if (lost) [[unlikely]] {
    engine::fail_lost();  // Going on would pass garbage to others.
  }
}

}  // namespace skein::coll
