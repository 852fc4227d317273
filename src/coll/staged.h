#pragma once

#include "coll/task.h"

// The collectives of a team that is divided into domains (see `Layout`). Each is made of collectives within the
// domains and among their leaders, so only the leaders' data crosses between them.
namespace skein::coll::staged {

Task barrier(Team team);
Task bcast(Team team, Buffer data, int root);

// All blocks are of one size, except in `allgather`, whose `whole` holds them in rank order, in items of `unit` bytes.
Task gather(Team team, Buffer own, const Blocks& all, int root);
Task scatter(Team team, const Blocks& all, Buffer own, int root);
Task allgather(Team team, Buffer own, Buffer whole, Partition parts, std::size_t unit);
Task alltoall(Team team, const Blocks& out, const Blocks& in);

// These keep rank order only if the domains are consecutive, which a scan needs them to be.
Task reduce(Team team, const Reduction& reduction, const void* in, void* out, int root);
Task allreduce(Team team, const Reduction& reduction, const void* in, void* out);
Task scan(Team team, const Reduction& reduction, const void* in, void* out);

}  // namespace skein::coll::staged
