// Collectives on machines of several shapes. The tests of the C interface add datatypes and the v and w forms.

#include <atomic>

#include "cluster.h"

namespace skein::coll {
namespace {

/// Composes maps x -> a x + b, with `b` in a word's high half. It is associative, but not commutative.
unsigned compose(unsigned left, unsigned right) {
  return (left * right & 0xffff) | ((left >> 16) * (right & 0xffff) + (right >> 16)) << 16;
}

void compose_all(void (* /*function*/)(), const void* in, void* inout, std::int64_t count, const Datatype& /*type*/) {
  const auto* left = static_cast<const unsigned*>(in);
  auto* right = static_cast<unsigned*>(inout);
  std::transform(left, left + count, right, right, compose);
}

struct Case {
  Name name;
  int size;
  int rank;
  int root;
  int count;
  bool ordered;
  unsigned seed;

  unsigned input(int from, int index) const { return ((seed + from) * 0x9e3779b1 + index) * 0x85ebca6b | 1; }

  unsigned reduced(int ranks, int index) const {
    unsigned result = input(0, index);
    for (int from = 1; from < ranks; ++from) {
      result = ordered ? compose(result, input(from, index)) : result + input(from, index);
    }
    return result;
  }

  /// Zero where nothing may be written.
  unsigned output(int index) const {
    const bool first = index < count;
    switch (name) {
      case Name::bcast:
        return first && rank != root ? input(root, index) : 0;
      case Name::gather:
      case Name::allgather:
        return name == Name::allgather || rank == root ? input(index / count, index % count) : 0;
      case Name::scatter:
        return first ? input(root, rank * count + index) : 0;
      case Name::alltoall:
        return input(index / count, rank * count + index % count);
      case Name::reduce:
      case Name::allreduce:
        return first && (name == Name::allreduce || rank == root) ? reduced(size, index) : 0;
      case Name::reduce_scatter:
        return first ? reduced(size, rank * count + index) : 0;
      case Name::scan:
        return first ? reduced(rank + 1, index) : 0;
      default:
        return first && rank > 0 && name == Name::exscan ? reduced(rank, index) : 0;
    }
  }
};

void try_every_collective(Context& world, unsigned seed, std::atomic<int>& entered) {
  const Op ordered(false, nullptr, compose_all);
  int barriers = 0;
  for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
    for (int name = static_cast<int>(Name::barrier); name <= static_cast<int>(Name::exscan); ++name) {
      seed = seed * 1664525 + 1013904223;
      const int count = std::array{1, 3, 70, 700}[seed >> 30];
      Case trial{static_cast<Name>(name), world.size(), world.rank(), static_cast<int>(seed >> 8) % world.size(), count,
                 (seed >> 29 & 1) != 0,   seed};
      Arguments arguments(world, count, trial.ordered ? ordered : Op::builtin(BuiltinOp::sum));
      Call call(world, form, trial.name, arguments.algorithm(trial.name, trial.root));
      for (int start = 0; start < (form == Form::persistent ? 2 : 1); ++start, ++trial.seed) {
        std::vector<unsigned> expected(arguments.in.size());
        for (int index = 0; index < std::ssize(expected); ++index) {
          arguments.in[index] = trial.input(trial.rank, index);
          expected[index] = trial.output(index);
        }
        barriers += trial.name == Name::barrier ? 1 : 0;
        entered += trial.name == Name::barrier ? 1 : 0;
        call.run();
        EXPECT_GE(entered, barriers * world.size());
        EXPECT_TRUE(arguments.out == expected)
            << "collective " << name << " in form " << static_cast<int>(form) << " on rank " << trial.rank << " of "
            << trial.size << ", seed " << seed;
      }
    }
  }
}

TEST(Layouts, EveryAlgorithmInEveryFormAgreesWithTheReference) {
  const std::vector<std::function<Place(int)>> shapes = {
      [](int rank) {
        return Place{0, static_cast<std::int16_t>(rank / 6), static_cast<std::int16_t>(rank / 3)};
      },
      [](int rank) {
        return Place{rank == 0 ? 0 : rank < 4 ? 1 : rank < 14 ? 2 : 3};
      },
      [](int rank) {
        return Place{rank % 3, static_cast<std::int16_t>(rank % 2), -1};
      }};
  unsigned seed = GTEST_FLAG_GET(random_seed);
  for (int size = 1; size <= 17; ++size) {
    for (int goal = 0; goal <= static_cast<int>(Goal::staged); ++goal) {
      for (const auto& shape : shapes) {
        std::atomic<int> entered = 0;
        seed += 7919;
        on_cluster(placed(size, shape), static_cast<Goal>(goal), seed % 2 == 0,
                   [&](Context& world) { try_every_collective(world, seed, entered); });
        ASSERT_FALSE(HasFailure()) << "goal " << goal << ", shape " << &shape - shapes.data();
      }
    }
  }
}

/// Whether a barrier needs no messages once the context has proved busy.
bool gets_boards(Context& context) {
  bool direct = false;
  for (int count = 0; count < 10; ++count) {
    Call call(context, Form::blocking, Name::barrier, barrier);
    call.run();
    direct = !call.sent_messages();
  }
  return direct;
}

TEST(Halls, ContextsBeyondTheBoardsUseMessagesAndFreedBoardsServeAgain) {
  on_cluster(std::vector<Place>(3), {}, true, [](Context& world) {
    for (int pass = 0; pass < 3; ++pass) {
      {
        std::deque<Context> contexts;
        for (int index = 0; index < transport::Board::per_rank + 2; ++index) {
          contexts.emplace_back(world, world.id().derive(pass, index));
          EXPECT_EQ(gets_boards(contexts.back()), index < transport::Board::per_rank);
        }
      }
      Call(world, Form::blocking, Name::barrier, barrier).run();
    }
  });
}

TEST(Halls, SumsHaveTheSameBitsWithBoardsAndWithout) {
  for (const int size : {2, 3, 7, 12}) {
    on_cluster(std::vector<Place>(size), {}, size > 7, [](Context& world) {
      for (const int count : {5, 500, 9000}) {
        std::vector<double> terms(count);
        for (int index = 0; index < count; ++index) {
          terms[index] = 1e9 / static_cast<int>((index + 1000U * world.rank()) * 0x9e3779b1 | 1);
        }
        const Reduction sum(Op::builtin(BuiltinOp::sum), Datatype::builtin(Builtin::c_double), count);
        std::vector<double> result(count);
        Call call(world, Form::persistent, Name::allreduce,
                  [&](Team team) { return allreduce(team, sum, terms.data(), result.data()); });
        call.run();
        EXPECT_TRUE(call.sent_messages());
        const std::vector<double> first = result;
        for (int start = 0; start < 9; ++start) {
          call.run();
        }
        EXPECT_FALSE(call.sent_messages());
        EXPECT_TRUE(result == first) << count << " on " << world.size();
      }
    });
  }
}

TEST(Halls, ManyNonblockingCallsShareOneHallAndARootNeverOverrunsItsReaders) {
  for (const int size : {3, 5}) {
    on_cluster(std::vector<Place>(size), Goal::direct, true, [](Context& world) {
      std::deque<Arguments> arguments;
      std::deque<Call> calls;
      for (int index = 0; index < 100; ++index) {
        Arguments& each = arguments.emplace_back(world, index % 50 == 49 ? 70000 : index % 7 == 0 ? 100 : 2);
        std::fill(each.in.begin(), each.in.end(), index);
        calls.emplace_back(world, Form::nonblocking, Name::bcast, each.algorithm(Name::bcast, index / 60)).start();
      }
      for (int index = 99; index >= 0; --index) {
        calls[index].finish();
        const Arguments& each = arguments[index];
        const auto& data = world.rank() == index / 60 ? each.in : each.out;
        EXPECT_EQ(std::count(data.begin(), data.begin() + each.count, index), each.count);
        EXPECT_TRUE(index == 0 || !calls[index].sent_messages());
      }
    });
  }
}

}  // namespace
}  // namespace skein::coll
