#include "coll/circulant.h"

#include <bit>

namespace skein::coll {
namespace {

/// `size` halved `times` times, rounding up: how many parts, from its own on, a rank holds at that level.
int halved(int size, int times) {
  return ((size - 1) >> times) + 1;
}

int levels(int size) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(size - 1)));
}

}  // namespace

Partition partition_of(const Team& team, std::int64_t total, Counts counts) {
  if (!counts) {
    return {total, team.size};
  }
  auto* starts = team.run().array<std::int64_t>(team.size + 1);
  starts[0] = 0;
  for (int rank = 0; rank < team.size; ++rank) {
    starts[rank + 1] = starts[rank] + counts[rank];
  }
  return {starts[team.size], team.size, starts};
}

Task circulant_allgather(Team team, Buffer own, Buffer whole, Partition parts, std::size_t unit, int complete) {
  const auto piece = [&](std::int64_t start, std::int64_t length) { return whole.slice(start * unit, length * unit); };
  const Buffer own_place = piece(parts.start(team.rank), parts.length(team.rank));
  if (team.size == 1) {
    team.copy(own, own_place);
  }
  for (int level = levels(team.size); level > 0; --level) {
    const int held = halved(team.size, level);
    const int fresh = halved(team.size, level - 1) - held;
    if (team.behind(held) != complete) {
      parts.for_range(team.rank, fresh, [&](auto start, auto length) {
        team.send(team.behind(held), held == 1 ? own : piece(start, length));
      });
    }
    if (team.rank != complete) {
      parts.for_range(team.ahead(held), fresh,
                      [&](auto start, auto length) { team.receive(team.ahead(held), piece(start, length)); });
    }
    if (held == 1) {
      team.copy(own, own_place);
    }
    co_await team.round();
  }
}

Task circulant_reduce_scatter(Team team, const Reduction& reduction, const void* in, void* work, void* result,
                              Partition parts) {
  const auto piece = [&](const void* base, std::int64_t start, std::int64_t length) {
    return reduction.of(length).buffer(reduction.element(base, start));
  };
  if (team.size == 1) {
    team.copy(reduction.buffer(in), reduction.buffer(result));
  }
  for (int level = 1; level <= levels(team.size); ++level) {
    const int kept = halved(team.size, level);
    const int given = halved(team.size, level - 1) - kept;
    const void* current = level == 1 ? in : work;
    parts.for_range(team.ahead(kept), given,
                    [&](auto start, auto length) { team.send(team.ahead(kept), piece(current, start, length)); });
    parts.for_range(team.rank, given, [&](auto start, auto length) {
      void* out = kept == 1 ? result : reduction.element(work, start);
      team.fold(team.behind(kept), reduction.of(length), reduction.element(current, start), out, true);
    });
    if (level == 1 && kept > given) {
      parts.for_range(team.ahead(given), 1, [&](auto start, auto length) {
        team.copy(piece(in, start, length), piece(work, start, length));
      });
    }
    co_await team.round();
  }
}

}  // namespace skein::coll
