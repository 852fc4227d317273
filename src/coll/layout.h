#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/place.h"
#include "group/group.h"

namespace skein::coll {

/// Where the members of a team run. It follows from their places alone, so all of them see the same.
///
/// A team that spans several *domains* (nodes, or else NUMA nodes, caches or runs of ranks) is divided into them. The
/// lowest rank of each is its *leader*. This rank's domain and the leaders are teams with layouts of their own.
struct Layout {
  /// More ranks than this never share one hall, so that the work and page tables of each stay bounded.
  static constexpr int widest = 64;

  struct Rules {
    /// By peer.
    std::span<const Place> places;
    /// Within a node, a team is divided by NUMA node and cache if it is larger than this,
    int most_together;
    /// and else into runs of this many.
    int run;
    /// Counts the layouts made.
    int made = 0;
  };

  Layout(Ref<const Group> peers, int own_rank, Rules& rules);

  int domains() const { return static_cast<int>(starts.size()) - 1; }
  /// A rank's domain, and its rank within that.
  std::pair<int, int> find(int member) const;

  Ref<const Group> members;
  int rank;
  /// Tells it from the others that came from one context, whose own is 0.
  int number;
  bool one_node = true;

  // The rest is empty unless the team is divided.

  std::unique_ptr<Layout> inner;
  /// Null unless this rank is one of them.
  std::unique_ptr<Layout> leaders;
  /// The ranks, domain by domain; where each of them stands in that order; and where each domain starts, and the end.
  std::vector<int> order;
  std::vector<int> position;
  std::vector<int> starts;
  int domain = 0;
  /// Whether `order` is that of the ranks.
  bool consecutive = true;

 private:
  template <class Key>
  bool divide(Key key_of, Rules& rules);
};

}  // namespace skein::coll
