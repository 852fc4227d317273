#pragma once

#include <functional>

#include "comm/comm.h"
#include "group/algebra.h"

// Communicator constructors. A rank that is left out gets null. Each new one inherits its parent's error handler.
namespace skein::comm {

/// The same members, in a new context, and nothing else. It sends no message.
Ref<Comm> clone(Comm& parent);
/// A clone with the topology and attributes too.
Ref<Comm> duplicate(Comm& parent);
/// The first `size` ranks. It sends no message.
Ref<Comm> prefix(Comm& parent, int size);
/// It sends no message, unless `parent` is an intercommunicator.
Ref<Comm> create(Comm& parent, Group& group);
Ref<Comm> split(Comm& parent, int colour, int key);

/// Collective over `group` alone. `occasion` tells this call from others that its members make at the same time.
Ref<Comm> create_among(engine::Channel& channel, Group& group, engine::ContextId occasion,
                       Ref<attr::Errhandler> handler);

/// How the leaders of two groups talk: each sends one buffer, and fills the other with what the other sent.
using Swap = std::function<void(Buffer out, Buffer in)>;
/// A way to talk to `process`, which gives the same channel and `occasion`.
Swap meet(engine::Channel& channel, int process, engine::ContextId occasion);

void require_disjoint(const Group& local, const Group& remote);
/// Joins `local` to another group of the same job. Only its rank `leader` uses `swap`.
Ref<Comm> bridge(Comm& local, int leader, const Swap& swap);
Ref<Comm> merge(Comm& inter, bool high);

Likeness compare(const Comm& first, const Comm& second);

}  // namespace skein::comm
