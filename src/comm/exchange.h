#pragma once

#include <vector>

#include "coll/coll.h"
#include "coll/forms.h"

// The blocking collectives by which communicators are built, on plain values.
namespace skein::comm {

using engine::Context;

inline void barrier(Context& context) {
  coll::run(context, {coll::Name::barrier}, [](coll::Team team) { return coll::barrier(team); });
}

/// A barrier, before which this rank's freed requests and buffered sends end.
inline void quiesce(Context& context) {
  context.engine().wait_until(context.channel(), [&] { return context.orphans.add(0) == 0; });
  barrier(context);
}

template <class T>
void bcast(Context& context, T* values, std::size_t count, int root) {
  coll::run(context, {coll::Name::bcast, root},
            [&](coll::Team team) { return coll::bcast(team, bytes_of(values, count), root); });
}

/// Whether every rank of this group agrees.
inline bool everyone(Context& context, bool agrees) {
  const coll::Reduction both(Op::builtin(BuiltinOp::band), Datatype::builtin(Builtin::byte), 1);
  coll::run(context, {coll::Name::allreduce},
            [&](coll::Team team) { return coll::allreduce(team.local(), both, &agrees, &agrees); });
  return agrees;
}

/// Gives each rank the sum of its entries in all ranks' `values`.
inline std::uint64_t sum_for_each(Context& context, const std::vector<std::uint64_t>& values) {
  const coll::Reduction sum(Op::builtin(BuiltinOp::sum), Datatype::builtin(Builtin::uint64), context.size());
  std::uint64_t own = 0;
  coll::run(context, {coll::Name::reduce_scatter},
            [&](coll::Team team) { return coll::reduce_scatter(team, sum, values.data(), &own, {}); });
  return own;
}

/// The values of `count` for each rank, as the collectives take them.
template <class T>
coll::Blocks blocks_of(const T* values, std::int64_t count = 1) {
  return {values, &Datatype::builtin(Builtin::byte), count * static_cast<std::int64_t>(sizeof(T))};
}

/// `all` has room for every rank's value at the root.
template <class T>
void gather(Context& context, const T& own, T* all, int root) {
  const coll::Blocks blocks = blocks_of(all);
  coll::run(context, {coll::Name::gather, root},
            [&](coll::Team team) { return coll::gather(team, bytes_of(&own), blocks, root, true); });
}

/// The values of all ranks of this group if `local`, and otherwise of all ranks that messages go to.
template <class T>
std::vector<T> allgather(Context& context, const T& own, bool local) {
  std::vector<T> all(local ? context.size() : context.peers().size());
  const coll::Blocks blocks = blocks_of(all.data());
  coll::run(context, {coll::Name::allgather},
            [&](coll::Team team) { return coll::allgather(local ? team.local() : team, bytes_of(&own), blocks); });
  return all;
}

}  // namespace skein::comm
