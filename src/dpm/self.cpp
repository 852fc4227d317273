#include "dpm/self.h"

namespace skein::dpm {

std::string Self::open_port() {
  const auto opened = std::make_shared<Port>(engine.settings(), Port::Reach::network);
  const std::lock_guard locked(mutex_);
  return ports_.emplace(opened->name(), opened).first->first;
}

std::shared_ptr<Port> Self::port(const std::string& name) {
  const std::lock_guard locked(mutex_);
  const auto found = ports_.find(name);
  if (found == ports_.end()) {
    fail(Errc::port, "this process has no open port of that name");
  }
  return found->second;
}

void Self::close_port(const std::string& name) {
  port(name)->close();
  const std::lock_guard locked(mutex_);
  ports_.erase(name);
}

comm::Swap Self::talk_over(Descriptor socket) {
  if (const SocketAddress own = SocketAddress::of(socket);
      own.storage.ss_family != AF_UNIX && !is_loopback(own.host())) {
    const std::lock_guard locked(mutex_);
    interface_ = own.host();
  }
  return [this, kept = std::make_shared<Descriptor>(std::move(socket))](Buffer out, Buffer in) {
    swap_over(engine, kept->get(), out, in);
  };
}

std::string Self::interface() {
  const std::lock_guard locked(mutex_);
  return interface_.empty() ? job.interface() : interface_;
}

void Self::finalize() {
  engine.leave_joined();
  names.withdraw_all();
  const std::lock_guard locked(mutex_);
  ports_.clear();
}

}  // namespace skein::dpm
