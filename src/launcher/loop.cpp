#include "launcher/loop.h"

#include <utility>

#include "base/error.h"

namespace skein::launcher {

Loop::Loop() : base_(event_base_new(), event_base_free) {
  if (!base_) {
    fail_system("cannot start libevent");
  }
}

void Loop::run_until(const std::function<bool()>& done) {
  while (!done()) {
    if (event_base_loop(base_.get(), EVLOOP_ONCE) != 0) {
      fail_system("cannot wait for events");
    }
    if (error_) {
      std::rethrow_exception(std::exchange(error_, nullptr));
    }
  }
}

Watch::Watch(Loop& loop, int descriptor, short what, std::function<void()> handler)
    : loop_(loop),
      handler_(std::move(handler)),
      event_(event_new(loop.base_.get(), descriptor, what == 0 ? 0 : what | EV_PERSIST, dispatch, this), event_free) {
  if (!event_) {
    fail_system("cannot create an event");
  }
}

void Watch::start() {
  if (event_add(event_.get(), nullptr) != 0) {
    fail_system("cannot watch a descriptor");
  }
}

void Watch::start_in(int seconds) {
  const timeval delay{seconds, 0};
  if (event_pending(event_.get(), EV_TIMEOUT, nullptr) == 0 && event_add(event_.get(), &delay) != 0) {
    fail_system("cannot start a timer");
  }
}

void Watch::dispatch(int /*descriptor*/, short /*what*/, void* self) {
  Loop& loop = static_cast<Watch*>(self)->loop_;
  try {
    const std::function<void()> handler = static_cast<Watch*>(self)->handler_;
    handler();
  } catch (...) {
    loop.error_ = std::current_exception();
  }
}

}  // namespace skein::launcher
