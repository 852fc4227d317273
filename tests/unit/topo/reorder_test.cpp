#include "topo/reorder.h"

#include <gtest/gtest.h>

#include <vector>

namespace skein::topo {
namespace {

using Ints = std::vector<int>;

/// The rank in each cell. Each rank works out its own, and knows only the nodes of ranks that are elsewhere.
Ints lay(const Ints& sizes, bool periodic, const std::vector<Place>& places) {
  Ints rank_at(places.size(), -1);
  for (int rank = 0; rank < std::ssize(places); ++rank) {
    std::vector<Place> known = places;
    for (Place& place : known) {
      place = place.node == places[rank].node ? place : Place{place.node};
    }
    int& cell = rank_at.at(cell_for(rank, sizes, Ints(sizes.size(), periodic ? 1 : 0), known));
    EXPECT_EQ(cell, -1) << "two ranks have one cell";
    cell = rank;
  }
  return rank_at;
}

/// The pairs of neighbours, on a grid with edges, whose ranks have different keys.
template <class Key>
int parted(const Ints& rank_at, int columns, Key key) {
  int pairs = 0;
  for (int cell = 0; cell < std::ssize(rank_at); ++cell) {
    pairs += cell % columns > 0 && key(rank_at[cell]) != key(rank_at[cell - 1]) ? 1 : 0;
    pairs += cell >= columns && key(rank_at[cell]) != key(rank_at[cell - columns]) ? 1 : 0;
  }
  return pairs;
}

TEST(Reorder, NodesAndCachesGetSquareTilesHoweverRanksAreDealt) {
  for (const bool dealt : {false, true}) {
    std::vector<Place> places(64);
    for (int rank = 0; rank < 64; ++rank) {
      places[rank] = {dealt ? rank % 4 : rank / 16, 0, static_cast<std::int16_t>(rank / 4 % 4)};
    }
    const Ints rank_at = lay({8, 8}, false, places);
    EXPECT_EQ(parted(rank_at, 8, [&](int rank) { return places[rank].node; }), 2 * 8);
    EXPECT_EQ(parted(rank_at, 8, [&](int rank) { return places[rank].node * 4 + places[rank].cache; }), 6 * 8);
  }
}

TEST(Reorder, UnevenNodesNeverDoWorseThanTheOldOrder) {
  for (int rows = 1; rows <= 7; ++rows) {
    for (int each = 1; each <= 11; ++each) {
      std::vector<Place> places(rows * 6);
      Ints same(places.size());
      for (int rank = 0; rank < std::ssize(places); ++rank) {
        places[rank].node = rank * rank / (each * 7);
        same[rank] = rank;
      }
      const auto node = [&](int rank) { return places[rank].node; };
      const Ints rank_at = lay({rows, 6}, false, places);
      EXPECT_TRUE(rank_at == same || parted(rank_at, 6, node) < parted(same, 6, node));
    }
  }
}

TEST(Reorder, RanksKeepTheirOrderWhereNothingIsGained) {
  EXPECT_EQ(lay({2, 3}, true, std::vector<Place>(6)), (Ints{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(lay({4}, true, {{1}, {0}, {0}, {1}}), (Ints{0, 1, 2, 3}));
  EXPECT_EQ(lay({4}, false, {{0}, {1}, {0}, {1}}), (Ints{0, 2, 1, 3}));
  EXPECT_EQ(lay({}, false, {{0}}), Ints{0});
}

}  // namespace
}  // namespace skein::topo
