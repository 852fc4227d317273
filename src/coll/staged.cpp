#include "coll/staged.h"

#include "coll/coll.h"

namespace skein::coll::staged {
namespace {

Blocks equal_blocks(const Buffer& bytes, std::size_t each) {
  return {bytes.data, &Datatype::builtin(Builtin::byte), static_cast<std::int64_t>(each)};
}

/// Cuts plain `bytes` into `count` blocks, which are regular if they can be. `start_of(count)` is their end.
template <class Start>
Blocks cut(const Team& team, const Buffer& bytes, int count, Start start_of) {
  std::int64_t* starts = team.run().array<std::int64_t>(2 * count);
  std::int64_t* sizes = starts + count;
  for (int index = 0; index < count; ++index) {
    starts[index] = start_of(index);
    sizes[index] = start_of(index + 1) - starts[index];
  }
  Blocks blocks = equal_blocks(bytes, sizes[0]);
  if (std::count(sizes, sizes + count, sizes[0]) < count) {
    blocks.counts = Counts(sizes);
    blocks.displacements = Counts(starts);
  }
  return blocks;
}

/// A block for each domain, of `each` bytes for each of its ranks.
Blocks by_domain(const Team& team, const Buffer& bytes, std::size_t each) {
  const Layout& layout = *team.layout();
  return cut(team, bytes, layout.domains(), [&](int domain) { return layout.starts[domain] * each; });
}

/// A collective's root, as the stages see it. Its leader stands in for it among the leaders.
struct Root {
  Root(const Team& team, int root) : here(team.rank == root) {
    std::tie(domain, inner_rank) = team.layout()->find(root);
    near = domain == team.layout()->domain;
    stands_in = near && team.leads();
  }

  /// Moves `data` from the leader to the root, or the other way.
  void hand_over(const Team& team, const Buffer& data, bool to_root) const {
    if (here != stands_in) {
      const int other = here ? 0 : inner_rank;
      here == to_root ? team.inner().receive(other, data) : static_cast<void>(team.inner().send(other, data));
    }
  }

  int domain;
  int inner_rank;
  bool here;
  bool near;  // In this rank's domain.
  bool stands_in;
};

/// Room for the blocks that pass through this rank in a gather or scatter.
struct Depot {
  Depot(const Team& team, const Root& root, std::size_t each) : block(each) {
    const Layout& layout = *team.layout();
    const std::size_t inner_size = team.inner().size * block;
    sorted = team.scratch(root.here || root.stands_in ? team.size * block : team.leads() ? inner_size : 0);
    own = root.stands_in ? sorted.slice(layout.starts[layout.domain] * block, inner_size) : sorted;
    of_ranks = equal_blocks(own, block);
    of_domains = team.leads() ? by_domain(team, sorted, block) : Blocks{};
  }

  Buffer of_rank(const Team& team, int rank) const {
    return sorted.slice(team.layout()->position[rank] * block, block);
  }

  std::size_t block;
  /// All blocks, domain by domain; and, on a leader, those of its own.
  Buffer sorted;
  Buffer own;
  Blocks of_ranks;
  Blocks of_domains;
};

}  // namespace

Task barrier(Team team) {
  const Reduction nothing(Op::builtin(BuiltinOp::band), Datatype::builtin(Builtin::byte), 0);
  co_await coll::reduce(team.inner(), nothing, nullptr, nullptr, 0);
  if (team.leads()) {
    co_await coll::barrier(team.leaders());
  }
  co_await coll::bcast(team.inner(), {}, 0);
}

Task bcast(Team team, Buffer data, int root) {
  const Root from(team, root);
  // A root that leads serves the other domains first, since they have further to go.
  const bool inner_first = from.near && from.inner_rank != 0;
  if (inner_first) {
    co_await coll::bcast(team.inner(), data, from.inner_rank);
  }
  if (team.leads()) {
    co_await coll::bcast(team.leaders(), data, from.domain);
  }
  if (!inner_first) {
    co_await coll::bcast(team.inner(), data, 0);
  }
}

Task gather(Team team, Buffer own, const Blocks& all, int root) {
  const Root to(team, root);
  const Depot depot(team, to, to.here ? all[0].size : own.size);
  co_await coll::gather(team.inner(), own, depot.of_ranks, 0, true);
  if (team.leads()) {
    co_await coll::gather(team.leaders(), depot.own, depot.of_domains, to.domain, depot.of_domains.regular());
  }
  to.hand_over(team, depot.sorted, true);
  co_await team.round();
  for (int rank = 0; to.here && rank < team.size; ++rank) {
    team.copy(depot.of_rank(team, rank), all[rank]);
  }
}

Task scatter(Team team, const Blocks& all, Buffer own, int root) {
  const Root from(team, root);
  const Depot depot(team, from, from.here ? all[0].size : own.size);
  for (int rank = 0; from.here && rank < team.size; ++rank) {
    team.copy(all[rank], depot.of_rank(team, rank));
  }
  from.hand_over(team, depot.sorted, false);
  co_await team.round();
  if (team.leads()) {
    co_await coll::scatter(team.leaders(), depot.of_domains, depot.own, from.domain, depot.of_domains.regular());
  }
  // The root's own block may be in place, in a buffer that it must not write.
  const Buffer share = from.here ? team.scratch(depot.block) : own;
  co_await coll::scatter(team.inner(), depot.of_ranks, share, 0, true);
  if (from.here) {
    team.copy(all[root], own);
  }
}

Task allgather(Team team, Buffer own, Buffer whole, Partition parts, std::size_t unit) {
  const Layout& layout = *team.layout();
  const bool in_order = layout.consecutive && whole.layout == nullptr;
  const Buffer sorted = in_order ? whole : team.scratch(whole.size);
  std::int64_t* starts = team.run().array<std::int64_t>(team.size + 1);
  starts[0] = 0;
  for (int position = 0; position < team.size; ++position) {
    starts[position + 1] = starts[position] + parts.length(layout.order[position]) * unit;
  }
  const std::int64_t* near = starts + layout.starts[layout.domain];
  const Team inner = team.inner();
  const Buffer ours = sorted.slice(near[0], near[inner.size] - near[0]);
  const Blocks of_ranks = cut(team, ours, inner.size, [&](int rank) { return near[rank] - near[0]; });
  co_await coll::gather(inner, own, of_ranks, 0, of_ranks.regular());
  if (team.leads()) {
    const Blocks of_domains = cut(team, sorted, layout.domains(), [&](int at) { return starts[layout.starts[at]]; });
    co_await coll::allgather(team.leaders(), ours, of_domains);
  }
  co_await coll::bcast(inner, sorted, 0);
  for (int position = 0; !in_order && position < team.size; ++position) {
    const std::size_t size = starts[position + 1] - starts[position];
    team.copy(sorted.slice(starts[position], size), whole.slice(parts.start(layout.order[position]) * unit, size));
  }
}

Task alltoall(Team team, const Blocks& out, const Blocks& in) {
  const Layout& layout = *team.layout();
  const Team inner = team.inner();
  const std::size_t block = out[0].size;
  const std::size_t row = team.size * block;
  const Buffer rows = team.scratch(team.leads() ? inner.size * row : 0);
  const Blocks of_ranks = equal_blocks(rows, row);
  co_await coll::gather(inner, out.whole(team.size), of_ranks, 0, true);
  if (team.leads()) {
    // What goes from one domain to another is sorted by the rank that it is for, and then by the one that it is from.
    const Buffer leaving = team.scratch(rows.size);
    const Buffer coming = team.scratch(rows.size);
    std::size_t at = 0;
    for (const int to : layout.order) {
      for (int from = 0; from < inner.size; ++from, at += block) {
        leaving.write(at, rows.data + from * row + to * block, block);
      }
    }
    const Blocks sent = by_domain(team, leaving, inner.size * block);
    const Blocks received = by_domain(team, coming, inner.size * block);
    co_await coll::alltoall(team.leaders(), sent, received);
    at = 0;
    for (int domain = 0; domain < layout.domains(); ++domain) {
      for (int to = 0; to < inner.size; ++to) {
        for (int from = layout.starts[domain]; from < layout.starts[domain + 1]; ++from, at += block) {
          coming.read(at, rows.data + to * row + layout.order[from] * block, block);
        }
      }
    }
  }
  co_await coll::scatter(inner, of_ranks, in.whole(team.size), 0, true);
}

Task reduce(Team team, const Reduction& reduction, const void* in, void* out, int root) {
  const Root to(team, root);
  void* sum = to.here ? out : team.leads() ? team.scratch(reduction) : nullptr;
  co_await coll::reduce(team.inner(), reduction, in, sum, 0);
  if (team.leads()) {
    co_await coll::reduce(team.leaders(), reduction, sum, sum, to.domain);
  }
  to.hand_over(team, reduction.buffer(sum), true);
  co_await team.round();
}

Task allreduce(Team team, const Reduction& reduction, const void* in, void* out) {
  co_await coll::reduce(team.inner(), reduction, in, out, 0);
  if (team.leads()) {
    co_await coll::allreduce(team.leaders(), reduction, out, out);
  }
  co_await coll::bcast(team.inner(), reduction.buffer(out), 0);
}

Task scan(Team team, const Reduction& reduction, const void* in, void* out) {
  const Team inner = team.inner();
  void* before = team.scratch(reduction);
  co_await coll::scan(inner, reduction, in, out);
  // The last rank of a domain now has its total.
  if (inner.rank == inner.size - 1) {
    inner.size == 1 ? team.copy(reduction.buffer(out), reduction.buffer(before))
                    : static_cast<void>(inner.send(0, reduction.buffer(out)));
  } else if (team.leads()) {
    inner.receive(inner.size - 1, reduction.buffer(before));
  }
  co_await team.round();
  if (team.leads()) {
    co_await coll::exscan(team.leaders(), reduction, before, before);
  }
  if (team.layout()->domain > 0) {
    co_await coll::bcast(inner, reduction.buffer(before), 0);
    reduction.reduce(before, out, out, reduction.count);
  }
}

}  // namespace skein::coll::staged
