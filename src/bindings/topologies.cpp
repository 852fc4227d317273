// Virtual topologies.

#include "bindings/guard.h"
#include "topo/cartesian.h"
#include "topo/dims.h"
#include "topo/graph.h"

using namespace skein;
using namespace skein::bindings;

#if defined(SKEIN_ABI_MPICH)
// In MPICH's ABI these two are variables, which an executable copies.
namespace {
std::array<int, 2> weight_markers;
}
#pragma GCC visibility push(default)
extern "C" {
int* MPI_UNWEIGHTED = &weight_markers[0];
int* MPI_WEIGHTS_EMPTY = &weight_markers[1];
}
#pragma GCC visibility pop
#endif

namespace {

bool unweighted(const int* weights) {
#if defined(SKEIN_ABI_MPICH)
  return weights == MPI_UNWEIGHTED;
#else
  return abi::is(weights, abi::pick(10, 0, 2));
#endif
}

/// The weights of `count` edges; none, if they are `MPI_UNWEIGHTED`.
template <class Int>
std::span<Int> weights_of(Int* weights, int count, const char* name) {
#if defined(SKEIN_ABI_MPICH)
  const bool empty = weights == MPI_WEIGHTS_EMPTY;
#else
  const bool empty = abi::is(weights, abi::pick(11, 0, 3));
#endif
  return unweighted(weights) ? std::span<Int>() : array_of(empty ? nullptr : weights, count, name);
}

template <class Kind>
const Kind& topology_of(Comm& comm, Topology::Kind kind, const char* name) {
  if (!comm.topology || comm.topology->kind != kind) [[unlikely]] {
    intra(comm);
    fail(Errc::topology, "the communicator has no {} topology", name);
  }
  return static_cast<const Kind&>(*comm.topology);
}

const topo::Cartesian& cartesian_of(Comm& comm) {
  return topology_of<topo::Cartesian>(comm, Topology::Kind::cartesian, "Cartesian");
}

const topo::Graph& graph_of(Comm& comm) {
  return topology_of<topo::Graph>(comm, Topology::Kind::graph, "graph");
}

const topo::DistributedGraph& distributed_graph_of(Comm& comm) {
  return topology_of<topo::DistributedGraph>(comm, Topology::Kind::distributed_graph, "distributed graph");
}

std::span<const int> neighbours_of(Comm& comm, int rank) {
  return graph_of(comm).neighbours_of(rank_below(comm.size(), rank, "rank"));
}

void copy_front(std::span<const int> from, std::span<int> to) {
  std::copy_n(from.begin(), std::min(from.size(), to.size()), to.begin());
}

topo::DistributedGraph::Side side_of(const Comm& comm, int degree, const int* ranks, const int* weights,
                                     const char* name) {
  topo::DistributedGraph::Side side;
  for (const int rank : array_of(ranks, degree, name)) {
    side.ranks.push_back(rank == abi::proc_null ? proc_null : rank_below(comm.size(), rank, "a neighbour"));
  }
  for (const int weight : weights_of(weights, degree, "weights")) {
    side.weights.push_back(non_negative(weight, "a weight"));
  }
  side.weights.resize(degree, 1);
  return side;
}

void describe(const topo::DistributedGraph& graph, const topo::DistributedGraph::Side& side, int room, int* ranks,
              int* weights) {
  const int count = std::min(non_negative(room, "the maximum degree"), static_cast<int>(side.ranks.size()));
  std::transform(side.ranks.begin(), side.ranks.begin() + count, array_of(ranks, count, "the neighbours").begin(),
                 abi::rank_to_abi);
  if (graph.weighted) {
    copy_front(side.weights, weights_of(weights, count, "the weights"));
  }
}

}  // namespace

int PMPI_Topo_test(MPI_Comm comm, int* status) {
  return on_comm(
      comm, [&](const Comm& on) { out(status, "status") = on.topology ? abi::to_abi(on.topology->kind) : undefined; });
}
SKEIN_EXPORT(MPI_Topo_test);

int PMPI_Dims_create(int nnodes, int ndims, int dims[]) {
  return guarded([&] {
    if (nnodes <= 0) {
      fail(Errc::dims, "nnodes is {}, but must be positive", nnodes);
    }
    topo::balance(nnodes, array_of(dims, ndims, "dims", Errc::dims));
  });
}
SKEIN_EXPORT(MPI_Dims_create);

int PMPI_Cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[], int reorder,
                     MPI_Comm* comm_cart) {
  return construct(comm_old, comm_cart, [&](Comm& on) {
    const std::span<const int> sizes = array_of(dims, ndims, "dims", Errc::dims);
    return topo::create_cartesian(intra(on), sizes, array_of(periods, ndims, "periods"), reorder != 0);
  });
}
SKEIN_EXPORT(MPI_Cart_create);

int PMPI_Cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[], int* newrank) {
  return on_comm(comm, [&](Comm& on) {
    const std::span<const int> sizes = array_of(dims, ndims, "dims", Errc::dims);
    out(newrank, "newrank") = topo::map_cartesian(intra(on), sizes, array_of(periods, ndims, "periods"));
  });
}
SKEIN_EXPORT(MPI_Cart_map);

int PMPI_Cartdim_get(MPI_Comm comm, int* ndims) {
  return on_comm(comm, [&](Comm& on) { out(ndims, "ndims") = cartesian_of(on).dimensions(); });
}
SKEIN_EXPORT(MPI_Cartdim_get);

[[gnu::flatten]] int PMPI_Cart_get(MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[]) {
  return on_comm(comm, [&](Comm& on) {
    const topo::Cartesian& grid = cartesian_of(on);
    non_negative(maxdims, "maxdims");
    grid.describe(array_of(dims, maxdims, "dims"), array_of(periods, maxdims, "periods").data(),
                  array_of(coords, maxdims, "coords").data());
  });
}
SKEIN_EXPORT(MPI_Cart_get);

int PMPI_Cart_rank(MPI_Comm comm, const int coords[], int* rank) {
  return on_comm(comm, [&](Comm& on) {
    const topo::Cartesian& grid = cartesian_of(on);
    out(rank, "rank") = grid.rank_at(array_of(coords, grid.dimensions(), "coords"));
  });
}
SKEIN_EXPORT(MPI_Cart_rank);

int PMPI_Cart_coords(MPI_Comm comm, int rank, int maxdims, int coords[]) {
  return on_comm(comm, [&](Comm& on) {
    cartesian_of(on).coordinates_of(rank_below(on.size(), rank, "rank"), array_of(coords, maxdims, "coords"));
  });
}
SKEIN_EXPORT(MPI_Cart_coords);

int PMPI_Cart_shift(MPI_Comm comm, int direction, int disp, int* rank_source, int* rank_dest) {
  return on_comm(comm, [&](Comm& on) {
    const topo::Cartesian& grid = cartesian_of(on);
    out(rank_source, "rank_source") = abi::rank_to_abi(grid.shifted(direction, -std::int64_t{disp}));
    out(rank_dest, "rank_dest") = abi::rank_to_abi(grid.shifted(direction, disp));
  });
}
SKEIN_EXPORT(MPI_Cart_shift);

int PMPI_Cart_sub(MPI_Comm comm, const int remain_dims[], MPI_Comm* newcomm) {
  return construct(comm, newcomm, [&](Comm& on) {
    const topo::Cartesian& grid = cartesian_of(on);
    return grid.sub_grid(on, array_of(remain_dims, grid.dimensions(), "remain_dims"));
  });
}
SKEIN_EXPORT(MPI_Cart_sub);

int PMPI_Graph_create(MPI_Comm comm_old, int nnodes, const int index[], const int edges[], int /*reorder*/,
                      MPI_Comm* comm_graph) {
  return construct(comm_old, comm_graph,
                   [&](Comm& on) { return topo::create_graph(intra(on), array_of(index, nnodes, "index"), edges); });
}
SKEIN_EXPORT(MPI_Graph_create);

int PMPI_Graph_map(MPI_Comm comm, int nnodes, const int index[], const int edges[], int* newrank) {
  return on_comm(comm, [&](Comm& on) {
    topo::Graph::check(array_of(index, nnodes, "index"), edges, intra(on).size());
    out(newrank, "newrank") = on.rank() < nnodes ? on.rank() : undefined;
  });
}
SKEIN_EXPORT(MPI_Graph_map);

int PMPI_Graphdims_get(MPI_Comm comm, int* nnodes, int* nedges) {
  return on_comm(comm, [&](Comm& on) {
    out(nnodes, "nnodes") = static_cast<int>(graph_of(on).ends.size());
    out(nedges, "nedges") = static_cast<int>(graph_of(on).edges.size());
  });
}
SKEIN_EXPORT(MPI_Graphdims_get);

int PMPI_Graph_get(MPI_Comm comm, int maxindex, int maxedges, int index[], int edges[]) {
  return on_comm(comm, [&](Comm& on) {
    const topo::Graph& graph = graph_of(on);
    copy_front(graph.ends, array_of(index, maxindex, "index"));
    copy_front(graph.edges, array_of(edges, maxedges, "edges"));
  });
}
SKEIN_EXPORT(MPI_Graph_get);

int PMPI_Graph_neighbors_count(MPI_Comm comm, int rank, int* nneighbors) {
  return on_comm(comm,
                 [&](Comm& on) { out(nneighbors, "nneighbors") = static_cast<int>(neighbours_of(on, rank).size()); });
}
SKEIN_EXPORT(MPI_Graph_neighbors_count);

int PMPI_Graph_neighbors(MPI_Comm comm, int rank, int maxneighbors, int neighbors[]) {
  return on_comm(
      comm, [&](Comm& on) { copy_front(neighbours_of(on, rank), array_of(neighbors, maxneighbors, "neighbors")); });
}
SKEIN_EXPORT(MPI_Graph_neighbors);

int PMPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[], const int sourceweights[],
                                    int outdegree, const int destinations[], const int destweights[], MPI_Info info,
                                    int /*reorder*/, MPI_Comm* comm_dist_graph) {
  return construct(comm_old, comm_dist_graph, [&](Comm& on) {
    hints_of(info);
    return topo::create_adjacent(intra(on), side_of(on, indegree, sources, sourceweights, "sources"),
                                 side_of(on, outdegree, destinations, destweights, "destinations"),
                                 !unweighted(sourceweights));
  });
}
SKEIN_EXPORT(MPI_Dist_graph_create_adjacent);

int PMPI_Dist_graph_create(MPI_Comm comm_old, int n, const int sources[], const int degrees[], const int destinations[],
                           const int weights[], MPI_Info info, int /*reorder*/, MPI_Comm* comm_dist_graph) {
  return construct(comm_old, comm_dist_graph, [&](Comm& on) {
    hints_of(info);
    std::vector<topo::Edge> edges;
    const int* degree = array_of(degrees, n, "degrees").data();
    for (const int source : array_of(sources, n, "sources")) {
      edges.insert(edges.end(), non_negative(*degree++, "a degree"), {rank_below(on.size(), source, "a source")});
    }
    const auto ends = side_of(on, static_cast<int>(edges.size()), destinations, weights, "destinations");
    for (std::size_t index = 0; index < edges.size(); ++index) {
      edges[index].destination = rank_below(on.size(), destinations[index], "a destination");
      edges[index].weight = ends.weights[index];
    }
    return topo::create_distributed(intra(on), edges, !unweighted(weights));
  });
}
SKEIN_EXPORT(MPI_Dist_graph_create);

int PMPI_Dist_graph_neighbors_count(MPI_Comm comm, int* indegree, int* outdegree, int* weighted) {
  return on_comm(comm, [&](Comm& on) {
    const topo::DistributedGraph& graph = distributed_graph_of(on);
    out(indegree, "indegree") = static_cast<int>(graph.in.ranks.size());
    out(outdegree, "outdegree") = static_cast<int>(graph.out.ranks.size());
    out(weighted, "weighted") = graph.weighted;
  });
}
SKEIN_EXPORT(MPI_Dist_graph_neighbors_count);

int PMPI_Dist_graph_neighbors(MPI_Comm comm, int maxindegree, int sources[], int sourceweights[], int maxoutdegree,
                              int destinations[], int destweights[]) {
  return on_comm(comm, [&](Comm& on) {
    const topo::DistributedGraph& graph = distributed_graph_of(on);
    describe(graph, graph.in, maxindegree, sources, sourceweights);
    describe(graph, graph.out, maxoutdegree, destinations, destweights);
  });
}
SKEIN_EXPORT(MPI_Dist_graph_neighbors);
