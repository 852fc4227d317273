#pragma once

#include <array>
#include <atomic>
#include <list>
#include <mutex>
#include <string>

#include "dpm/unforked.h"
#include "dpm/wire.h"

namespace skein::dpm {

/// A place where another job can call, with no server in between: a Unix socket, and a TCP one for other machines.
///
/// Its name holds the addresses, an id and a random token. The port greets a caller with the id, the caller answers
/// with the token, the port invites one such caller at a time, and that confirms. So the token goes to no stranger who
/// happens to listen at one of the addresses, and a caller that has given up is never accepted.
class Port {
 public:
  /// What MPICH's `MPI_MAX_PORT_NAME` has room for.
  static constexpr std::size_t longest_name = 255;

  enum class Reach { machine, network };
  Port(const Settings& settings, Reach reach);

  const std::string& name() const { return name_; }

  /// Waits for a caller that knows the name; others are dropped. Gives nothing once `alarm` can be read. Throws if
  /// `deadline` passes, or the port is closed meanwhile.
  Descriptor accept(const engine::Channel& home, Clock::time_point deadline, int alarm = -1);
  void close() { closed_ = true; }

  /// Waits until the port of that name accepts. Throws at once if there is none.
  static Descriptor call(const engine::Channel& home, std::string_view name, Clock::time_point deadline);

 private:
  struct Caller {
    Descriptor socket;
    Clock::time_point since;
    std::string heard;
    bool invited = false;
  };

  void admit();
  bool listen_to(Caller& caller) const;

  std::string id_;
  std::string token_;
  std::array<Unforked, 2> listeners_;
  std::string name_;
  std::atomic<bool> closed_ = false;
  std::mutex accepting_;
  std::list<Caller> callers_;
};

}  // namespace skein::dpm
