#include "p2p/probe.h"

namespace skein::p2p {

Message& Message::no_process() {
  static auto& message = make_predefined<Message>(no_process_slot);
  return message;
}

Request& Message::receive(const Buffer& buffer, engine::Engine& engine) const {
  if (arrival_ != nullptr) {
    Request& request = prepare(*context_, Incoming{buffer, arrival_->source, arrival_->tag}, false);
    request.start(arrival_);
    return request;
  }
  Request& request = Request::make(engine.channel(), nullptr, false);
  request.add_receive({}).from_nobody();
  request.start();
  return request;
}

bool is_waiting(const Context& context, int rank, int tag, Status& status) {
  engine::Receive pattern;
  address(pattern, context, {{}, rank, tag});
  const bool found = context.channel().probe(pattern, nullptr, false);
  status = found ? pattern.status : status;
  return found;
}

bool probe(Context& context, int rank, int tag, bool block, Status& status, Ref<Message>* taken) {
  const auto held = hold(&context);
  engine::Receive pattern;
  address(pattern, context, {{}, rank, tag});
  engine::Arrival* arrival = nullptr;
  const auto found = [&] {
    return rank == proc_null || context.channel().probe(pattern, taken != nullptr ? &arrival : nullptr, block);
  };
  if (block) {
    context.engine().wait_until(context.channel(), found);
  } else if (!context.engine().test(context.channel(), found)) {
    return false;
  }
  pattern.check();
  status = pattern.status;
  if (arrival != nullptr) {
    *taken = make<Message>();
    (*taken)->context_ = &context;
    (*taken)->arrival_ = arrival;
  } else if (taken != nullptr) {
    *taken = &Message::no_process();
  }
  return true;
}

}  // namespace skein::p2p
