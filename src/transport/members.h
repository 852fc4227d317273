#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/place.h"
#include "base/posix.h"

namespace skein::transport {

/// The processes that a transport connects: a job, or parts of several that have joined. Each is addressed by its
/// position among them.
struct Members {
  int own;
  /// One for each member. Those on one node share a `Segment`, in which they have the same order.
  std::span<const Place> places;
  /// Whether members outnumber the cores on any node. It is the same on all of them.
  bool crowded;
  /// The file that holds the node's segment.
  const Descriptor* memory;

  // The rest is needed only between nodes.

  /// Random, the same on all members, and known to nobody else.
  std::uint64_t secret;
  /// The IP address of this node that the others can reach. Empty if any will do.
  std::string interface;
  /// Tells the others how to reach this member. It is called once, and may wait for them to do the same.
  std::function<void(std::string_view card)> publish;
  /// What a member has published. It waits until that has.
  std::function<std::string(int member)> lookup;
  /// Whether they are of several jobs, which outlive the loss of each other.
  bool joined = false;

  int size() const { return static_cast<int>(places.size()); }
  bool shares_node(int member) const { return places[member].node == places[own].node; }
  /// How many of the members before `end` are on this node.
  int neighbours(int end) const {
    return static_cast<int>(std::count_if(places.begin(), places.begin() + end,
                                          [&](const Place& place) { return place.node == places[own].node; }));
  }
  int neighbours() const { return neighbours(size()); }
  bool span_nodes() const { return neighbours() < size(); }
};

}  // namespace skein::transport
