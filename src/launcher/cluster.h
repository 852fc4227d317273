#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "launcher/link.h"
#include "launcher/shells.h"

namespace skein::launcher {

/// Joins the supervisors of a job's nodes. The daemons are started as a tree, and each has a link to `mpirun`.
class Cluster {
 public:
  /// For `mpirun`. If the plan has no other node, it does nothing and opens nothing.
  Cluster(Supervisor& supervisor, const Plan& plan);
  /// For a daemon, which has got this far with `mpirun`.
  Cluster(Supervisor& supervisor, const Brief& brief, boot::Visit visit);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() {
    supervisor_.tell = [](const Note& /*note*/) {};
  }

  int node() const { return node_; }
  /// Waits for a value from every node. Throws if the job ends first.
  std::vector<std::int64_t> gather(std::int64_t own);
  /// This node's address on the best network that all of them share.
  std::string agree_on_interface();
  /// The ranks are about to start, and `input_node` has the one that reads standard input.
  void begin(std::optional<int> input_node);
  /// Waits until the ranks of all nodes have ended, and the daemons below this one too.
  void disband();

 private:
  /// For `mpirun` a daemon, and for a daemon `mpirun`.
  struct Peer {
    int node = 0;
    std::optional<Link> link;
    std::optional<Link> probe;  ///< An idle one on the ranks' network, if that is another.
    std::optional<Note> gathered;
    bool idle = false;
    int unheard_seconds = 0;  ///< Before there is a link.
    bool warned = false;

    void send(const Note& note) {
      if (link) {
        link->send(note);
      }
    }
  };

  void set_up(const Brief& brief);
  void admit();
  void link(Peer& peer, Descriptor socket);
  void require_common_network(std::span<const boot::Networks> reached) const;
  void hear(Peer& peer, const Note& note);
  void send(const Note& note);
  void check_links();
  bool outlasts_patience(const std::string& host, int silence, bool& warned);

  Supervisor& supervisor_;
  const Plan& plan_;
  int node_ = 0;
  int link_timeout_ = 0;
  bool interface_named_ = false;
  std::optional<boot::Reception> reception_;
  std::optional<Watch> arrivals_;
  Watch ticks_{supervisor_.loop(), [this] { check_links(); }};
  std::deque<Peer> peers_;
  std::optional<Shells> shells_;
  std::optional<boot::Visit> visit_;
  std::vector<std::string> addresses_;
  bool begun_ = false;
  bool disbanded_ = false;
  int lingering_seconds_ = 0;
  bool lingering_warned_ = false;
};

}  // namespace skein::launcher
