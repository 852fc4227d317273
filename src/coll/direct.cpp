#include "coll/direct.h"

#include "coll/coll.h"

namespace skein::coll::direct {
namespace {

/// Up to `length` bytes of a buffer, from `offset` on, as far as it reaches.
Buffer piece_of(const Buffer& buffer, std::size_t offset, std::size_t length) {
  offset = std::min(offset, buffer.size);
  return buffer.slice(offset, std::min(length, buffer.size - offset));
}

void write(std::byte* paper, const Buffer& data) {
  if (data.layout == nullptr && data.size > 512) {
    cpu::overwrite(paper, data.data, data.size);
  } else {
    data.read(0, paper, data.size);
  }
}

void post(const Hall& hall, const Buffer& data) {
  write(hall.paper(data.size), data);
  hall.post(data.size);
}

/// Copies part of a member's post.
void take(const Team& team, int member, const Buffer& posted, const Buffer& to) {
  team.note_read(member, posted.size);
  team.copy(posted, to);
}

/// For a step in which all have posted, and the same amount if they agree on the call.
void check_sizes(const Team& team, const Hall& hall, std::size_t size) {
  for (int distance = 1; distance < team.size; ++distance) {
    if (const std::size_t posted = hall.read(team.ahead(distance)).size; posted != size) [[unlikely]] {
      team.run().note_mismatch(posted, size);
    }
  }
}

/// Combines elements that the members have posted with this rank's own.
class Combiner {
 public:
  /// It will be given at most `most` elements at once.
  Combiner(const Team& team, const Reduction& most, int first) : first_(first) {
    // Posts are packed, so they serve as operands only if the type has no gaps. A program's operation may write to
    // them.
    const Buffer probe = most.buffer(nullptr);
    offset_ = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(probe.data));
    const bool in_place = most.predefined && probe.layout == nullptr && offset_ % alignof(std::max_align_t) == 0;
    unpacked_ = in_place ? nullptr : team.scratch(most);
    sum_ = team.size > 2 || unpacked_ != nullptr ? team.scratch(most) : nullptr;
  }

  /// The elements start `skipped` bytes into each post. `out` may be `own`.
  void operator()(const Team& team, const Hall& hall, const Reduction& part, std::size_t skipped, const void* own,
                  void* out) const {
    const auto operand = [&](int member, void* room) -> const void* {
      if (member == team.rank) {
        return own;
      }
      const std::byte* posted = hall.read(member).data + skipped;
      team.note_read(member, part.bytes());
      if (unpacked_ == nullptr) {
        return displaced(posted, -offset_);
      }
      part.buffer(room).write(0, posted, part.bytes());
      return room;
    };
    const void* left = operand(first_, sum_);
    for (int count = 1, member = first_; count < team.size; ++count, left = sum_) {
      member = member + 1 == team.size ? 0 : member + 1;
      part.reduce(left, operand(member, unpacked_), count + 1 == team.size ? out : sum_, part.count);
    }
  }

 private:
  int first_;
  std::int64_t offset_;
  void* unpacked_;
  void* sum_;
};

/// How many elements fit in `bytes`.
std::int64_t fitting(const Reduction& reduction, std::size_t bytes) {
  return reduction.bytes() <= bytes ? reduction.count : static_cast<std::int64_t>(bytes) / reduction.type->size();
}

}  // namespace

Task consider_opening(Team team, Hall& hall, std::size_t bytes) {
  // Opening makes every rank wait for every other, which programs do not expect of a small call with a root.
  const Name name = team.run().name();
  const bool all_wait = name == Name::barrier || name == Name::allreduce || name == Name::allgather ||
                        name == Name::alltoall || name == Name::neighbour || bytes > (64 << 10);
  if ((all_wait && hall.due(1 + bytes / 16384)) || forced(team.run().context()) != Goal{}) {
    std::array<int, Layout::widest> boards;
    boards.fill(-1);
    boards[team.rank] = Hall::claim(team);
    const Blocks all{boards.data(), &Datatype::builtin(Builtin::c_int), 1};
    co_await coll::allgather(team.flat(), all[team.rank], all);
    hall.open(team, std::span(boards).first(team.size));
  }
}

Task barrier(Team team, Hall& hall) {
  if (!hall.begin(team, 0)) {
    co_await team.round();
  }
  hall.post(0);
  while (!hall.expect_all(team, 0)) {
    co_await team.round();
  }
  hall.pass();
}

Task bcast(Team team, Hall& hall, Buffer data, int root) {
  // The root's size counts, should this buffer differ.
  for (std::size_t done = 0, left = data.size;; done += Hall::capacity, left -= Hall::capacity) {
    if (team.rank == root) {
      if (!hall.begin(team, left)) {
        co_await team.round();
      }
      write(hall.paper(left), piece_of(data, done, Hall::capacity));
      hall.post(left);
    } else {
      hall.begin();
      if (!hall.expect(team, root, left)) {
        co_await team.round();
      }
      const Buffer posted = hall.read(root);
      left = posted.size;
      take(team, root, piece_of(posted, 0, Hall::capacity), piece_of(data, done, Hall::capacity));
    }
    hall.pass();
    if (left <= Hall::capacity) {
      break;
    }
  }
}

Task allgather(Team team, Hall& hall, Buffer own, const Blocks& all, std::size_t longest) {
  for (std::size_t done = 0; done == 0 || done < longest; done += Hall::capacity) {
    const Buffer piece = piece_of(own, done, Hall::capacity);
    if (!hall.begin(team, piece.size)) {
      co_await team.round();
    }
    post(hall, piece);
    if (done == 0) {
      team.copy(own, all[team.rank]);
    }
    while (!hall.expect_all(team, piece.size)) {
      co_await team.round();
    }
    for (int distance = 1; distance < team.size; ++distance) {
      const int member = team.ahead(distance);
      take(team, member, hall.read(member), piece_of(all[member], done, Hall::capacity));
    }
    hall.pass();
  }
}

Task alltoall(Team team, Hall& hall, const Blocks& out, const Blocks& in) {
  const std::size_t others = team.size - 1;
  const std::size_t most = Hall::capacity / others;
  const std::size_t size = out[0].size;
  for (std::size_t done = 0; done == 0 || done < size; done += most) {
    const std::size_t each = std::min(most, size - done);
    if (!hall.begin(team, others * each)) {
      co_await team.round();
    }
    for (int distance = 1; distance < team.size; ++distance) {
      write(hall.paper(others * each) + (distance - 1) * each, out[team.ahead(distance)].slice(done, each));
    }
    hall.post(others * each);
    team.copy(out[team.rank].slice(done, each), piece_of(in[team.rank], done, most));
    while (!hall.expect_all(team, others * each)) {
      co_await team.round();
    }
    for (int distance = 1; each <= 256 && distance < team.size; ++distance) {
      const std::byte* block = hall.read(team.behind(distance)).data + (distance - 1) * each;
      for (std::size_t offset = 0; offset < each + cpu::line - 1; offset += cpu::line) {
        __builtin_prefetch(block + std::min(offset, each - 1));
      }
    }
    for (int distance = 1; distance < team.size; ++distance) {
      const int member = team.behind(distance);
      const Buffer row = hall.read(member);
      const std::size_t block = row.size == others * each ? each : row.size / others;
      take(team, member, row.slice((distance - 1) * block, block), piece_of(in[member], done, most));
    }
    hall.pass();
  }
}

Task grid_exchange(Team team, Hall& hall, std::span<const int> neighbours, const Blocks& out, bool same_to_all,
                   const Blocks& in) {
  const auto other = [&](int index) { return neighbours[index] != proc_null && neighbours[index] != team.rank; };
  // No rank posts for an axis of length one.
  const auto posted = [&](int index) { return other(index) || other(index ^ 1); };
  const int directions = static_cast<int>(neighbours.size());
  std::size_t count = 0;
  for (int index = 0; index < directions; ++index) {
    count += posted(index) ? 1 : 0;
  }
  count = same_to_all ? 1 : count;
  const std::size_t each = out[0].size;
  if (!hall.begin(team, count * each)) {
    co_await team.round();
  }
  for (std::size_t index = 0, place = 0; place < count; ++index) {
    if (same_to_all || posted(static_cast<int>(index))) {
      write(hall.paper(count * each) + place++ * each, out[static_cast<int>(index)]);
    }
  }
  hall.post(count * each);
  // What is sent one way arrives from the other.
  for (int index = 0; index < directions; ++index) {
    if (neighbours[index] == team.rank) {
      team.copy(out[same_to_all ? 0 : index], in[index ^ 1]);
    } else if (other(index)) {
      hall.expect(team, neighbours[index], count * each);
    }
  }
  co_await team.round();
  for (int index = 0, place = 0; index < directions; place += !same_to_all && posted(index) ? 1 : 0, ++index) {
    if (const int from = neighbours[index ^ 1]; other(index ^ 1)) {
      const Buffer row = hall.read(from);
      take(team, from, row.slice(place * (row.size / count), row.size / count), in[index ^ 1]);
    }
  }
  hall.pass();
}

Task reduce_whole(Team team, Hall& hall, const Reduction& reduction, const void* in, void* out, int root, int first) {
  const std::int64_t most = fitting(reduction, Hall::capacity);
  const bool wants = root < 0 || root == team.rank;
  // Ranks that take turns on the cores come to the posts one after another, so most can copy an earlier one's result.
  const std::size_t bytes = reduction.bytes();
  const bool on_half_a_sheet = bytes > transport::Notice::capacity && bytes <= Hall::capacity / 2;
  const bool shares = root < 0 && team.crowded() && on_half_a_sheet && bytes * (team.size - 2) > (8 << 10);
  const Combiner combine(team, reduction.of(wants ? most : 0), first);
  std::int64_t done = 0;
  do {
    const Reduction part = reduction.of(std::min(most, reduction.count - done));
    if (root == team.rank) {
      hall.begin();
    } else {
      if (!hall.begin(team, part.bytes())) {
        co_await team.round();
      }
      post(hall, part.buffer(part.element(in, done)));
    }
    if (wants) {
      while (!hall.expect_all(team, part.bytes())) {
        co_await team.round();
      }
      check_sizes(team, hall, part.bytes());
      const Buffer result = part.buffer(part.element(out, done));
      if (const int member = shares ? hall.answerer() : -1; member >= 0) {
        take(team, member, {hall.answer_paper(member), result.size}, result);
      } else {
        combine(team, hall, part, 0, part.element(in, done), part.element(out, done));
        if (shares) {
          write(hall.answer_paper(team.rank), result);
          hall.post_answer();
        }
      }
    }
    hall.pass();
    done += most;
  } while (done < reduction.count);
}

Task reduce_slices(Team team, Hall& hall, const Reduction& reduction, const void* in, void* out, int root, int first) {
  // A sheet has a place for each member. In this rank's own lies the result of its slice from the step before.
  const std::size_t room = Hall::capacity / team.size & ~(cpu::line - 1);
  const std::int64_t sheets = (reduction.count - 1) / (fitting(reduction, room) * team.size) + 1;
  const Partition slices{reduction.count, static_cast<int>(sheets * team.size)};
  const std::size_t stride = (reduction.of(slices.length(0)).bytes() + cpu::line - 1) & ~(cpu::line - 1);
  const auto slice = [&](const void* base, int index) {
    return reduction.of(slices.length(index)).buffer(reduction.element(base, slices.start(index)));
  };
  const bool wants = root < 0 || root == team.rank;
  void* spare = wants ? nullptr : team.scratch(reduction.of(slices.length(0)));
  const Combiner combine(team, reduction.of(slices.length(0)), first);
  Buffer result;
  for (int start = 0; start <= slices.parts; start += team.size) {
    const bool more = start < slices.parts;
    if (!hall.begin(team, stride * team.size)) {
      co_await team.round();
    }
    for (int member = 0; member < team.size; ++member) {
      const Buffer data = member == team.rank ? result : more ? slice(in, start + member) : Buffer{};
      write(hall.paper(stride * team.size) + member * stride, data);
    }
    hall.post(stride * team.size);
    while (!hall.expect_all(team, stride * team.size)) {
      co_await team.round();
    }
    check_sizes(team, hall, stride * team.size);
    for (int distance = 1; wants && start > 0 && distance < team.size; ++distance) {
      const int member = team.ahead(distance);
      const Buffer place = slice(out, start - team.size + member);
      take(team, member, hall.read(member).slice(member * stride, place.size), place);
    }
    if (more) {
      const std::int64_t at = slices.start(start + team.rank);
      const Reduction part = reduction.of(slices.length(start + team.rank));
      void* sum = wants ? part.element(out, at) : spare;
      combine(team, hall, part, team.rank * stride, part.element(in, at), sum);
      result = part.buffer(sum);
    }
    hall.pass();
  }
}

}  // namespace skein::coll::direct
