// Reduce, allreduce and reduce-scatter. Each element is combined in an order fixed by the team and the size alone, so
// results have the same bits on every rank and in every run.

#include <bit>

#include "coll/choice.h"
#include "coll/circulant.h"
#include "coll/coll.h"
#include "coll/direct.h"
#include "coll/staged.h"
#include "coll/tree.h"

namespace skein::coll {
namespace {

/// The bandwidth algorithms reorder the operands.
[[gnu::always_inline]] inline Choice choose_reducing(const Team& team, Name name, const Reduction& reduction) {
  const bool fits = reduction.type->size() <= static_cast<std::int64_t>(Hall::capacity / Layout::widest);
  const Choice choice = choose(team, name, reduction.bytes(), {reduction.reduce.commutative(), fits});
  return choice.goal == Goal::bandwidth && !reduction.reduce.commutative() ? Choice{Goal::latency, 2} : choice;
}

/// Up a tree in rank order: ceil(log_k p) levels. `out` is the result at the root, and room to work in, or null,
/// elsewhere.
Task up_tree(Team team, const Reduction& reduction, const void* in, void* out, int root, int radix) {
  const int top = reduction.reduce.commutative() ? root : 0;
  const Tree tree(team, top, radix);
  void* sum = out != nullptr || team.rank == root || tree.span() == 1 ? out : team.scratch(reduction);
  for (int offset = 1; offset < tree.span();) {
    const Tree::Child child = tree.child(offset);
    team.fold(child.rank, reduction, in, sum, true);
    co_await team.round();
    in = sum;
    offset += child.span;
  }
  if (!tree.is_root() || top != root) {
    team.send(tree.is_root() ? root : tree.parent(), reduction.buffer(in));
  } else {
    team.copy(reduction.buffer(in), reduction.buffer(out));
  }
  co_await team.round();
  if (team.rank == root && top != root) {
    team.receive(top, reduction.buffer(out));
    co_await team.round();
  }
}

/// Each rank sends its part of the result to the root.
Task collect(Team team, const Reduction& reduction, Buffer own, void* out, int root) {
  const Partition parts{reduction.count, team.size};
  for (int distance = 0; team.rank == root && distance < team.size; ++distance) {
    const int rank = team.ahead(distance);
    const Buffer part = reduction.of(parts.length(rank)).buffer(reduction.element(out, parts.start(rank)));
    rank == root ? team.copy(own, part) : team.receive(rank, part);
  }
  if (team.rank != root) {
    team.send(root, own);
  }
  co_await team.round();
}

/// A reduce-scatter, whose parts the root collects: it receives the message only twice.
Task scatter_then_collect(Team team, const Reduction& reduction, const void* in, void* out, int root) {
  const Partition parts{reduction.count, team.size};
  void* work = team.rank == root ? out : team.scratch(reduction);
  void* own = reduction.element(work, parts.start(team.rank));
  co_await circulant_reduce_scatter(team, reduction, in, work, own, parts);
  co_await collect(team, reduction, reduction.of(parts.length(team.rank)).buffer(own), out, root);
}

/// Recursive doubling: log2 p exchanges of the whole message. Ranks beyond a power of two join a neighbour first and
/// hear from it last.
Task doubling(Team team, const Reduction& reduction, const void* in, void* out) {
  const auto core = static_cast<int>(std::bit_floor(static_cast<unsigned>(team.size)));
  const int extra = team.size - core;
  const bool paired = team.rank < 2 * extra;
  if (paired && team.rank % 2 == 0) {
    team.send(team.rank + 1, reduction.buffer(in));
    co_await team.round();
    team.receive(team.rank + 1, reduction.buffer(out));
    co_await team.round();
    co_return;
  }
  if (paired) {
    team.fold(team.rank - 1, reduction, std::exchange(in, out), out, false);
    co_await team.round();
  }
  const int own = paired ? team.rank / 2 : team.rank - extra;
  for (int bit = 1; bit < core; bit *= 2) {
    const int other = own ^ bit;
    const int partner = other < extra ? 2 * other + 1 : other + extra;
    const bool sent = team.send(partner, reduction.buffer(in));
    team.fold(partner, reduction, in, out, own < other, sent || in != out);
    co_await team.round();
    in = out;
  }
  if (paired) {
    team.send(team.rank - 1, reduction.buffer(out));
    co_await team.round();
  } else if (team.size == 1) {
    team.copy(reduction.buffer(in), reduction.buffer(out));
  }
}

/// A reduce-scatter and an allgather (Rabenseifner): 2 ceil(log2 p) rounds, and no rank sends more than twice the
/// message.
Task scatter_then_spread(Team team, const Reduction& reduction, const void* in, void* out) {
  const Partition parts{reduction.count, team.size};
  const std::size_t unit = reduction.type->size();
  const Buffer whole = reduction.buffer(out);
  co_await circulant_reduce_scatter(team, reduction, in, out, reduction.element(out, parts.start(team.rank)), parts);
  const Buffer own = whole.slice(parts.start(team.rank) * unit, parts.length(team.rank) * unit);
  co_await circulant_allgather(team, own, whole, parts, unit);
}

Task up_and_down(Team team, const Reduction& reduction, const void* in, void* out, int radix) {
  co_await up_tree(team, reduction, in, out, 0, radix);
  co_await bcast(team, reduction.buffer(out), 0);
}

/// What `direct::reduce_slices` does, by messages: every rank gets one slice from each, and combines them in order.
Task swap_slices(Team team, const Reduction& reduction, const void* in, void* out, int root, int first) {
  const Partition parts{reduction.count, team.size};
  const Reduction part = reduction.of(parts.length(team.rank));
  const auto slice = [&](const void* base, int rank) {
    return reduction.of(parts.length(rank)).buffer(reduction.element(base, parts.start(rank)));
  };
  void** operands = team.run().array<void*>(team.size);
  for (int distance = 0; distance < team.size; ++distance) {
    const int from = team.behind(distance);
    operands[from] = team.scratch(part);
    team.receive(from, part.buffer(operands[from]));
    team.send(team.ahead(distance), slice(in, team.ahead(distance)));
  }
  co_await team.round();
  for (int count = 1; count < team.size; ++count) {
    part.reduce(operands[first], operands[(first + count) % team.size], operands[first], part.count);
  }
  const Buffer own = part.buffer(operands[first]);
  if (root < 0) {
    co_await circulant_allgather(team, own, reduction.buffer(out), parts, reduction.type->size());
  } else {
    co_await collect(team, reduction, own, out, root);
  }
}

/// Through the team's hall. A call that has none combines in the same order, so the bits do not depend on that.
Task directly(Team team, const Choice& choice, const Reduction& reduction, const void* in, void* out, int root) {
  const int first = root >= 0 && reduction.reduce.commutative() ? root : 0;
  // Slices take a second step, which is worth more reading where it costs a turn on a core.
  const bool sliced = team.crowded() ? choice.bytes > (48 << 10) : choice.bytes * (team.size - 2) > (16 << 10);
  return direct::or_else(
      team, choice,
      [=, &reduction](Team on, Hall& hall) {
        return (sliced ? direct::reduce_slices : direct::reduce_whole)(on, hall, reduction, in, out, root, first);
      },
      [=, &reduction](Team on) {
        return sliced        ? swap_slices(on, reduction, in, out, root, first)
               : root >= 0   ? up_tree(on, reduction, in, on.rank == root ? out : nullptr, root, on.size)
               : on.size > 2 ? up_and_down(on, reduction, in, out, on.size)
                             : doubling(on, reduction, in, out);
      });
}

/// Reduces this side's data, and has its rank 0 send that to `root` of the other side.
Task reduce_and_pass(Team team, const Reduction& reduction, const void* in, int root) {
  void* sum = team.rank == 0 ? team.scratch(reduction) : nullptr;
  co_await reduce(team.local(), reduction, in, sum, 0);
  if (team.rank == 0) {
    team.send(root, reduction.buffer(sum));
  }
}

Task reduce_across(Team team, const Reduction& reduction, const void* in, void* out, int root) {
  if (root == root_here) {
    team.receive(0, reduction.buffer(out));
  } else if (root != proc_null) {
    co_await reduce_and_pass(team, reduction, in, root);
  }
  co_await team.round();
}

/// Gives rank 0 of each side the other side's reduction.
Task swap_sums(Team team, const Reduction& reduction, const void* in, void* out) {
  co_await reduce_and_pass(team, reduction, in, 0);
  if (team.rank == 0) {
    team.receive(0, reduction.buffer(out));
  }
  co_await team.round();
}

Task allreduce_across(Team team, const Reduction& reduction, const void* in, void* out) {
  co_await swap_sums(team, reduction, in, out);
  co_await bcast(team.local(), reduction.buffer(out), 0);
}

}  // namespace

Task reduce(Team team, const Reduction& reduction, const void* in, void* out, int root) {
  if (team.inter()) {
    return reduce_across(team, reduction, in, out, root);
  }
  switch (const Choice choice = choose_reducing(team, Name::reduce, reduction); choice.goal) {
    case Goal::staged:
      return staged::reduce(team, reduction, in, out, root);
    case Goal::direct:
      return directly(team, choice, reduction, in, out, root);
    case Goal::bandwidth:
      return scatter_then_collect(team, reduction, in, out, root);
    default:
      return up_tree(team, reduction, in, team.rank == root ? out : nullptr, root, choice.radix);
  }
}

Task allreduce(Team team, const Reduction& reduction, const void* in, void* out) {
  if (team.inter()) {
    return allreduce_across(team, reduction, in, out);
  }
  switch (const Choice choice = choose_reducing(team, Name::allreduce, reduction); choice.goal) {
    case Goal::staged:
      return staged::allreduce(team, reduction, in, out);
    case Goal::direct:
      return directly(team, choice, reduction, in, out, -1);
    case Goal::latency:
      return doubling(team, reduction, in, out);
    case Goal::bandwidth:
      return scatter_then_spread(team, reduction, in, out);
    default:
      return up_and_down(team, reduction, in, out, choice.radix);
  }
}

Task reduce_scatter(Team team, const Reduction& reduction, const void* in, void* out, Counts counts) {
  const Team side = team.inter() ? team.local() : team;
  const Partition parts = partition_of(side, reduction.count, counts);
  const Reduction own = reduction.of(parts.length(side.rank));
  if (!team.inter() && choose_reducing(team, Name::reduce_scatter, reduction).goal == Goal::bandwidth) {
    void* result = in == out ? team.scratch(own) : out;
    co_await circulant_reduce_scatter(team, reduction, in, team.size > 2 ? team.scratch(reduction) : nullptr, result,
                                      parts);
    team.copy(own.buffer(result), own.buffer(out));
    co_return;
  }
  void* sum = side.rank == 0 ? team.scratch(reduction) : nullptr;
  if (team.inter()) {
    co_await swap_sums(team, reduction, in, sum);
  } else {
    co_await reduce(team, reduction, in, sum, 0);
  }
  const Blocks blocks{sum, reduction.type, own.count, counts, Counts(parts.starts)};
  co_await scatter(side, blocks, own.buffer(out), 0, !counts);
}

}  // namespace skein::coll
