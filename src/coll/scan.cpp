#include "coll/choice.h"
#include "coll/coll.h"
#include "coll/staged.h"

namespace skein::coll {
namespace {

/// Doubling (Hillis and Steele) among the ranks from `first` on: ceil(log2 p) rounds of the whole message.
Task doubling(Team team, const Reduction& reduction, const void* in, void* out, int first) {
  for (int distance = 1; first + distance < team.size; distance *= 2) {
    const bool sent = team.rank + distance >= team.size || team.send(team.rank + distance, reduction.buffer(in));
    if (team.rank - distance >= first) {
      team.fold(team.rank - distance, reduction, in, out, false, sent || in != out);
      in = out;
    }
    co_await team.round();
  }
  team.copy(reduction.buffer(in), reduction.buffer(out));
}

/// A pipeline along the ranks from `first` on: each sends the message once, a segment while the next one arrives.
Task pipeline(Team team, const Reduction& reduction, const void* in, void* out, int first) {
  const std::int64_t segment = (64 << 10) / std::max<std::int64_t>(reduction.type->size(), 1) + 1;
  for (std::int64_t start = 0; start < reduction.count; start += segment) {
    const Reduction part = reduction.of(std::min(segment, reduction.count - start));
    void* result = reduction.element(out, start);
    if (team.rank > first) {
      team.fold(team.rank - 1, part, reduction.element(in, start), result, false);
    } else {
      team.copy(part.buffer(reduction.element(in, start)), part.buffer(result));
    }
    co_await team.round();
    if (team.rank + 1 < team.size) {
      team.send(team.rank + 1, part.buffer(result));
    }
  }
  co_await team.round();
}

Task scan_from(Team team, const Reduction& reduction, const void* in, void* out, int first) {
  const bool large = choose(team.flat(), Name::scan, reduction.bytes()).goal == Goal::bandwidth;
  return large ? pipeline(team, reduction, in, out, first) : doubling(team, reduction, in, out, first);
}

bool in_stages(const Team& team, const Reduction& reduction) {
  return choose(team, Name::scan, reduction.bytes(), {.any_order = false}).goal == Goal::staged;
}

}  // namespace

Task scan(Team team, const Reduction& reduction, const void* in, void* out) {
  return in_stages(team, reduction) ? staged::scan(team, reduction, in, out) : scan_from(team, reduction, in, out, 0);
}

/// Every rank passes its data to the next, and those then scan what they got. In stages, the scan comes first.
Task exscan(Team team, const Reduction& reduction, const void* in, void* out) {
  const bool scanned = in_stages(team, reduction);
  if (scanned) {
    void* inclusive = team.scratch(reduction);
    co_await staged::scan(team, reduction, in, inclusive);
    in = inclusive;
  }
  if (team.rank + 1 < team.size) {
    const Buffer own = reduction.buffer(in);
    team.send(team.rank + 1, in == out && team.rank > 0 ? team.run().snapshot(own) : own);
  }
  if (team.rank > 0) {
    team.receive(team.rank - 1, reduction.buffer(out));
  }
  co_await team.round();
  if (team.rank > 0 && !scanned) {
    co_await scan_from(team, reduction, out, out, 1);
  }
}

}  // namespace skein::coll
