#include <algorithm>

#include "api/checks.h"

namespace checks::topologies {
namespace {

Ints balanced(int ranks, Ints dims) {
  succeeds(MPI_Dims_create(ranks, dims.size(), dims.data()));
  return dims;
}

Comm grid_of(const Ints& dims, const Ints& periods, MPI_Comm parent = MPI_COMM_WORLD) {
  return Comm(MPI_Cart_create, parent, dims.size(), dims.data(), periods.data(), 1);
}

/// Sizes, periods and coordinates, in arrays of four of which the call may fill `room`.
std::vector<Ints> layout_of(MPI_Comm grid, int room = 4) {
  std::vector<Ints> layout(3, Ints(4, -1));
  succeeds(MPI_Cart_get(grid, room, layout[0].data(), layout[1].data(), layout[2].data()));
  return layout;
}

TEST(Topologies, DimensionsAreAsCloseAsTheyCanBe) {
  EXPECT_EQ(balanced(72, {0, 0}), (Ints{9, 8}));
  EXPECT_EQ(balanced(7, {0, 0}), (Ints{7, 1}));
  EXPECT_EQ(balanced(6, {0, 3, 0}), (Ints{2, 3, 1}));
  EXPECT_EQ(balanced(1, {}), Ints{});
  EXPECT_EQ(balanced(3696, {0, 0, 0}), (Ints{22, 14, 12})) << "21 by 16 by 11 has the same gap";
  EXPECT_EQ(balanced(19 * 7056, Ints(5)), (Ints{19, 14, 9, 8, 7})) << "19, 12, 12, 7 and 7 have the same gap";
  Ints dims = {0, 3, -4};
  EXPECT_TRUE(refused(MPI_Dims_create(7, 2, dims.data()), MPI_ERR_DIMS, "is 3"));
  EXPECT_TRUE(refused(MPI_Dims_create(6, 3, dims.data()), MPI_ERR_DIMS, "-4"));
  EXPECT_TRUE(refused(MPI_Dims_create(6, -1, dims.data()), MPI_ERR_DIMS, "-1"));
}

TEST(Topologies, AGridThatMayBeReorderedHasTheRanksThatCartMapGives) {
  const int size = std::max(world_size() - 1, 1);
  const Ints dims = balanced(size, {0, 0});
  const Ints periods = {0, 0};
  const int mapped = ask(MPI_Cart_map, MPI_COMM_WORLD, 2, dims.data(), periods.data());
  const Comm grid = grid_of(dims, periods);
  EXPECT_EQ(grid.null() ? MPI_UNDEFINED : rank_in(grid), mapped);
  const Comm kept(MPI_Cart_create, MPI_COMM_WORLD, 2, dims.data(), periods.data(), 0);
  EXPECT_EQ(kept.null() ? size : rank_in(kept), world_rank());
  if (!grid.null()) {
    // Under that setting, nine ranks are dealt in turn to two NUMA nodes, which get half of the grid each.
    const Ints tiled = {0, 2, 4, 6, 1, 3, 5, 7};
    EXPECT_EQ(heard_on(grid), std::getenv("SKEIN_REORDER") != nullptr ? tiled : sequence(0, size));
  }
}

TEST(Topologies, AGridIsNumberedRowByRowInTheOldOrder) {
  const Ints dims = balanced(world_size(), {0, 0});
  const int rank = world_rank();
  const int row = rank / dims[1];
  const int column = rank % dims[1];
  const Comm grid(MPI_Comm_dup, grid_of(dims, {7, 0}));
  EXPECT_EQ(heard_on(grid), sequence(0, world_size()));
  EXPECT_EQ(ask(MPI_Topo_test, grid), MPI_CART);
  EXPECT_EQ(ask(MPI_Topo_test, Comm(MPI_Comm_split, grid, 0, 0)), MPI_UNDEFINED);
  EXPECT_EQ(ask(MPI_Cartdim_get, grid), 2);
  using Layout = std::vector<Ints>;
  EXPECT_EQ(layout_of(grid), (Layout{{dims[0], dims[1], -1, -1}, {1, 0, -1, -1}, {row, column, -1, -1}}));
  EXPECT_EQ(layout_of(grid, 1), (Layout{{dims[0], -1, -1, -1}, {1, -1, -1, -1}, {row, -1, -1, -1}}));
  succeeds(MPI_Cart_get(grid, 0, nullptr, nullptr, nullptr));
  for (int other = 0; other < world_size(); ++other) {
    Ints place(2);
    MPI_Cart_coords(grid, other, 2, place.data());
    EXPECT_EQ(place, (Ints{other / dims[1], other % dims[1]}));
    place[0] -= 3 * dims[0];
    EXPECT_EQ(ask(MPI_Cart_rank, grid, place.data()), other);
  }
  const auto wrapped = [&](int steps) { return (row + steps + 9 * dims[0]) % dims[0] * dims[1] + column; };
  const auto bounded = [&](int steps) {
    return column + steps >= 0 && column + steps < dims[1] ? rank + steps : MPI_PROC_NULL;
  };
  for (const int steps : {-9, -1, 0, 1, 2}) {
    Ints ends(4);
    MPI_Cart_shift(grid, 0, steps, &ends[0], &ends[1]);
    MPI_Cart_shift(grid, 1, steps, &ends[2], &ends[3]);
    EXPECT_EQ(ends, (Ints{wrapped(-steps), wrapped(steps), bounded(-steps), bounded(steps)}));
  }
}

TEST(Topologies, SubgridsKeepTheAxesThatRemain) {
  const Ints dims = balanced(world_size(), {0, 1, 0});
  const int width = dims[2];
  const int rank = world_rank();
  const Comm grid = grid_of(dims, {0, 0, 1});
  const Comm row(MPI_Cart_sub, grid, Ints{0, 1, 1}.data());
  EXPECT_EQ(heard_on(row), sequence(rank / width * width, rank / width * width + width));
  EXPECT_EQ(layout_of(row), (std::vector<Ints>{{1, width, -1, -1}, {0, 1, -1, -1}, {0, rank % width, -1, -1}}));
  EXPECT_EQ(heard_on(Comm(MPI_Cart_sub, grid, Ints{1, 0, 0}.data())), sequence(rank % width, world_size(), width));
  const Comm point(MPI_Cart_sub, grid, Ints{0, 0, 0}.data());
  EXPECT_EQ(heard_on(point), Ints{rank});
  EXPECT_EQ(ask(MPI_Cartdim_get, point), 0);
  EXPECT_EQ(ask(MPI_Cart_rank, point, nullptr), 0);
  EXPECT_EQ(layout_of(point), std::vector<Ints>(3, Ints(4, -1)));
}

TEST(Topologies, RanksBeyondASmallTopologyAreLeftOut) {
  const int half = (world_size() + 1) / 2;
  const int mapped = world_rank() < half ? world_rank() : MPI_UNDEFINED;
  const Ints zeros(half);
  EXPECT_EQ(ask(MPI_Cart_map, MPI_COMM_WORLD, 1, &half, zeros.data()), mapped);
  EXPECT_EQ(ask(MPI_Graph_map, MPI_COMM_WORLD, half, zeros.data(), zeros.data()), mapped);
  const Comm smaller[] = {grid_of({half}, {0}), Comm(MPI_Graph_create, MPI_COMM_WORLD, half, zeros.data(), nullptr, 0)};
  for (const Comm& comm : smaller) {
    EXPECT_EQ(comm.null() ? MPI_UNDEFINED : rank_in(comm), mapped);
  }
  EXPECT_EQ(grid_of({}, {}).null(), world_rank() > 0);
  EXPECT_TRUE(Comm(MPI_Graph_create, MPI_COMM_WORLD, 0, nullptr, nullptr, 0).null());
}

TEST(Topologies, AGraphReportsItsEdgesAsTheyWereGiven) {
  const int size = world_size();
  const Ints ends = sequence(3, 3 * size + 1, 3);
  Ints edges;
  for (int node = 0; node < size; ++node) {
    edges.insert(edges.end(), {(node + 1) % size, node, (node + 1) % size});
  }
  const Comm graph(MPI_Graph_create, MPI_COMM_WORLD, size, ends.data(), edges.data(), 1);
  EXPECT_EQ(ask(MPI_Topo_test, graph), MPI_GRAPH);
  int nodes = 0;
  EXPECT_EQ(ask(MPI_Graphdims_get, graph, &nodes), 3 * size);
  EXPECT_EQ(nodes, size);
  std::vector<Ints> reported = {Ints(size), Ints(3 * size)};
  MPI_Graph_get(graph, size, 3 * size, reported[0].data(), reported[1].data());
  EXPECT_EQ(reported, (std::vector<Ints>{ends, edges}));
  EXPECT_EQ(ask(MPI_Graph_neighbors_count, graph, previous_rank()), 3);
  Ints neighbours(3, -1);
  MPI_Graph_neighbors(graph, previous_rank(), 2, neighbours.data());
  EXPECT_EQ(neighbours, (Ints{world_rank(), previous_rank(), -1}));
  EXPECT_TRUE(refused(MPI_Graph_neighbors_count(graph, 99, &nodes), MPI_ERR_RANK, "99"));
}

/// Sources, their weights, destinations and their weights. Weights that the graph does not have are -1.
std::vector<Ints> edges_of(MPI_Comm graph, bool weighted) {
  EXPECT_EQ(ask(MPI_Topo_test, graph), MPI_DIST_GRAPH);
  int in = 0;
  int out = 0;
  EXPECT_EQ(ask(MPI_Dist_graph_neighbors_count, graph, &in, &out), weighted);
  std::vector<Ints> edges = {Ints(in), Ints(in, -1), Ints(out), Ints(out, -1)};
  succeeds(
      MPI_Dist_graph_neighbors(graph, in, edges[0].data(), edges[1].data(), out, edges[2].data(), edges[3].data()));
  return edges;
}

TEST(Topologies, AnAdjacentGraphKeepsItsOrderAndWeights) {
  const Ints from = {previous_rank(), world_rank()};
  const Ints to = {world_rank(), next_rank()};
  const auto graph = [&](int degree, const int* in, const int* out) {
    return Comm(MPI_Dist_graph_create_adjacent, MPI_COMM_WORLD, degree, from.data(), in, degree, to.data(), out,
                MPI_INFO_NULL, 1);
  };
  EXPECT_EQ(edges_of(graph(2, Ints{5, 0}.data(), Ints{0, 5}.data()), true),
            (std::vector<Ints>{from, {5, 0}, to, {0, 5}}));
  EXPECT_EQ(edges_of(graph(2, MPI_UNWEIGHTED, MPI_UNWEIGHTED), false),
            (std::vector<Ints>{from, {-1, -1}, to, {-1, -1}}));
  EXPECT_EQ(edges_of(graph(0, MPI_WEIGHTS_EMPTY, MPI_WEIGHTS_EMPTY), true), std::vector<Ints>(4));
}

TEST(Topologies, EdgesReachTheirEndsWhoeverNamesThem) {
  const int size = world_size();
  const int rank = world_rank();
  // The last rank names a ring, in which an edge weighs what its source's rank is.
  const Ints all = sequence(0, size);
  Ints next = all;
  std::rotate(next.begin(), next.begin() + 1, next.end());
  const bool names = rank == size - 1;
  const Comm ring(MPI_Dist_graph_create, MPI_COMM_WORLD, names ? size : 0, all.data(), Ints(size, 1).data(),
                  next.data(), names ? all.data() : MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, 0);
  EXPECT_EQ(edges_of(ring, true), (std::vector<Ints>{{previous_rank()}, {previous_rank()}, {next_rank()}, {rank}}));
  // Each rank names two edges from rank 0 to its next.
  const Comm star(MPI_Dist_graph_create, MPI_COMM_WORLD, 1, Ints{0}.data(), Ints{2}.data(), Ints(2, next_rank()).data(),
                  MPI_UNWEIGHTED, MPI_INFO_NULL, 0);
  const std::vector<Ints> edges = edges_of(star, false);
  EXPECT_EQ(edges[0], (Ints{0, 0}));
  EXPECT_EQ(edges[2].size(), rank == 0 ? 2 * size : 0);
  Ints told(2);
  MPI_Neighbor_alltoall(edges[2].data(), 1, MPI_INT, told.data(), 1, MPI_INT, star);
  EXPECT_EQ(told, (Ints{rank, rank}));
}

TEST(Topologies, EachBadQueryOfAGridHasItsClass) {
  const Comm line = grid_of({world_size()}, {0});
  int n = 0;
  EXPECT_TRUE(refused(MPI_Cart_get(MPI_COMM_NULL, 1, &n, &n, &n), MPI_ERR_COMM, "null"));
  EXPECT_TRUE(world_size() == 1 || refused(MPI_Cart_get(across(1), 1, &n, &n, &n), MPI_ERR_COMM, "inter"));
  EXPECT_TRUE(refused(MPI_Cart_get(MPI_COMM_WORLD, 1, &n, &n, &n), MPI_ERR_TOPOLOGY));
  const Comm graph(MPI_Graph_create, MPI_COMM_SELF, 1, &n, &n, 0);
  EXPECT_TRUE(refused(MPI_Cart_get(graph, 1, &n, &n, &n), MPI_ERR_TOPOLOGY));
  EXPECT_TRUE(refused(MPI_Cart_get(line, -3, &n, &n, &n), MPI_ERR_ARG, "-3"));
  EXPECT_TRUE(refused(MPI_Cart_get(line, 1, nullptr, &n, &n), MPI_ERR_ARG, "dims"));
  EXPECT_TRUE(refused(MPI_Cart_get(line, 1, &n, nullptr, &n), MPI_ERR_ARG, "periods"));
  EXPECT_TRUE(refused(MPI_Cart_get(line, 1, &n, &n, nullptr), MPI_ERR_ARG, "coords"));
  EXPECT_TRUE(refused(MPI_Cart_rank(line, Ints{-6}.data(), &n), MPI_ERR_ARG, "-6"));
  EXPECT_TRUE(refused(MPI_Cart_coords(line, 99, 1, &n), MPI_ERR_RANK, "99"));
  EXPECT_TRUE(refused(MPI_Cart_shift(line, 4, 1, &n, &n), MPI_ERR_ARG, "is 4"));
  EXPECT_TRUE(refused(MPI_Graphdims_get(line, &n, &n), MPI_ERR_TOPOLOGY));
  EXPECT_TRUE(refused(MPI_Dist_graph_neighbors_count(graph, &n, &n, &n), MPI_ERR_TOPOLOGY));
}

TEST(Topologies, ImpossibleTopologiesAreNamed) {
  MPI_Comm made = MPI_COMM_NULL;
  const Ints huge = {65536, 65536};
  const int zero = 0;
  const int one = 1;
  const int negative = -5;
  EXPECT_TRUE(refused(MPI_Cart_create(MPI_COMM_WORLD, 2, huge.data(), huge.data(), 0, &made), MPI_ERR_ARG, "65536"));
  EXPECT_TRUE(refused(MPI_Cart_create(MPI_COMM_WORLD, 1, &negative, &one, 0, &made), MPI_ERR_DIMS, "-5"));
  EXPECT_TRUE(refused(MPI_Graph_create(MPI_COMM_SELF, 2, huge.data(), &one, 0, &made), MPI_ERR_ARG, "2 nodes"));
  EXPECT_TRUE(refused(MPI_Graph_create(MPI_COMM_WORLD, 1, &one, &negative, 0, &made), MPI_ERR_RANK, "-5"));
  EXPECT_TRUE(refused(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &zero, &one, huge.data(), &one, MPI_INFO_NULL, 0, &made),
                      MPI_ERR_RANK, "65536"));
  EXPECT_TRUE(refused(
      MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 1, &zero, &negative, 1, &zero, &one, MPI_INFO_NULL, 0, &made),
      MPI_ERR_ARG, "-5"));
}

}  // namespace
}  // namespace checks::topologies
