#pragma once

#include <array>
#include <deque>
#include <vector>

#include "dpm/wire.h"

namespace skein::dpm {

/// How a member of a joined channel learns that others have gone.
///
/// A job lives and dies as a whole, so it is enough to watch one member of each other job, and the next when that
/// leaves. To watch a member is to connect to its listener, which does not accept: the kernel ends the connection if
/// the member dies. One that leaves in good order first accepts, and says goodbye.
class Lifelines {
 public:
  /// Where a member listens.
  struct Contact {
    std::uint64_t name;
    std::int32_t port;
    std::array<char, 48> host;
  };

  /// Listens for members of this node, and at `host`, unless that is empty, for others.
  Lifelines(engine::Engine& engine, const std::string& host);
  Lifelines(Lifelines&&) = default;
  ~Lifelines() { leave(); }

  const Contact& contact() const { return contact_; }

  struct Member {
    int peer;
    SocketAddress address;
  };
  static Member member(int peer, const Contact& contact, bool on_this_node);
  /// Watches a job through its `members`, in that order. Throws if the first cannot be reached.
  void watch(std::deque<Member> members);

  /// The peers that are newly lost, with `any_source` if one has died.
  std::vector<int> review();
  void add_descriptors(std::vector<pollfd>& descriptors) const;
  void leave();

 private:
  struct Line {
    std::deque<Member> members;  // The first is being watched.
    Descriptor socket;
    /// Whether an end with no goodbye means death. Over TCP, a connection can be made too late for one.
    bool sure = true;
  };

  engine::Engine& engine_;
  Contact contact_{};
  std::array<Descriptor, 2> listeners_;
  std::vector<Line> lines_;
  std::deque<std::pair<Clock::time_point, int>> departed_;
};

}  // namespace skein::dpm
