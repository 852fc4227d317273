#pragma once

#include <list>
#include <optional>
#include <string>
#include <tuple>

#include "boot/meeting.h"
#include "boot/spawn.h"
#include "launcher/supervisor.h"

namespace skein::launcher {

/// What a daemon reads on its standard input, where no stranger can. A rank's input may follow.
struct Brief {
  Plan plan;
  boot::Origin origin;
  boot::Invitation invitation;
  std::string remote_shell;  // These three are the settings of that name on the first node.
  std::int64_t fan_out = 0;
  int link_timeout = 0;
  bool merged = false;  ///< Whether standard error is to go with standard output.
  int node = 0;
  int end = 0;  ///< The nodes after its own, up to this one, are for the daemon to start.

  auto fields() { return std::tie(plan, origin, invitation, remote_shell, fan_out, link_timeout, merged, node, end); }
};

/// What a daemon writes to standard error once it has reached `mpirun`. All before that is its remote shell's.
inline constexpr std::string_view arrival_mark = "\x01skein\x01\n";

/// The message about a daemon that is gone before its time.
std::string lost_daemon(const std::string& host);

/// The remote shells that run the daemons directly below this node in the tree. They carry the standard streams, so a
/// slow reader holds up every level.
class Shells {
 public:
  Shells(Supervisor& supervisor, const Brief& own);

  /// Passes our standard input on towards a node, if it is below this one. The others get none.
  void feed(std::optional<int> node);
  /// Ends those whose daemons have not arrived.
  void recall() const;
  /// The host of one that has not ended.
  std::optional<std::string> remaining() const;

 private:
  struct Shell {
    std::string host;
    int node;
    int end;
    pid_t pid = 0;  ///< Zero once it has ended.
    Descriptor input;
    Descriptor errors;  ///< Until the daemon has arrived.
    std::optional<Watch> watch;
    std::string said;
    bool arrived = false;
  };

  void start(const Words& command, const Brief& brief);
  void listen(Shell& shell);
  void ended(Shell& shell, int status);

  Supervisor& supervisor_;
  std::list<Shell> shells_;
};

}  // namespace skein::launcher
