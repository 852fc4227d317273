#include "launcher/layout.h"

#include <algorithm>
#include <climits>
#include <map>
#include <set>

#include "boot/host.h"
#include "launcher/process.h"

namespace skein::launcher {
namespace {

/// Hands out the slots of a list of hosts, and starts again when all are taken.
class Dealer {
 public:
  Dealer(const Plan& plan, const std::vector<Host>& hosts, const std::vector<std::int64_t>& rooms)
      : alternates_(plan.placement.alternates_nodes()) {
    const bool by_node = plan.ranks_per_node || plan.placement.counts_ranks();
    std::map<int, int> mentions;
    for (const Host& host : hosts) {
      ++mentions[host.node];
    }
    for (const Host& host : hosts.empty() ? std::vector<Host>(1) : hosts) {
      const auto [first, fresh] = entry_of_.emplace(host.node, entries_.size());
      const long room = host.node < rooms.size() ? rooms[host.node] : 1;
      const long slots =
          by_node ? plan.ranks_per_node.value_or(room) : host.slots.value_or(mentions[host.node] > 1 ? 1 : room);
      if (fresh || !(by_node || alternates_)) {
        entries_.push_back({host.node, slots});
      } else if (!by_node) {
        entries_[first->second].slots += slots;
      }
      total_ += fresh || !by_node ? slots : 0;
    }
  }

  int slots() const { return std::min<long>(total_, INT_MAX); }
  std::size_t nodes() const { return entry_of_.size(); }

  int next() {
    if (dealt_++ % total_ == 0) {
      std::ranges::for_each(entries_, [](Entry& entry) { entry.left = entry.slots; });
      at_ = 0;
    }
    while (entries_[at_ % entries_.size()].left == 0) {
      ++at_;
    }
    Entry& entry = entries_[(alternates_ ? at_++ : at_) % entries_.size()];
    --entry.left;
    return entry.node;
  }

 private:
  struct Entry {
    int node;
    long slots;
    long left = 0;
  };

  bool alternates_;
  std::vector<Entry> entries_;
  std::map<int, std::size_t> entry_of_;
  long total_ = 0;
  long dealt_ = 0;
  std::size_t at_ = 0;
};

void for_each_host(Plan& plan, const std::function<void(Host&)>& visit) {
  std::ranges::for_each(plan.hosts, visit);
  for (Program& program : plan.programs) {
    std::ranges::for_each(program.hosts, visit);
  }
}

}  // namespace

Layout::Layout(const Plan& plan, const std::vector<std::int64_t>& rooms) {
  Dealer common(plan, plan.hosts, rooms);
  long all_slots = plan.hosts.empty() ? 0 : common.slots();
  for (const Program& program : plan.programs) {
    Dealer own(plan, program.hosts, rooms);
    Dealer& dealer = program.hosts.empty() ? common : own;
    all_slots += plan.hosts.empty() && !program.hosts.empty() ? own.slots() : 0;
    counts.push_back(program.ranks.value_or(dealer.slots()));
    Spawner::make_room(counts.back() / dealer.nodes(), 3);  // An absurd count must not fill our memory first.
    std::generate_n(std::back_inserter(nodes), counts.back(), [&] { return dealer.next(); });
  }
  slots = std::min<long>(all_slots, INT_MAX);
}

void number_nodes(Plan& plan, int room) {
  std::map<std::string, int> numbers;
  for_each_host(plan, [&](Host& host) {
    const auto [known, fresh] = numbers.emplace(host.name, numbers.size() + 1);
    host.node = known->second = fresh && is_this_machine(host.name) ? 0 : known->second;
  });
  // A node that gets no rank if the others have the least room gets none if they have more.
  const Layout least(plan, {room});
  const std::set<int> used(least.nodes.begin(), least.nodes.end());
  std::map<int, int> renumbered = {{0, 0}};
  plan.nodes = {boot::host_name()};
  for_each_host(plan, [&](Host& host) {
    if (host.node != 0 && !used.contains(host.node)) {
      host.node += numbers.size();  // Beyond the nodes that start. Its slots still count.
      return;
    }
    const auto [known, fresh] = renumbered.emplace(host.node, plan.nodes.size());
    if (fresh) {
      plan.nodes.push_back(host.name);
    }
    host.node = known->second;
  });
}

}  // namespace skein::launcher
