#include "coll/layout.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace skein::coll {

/// Makes a domain of the ranks with one key, unless that would leave all together or each alone.
template <class Key>
bool Layout::divide(Key key_of, Rules& rules) {
  const int size = members->size();
  std::unordered_map<int, int> numbers;
  std::vector<int> domain_of(size);
  for (int member = 0; member < size; ++member) {
    domain_of[member] = numbers.try_emplace(key_of(member), numbers.size()).first->second;
  }
  if (numbers.size() == 1 || std::ssize(numbers) == size) {
    return false;
  }
  domain = domain_of[rank];
  consecutive = std::is_sorted(domain_of.begin(), domain_of.end());
  starts.resize(numbers.size() + 1);
  for (const int each : domain_of) {
    ++starts[each + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  order.resize(size);
  position.resize(size);
  std::vector<int> next = starts;
  const Ref<Group> neighbours = make<Group>();
  const Ref<Group> firsts = make<Group>();
  for (int member = 0; member < size; ++member) {
    position[member] = next[domain_of[member]]++;
    order[position[member]] = member;
    if (domain_of[member] == domain) {
      neighbours->append(members->process(member));
    }
    if (position[member] == starts[domain_of[member]]) {
      firsts->append(members->process(member));
    }
  }
  inner = std::make_unique<Layout>(neighbours, position[rank] - starts[domain], rules);
  if (inner->rank == 0) {
    leaders = std::make_unique<Layout>(firsts, domain, rules);
  }
  return true;
}

Layout::Layout(Ref<const Group> peers, int own_rank, Rules& rules)
    : members(std::move(peers)), rank(own_rank), number(rules.made++) {
  const int size = members->size();
  const auto place = [&](int member) { return rules.places[members->process(member)]; };
  for (int member = 1; member < size && one_node; ++member) {
    one_node = place(member).node == place(0).node;
  }
  if (!one_node) {
    divide([&](int member) { return place(member).node; }, rules);
  } else if (size > rules.most_together && !divide([&](int member) { return place(member).numa; }, rules) &&
             !divide([&](int member) { return place(member).cache; }, rules)) {
    divide([&](int member) { return member / rules.run; }, rules);
  }
}

std::pair<int, int> Layout::find(int member) const {
  const auto start = std::upper_bound(starts.begin(), starts.end(), position[member]) - 1;
  return {start - starts.begin(), position[member] - *start};
}

}  // namespace skein::coll
