#include "p2p/p2p.h"

#include "datatype/packed.h"

namespace skein::p2p {
namespace {

/// What a blocking call needs to outlive it.
struct Held {
  Held(const Context& on, const Buffer& first, const Buffer& second = {})
      : context(hold(&on)), types{hold(first.layout), hold(second.layout)} {}
  Ref<const Context> context;
  std::array<Ref<const Datatype>, 2> types;
};

/// Starts `message`, and waits for it and for whatever else `join` counts.
void receive_joined(const Context& context, const Incoming& message, engine::Join& join, Status& status) {
  engine::Receive receive;
  address(receive, context, message);
  if (message.rank != proc_null) {
    context.channel().start(receive, join);
  }
  context.engine().wait(context.channel(), join);
  status = receive.status;
  receive.check();
}

/// Owns the copy that a nonblocking replace sends from.
struct Replacement final : engine::Operation {
  explicit Replacement(const Buffer& original) : copy(original) {}
  void start(Request& /*request*/) override {}
  Packed copy;
};

}  // namespace

void send_and_wait(const Context& context, const Outgoing& message) {
  const Held held(context, message.buffer);
  engine::Send send = address(context, message, false);
  engine::Join join;
  context.channel().start(send, join);
  context.engine().wait(context.channel(), join);
  send.check();
}

[[gnu::flatten]] void receive(const Context& context, const Incoming& message, Status& status) {
  const Held held(context, message.buffer);
  engine::Join join;
  receive_joined(context, message, join, status);
}

[[gnu::flatten]] void exchange(const Context& context, const Outgoing& out, const Incoming& in, Status& status) {
  const Held held(context, out.buffer, in.buffer);
  engine::Join join;
  engine::Send send;
  send.stage = engine::Send::Stage::done;
  if (!try_send(context, out)) {
    send = address(context, out, false);
    context.channel().start(send, join);
  }
  receive_joined(context, in, join, status);
  send.check();
}

void replace(const Context& context, const Outgoing& out, const Incoming& in, Status& status) {
  const Held held(context, in.buffer);
  if (try_send(context, out)) {
    receive(context, in, status);
  } else {
    const Packed copy(out.buffer);
    exchange(context, {copy.buffer(), out.rank, out.tag}, in, status);
  }
}

Request& prepare(Context& context, const Outgoing& message, bool persistent) {
  Request& request = Request::make(context.channel(), &context, persistent);
  request.add(address(context, message));
  return request;
}

Request& start_send(Context& context, const Outgoing& message) {
  Request& request = prepare(context, message, false);
  request.start();
  return request;
}

Request& prepare_exchange(Context& context, const Outgoing& out, const Incoming& in) {
  Request& request = prepare(context, in, false);
  request.add(address(context, out));
  return request;
}

Request& prepare_replace(Context& context, const Outgoing& out, const Incoming& in) {
  auto replacement = std::make_unique<Replacement>(out.buffer);
  Request& request = prepare_exchange(context, {replacement->copy.buffer(), out.rank, out.tag}, in);
  request.add(std::move(replacement));
  return request;
}

}  // namespace skein::p2p
