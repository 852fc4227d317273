#pragma once

#include <functional>
#include <string>

#include "base/posix.h"
#include "launcher/loop.h"
#include "launcher/note.h"

namespace skein::launcher {

/// A TCP connection that carries notes between `mpirun` and a daemon, and never blocks.
class Link {
 public:
  /// `probe_seconds` is how often the kernel checks on an idle connection. `lost` is called last, and once.
  Link(Loop& loop, Descriptor socket, int probe_seconds, Tell hear, std::function<void()> lost);

  bool open() const { return static_cast<bool>(socket_); }
  void send(const Note& note);
  /// For how long the other kernel has not answered. It does so even for a process that is busy or stopped.
  int silent_seconds() const;
  /// Closes the connection as lost.
  void cut();

 private:
  void read();
  void flush();

  Descriptor socket_;
  Tell hear_;
  std::function<void()> lost_;
  Watch readable_;
  Watch writable_;
  std::string in_;
  std::string out_;
};

}  // namespace skein::launcher
