#include "p2p/buffered.h"

namespace skein::p2p {
namespace {

class BufferedSend final : public engine::Operation {
 public:
  BufferedSend(const Outgoing& message, SendBuffer& (*choose)(Context&))
      : message_(message), type_(message.buffer.layout), choose_(choose) {}

  void start(Request& request) override { choose_(*request.context()).send(*request.context(), message_); }

 private:
  Outgoing message_;
  Ref<const Datatype> type_;
  SendBuffer& (*choose_)(Context&);
};

}  // namespace

SendBuffer::Copy::Copy(SendBuffer& buffer, Context& on, const Outgoing& message)
    : owner(buffer),
      context(&on),
      packed(message.buffer),
      send(address(on, {packed.buffer(), message.rank, message.tag})) {}

void SendBuffer::attach(const Attachment& attachment) {
  const Locked locked(lock_);
  if (attached()) {
    fail(Errc::buffer, "a buffer is attached already");
  }
  attachment_ = attachment;
}

void SendBuffer::flush(engine::Engine& engine) {
  Request& request = start_flush(engine);
  engine.wait(request.channel(), request.join());
  request.free();
}

SendBuffer::Attachment SendBuffer::detach(engine::Engine& engine) {
  flush(engine);
  const Locked locked(lock_);
  return std::exchange(attachment_, std::nullopt).value_or(Attachment{});
}

bool SendBuffer::has_room(std::size_t bytes) {
  const Locked locked(lock_);
  return attached() && (attachment_->automatic || used_ + bytes <= attachment_->size);
}

void SendBuffer::require_room(std::size_t bytes) {
  const Locked locked(lock_);
  if (!attached()) {
    fail(Errc::buffer, "no buffer is attached for a buffered send of {} bytes", bytes);
  }
  std::size_t used = 0;
  for (const Copy& copy : copies_) {
    used += copy.join.done() ? 0 : copy.packed.buffer().size;  // Another thread may be about to release it.
  }
  if (!attachment_->automatic && used + bytes > attachment_->size) {
    fail(Errc::buffer, "the message has {} bytes, but {} of the attached buffer's {} are in use", bytes, used,
         attachment_->size);
  }
}

void SendBuffer::send(Context& context, const Outgoing& message) {
  const std::size_t bytes = message.buffer.size;
  if (message.rank == proc_null) {
    return;
  }
  while (!has_room(bytes)) {
    if (!context.engine().progress_everywhere()) {
      require_room(bytes);
      break;
    }
  }
  if (try_send(context, message)) {
    return;
  }
  std::list<Copy> single;
  Copy& copy = single.emplace_back(*this, context, message);
  copy.place = single.begin();
  {
    const Locked locked(lock_);
    used_ += bytes;
    copies_.splice(copies_.end(), single);
  }
  context.orphans.add(1);
  context.channel().start(copy.send, copy.join);
  const auto gone = [](void* sent) { static_cast<Copy*>(sent)->owner.release(*static_cast<Copy*>(sent)); };
  if (!context.channel().when_done(copy.join, gone, &copy)) {
    release(copy);
  }
}

void SendBuffer::release(Copy& copy) {
  std::list<Copy> single;
  {
    const Locked locked(lock_);
    used_ -= copy.send.buffer.size;
    single.splice(single.end(), copies_, copy.place);
  }
  copy.context->orphans.add(-1);
  for (Request* request : copy.flushes) {
    request->channel().arrive(request->join());
  }
}

Request& SendBuffer::start_flush(engine::Engine& engine) {
  Request& request = Request::make(engine.channel(), nullptr, false);
  request.start();
  const Locked locked(lock_);
  for (Copy& copy : copies_) {
    copy.flushes.push_back(&request);
    request.channel().expect(request.join());
  }
  return request;
}

Request& prepare_buffered(Context& context, const Outgoing& message, SendBuffer& (*choose)(Context&)) {
  Request& request = Request::make(context.channel(), &context, true);
  request.add(std::make_unique<BufferedSend>(message, choose));
  return request;
}

}  // namespace skein::p2p
