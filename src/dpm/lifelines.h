#pragma once

#include <array>
#include <deque>
#include <vector>

#include "dpm/unforked.h"
#include "dpm/wire.h"

namespace skein::dpm {

/// How a member of a joined channel learns that others have gone.
///
/// A job lives and dies as a whole, so it is enough to watch one member of each other job, and the next when that
/// leaves. On a node, each member locks a byte of the segment's file, which the kernel releases if it dies; one that
/// leaves says so in the segment. A member elsewhere is watched by connecting to its listener, which does not accept:
/// the kernel ends the connection if it dies, and one that leaves first accepts and says goodbye.
class Lifelines {
 public:
  /// Where a member listens.
  struct Contact {
    std::int32_t port;
    std::array<char, 48> host;
  };

  /// Listens at `host`, unless that is empty.
  Lifelines(engine::Engine& engine, const std::string& host);
  Lifelines(Lifelines&& other) noexcept = default;
  ~Lifelines() { leave(); }

  const Contact& contact() const { return contact_; }
  /// Shows the node that the member at `position` of the segment is alive.
  void appear(const Descriptor& file, transport::Presence* presences, int position);

  struct Member {
    int peer;
    /// In the segment, or -1 on another node.
    int position;
    Contact contact;
  };
  /// Watches a job through its `members`, in that order. Throws if the first cannot be reached.
  void watch(std::deque<Member> members);

  /// The peers that have newly left, or `any_source` if one has died.
  std::vector<int> review();
  void leave();

 private:
  enum class Fate { here, left, died };

  struct Line {
    std::deque<Member> members;  // The first is being watched.
    Descriptor socket;
    /// Whether an end with no goodbye means death. A connection that is made later may be too late for one.
    bool from_the_start = false;
  };

  Descriptor call(const Member& member) const;
  Fate fate_of(Line& line) const;

  engine::Engine& engine_;
  Contact contact_{};
  Unforked listener_;
  /// Given up so that a goodbye finds a descriptor.
  Descriptor spare_;
  int file_ = -1;
  transport::Presence* presences_ = nullptr;
  std::unique_ptr<transport::Presence, void (*)(transport::Presence*)> own_{nullptr, nullptr};
  std::vector<Line> lines_;
  std::deque<std::pair<Clock::time_point, int>> departed_;
  Clock::time_point next_review_;
};

}  // namespace skein::dpm
