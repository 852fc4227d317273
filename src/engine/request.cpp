#include "engine/request.h"

namespace skein::engine {

void Request::predefine(Channel& channel) {
  auto* request = new Request;
  request->slot_ = completed_slot;
  request->channel_ = &channel;
  request->held_ = request->active_ = true;
  registry_.show(completed_slot, request);
}

Request& Request::create(Channel& channel) {
  if (channel.joined()) {  // These come and go, so they borrow.
    Request& request = take_spare(channel.engine().channel());
    request.channel_ = &channel;
    request.next_spare_ = nullptr;
    return request;
  }
  auto request = std::make_unique<Request>();
  request->channel_ = &channel;
  request->slot_ = registry_.take();
  registry_.show(request->slot_, request.get());
  return *request.release();
}

void Request::move_spares(Channel& from, Channel& to) {
  const Locked locked(to.lock_);
  while (Request* request = from.spare_requests_) {
    from.spare_requests_ = request->next_spare_;
    request->channel_ = &to;
    request->next_spare_ = std::exchange(to.spare_requests_, request);
  }
}

[[gnu::flatten]] void Request::start_others() {
  if (sends_) {
    send_.stage = Send::Stage::done;
    if (send_.peer != proc_null &&
        (send_.synchronous || !channel_->try_at_once(send_.peer, send_.envelope, send_.buffer))) {
      channel_->start(send_, join_);
    }
  }
  if (operation_ != nullptr) {
    operation_->start(*this);
  }
}

void Request::cancel() {
  if (operation_ != nullptr) {
    operation_->cancel(*this);
  } else if (active_ && sends_ != receives_) {  // Half of an exchange cannot be cancelled.
    sends_ ? channel_->cancel(send_) : channel_->cancel(receive_);
  }
}

void Request::finish() {
  std::unique_lock locked(channel_->lock_);
  const bool freed = join_.then == end_later;
  join_.then = freed ? nullptr : join_.then;
  join_.arrive(channel_->ready_);
  Engine& engine = channel_->engine();
  locked.unlock();
  engine.wake_other_threads();
  if (freed) {
    end_later(this);
  }
}

void Request::free() {
  if (slot_ == completed_slot) {
    return;
  }
  persistent_ = held_ = false;
  count_orphan(1);
  if (!channel_->when_done(join_, end_later, this)) {
    end_later(this);
  }
}

void Request::leave_send_buffer() {
  if (active_ && sends_) {
    send_copy_ = channel_->leave_buffer(send_);
  }
}

void Request::end_later(void* request) {
  auto& freed = *static_cast<Request*>(request);
  freed.send_copy_ = nullptr;
  freed.count_orphan(-1);
  freed.end();
}

void Request::report_more(Status& status) {
  try {
    if (receives_) {
      receive_.check();
    }
    if (sends_) {
      send_.check();
    }
    if (operation_ != nullptr) {
      operation_->report(*this, status);
    }
  } catch (const Error& error) {
    throw RequestError(error, context());
  }
}

void Request::retire() {
  const Errc code = std::exchange(operation_, nullptr)->retire();
  recycle();
  if (code != Errc::success) {
    fail(code, "a generalized request's free function failed");
  }
}

}  // namespace skein::engine
