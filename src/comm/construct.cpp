#include "comm/construct.h"

#include <algorithm>

#include "comm/exchange.h"

namespace skein::comm {
namespace {

using engine::ContextId;

/// `salt` tells apart the communicators that one call makes.
Ref<Comm> child(Comm& parent, const Comm::Home& home, std::uint64_t salt, Ref<Group> local, int rank,
                Ref<Group> remote = {}) {
  return make<Comm>(Comm::Home{home.channel, home.id.derive(salt), home.spreads}, std::move(local), rank,
                    std::move(remote), parent.errhandler.get());
}

/// The home of a communicator whose id a leader has drawn.
Comm::Home home_at(engine::Channel& first, ContextId id, bool spreads) {
  return {spreads ? first.engine().channel_after(first, id.value >> 1) : first, id, spreads};
}

/// Whether every member of `context` has several channels.
bool all_use_threads(Context& context) {
  return everyone(context, context.engine().channel_count() > 1);
}

struct Ballot {
  int colour;
  int key;
};

/// The members of `group` that chose `colour`, ordered by key and then by rank.
Ref<Group> voters(const Group& group, const std::vector<Ballot>& ballots, int colour) {
  std::vector<std::pair<int, int>> order;
  order.reserve(ballots.size());
  for (int rank = 0; rank < group.size(); ++rank) {
    if (ballots[rank].colour == colour) {
      order.emplace_back(ballots[rank].key, rank);
    }
  }
  std::sort(order.begin(), order.end());
  Ref<Group> result = make<Group>(group.session());
  for (const auto& [key, rank] : order) {
    result->append(group.process(rank));
  }
  return result;
}

/// What the leaders of two groups tell each other first.
struct Introduction {
  std::uint64_t random;
  std::int32_t size;
  std::int32_t threads;
};

}  // namespace

Ref<Comm> clone(Comm& parent) {
  return child(parent, parent.next_home(), 0, &parent.group(), parent.rank(), &parent.peers());
}

Ref<Comm> duplicate(Comm& parent) {
  Ref<Comm> copy = clone(parent);
  copy->topology = parent.topology;
  attr::copy_attributes(parent, *copy);
  return copy;
}

Ref<Comm> prefix(Comm& parent, int size) {
  if (size == parent.size()) {
    return clone(parent);
  }
  Ref<Group> group = make<Group>(parent.group().session());
  group->append_from(parent.group(), 0, size);
  return create(parent, *group);
}

Ref<Comm> create(Comm& parent, Group& group) {
  const int rank = group.rank_of(parent.engine().rank());
  if (parent.inter()) {
    return split(parent, rank == undefined ? undefined : 0, rank);
  }
  const Comm::Home home = parent.next_home();
  return rank == undefined ? Ref<Comm>() : child(parent, home, parent.group().rank_of(group.process(0)), &group, rank);
}

Ref<Comm> split(Comm& parent, int colour, int key) {
  const Comm::Home home = parent.next_home();
  const Ballot own{colour, key};
  Ref<Group> local = voters(parent.group(), allgather(parent, own, true), colour);
  Ref<Group> remote = parent.inter() ? voters(parent.peers(), allgather(parent, own, false), colour) : local;
  if (colour == undefined || remote->size() == 0) {
    return {};
  }
  const int rank = local->rank_of(parent.engine().rank());
  return child(parent, home, colour, std::move(local), rank, std::move(remote));
}

Ref<Comm> create_among(engine::Channel& channel, Group& group, ContextId occasion, Ref<attr::Errhandler> handler) {
  engine::Engine& engine = channel.engine();
  const int rank = group.rank_of(engine.rank());
  if (rank == undefined) {
    return {};
  }
  // Nothing counts these calls for all members alike, so they meet in a context named for the occasion and the group,
  // where the first sends out an id.
  const Ref<Group> addresses = channel.peers_of(group);
  for (int member = 0; member < group.size(); ++member) {
    occasion = occasion.derive(addresses->process(member));
  }
  const Ref<Context> meeting = make<Context>(channel, occasion, &group, rank);
  ContextId id = ContextId{engine.random()}.derive(0);
  bcast(*meeting, &id, 1, 0);
  const bool spreads = !channel.joined() && all_use_threads(*meeting);
  return make<Comm>(home_at(channel, id, spreads), &group, rank, Ref<Group>(), std::move(handler));
}

void require_disjoint(const Group& local, const Group& remote) {
  if (const int shared = intersect(local, remote)->size(); shared > 0) {
    fail(Errc::arg, "the two groups must be disjoint, but have {} processes in common", shared);
  }
}

Swap meet(engine::Channel& channel, int process, ContextId occasion) {
  const Ref<Group> self = Group::range(channel.engine().rank(), 1);
  const Ref<Group> other = Group::range(process, 1);
  const auto [low, high] = std::minmax({channel.peers_of(*self)->process(0), channel.peers_of(*other)->process(0)});
  return [meeting = make<Context>(channel, occasion.derive(low, high), self, 0, other)](Buffer out, Buffer in) {
    engine::Status status;
    p2p::exchange(*meeting, {out, 0, 0}, {in, 0, 0}, status);
  };
}

Ref<Comm> bridge(Comm& local, int leader, const Swap& swap) {
  engine::Engine& engine = local.engine();
  const bool threads = all_use_threads(local);
  Introduction other{};
  std::vector<int> processes;
  if (local.rank() == leader) {
    const Introduction own{engine.random(), local.size(), threads};
    swap(bytes_of(&own), bytes_of(&other));
    // Threads pair their draws in any order, so two pairs may well have one sum.
    other.random = ContextId{std::min(own.random, other.random)}.derive(std::max(own.random, other.random)).value;
    std::vector<int> members(local.size());
    for (int rank = 0; rank < local.size(); ++rank) {
      members[rank] = local.group().process(rank);
    }
    processes.resize(other.size);
    swap(bytes_of(members.data(), members.size()), bytes_of(processes.data(), processes.size()));
  }
  bcast(local, &other, 1, leader);
  processes.resize(other.size);
  bcast(local, processes.data(), processes.size(), leader);
  Ref<Group> remote = make<Group>(local.group().session());
  for (const int process : processes) {
    remote->append(process);
  }
  require_disjoint(local.group(), *remote);
  const Comm::Home home = home_at(engine.channel(), ContextId{other.random}.derive(0), threads && other.threads != 0);
  return child(local, home, 0, &local.group(), local.rank(), std::move(remote));
}

Ref<Comm> merge(Comm& inter, bool high) {
  const Comm::Home home = inter.next_home();
  const bool remote_high = allgather(inter, static_cast<char>(high), false).front() != 0;
  const bool second =
      high != remote_high ? high : inter.local_addresses().process(0) > inter.peer_addresses().process(0);
  Ref<Group> group = make<Group>(inter.group().session());
  for (const Group* side : {second ? &inter.peers() : &inter.group(), second ? &inter.group() : &inter.peers()}) {
    group->append_from(*side, 0, side->size());
  }
  return child(inter, home, 0, std::move(group), inter.rank() + (second ? inter.peers().size() : 0));
}

Likeness compare(const Comm& first, const Comm& second) {
  if (&first == &second) {
    return Likeness::identical;
  }
  if (first.inter() != second.inter()) {
    return Likeness::unequal;
  }
  return std::max({Likeness::congruent, compare(first.group(), second.group()),
                   first.inter() ? compare(first.peers(), second.peers()) : Likeness::identical});
}

}  // namespace skein::comm
