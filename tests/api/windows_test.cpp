#include <algorithm>
#include <numeric>
#include <random>
#include <thread>

#include "support/messages.h"
#include "support/signal.h"

namespace messages {
namespace {

/// Each test runs on a window of `cells` longs, zeroed, of each flavour.
class Windows : public testing::TestWithParam<int> {
 protected:
  static constexpr int cells = 40'000;

  Windows() {
    const MPI_Aint bytes = cells * sizeof(long);
    if (GetParam() == MPI_WIN_FLAVOR_ALLOCATE) {
      ok(MPI_Win_allocate(bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win));
      std::fill_n(own, cells, 0);
    } else if (GetParam() == MPI_WIN_FLAVOR_CREATE) {
      ok(MPI_Win_create(own, bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    } else {
      ok(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win));
      ok(MPI_Win_attach(win, own, bytes / 2));
      ok(MPI_Win_attach(win, own + cells / 2, bytes / 2));
    }
    ok(MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN));
    ok(MPI_Allgather(&own, 1, MPI_AINT, bases.data(), 1, MPI_AINT, MPI_COMM_WORLD));
  }
  ~Windows() override {
    ok(MPI_Win_free(&win));
    equal(win == MPI_WIN_NULL, true);
  }

  /// The displacement of a cell.
  MPI_Aint at(int rank, long cell) const {
    return GetParam() == MPI_WIN_FLAVOR_DYNAMIC ? bases[rank] + cell * static_cast<long>(sizeof(long)) : cell;
  }

  static std::vector<long> counting(int length, long first) {
    std::vector<long> values(length);
    std::iota(values.begin(), values.end(), first);
    return values;
  }

  static MPI_Group group_of(int rank) {
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Group one = MPI_GROUP_NULL;
    ok(MPI_Comm_group(MPI_COMM_WORLD, &world));
    ok(MPI_Group_incl(world, 1, &rank, &one));
    ok(MPI_Group_free(&world));
    return one;
  }

  /// Waits for all ranks' passive epochs, and makes their updates visible.
  void settle() const {
    barrier();
    ok(MPI_Win_sync(win));
  }

  const int next = next_rank();
  std::vector<long> storage = std::vector<long>(cells);
  long* own = storage.data();
  std::vector<MPI_Aint> bases = std::vector<MPI_Aint>(world_size());
  MPI_Win win = MPI_WIN_NULL;
};

INSTANTIATE_TEST_SUITE_P(Flavours, Windows,
                         testing::Values(MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC));

TEST_P(Windows, FencesOrderPutsAndGetsOfEverySize) {
  for (const int length : {0, 1, 2, 500, 513, 9000, cells}) {
    const std::vector<long> out = counting(length, 1000L * world_rank() + length);
    std::vector<long> back(length);
    ok(MPI_Win_fence(MPI_MODE_NOPRECEDE, win));
    ok(MPI_Put(out.data(), length, MPI_LONG, next, at(next, 0), length, MPI_LONG, win));
    ok(MPI_Win_fence(0, win));
    equal(std::vector(own, own + length) == counting(length, 1000L * previous_rank() + length), true);
    ok(MPI_Get(back.data(), length, MPI_LONG, next, at(next, 0), length, MPI_LONG, win));
    ok(MPI_Win_fence(MPI_MODE_NOSUCCEED | MPI_MODE_NOSTORE | MPI_MODE_NOPUT, win));
    equal(back == out, true);
  }
}

TEST_P(Windows, NoAccessOvertakesThoseOfTheEpochBefore) {
  constexpr int length = 9000;
  ok(MPI_Win_fence(0, win));
  for (long epoch = 1; epoch <= 4L * world_size(); ++epoch) {
    const std::vector<long> out(length, epoch);
    long last = epoch - 1;
    if (epoch % world_size() == world_rank()) {
      ok(MPI_Fetch_and_op(nullptr, &last, MPI_LONG, 0, at(0, length - 1), MPI_NO_OP, win));
      ok(MPI_Accumulate(out.data(), length, MPI_LONG, 0, at(0, 0), length, MPI_LONG, MPI_REPLACE, win));
    }
    ok(MPI_Win_fence(0, win));
    equal(last, epoch - 1);
  }
}

TEST_P(Windows, RandomAccessesWithGapsAgreeWithAModelOfTheTarget) {
  std::mt19937 random(world_rank());
  std::vector<long> model(cells);
  ok(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win));
  for (int round = 0; round < 24; ++round) {
    const int length = 1 + static_cast<int>(random() % (round % 4 == 0 ? 9000 : round % 4 == 1 ? 1200 : 9));
    std::vector<int> places(length);
    for (int index = 0; index < length; ++index) {
      places[index] = 4 * (length - 1 - index) + static_cast<int>(random() % 4);
    }
    MPI_Datatype scattered = MPI_DATATYPE_NULL;
    MPI_Datatype every_other = MPI_DATATYPE_NULL;
    ok(MPI_Type_create_indexed_block(length, 1, places.data(), MPI_LONG, &scattered));
    ok(MPI_Type_vector(length, 1, 2, MPI_LONG, &every_other));
    ok(MPI_Type_commit(&scattered));
    ok(MPI_Type_commit(&every_other));
    const int start = static_cast<int>(random() % 100);
    const MPI_Aint there = at(next, start);
    const std::vector<long> out = counting(2 * length, static_cast<long>(random() % 1000));
    std::vector<long> before(length);
    std::vector<long> after(2 * length);
    const int kind = round % 3;
    ok(MPI_Get_accumulate(out.data(), 1, every_other, before.data(), length, MPI_LONG, next, there, 1, scattered,
                          kind == 0   ? MPI_NO_OP
                          : kind == 1 ? MPI_SUM
                                      : MPI_REPLACE,
                          win));
    ok(MPI_Accumulate(out.data(), length, MPI_LONG, next, there, 1, scattered, MPI_BXOR, win));
    ok(MPI_Win_flush(next, win));
    ok(MPI_Get(after.data(), 1, every_other, next, there, 1, scattered, win));
    ok(MPI_Win_flush_local(next, win));
    ok(MPI_Put(out.data() + 1, kind == 0 ? 1 : 0, every_other, next, there, 1, scattered, win));
    ok(MPI_Type_free(&scattered));
    ok(MPI_Type_free(&every_other));
    ok(MPI_Win_flush(next, win));
    int wrong = 0;
    for (std::size_t index = 0; index < places.size(); ++index) {
      long& cell = model[start + places[index]];
      wrong += before[index] != cell ? 1 : 0;
      cell = (kind == 0 ? cell : kind == 1 ? cell + out[2 * index] : out[2 * index]) ^ out[index];
      wrong += after[2 * index] != cell || after[2 * index + 1] != 0 ? 1 : 0;
      cell = kind == 0 ? out[2 * index + 1] : cell;
    }
    equal(wrong, 0);
  }
  std::vector<long> all(cells);
  ok(MPI_Get(all.data(), cells, MPI_LONG, next, at(next, 0), cells, MPI_LONG, win));
  ok(MPI_Win_unlock(next, win));
  equal(all == model, true);
}

TEST_P(Windows, AccumulateAddsTheElementsAtItsTypesDisplacement) {
  const std::vector<long> out = counting(5, 10);
  const int displacement = 3;
  MPI_Datatype displaced = MPI_DATATYPE_NULL;
  ok(MPI_Type_create_indexed_block(1, 2, &displacement, MPI_LONG, &displaced));
  ok(MPI_Type_commit(&displaced));
  ok(MPI_Win_fence(0, win));
  ok(MPI_Accumulate(out.data(), 1, displaced, 0, at(0, 0), 2, MPI_LONG, MPI_SUM, win));
  ok(MPI_Accumulate(out.data(), 2, MPI_LONG, 0, at(0, 0), 1, displaced, MPI_SUM, win));
  ok(MPI_Win_fence(0, win));
  const long times = world_rank() == 0 ? world_size() : 0;
  equal(std::vector(own, own + 5) == std::vector<long>{13 * times, 14 * times, 0, 10 * times, 11 * times}, true);
  ok(MPI_Type_free(&displaced));
}

TEST_P(Windows, ContendedAtomicsAndLocksAddUp) {
  constexpr long rounds = 40;
  const std::vector<long> ones(1000, 1);
  long tickets = 0;
  for (long round = 0; round < rounds; ++round) {
    long value = 0;
    long seen = -1;
    ok(MPI_Win_lock_all(0, win));
    ok(MPI_Accumulate(ones.data(), 1000, MPI_LONG, 0, at(0, 2), 1000, MPI_LONG, MPI_SUM, win));
    ok(MPI_Fetch_and_op(ones.data(), &value, MPI_LONG, 0, at(0, 3), MPI_SUM, win));
    ok(MPI_Win_flush_local_all(win));
    ok(MPI_Fetch_and_op(ones.data(), &value, MPI_LONG, 0, at(0, 1002), MPI_SUM, win));
    ok(MPI_Win_flush_all(win));
    tickets += value;
    for (value = -2; seen != value;) {
      value = std::max(seen, 0L);
      const long raised = value + 1;
      ok(MPI_Compare_and_swap(&raised, &value, &seen, MPI_LONG, 0, at(0, 1), win));
      ok(MPI_Win_flush(0, win));
    }
    ok(MPI_Win_unlock_all(win));

    ok(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win));
    ok(MPI_Get(&value, 1, MPI_LONG, 0, at(0, 0), 1, MPI_LONG, win));
    ok(MPI_Win_flush(0, win));
    ++value;
    ok(MPI_Put(&value, 1, MPI_LONG, 0, at(0, 0), 1, MPI_LONG, win));
    ok(MPI_Win_unlock(0, win));
  }
  settle();
  const long total = rounds * world_size();
  ok(MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD));
  equal(tickets, total * (total - 1) / 2);
  std::vector<long> expected(1003, world_rank() == 0 ? total : 0);
  expected[3] *= 2;
  equal(std::vector(own, own + 1003) == expected, true);
}

TEST_P(Windows, TargetThatPollsUnderItsOwnLockLetsAWriterIn) {
  const long one = 1;
  if (world_rank() == 0) {
    for (long seen = 0; seen < world_size() - 1;) {
      ok(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win));
      ok(MPI_Get(&seen, 1, MPI_LONG, 0, at(0, 0), 1, MPI_LONG, win));
      ok(MPI_Win_flush(0, win));
      ok(MPI_Win_unlock(0, win));
    }
  } else {
    ok(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win));
    ok(MPI_Accumulate(&one, 1, MPI_LONG, 0, at(0, 0), 1, MPI_LONG, MPI_SUM, win));
    ok(MPI_Win_unlock(0, win));
  }
  settle();
  equal(own[0], world_rank() == 0 ? world_size() - 1 : 0);
}

TEST_P(Windows, RefusalIsReportedOnlyForItsOwnTarget) {
  if (GetParam() != MPI_WIN_FLAVOR_DYNAMIC || world_size() < 3) {
    GTEST_SKIP();
  }
  long value = 0;
  ok(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win));
  ok(MPI_Get(&value, 1, MPI_LONG, next, at(next, cells), 1, MPI_LONG, win));
  barrier();
  ok(MPI_Win_lock(MPI_LOCK_SHARED, previous_rank(), 0, win));
  ok(MPI_Win_unlock(previous_rank(), win));
  fails(MPI_Win_unlock(next, win), MPI_ERR_RMA_RANGE);
}

TEST_P(Windows, ThreadsShareAnEpoch) {
  int level = MPI_THREAD_SINGLE;
  ok(MPI_Query_thread(&level));
  if (level != MPI_THREAD_MULTIPLE) {
    GTEST_SKIP();
  }
  ok(MPI_Win_lock_all(0, win));
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (long one = 1, last = -1, now = 0, round = 0; round < 50; ++round, last = now) {
        ok(MPI_Fetch_and_op(&one, &now, MPI_LONG, next, at(next, 0), MPI_SUM, win));
        ok(MPI_Win_flush(next, win));
        equal(now > last, true);
      }
    });
  }
  threads.clear();
  ok(MPI_Win_unlock_all(win));
  settle();
  equal(own[0], 150);
}

TEST_P(Windows, PassiveEpochEndsWhileItsTargetStaysOutsideTheLibrary) {
  if (world_size() == 1) {
    GTEST_SKIP();
  }
  Signal signal;
  if (world_rank() == 1) {
    const std::vector<long> out = counting(cells, 1);
    long last = 0;
    equal(signal.reaches(1), true);
    ok(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win));
    ok(MPI_Put(out.data(), cells, MPI_LONG, 0, at(0, 0), cells, MPI_LONG, win));
    ok(MPI_Win_flush(0, win));
    ok(MPI_Fetch_and_op(out.data(), &last, MPI_LONG, 0, at(0, cells - 1), MPI_SUM, win));
    ok(MPI_Win_unlock(0, win));
    equal(last, cells);
    signal.raise();
  } else if (world_rank() == 0) {
    signal.raise();
    equal(signal.reaches(2), true);
  }
  settle();
  equal(own[cells - 1], world_rank() == 0 ? cells + 1 : 0);
}

TEST_P(Windows, PostAndStartPairNeighbours) {
  MPI_Group origins = group_of(previous_rank());
  MPI_Group targets = group_of(next);
  for (long round = 1; round <= 3; ++round) {
    const int assertion = round == 3 ? MPI_MODE_NOCHECK : 0;
    own[0] = 100 * round;
    ok(MPI_Win_post(origins, assertion, win));
    round == 3 ? barrier() : void();
    ok(MPI_Win_start(targets, assertion, win));
    ok(MPI_Accumulate(&round, 1, MPI_LONG, next, at(next, 0), 1, MPI_LONG, MPI_SUM, win));
    ok(MPI_Win_complete(win));
    for (int over = 0; over == 0 && round == 2;) {
      ok(MPI_Win_test(win, &over));
    }
    ok(round == 2 ? MPI_SUCCESS : MPI_Win_wait(win));
    equal(own[0], 101 * round);
  }
  ok(MPI_Group_free(&origins));
  ok(MPI_Group_free(&targets));
}

TEST_P(Windows, RequestsFreeTheirBuffers) {
  constexpr int length = 20'000;
  std::vector<long> out = counting(length, 1);
  std::vector<long> in(length);
  MPI_Request request = MPI_REQUEST_NULL;
  ok(MPI_Win_lock(MPI_LOCK_SHARED, next, MPI_MODE_NOCHECK, win));
  ok(MPI_Rput(out.data(), length, MPI_LONG, next, at(next, 0), length, MPI_LONG, win, &request));
  await(request);
  out.assign(length, 5);
  ok(MPI_Win_flush(next, win));
  ok(MPI_Raccumulate(out.data(), length, MPI_LONG, next, at(next, 0), length, MPI_LONG, MPI_SUM, win, &request));
  await(request);
  ok(MPI_Rget_accumulate(out.data(), length, MPI_LONG, in.data(), length, MPI_LONG, next, at(next, 0), length, MPI_LONG,
                         MPI_SUM, win, &request));
  await(request);
  equal(in == counting(length, 6), true);
  ok(MPI_Rget(in.data(), length, MPI_LONG, next, at(next, 0), length, MPI_LONG, win, &request));
  await(request);
  equal(in == counting(length, 11), true);
  ok(MPI_Rget(in.data(), 1, MPI_LONG, MPI_PROC_NULL, 0, 1, MPI_LONG, win, &request));
  await(request);
  ok(MPI_Win_unlock(next, win));
}

#if MPI_VERSION >= 4
TEST_P(Windows, LargeCountFormsDoTheSame) {
  const long five = 5;
  std::array<long, 4> got{};
  std::array<MPI_Request, 4> requests{};
  const MPI_Aint first = at(next, 0);
  const MPI_Aint second = at(next, 1);
  ok(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win));
  ok(MPI_Put_c(&five, 1, MPI_LONG, next, first, 1, MPI_LONG, win));
  ok(MPI_Rput_c(&five, 1, MPI_LONG, next, second, 1, MPI_LONG, win, &requests[0]));
  ok(MPI_Win_flush(next, win));
  ok(MPI_Accumulate_c(&five, 1, MPI_LONG, next, first, 1, MPI_LONG, MPI_PROD, win));
  ok(MPI_Raccumulate_c(&five, 1, MPI_LONG, next, second, 1, MPI_LONG, MPI_SUM, win, &requests[1]));
  ok(MPI_Get_accumulate_c(&five, 1, MPI_LONG, &got[0], 1, MPI_LONG, next, first, 1, MPI_LONG, MPI_SUM, win));
  ok(MPI_Rget_accumulate_c(&five, 1, MPI_LONG, &got[1], 1, MPI_LONG, next, second, 1, MPI_LONG, MPI_SUM, win,
                           &requests[2]));
  ok(MPI_Win_flush(next, win));
  ok(MPI_Get_c(&got[2], 1, MPI_LONG, next, first, 1, MPI_LONG, win));
  ok(MPI_Rget_c(&got[3], 1, MPI_LONG, next, second, 1, MPI_LONG, win, &requests[3]));
  ok(MPI_Win_unlock(next, win));
  std::for_each(requests.begin(), requests.end(), [](MPI_Request request) { await(request); });
  equal(got == std::array<long, 4>{25, 10, 30, 15}, true);
}
#endif

TEST_P(Windows, AccessOutsideTheWindowIsRefusedAndWritesNothing) {
  const std::array<long, 2> out = {1, 1};
  long in = 0;
  // A dynamic window's target has the last word, which the next flush brings.
  const auto flushed = [&](int code) { return code != MPI_SUCCESS ? code : MPI_Win_flush(next, win); };
  ok(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win));
  fails(flushed(MPI_Put(out.data(), 2, MPI_LONG, next, at(next, cells - 1), 2, MPI_LONG, win)), MPI_ERR_RMA_RANGE);
  fails(flushed(MPI_Get(&in, 1, MPI_LONG, next, at(next, cells), 1, MPI_LONG, win)), MPI_ERR_RMA_RANGE);
  fails(flushed(MPI_Accumulate(out.data(), 1, MPI_LONG, next, LONG_MAX / 2, 1, MPI_LONG, MPI_SUM, win)),
        MPI_ERR_RMA_RANGE);
  fails(MPI_Put(out.data(), 2, MPI_LONG, next, at(next, 0), 1, MPI_LONG, win), MPI_ERR_TRUNCATE);
  fails(MPI_Put(out.data(), 1, MPI_LONG, world_size(), 0, 1, MPI_LONG, win), MPI_ERR_RANK);
  fails(MPI_Accumulate(out.data(), 1, MPI_DOUBLE, next, at(next, 0), 1, MPI_LONG, MPI_SUM, win), MPI_ERR_TYPE);
  fails(MPI_Accumulate(out.data(), 1, MPI_LONG, next, at(next, 0), 1, MPI_LONG, MPI_NO_OP, win), MPI_ERR_OP);
  fails(MPI_Compare_and_swap(&in, &in, &in, MPI_DOUBLE, next, at(next, 0), win), MPI_ERR_TYPE);
  ok(MPI_Win_unlock(next, win));
  settle();
  equal(std::count(own, own + cells, 0), cells);
  if (GetParam() == MPI_WIN_FLAVOR_DYNAMIC) {
    fails(MPI_Win_attach(win, own + 1, 8), MPI_ERR_RMA_ATTACH);
    ok(MPI_Win_detach(win, own));
    fails(MPI_Win_detach(win, own), MPI_ERR_BASE);
  } else {
    fails(MPI_Win_attach(win, &in, 8), MPI_ERR_RMA_FLAVOR);
  }
}

TEST_P(Windows, CallsOutsideTheirEpochsAreRefused) {
  long value = 0;
  fails(MPI_Put(&value, 1, MPI_LONG, next, at(next, 0), 1, MPI_LONG, win), MPI_ERR_RMA_SYNC, "no epoch");
  for (const int code : {MPI_Win_unlock(next, win), MPI_Win_unlock_all(win), MPI_Win_flush(next, win),
                         MPI_Win_flush_all(win), MPI_Win_complete(win), MPI_Win_wait(win)}) {
    fails(code, MPI_ERR_RMA_SYNC);
  }
  fails(MPI_Win_lock(-7, next, 0, win), MPI_ERR_LOCKTYPE, "-7");
  fails(MPI_Win_fence(1 << 20, win), MPI_ERR_ASSERT);
  ok(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win));
  MPI_Win copy = win;
  for (const int code : {MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win), MPI_Win_lock_all(0, win), MPI_Win_fence(0, win),
                         MPI_Win_start(MPI_GROUP_EMPTY, 0, win), MPI_Win_free(&copy)}) {
    fails(code, MPI_ERR_RMA_SYNC);
  }
  ok(MPI_Win_unlock(next, win));
  ok(MPI_Win_lock(MPI_LOCK_SHARED, MPI_PROC_NULL, 0, win));
  ok(MPI_Win_flush_all(win));
  ok(MPI_Win_unlock(MPI_PROC_NULL, win));
  fails(MPI_Win_fence(0, MPI_WIN_NULL), MPI_ERR_WIN);
}

TEST_P(Windows, DescribeThemselves) {
  const bool dynamic = GetParam() == MPI_WIN_FLAVOR_DYNAMIC;
  const auto attribute = [&](int key) {
    void* value = nullptr;
    int found = 0;
    ok(MPI_Win_get_attr(win, key, &value, &found));
    return found != 0 ? value : &win;
  };
  equal(attribute(MPI_WIN_BASE) == (dynamic ? nullptr : own), true);
  equal(*static_cast<MPI_Aint*>(attribute(MPI_WIN_SIZE)), dynamic ? 0 : cells * 8);
  equal(*static_cast<int*>(attribute(MPI_WIN_DISP_UNIT)), dynamic ? 1 : 8);
  equal(*static_cast<int*>(attribute(MPI_WIN_CREATE_FLAVOR)), GetParam());
  equal(*static_cast<int*>(attribute(MPI_WIN_MODEL)), MPI_WIN_UNIFIED);

  int key = MPI_KEYVAL_INVALID;
  int deleted = 0;
  const auto count = [](MPI_Win /*win*/, int /*key*/, void* value, void* /*state*/) {
    return ++*static_cast<int*>(value) * 0;
  };
  ok(MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count, &key, nullptr));
  ok(MPI_Win_set_attr(win, key, &deleted));
  equal(attribute(key) == &deleted, true);
  ok(MPI_Win_delete_attr(win, key));
  equal(deleted, 1);
  ok(MPI_Win_free_keyval(&key));

  std::string text(MPI_MAX_OBJECT_NAME, '\0');
  int length = 0;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Info info = MPI_INFO_NULL;
  ok(MPI_Win_set_name(win, "pane"));
  ok(MPI_Win_get_name(win, text.data(), &length));
  same(text.substr(0, length), "pane");
  ok(MPI_Win_get_group(win, &group));
  ok(MPI_Group_rank(group, &length));
  equal(length, world_rank());
  ok(MPI_Group_free(&group));
  ok(MPI_Info_create(&info));
  ok(MPI_Info_set(info, "accumulate_ordering", "raw"));
  ok(MPI_Win_set_info(win, info));
  ok(MPI_Info_free(&info));
  ok(MPI_Win_get_info(win, &info));
  ok(MPI_Info_get(info, "accumulate_ordering", 10, text.data(), &length));
  same(text.c_str(), "raw");
  ok(MPI_Info_free(&info));
  equal(MPI_Win_f2c(MPI_Win_c2f(win)) == win, true);
}

std::pair<MPI_Win, int> window_error;

void note_window_error(MPI_Win* win, int* code, ...) {
  window_error = {*win, *code};
}

TEST_P(Windows, HaveTheirOwnErrorHandler) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Errhandler back = MPI_ERRHANDLER_NULL;
  ok(MPI_Win_create_errhandler(note_window_error, &handler));
  ok(MPI_Win_set_errhandler(win, handler));
  ok(MPI_Win_get_errhandler(win, &back));
  equal(back == handler, true);
  fails(MPI_Comm_set_errhandler(MPI_COMM_SELF, handler), class_of(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler)),
        "kind");
  fails(MPI_Win_complete(win), MPI_ERR_RMA_SYNC);
  equal(window_error == std::pair<MPI_Win, int>(win, MPI_ERR_RMA_SYNC), true);
  ok(MPI_Win_call_errhandler(win, MPI_ERR_OTHER));
  equal(window_error.second, MPI_ERR_OTHER);
  ok(MPI_Errhandler_free(&handler));
  ok(MPI_Errhandler_free(&back));
}

TEST(WindowMemory, IsAlignedForAnyTypeWhateverTheSizes) {
  MPI_Info info = MPI_INFO_NULL;
  ok(MPI_Info_create(&info));
  for (const int alignment : {alignof(std::max_align_t), std::size_t{65536}}) {
    char* base = nullptr;
    MPI_Win win = MPI_WIN_NULL;
    ok(MPI_Win_allocate(1 + 3 * world_rank(), 1, info, MPI_COMM_WORLD, &base, &win));
    equal(reinterpret_cast<std::intptr_t>(base) % alignment, 0);
    ok(MPI_Win_free(&win));
    ok(MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536"));
  }
  ok(MPI_Info_free(&info));
}

TEST(WindowMemory, ThatCannotBeHadIsAnErrorOnEveryRank) {
  void* base = nullptr;
  MPI_Win win = MPI_WIN_NULL;
  const MPI_Aint size = world_rank() == 0 ? MPI_Aint{1} << 60 : 8;
  fails(MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_NO_MEM);
  fails(MPI_Win_allocate(-1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_SIZE);
  fails(MPI_Win_create(&base, 8, 0, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_DISP);
  fails(MPI_Win_create(nullptr, 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_BASE);
  equal(win == MPI_WIN_NULL, true);
}

TEST(WindowMemory, SharedIsContiguousAndSeenByPlainLoads) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Win win = MPI_WIN_NULL;
  int* own = nullptr;
  int* first = nullptr;
  MPI_Aint size = 0;
  int unit = 0;
  ok(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  const int rank = rank_in(node);
  ok(MPI_Win_allocate_shared(MPI_Aint{4} * rank, 4, MPI_INFO_NULL, node, &own, &win));
  ok(MPI_Win_fence(0, win));
  std::fill_n(own, rank, rank);
  ok(MPI_Win_fence(0, win));
  ok(MPI_Win_shared_query(win, MPI_PROC_NULL, &size, &unit, &first));
  equal(size, size_of(node) > 1 ? 4 : 0);
  equal(unit, 4);
  for (int other = 1; other < size_of(node); first += other++) {
    equal(std::count(first, first + other, other), other);
  }
  ok(MPI_Win_free(&win));
#if MPI_VERSION >= 4
  constexpr MPI_Aint vast = MPI_Aint{1} << 40;
  for (int flavour = 0; flavour < 3; ++flavour) {
    MPI_Aint wide_unit = 0;
    own = &unit;
    ok(flavour == 0   ? MPI_Win_create_c(own, 4, vast, MPI_INFO_NULL, node, &win)
       : flavour == 1 ? MPI_Win_allocate_c(4, vast, MPI_INFO_NULL, node, &own, &win)
                      : MPI_Win_allocate_shared_c(4, vast, MPI_INFO_NULL, node, &own, &win));
    ok(MPI_Win_shared_query_c(win, rank, &size, &wide_unit, &first));
    equal(first == own && size == 4 && wide_unit == vast, true);
    ok(MPI_Win_free(&win));
  }
#endif
  ok(MPI_Comm_free(&node));
}

}  // namespace
}  // namespace messages
