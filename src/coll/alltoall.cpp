// All-to-all and neighbour exchanges.

#include "coll/choice.h"
#include "coll/coll.h"
#include "coll/direct.h"
#include "coll/staged.h"

namespace skein::coll {
namespace {

/// Each pair of ranks exchanges its blocks directly: p - 1 messages from each rank, a window of them at a time.
Task pairwise(Team team, const Blocks& out, const Blocks& in) {
  constexpr int window = 64;
  constexpr std::size_t most_copied = 1 << 20;
  const bool in_place = &out == &in;
  // In a step, the ranks that meet add up to its number, so both come to each other at once.
  const int steps = std::max(team.size, team.run().context().size());
  int partner = team.rank == 0 ? 0 : steps - team.rank;
  for (int step = 0; step < steps;) {
    bool own_turn = false;
    std::size_t copied = 0;
    for (const int end = std::min(step + window, steps); step < end && copied < most_copied; ++step) {
      if (partner == team.rank && !team.inter()) {
        own_turn = true;
      } else if (partner < team.size) {
        const Buffer block = out[partner];
        copied += in_place ? block.size : 0;
        team.send(partner, in_place ? team.run().snapshot(block) : block);
        team.receive(partner, in[partner]);
      }
      partner = partner + 1 == steps ? 0 : partner + 1;
    }
    if (own_turn) {
      team.copy(out[team.rank], in[team.rank]);
    }
    co_await team.round();
  }
}

/// Bruck's algorithm: ceil(log2 p) rounds, in each of which a rank forwards up to half of the blocks.
Task bruck(Team team, const Blocks& out, const Blocks& in) {
  const std::size_t size = in[0].size;
  const Buffer held = team.scratch(team.size * size);  // By the distance that each block travels in all.
  const Buffer leaving = team.scratch(team.size / 2 * size);
  const Buffer coming = team.scratch(team.size / 2 * size);
  const auto block = [size](const Buffer& buffer, int index) { return buffer.slice(index * size, size); };
  for (int distance = 0; distance < team.size; ++distance) {
    team.copy(out[team.ahead(distance)], block(held, distance));
  }
  for (int bit = 1; bit < team.size; bit *= 2) {
    int count = 0;
    for (int distance = bit; distance < team.size; distance = (distance + 1) | bit) {
      team.copy(block(held, distance), block(leaving, count++));
    }
    team.send(team.ahead(bit), leaving.slice(0, count * size));
    team.receive(team.behind(bit), coming.slice(0, count * size));
    co_await team.round();
    count = 0;
    for (int distance = bit; distance < team.size; distance = (distance + 1) | bit) {
      team.copy(block(coming, count++), block(held, distance));
    }
  }
  for (int distance = 0; distance < team.size; ++distance) {
    team.copy(block(held, distance), in[team.behind(distance)]);
  }
}

/// Rank 0 collects every rank's blocks, transposes them and hands them out: 2 (p - 1) messages in all.
Task through_hub(Team team, const Blocks& out, const Blocks& in) {
  const Buffer row = out.whole(team.size);
  if (team.rank != 0) {
    team.send(0, row);
    co_await team.round();
    team.receive(0, in.whole(team.size));
    co_await team.round();
    co_return;
  }
  const Buffer rows = team.scratch(team.size * row.size);
  const Buffer columns = team.scratch(team.size * row.size);
  team.copy(row, rows.slice(0, row.size));
  for (int rank = 1; rank < team.size; ++rank) {
    team.receive(rank, rows.slice(rank * row.size, row.size));
  }
  co_await team.round();
  const std::size_t block = row.size / team.size;
  for (int to = 0; to < team.size; ++to) {
    const Buffer column = columns.slice(to * row.size, row.size);
    for (int from = 0; from < team.size; ++from) {
      column.write(from * block, rows.data + from * row.size + to * block, block);
    }
    if (to != 0) {
      team.send(to, column);
    }
  }
  team.copy(columns.slice(0, row.size), in.whole(team.size));
  co_await team.round();
}

/// A message to each destination, in one round.
Task to_neighbours(Team team, Neighbours neighbours, const Blocks& out, bool same_to_all, const Blocks& in) {
  // What is sent one way arrives from the other. That decides the order where both neighbours are the same rank.
  const int flip = neighbours.paired ? 1 : 0;
  const auto stays = [&](int index) { return neighbours.paired && neighbours.destinations[index] == team.rank; };
  for (int index = 0; index < std::ssize(neighbours.destinations); ++index) {
    if (neighbours.destinations[index] != proc_null && !stays(index)) {
      team.send(neighbours.destinations[index], out[same_to_all ? 0 : index]);
    }
  }
  for (int index = 0; index < std::ssize(neighbours.sources); ++index) {
    if (stays(index)) {
      team.copy(out[same_to_all ? 0 : index], in[index ^ flip]);
    } else if (neighbours.sources[index ^ flip] != proc_null) {
      team.receive(neighbours.sources[index ^ flip], in[index ^ flip]);
    }
  }
  co_await team.round();
}

}  // namespace

Task alltoall(Team team, const Blocks& out, const Blocks& in) {
  if (!in.regular() || team.inter()) {
    return pairwise(team, out, in);
  }
  switch (const Choice choice = choose(team, Name::alltoall, in.count * in.type->size()); choice.goal) {
    case Goal::staged:
      return staged::alltoall(team, out, in);
    case Goal::direct:
      return direct::or_else(
          team, choice, [&](Team on, Hall& hall) { return direct::alltoall(on, hall, out, in); },
          [&](Team on) { return alltoall(on, out, in); });
    case Goal::latency:
      return bruck(team, out, in);
    case Goal::crowd:
      return through_hub(team, out, in);
    default:
      return pairwise(team, out, in);
  }
}

Task neighbour_exchange(Team team, Neighbours neighbours, const Blocks& out, bool same_to_all, const Blocks& in) {
  if (neighbours.paired && out.regular() && in.regular() && team.size > 1) {
    // A grid is connected, and what one rank sends the next receives, so the larger size is the same on all.
    const std::size_t bytes = neighbours.sources.size() * std::max(out[0].size, in[0].size);
    if (const Choice choice = choose(team, Name::neighbour, bytes);
        choice.goal == Goal::direct && bytes <= Hall::capacity) {
      return direct::or_else(
          team, choice,
          [=, &out, &in](Team on, Hall& hall) {
            return direct::grid_exchange(on, hall, neighbours.sources, out, same_to_all, in);
          },
          [=, &out, &in](Team on) { return to_neighbours(on, neighbours, out, same_to_all, in); });
    }
  }
  return to_neighbours(team, neighbours, out, same_to_all, in);
}

}  // namespace skein::coll
