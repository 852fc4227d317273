#pragma once

#include "engine/request.h"

// Ranks and tags here are valid, and any rank may be `proc_null`.
namespace skein::p2p {

using engine::Context;
using engine::Request;
using engine::Status;

/// A message to be sent.
struct Outgoing {
  Buffer buffer;
  int rank;
  int tag;
  bool synchronous = false;
};

/// A message to be received. Its rank and tag may be wildcards.
struct Incoming {
  Buffer buffer;
  int rank;
  int tag;
};

inline int address_of(const Context& context, int rank) {
  return rank < 0 ? rank : context.peer_addresses().process(rank);
}

inline engine::Header envelope_of(const Context& context, int tag) {
  return {.context = context.id().value, .source = context.rank(), .tag = tag};
}

inline engine::Send address(const Context& context, const Outgoing& message, bool nonblocking = true) {
  return {envelope_of(context, message.tag), message.buffer, address_of(context, message.rank), message.synchronous,
          nonblocking};
}

inline void address(engine::Receive& receive, const Context& context, const Incoming& message) {
  receive.matcher = &context.matcher();
  receive.source = message.rank;
  receive.tag = message.tag;
  receive.peer = address_of(context, message.rank);
  receive.buffer = message.buffer;
  receive.fold = nullptr;
  if (message.rank == proc_null) [[unlikely]] {
    receive.from_nobody();
  }
}

/// Sends `message` if that takes no waiting, and returns whether it did.
inline bool try_send(const Context& context, const Outgoing& message) {
  return message.rank == proc_null ||
         (!message.synchronous && context.channel().try_at_once(context.peer_addresses().process(message.rank),
                                                                envelope_of(context, message.tag), message.buffer));
}

/// The rest of `send`, and of a nonblocking one.
Request& start_send(Context& context, const Outgoing& message);
void send_and_wait(const Context& context, const Outgoing& message);

inline void send(const Context& context, const Outgoing& message) {
  if (!try_send(context, message)) {
    send_and_wait(context, Outgoing{message});  // A copy, so that the short cut keeps the message in registers.
  }
}

/// Sends data that never changes, with no waiting and nothing to complete.
inline void send_and_forget(Context& context, const Outgoing& message) {
  if (!try_send(context, message)) {
    start_send(context, message).free();
  }
}

// These fill in `status`, and then throw if the message was truncated.
void receive(const Context& context, const Incoming& message, Status& status);
void exchange(const Context& context, const Outgoing& out, const Incoming& in, Status& status);
/// An exchange in which both name the same buffer.
void replace(const Context& context, const Outgoing& out, const Incoming& in, Status& status);

// These make requests that have yet to be started.
Request& prepare(Context& context, const Outgoing& message, bool persistent);

inline Request& prepare(Context& context, const Incoming& message, bool persistent) {
  Request& request = Request::make(context.channel(), &context, persistent);
  address(request.add_receive(message.buffer), context, message);
  return request;
}

Request& prepare_exchange(Context& context, const Outgoing& out, const Incoming& in);
Request& prepare_replace(Context& context, const Outgoing& out, const Incoming& in);

}  // namespace skein::p2p
