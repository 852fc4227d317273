#pragma once

#include "p2p/p2p.h"

namespace skein::p2p {

/// A message that a matched probe has taken out of matching.
class Message : public Object<Message> {
 public:
  static constexpr Slot no_process_slot = 1;
  /// What a probe of `proc_null` finds.
  static Message& no_process();

  Context* context() const { return context_.get(); }

  /// Starts to receive the message, which can be done once.
  Request& receive(const Buffer& buffer, engine::Engine& engine) const;

 private:
  friend bool probe(Context&, int, int, bool, Status&, Ref<Message>*);

  Ref<Context> context_;
  engine::Arrival* arrival_ = nullptr;
};

/// Returns whether there is a message from `rank` with `tag`, waiting for one if `block`, and gives its status.
/// With `taken`, it also takes the message.
bool probe(Context& context, int rank, int tag, bool block, Status& status, Ref<Message>* taken = nullptr);

/// A probe that makes no progress.
bool is_waiting(const Context& context, int rank, int tag, Status& status);

}  // namespace skein::p2p
