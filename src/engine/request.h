#pragma once

#include <memory>

#include "datatype/datatype.h"
#include "engine/context.h"

namespace skein::engine {

/// What a request does when that is more than a plain send or receive. Whatever it starts counts in the request's join.
class Operation {
 public:
  virtual ~Operation() = default;
  virtual void start(Request& request) = 0;
  virtual void cancel(Request& /*request*/) {}
  /// Fills in the status of a finished operation. Throws if it failed.
  virtual void report(Request& /*request*/, Status& /*status*/) {}
  /// Runs when the request has been freed, and returns an error code.
  virtual Errc retire() { return Errc::success; }
};

/// The failure of a request. It outlives the request, and knows whose error handler to go to.
class RequestError : public Error {
 public:
  RequestError(const Error& error, Context* on) : Error(error), context(on) {}
  Ref<Context> context;
};

/// A nonblocking or persistent operation, as a program holds it. Requests are recycled and keep their slots for good.
class Request {
 public:
  /// The slot of a request that is always complete, which every send that went out at once shares.
  static constexpr Slot completed_slot = 1;
  static void predefine(Channel& channel);

  /// Null unless the program holds a request in `slot`.
  static Request* find(std::uint64_t slot) {
    Request* request = find_even_if_freed(slot);
    return request != nullptr && request->held_ ? request : nullptr;
  }
  static Request* find_even_if_freed(std::uint64_t slot) { return static_cast<Request*>(registry_.find(slot)); }

  /// Takes back the recycled requests of a joined channel that is going.
  static void move_spares(Channel& from, Channel& to);

  /// A request with nothing to do yet. It keeps `context`, if there is one, alive.
  static Request& make(Channel& channel, Context* context, bool persistent) {
    Request& request = take_spare(channel);
    request.context_ = context;
    request.persistent_ = persistent;
    request.held_ = true;
    request.join_.note(Join::none);
    request.active_ = request.sends_ = request.receives_ = false;
    return request;
  }

  // Give the request its work. The types of the buffers are kept alive.
  void add(const Send& message) {
    send_ = message;
    send_type_ = message.buffer.layout;
    sends_ = true;
  }
  Receive& add_receive(const Buffer& buffer) {
    receive_type_ = buffer.layout;
    receives_ = true;
    return receive_;
  }
  void add(std::unique_ptr<Operation> operation) { operation_ = std::move(operation); }

  Slot slot() const { return slot_; }
  Channel& channel() const { return *channel_; }
  Context* context() const { return context_.get(); }
  Operation* operation() const { return operation_.get(); }
  Join& join() { return join_; }
  bool persistent() const { return persistent_; }
  bool active() const { return active_; }
  bool done() const { return join_.done(); }
  /// The same, when it is the program that asks.
  bool test() {
    if (done()) {
      return true;
    }
    join_.note(Join::tested);
    return false;
  }

  /// Starts the work. With `matched`, the receive takes that message.
  void start(Arrival* matched = nullptr) {
    if (receives_ && receive_.source != proc_null) {
      matched != nullptr ? channel_->start(receive_, join_, *matched) : channel_->start(receive_, join_);
    }
    if (sends_ || operation_ != nullptr) {
      start_others();
    }
    active_ = true;
  }

  void cancel();
  /// Ends a request whose only work the program does. If the request was freed meanwhile, it goes now.
  void finish();

  /// Fills in the status of a request that is done. Throws a `RequestError` if the operation failed.
  void report(Status& status) {
    if (receives_) {
      status = receive_.status;
    } else if (sends_) {
      status.cancelled = send_.stage == Send::Stage::cancelled;
    }
    if (operation_ != nullptr || status.error != Errc::success || (sends_ && send_.stage == Send::Stage::failed)) {
      report_more(status);
    }
  }

  /// Reports, and then makes the request inactive if it is persistent, and frees it if not, even if it failed.
  void complete(Status& status) {
    try {
      report(status);
    } catch (...) {
      end();  // If this fails too, the later error is the one that counts.
      throw;
    }
    end();
  }

  /// Takes the request from the program. Work that is under way goes on.
  void free();
  /// Comes before `free` if the send's buffer is the program's. That may go as soon as the program learns that the
  /// message has been received, which a receiver that pulls it can tell before this sender has heard.
  void leave_send_buffer();

 private:
  static Request& take_spare(Channel& channel) {
    const Locked locked(channel.lock_);
    Request& request = channel.spare_requests_ != nullptr ? *channel.spare_requests_ : create(channel);
    channel.spare_requests_ = request.next_spare_;
    return request;
  }
  static Request& create(Channel& channel);
  void start_others();
  void report_more(Status& status);
  void retire();
  void count_orphan(int change) {
    if (context_) {
      context_->orphans.add(change);
    }
  }
  static void end_later(void* request);

  void end() {
    if (persistent_) {
      active_ = false;
    } else if (operation_ != nullptr) {
      retire();
    } else if (slot_ != completed_slot) {
      recycle();
    }
  }

  void recycle() {
    held_ = false;
    const Ref<Context> last_use = std::move(context_);  // It keeps the channel.
    send_type_ = {};
    receive_type_ = {};
    const Locked locked(channel_->lock_);
    next_spare_ = std::exchange(channel_->spare_requests_, this);
  }

  static constinit inline Registry registry_;

  Slot slot_ = 0;
  bool held_ = false;
  bool persistent_ = false;
  bool active_ = false;
  bool sends_ = false;
  bool receives_ = false;
  Channel* channel_ = nullptr;
  Request* next_spare_ = nullptr;
  Ref<Context> context_;
  Ref<const Datatype> send_type_;
  Ref<const Datatype> receive_type_;
  std::unique_ptr<Operation> operation_;
  Join join_;
  Receive receive_;
  Send send_;
  std::unique_ptr<Packed> send_copy_;
};

}  // namespace skein::engine
