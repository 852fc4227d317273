#include <algorithm>
#include <random>

#include "job.h"

namespace skein::engine {
namespace {

using support::noise;

/// The `index`th message between two ranks, which both work out alone.
struct Planned {
  Planned(unsigned seed, int from, int to, int index) {
    std::uint64_t bits = ContextId{seed}.derive(from * 100 + to, index).value >> 1;
    const auto below = [&](std::uint64_t limit) { return std::exchange(bits, bits / limit) % limit; };
    constexpr std::array<std::size_t, 12> edges = {0, 0, 0, 31, 31, 500, 1023, 8191, 32767, 65535, 65535, 150000};
    const std::size_t edge = below(300) == 0 ? 1'300'000 : edges[below(edges.size())];
    size = below(4) == 0 ? below(edge + 1) : edge + below(3);
    room = below(8) == 0 ? below(size + 1) : size + 1;
    tag = static_cast<int>(below(4));
    content = below(60000);
  }

  std::size_t size;
  std::size_t room;
  int tag;
  std::size_t content;
};

/// One rank's part in traffic among all. Whatever it cancels it starts again, so the messages stay as planned.
class Talker {
 public:
  Talker(Rank& rank, unsigned seed) : rank_(rank), seed_(seed), random_(seed * 100 + rank.number()) {}

  void talk(int ranks, int per_pair) {
    std::vector<int> turns(2 * ranks * per_pair);
    std::generate(turns.begin(), turns.end(), [&, next = 0]() mutable { return next++ % (2 * ranks); });
    std::shuffle(turns.begin(), turns.end(), random_);
    std::vector<int> counts(2 * ranks);
    for (const int turn : turns) {
      turn < ranks ? send(turn, counts[turn]++) : receive(turn - ranks, counts[turn]++);
      for (unsigned polls = one_in(3) ? random_() % 6 : 0; polls > 0; --polls) {
        rank_.progress();
      }
      reuse_sent_buffers();
      if (one_in(60)) {
        std::this_thread::sleep_for(600us);  // For long enough that receivers start to read this rank's memory.
      }
    }
    for (Expected& expected : receives_) {
      rank_.wait(expected.transfer);
      reuse_sent_buffers();
      check(expected);
    }
    for (const auto& transfer : sends_) {
      rank_.wait(*transfer);
    }
  }

 private:
  struct Expected {
    Expected(int sender, const Planned& planned) : from(sender), plan(planned) {}

    int from;
    Planned plan;
    Transfer transfer;
  };

  bool one_in(unsigned cases) { return random_() % cases == 0; }

  void send(int to, int index) {
    const Planned plan(seed_, rank_.number(), to, index);
    Transfer& transfer = *sends_.emplace_back(std::make_unique<Transfer>());
    transfer.bytes = noise(plan.size, plan.content);
    rank_.send(transfer, to, plan.tag, one_in(4));
    if (one_in(10)) {
      rank_.channel().cancel(transfer.send);
      rank_.wait(transfer);
      if (transfer.send.stage == Send::Stage::cancelled) {
        rank_.send(transfer, to, plan.tag, one_in(2));
      }
    }
  }

  void receive(int from, int index) {
    Expected& expected = receives_.emplace_back(from, Planned(seed_, from, rank_.number(), index));
    Transfer& transfer = expected.transfer;
    transfer.bytes.assign(expected.plan.size + 2, '.');
    rank_.receive(transfer, from, one_in(2) ? any_tag : expected.plan.tag, expected.plan.room);
    if (one_in(10)) {
      rank_.progress();
      rank_.channel().cancel(transfer.receive);
      if (transfer.join.done() && transfer.receive.status.cancelled) {
        rank_.receive(transfer, from, any_tag, expected.plan.room);
      }
    }
  }

  void reuse_sent_buffers() {
    std::erase_if(sends_, [](const std::unique_ptr<Transfer>& transfer) {
      if (!transfer->join.done()) {
        return false;
      }
      explicit_bzero(transfer->bytes.data(), transfer->bytes.size());
      return true;
    });
  }

  static void check(const Expected& expected) {
    const Planned& plan = expected.plan;
    const Status& status = expected.transfer.receive.status;
    const std::size_t kept = std::min(plan.size, plan.room);
    EXPECT_EQ(std::tuple(status.source, status.tag, status.bytes, status.error, status.cancelled),
              std::tuple(expected.from, plan.tag, kept, kept < plan.size ? Errc::truncate : Errc::success, false));
    EXPECT_TRUE(expected.transfer.bytes == noise(kept, plan.content) + std::string(plan.size + 2 - kept, '.'))
        << plan.size << " bytes into " << plan.room;
  }

  Rank& rank_;
  unsigned seed_;
  std::mt19937 random_;
  std::vector<std::unique_ptr<Transfer>> sends_;
  std::deque<Expected> receives_;
};

void check_traffic(const std::function<void(Settings&)>& adjust) {
  Settings settings = default_settings();
  adjust(settings);
  const unsigned first = 10 * GTEST_FLAG_GET(random_seed);
  for (const auto& [ranks, per_pair] : {std::pair{1, 100}, {2, 200}, {5, 40}}) {
    Job(ranks, settings).run([&, ranks = ranks, per_pair = per_pair](Rank& rank) {
      Talker(rank, first + ranks).talk(ranks, per_pair);
    });
  }
}

TEST(Traffic, ArrivesWholeAndInOrder) {
  check_traffic([](Settings& /*settings*/) {});
}

TEST(Traffic, SurvivesTinyRings) {
  for (const int records : {1, 3}) {
    check_traffic([&](Settings& settings) { settings.ring_records = records; });
  }
}

TEST(Traffic, SurvivesAnyEagerLimit) {
  for (const int limit : {-1, 1000, 1 << 21}) {
    check_traffic([&](Settings& settings) { settings.eager_limit = limit; });
  }
}

TEST(Traffic, NeedsNoCrossMemoryReads) {
  check_traffic([](Settings& settings) { settings.cross_memory = 0; });
}

TEST(Traffic, WakesRanksThatSleepAtOnce) {
  check_traffic([](Settings& settings) {
    settings.spin_us = settings.yield_us = 0;
    settings.ring_records = 4;
  });
}

TEST(Traffic, KeepsEachSendersOrderWithMorePeersThanLanes) {
  constexpr int ranks = transport::lanes_per_rank + 8;
  constexpr int each = 60;
  const auto message = [](int from, int index) { return noise(index * index % 7 * 200, from * each + index); };
  Job(ranks, default_settings()).run([&](Rank& rank) {
    for (int index = 0; rank.number() != 0 && index < each; ++index) {
      rank.send_and_wait(message(rank.number(), index), 0, index);
      EXPECT_TRUE(index % 2 == 0 || rank.receive_and_wait(8, 0, any_tag) == noise(8, index));
    }
    std::array<int, ranks> seen{};
    for (int count = 0; rank.number() == 0 && count < (ranks - 1) * each; ++count) {
      Transfer transfer{std::string(2000, '.')};
      rank.receive(transfer, any_source, any_tag, 2000);
      rank.wait(transfer);
      const Status& status = transfer.receive.status;
      EXPECT_EQ(status.tag, seen.at(status.source)++);
      EXPECT_TRUE(transfer.bytes.substr(0, status.bytes) == message(status.source, status.tag));
      if (status.tag % 2 != 0) {
        rank.send_and_wait(noise(8, status.tag), status.source, 0);
      }
    }
  });
}

TEST(Traffic, RankThatNeverReadsDoesNotStopSendsToTheOthers) {
  Job job(3, default_settings(), 1);
  std::deque<Transfer> stuck(40);
  for (Transfer& transfer : stuck) {
    transfer.bytes = noise(60000, 1);
    job[0].send(transfer, 1, 0);
  }
  Transfer out{noise(300000, 2)};
  Transfer in{std::string(300000, '.')};
  job[0].send(out, 2, 0);
  job[2].receive(in, 0, 0, 300000);
  for (int round = 0; round < 1000 && !out.join.done(); ++round) {
    job[0].progress();
    job[2].progress();
  }
  EXPECT_TRUE(out.join.done() && job.settles(in) && in.bytes == out.bytes);
  for (const Transfer& transfer : stuck) {
    ASSERT_TRUE(job.settles(transfer));
    EXPECT_TRUE(job[1].receive_and_wait(60000, 0, 0) == transfer.bytes);
  }
}

}  // namespace
}  // namespace skein::engine
