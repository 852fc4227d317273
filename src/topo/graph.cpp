#include "topo/graph.h"

#include <algorithm>
#include <map>

#include "comm/construct.h"
#include "comm/exchange.h"
#include "p2p/probe.h"

namespace skein::topo {
namespace {

using engine::Request;

/// Sends each rank its share, and returns the shares sent to this one, by sender. No rank knows who will write to it,
/// so each joins a nonblocking barrier once its own shares are matched (NBX: Hoefler, Siebert and Lumsdaine).
std::map<int, std::vector<Edge>> deliver(Comm& comm, const std::map<int, std::vector<Edge>>& shares) {
  std::vector<Request*> sends;
  for (const auto& [rank, share] : shares) {
    sends.push_back(&p2p::prepare(comm, p2p::Outgoing{bytes_of(share.data(), share.size()), rank, 0, true}, false));
    sends.back()->start();
  }
  Request& barrier =
      coll::prepare(comm, {coll::Name::barrier}, false, {}, [](coll::Team team) { return coll::barrier(team); });
  std::map<int, std::vector<Edge>> received;
  engine::Status status;
  const auto has_mail = [&] { return p2p::is_waiting(comm, any_source, 0, status); };
  const auto next_step = [&] { return sends.empty() ? barrier.done() : sends.back()->done(); };
  while (!barrier.active() || !barrier.done()) {
    comm.engine().wait_until(comm.channel(), [&] { return has_mail() || next_step(); });
    while (has_mail()) {
      if (status.error != Errc::success) {
        engine::fail_lost();
      }
      std::vector<Edge>& share = received[status.source];
      share.resize(status.bytes / sizeof(Edge));
      p2p::receive(comm, {bytes_of(share.data(), share.size()), status.source, 0}, status);
    }
    for (; !sends.empty() && sends.back()->done(); sends.pop_back()) {
      sends.back()->free();
    }
    if (sends.empty() && !barrier.active()) {
      barrier.start();
    }
  }
  barrier.free();
  return received;
}

}  // namespace

std::span<const int> Graph::check(std::span<const int> ends, const int* edges, int limit) {
  if (std::ssize(ends) > limit) {
    fail(Errc::arg, "the graph has {} nodes, but the communicator has {} ranks", ends.size(), limit);
  }
  int total = 0;
  for (std::size_t node = 0; node < ends.size(); total = ends[node++]) {
    if (ends[node] < total) {
      fail(Errc::arg, "index[{}] is {}, but must be at least {}", node, ends[node], total);
    }
  }
  if (edges == nullptr && total > 0) {
    fail(Errc::arg, "edges is a null pointer");
  }
  for (int edge = 0; edge < total; ++edge) {
    if (edges[edge] < 0 || edges[edge] >= std::ssize(ends)) {
      fail(Errc::rank, "edges[{}] is {}, but the graph has {} nodes", edge, edges[edge], ends.size());
    }
  }
  return {edges, static_cast<std::size_t>(total)};
}

Ref<Comm> create_graph(Comm& parent, std::span<const int> ends, const int* edges) {
  const std::span<const int> all = Graph::check(ends, edges, parent.size());
  Ref<Comm> graph = comm::prefix(parent, static_cast<int>(ends.size()));
  if (graph) {
    graph->topology = make<Graph>(ends, all, graph->rank());
  }
  return graph;
}

Ref<Comm> create_adjacent(Comm& parent, DistributedGraph::Side in, DistributedGraph::Side out, bool weighted) {
  Ref<Comm> graph = comm::clone(parent);
  graph->topology = make<DistributedGraph>(std::move(in), std::move(out), weighted);
  return graph;
}

Ref<Comm> create_distributed(Comm& parent, std::span<const Edge> edges, bool weighted) {
  std::map<int, std::vector<Edge>> shares;
  for (const Edge& edge : edges) {
    shares[edge.source].push_back(edge);
    if (edge.destination != edge.source) {
      shares[edge.destination].push_back(edge);
    }
  }
  DistributedGraph::Side in;
  DistributedGraph::Side out;
  const auto add = [](DistributedGraph::Side& side, int rank, int weight) {
    side.ranks.push_back(rank);
    side.weights.push_back(weight);
  };
  for (const auto& [sender, share] : deliver(*comm::clone(parent), shares)) {
    for (const Edge& edge : share) {
      if (edge.destination == parent.rank()) {
        add(in, edge.source, edge.weight);
      }
      if (edge.source == parent.rank()) {
        add(out, edge.destination, edge.weight);
      }
    }
  }
  return create_adjacent(parent, std::move(in), std::move(out), weighted);
}

}  // namespace skein::topo
