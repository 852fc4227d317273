#include "topo/reorder.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>
#include <vector>

namespace skein::topo {
namespace {

/// Shares cells out among the domains of one level of the machine.
struct Level {
  struct Axis {
    int size;
    int stride;
    bool periodic;

    int coordinate(int cell) const { return cell / stride % size; }
  };

  int domain(int rank) const {
    return std::array<int, 3>{places[rank].node, places[rank].numa, places[rank].cache}[depth];
  }

  /// Orders `cells` to suit `ranks`, which are sorted by domain. Recursive coordinate bisection (Berger and Bokhari)
  /// copes with domains of any sizes.
  void arrange(std::span<int> cells, std::span<const int> ranks) const {
    const auto off_middle = [&](std::ptrdiff_t at) { return std::abs(2 * at - std::ssize(ranks)); };
    std::ptrdiff_t cut = 0;
    for (std::ptrdiff_t at = 1; at < std::ssize(ranks); ++at) {
      cut = domain(ranks[at - 1]) != domain(ranks[at]) && off_middle(at) < off_middle(cut) ? at : cut;
    }
    if (cut == 0) {
      return std::sort(cells.begin(), cells.end());
    }
    const auto along = [](const Axis& axis) {
      return [&axis](int one, int other) {
        return std::pair(axis.coordinate(one), one) < std::pair(axis.coordinate(other), other);
      };
    };
    const auto length = [&](const Axis& axis) {
      const auto [low, high] = std::minmax_element(cells.begin(), cells.end(), along(axis));
      return axis.coordinate(*high) - axis.coordinate(*low);
    };
    const auto shorter = [&](const Axis& one, const Axis& other) { return length(one) < length(other); };
    const Axis& longest = *std::max_element(axes.begin(), axes.end(), shorter);
    std::nth_element(cells.begin(), cells.begin() + cut, cells.end(), along(longest));
    arrange(cells.first(cut), ranks.first(cut));
    arrange(cells.subspan(cut), ranks.subspan(cut));
  }

  /// How many pairs of neighbours among `cells` would be in different domains.
  std::int64_t parted(const std::vector<int>& cells, const std::vector<int>& ranks) const {
    std::unordered_map<int, int> domain_at;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      domain_at[cells[index]] = domain(ranks[index]);
    }
    std::int64_t pairs = 0;
    for (const Axis& axis : axes) {
      for (const auto& [cell, own] : domain_at) {
        const bool last = axis.coordinate(cell) == axis.size - 1;
        const auto next = domain_at.find(cell + axis.stride * (last ? 1 - axis.size : 1));
        pairs += (!last || axis.periodic) && next != domain_at.end() && next->second != own ? 1 : 0;
      }
    }
    return pairs;
  }

  std::span<const Place> places;
  std::vector<Axis> axes;
  int depth = 0;
};

}  // namespace

int cell_for(int rank, std::span<const int> sizes, std::span<const int> periods, std::span<const Place> places) {
  Level level{places};
  int stride = static_cast<int>(places.size());
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    stride /= sizes[index];
    level.axes.push_back({sizes[index], stride, periods[index] != 0});
  }
  // The ranks of this one's domain, and their cells. Both ascend.
  std::vector<int> ranks(places.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::vector<int> cells = ranks;
  for (; level.depth < 3; ++level.depth) {
    std::vector<int> sorted = ranks;
    std::stable_sort(sorted.begin(), sorted.end(), [&](int a, int b) { return level.domain(a) < level.domain(b); });
    std::vector<int> laid = cells;
    level.arrange(laid, sorted);
    if (level.parted(laid, sorted) >= level.parted(cells, ranks)) {
      laid = cells;
      sorted = ranks;
    }
    cells.clear();
    ranks.clear();
    for (std::size_t index = 0; index < sorted.size(); ++index) {
      if (level.domain(sorted[index]) == level.domain(rank)) {
        cells.push_back(laid[index]);
        ranks.push_back(sorted[index]);
      }
    }
  }
  return cells[std::find(ranks.begin(), ranks.end(), rank) - ranks.begin()];
}

}  // namespace skein::topo
