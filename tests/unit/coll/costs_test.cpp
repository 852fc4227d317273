// Holds each algorithm to the costs that docs/collectives.md states.

#include <cmath>
#include <map>

#include "cluster.h"

namespace skein::coll {
namespace {

using Ledgers = std::vector<std::vector<Entry>>;

struct Request {
  Name name;
  int words;
};

/// What each rank does in the second start of each persistent call.
std::vector<Ledgers> record(const std::vector<Place>& places, Goal goal, const std::vector<Request>& requests) {
  std::vector<Ledgers> all(requests.size(), Ledgers(places.size()));
  on_cluster(places, goal, false, [&](Context& world) {
    for (std::size_t index = 0; index < requests.size(); ++index) {
      const auto [name, words] = requests[index];
      Arguments arguments(world, words);
      Call call(world, Form::persistent, name, arguments.algorithm(name, 5));
      for (int start = goal < Goal::direct ? 1 : 0; start < 2; ++start) {
        call.run();
      }
      all[index][world.rank()] = call.ledger;
    }
  });
  return all;
}

/// The longest chain of messages, each of which had to arrive before the next was sent.
int rounds_of(const Ledgers& ledgers) {
  std::map<std::pair<int, int>, std::deque<int>> in_flight;
  std::vector<int> clocks(ledgers.size());
  std::vector<std::size_t> next(ledgers.size());
  std::vector<std::vector<int>> awaited(ledgers.size());
  for (bool moved = true; std::exchange(moved, false);) {
    for (int rank = 0; rank < std::ssize(ledgers); ++rank) {
      for (; next[rank] < ledgers[rank].size(); ++next[rank], moved = true) {
        const Entry& entry = ledgers[rank][next[rank]];
        if (entry.kind == Entry::sent) {
          in_flight[{rank, entry.peer}].push_back(clocks[rank] + 1);
        } else if (entry.kind == Entry::received) {
          awaited[rank].push_back(entry.peer);
        }
        auto& from = awaited[rank];
        for (; entry.kind == Entry::round && !from.empty() && !in_flight[{from.back(), rank}].empty();
             from.pop_back()) {
          clocks[rank] = std::max(clocks[rank], in_flight[{from.back(), rank}].front());
          in_flight[{from.back(), rank}].pop_front();
        }
        if (entry.kind == Entry::round && !from.empty()) {
          break;
        }
      }
    }
  }
  for (std::size_t rank = 0; rank < ledgers.size(); ++rank) {
    EXPECT_EQ(next[rank], ledgers[rank].size()) << "a message was never sent";
  }
  return *std::max_element(clocks.begin(), clocks.end());
}

/// For each rank, the bytes of its entries of one kind that `counts` picks by rank and peer.
template <class Counts>
std::vector<double> bytes_by_rank(const Ledgers& ledgers, Entry::Kind kind, Counts counts) {
  std::vector<double> bytes(ledgers.size());
  for (int rank = 0; rank < std::ssize(ledgers); ++rank) {
    for (const Entry& entry : ledgers[rank]) {
      bytes[rank] += entry.kind == kind && counts(rank, entry.peer) ? static_cast<double>(entry.bytes) : 0;
    }
  }
  return bytes;
}

double most_bytes(const Ledgers& ledgers, Entry::Kind kind) {
  const std::vector<double> bytes = bytes_by_rank(ledgers, kind, [](int /*rank*/, int /*peer*/) { return true; });
  return *std::max_element(bytes.begin(), bytes.end());
}

/// The bytes, sent or read, that pass between ranks whose places differ in `level`.
template <class Level>
double crossing(const Ledgers& ledgers, const std::vector<Place>& places, Level Place::*level) {
  double total = 0;
  for (const Entry::Kind kind : {Entry::sent, Entry::read}) {
    const auto apart = [&](int rank, int peer) { return places[rank].*level != places[peer].*level; };
    for (const double bytes : bytes_by_rank(ledgers, kind, apart)) {
      total += bytes;
    }
  }
  return total;
}

int levels(int ranks, int radix) {
  return ranks == 1 ? 0 : 1 + levels((ranks + radix - 1) / radix, radix);
}

TEST(Costs, MessageAlgorithmsTakeTheRoundsAndBytesStated) {
  struct Stated {
    Name name;
    int rounds;
    double sent;  // By any one rank, in messages or blocks.
  };
  for (const int p : {64, 100}) {
    const int log2 = levels(p, 2);
    const int log4 = levels(p, 4);
    const int log64 = levels(p, 64);
    const int doubling = p == 64 ? log2 : log2 + 1;
    const double others = p - 1;
    const std::map<Goal, std::vector<Stated>> table = {{Goal::latency,
                                                        {{Name::barrier, log4, 0},
                                                         {Name::bcast, log4, 3.0 * log4},
                                                         {Name::reduce, log4, 1},
                                                         {Name::allreduce, doubling, 1.0 * log2},
                                                         {Name::allgather, log2, others},
                                                         {Name::gather, log4, p == 64 ? 16.0 : 36.0},
                                                         {Name::scatter, log4, others},
                                                         {Name::alltoall, log2, log2 * p / 2.0},
                                                         {Name::scan, log2, 1.0 * log2},
                                                         {Name::exscan, log2 + 1, log2 + 1.0}}},
                                                       {Goal::bandwidth,
                                                        {{Name::bcast, 2 * log2, 2},
                                                         {Name::reduce, log2 + 1, 1},
                                                         {Name::allreduce, 2 * log2, 2},
                                                         {Name::reduce_scatter, log2, others},
                                                         {Name::gather, 1, 1},
                                                         {Name::scatter, 1, others},
                                                         {Name::alltoall, (p + 63) / 64, others},
                                                         {Name::scan, p - 1, 1}}},
                                                       {Goal::crowd,
                                                        {{Name::barrier, 2 * log64, 0},
                                                         {Name::bcast, log64, 64},
                                                         {Name::reduce, log64, 1},
                                                         {Name::allreduce, 2 * log64, 64},
                                                         {Name::allgather, 1 + log64, 64.0 * p},
                                                         {Name::alltoall, 2, others * p}}}};
    for (const auto& [goal, rows] : table) {
      std::vector<Request> requests;
      requests.reserve(rows.size());
      for (const Stated& row : rows) {
        requests.push_back({row.name, goal == Goal::bandwidth ? p : 4});
      }
      const std::vector<Ledgers> all = record(std::vector<Place>(p), goal, requests);
      for (std::size_t index = 0; index < rows.size(); ++index) {
        SCOPED_TRACE(text("collective {} for goal {} on {}", int(rows[index].name), int(goal), p));
        // The costs stated are the most, and are nearly reached.
        EXPECT_LE(rounds_of(all[index]), rows[index].rounds);
        EXPECT_GE(rounds_of(all[index]), rows[index].rounds - 1);
        const double sent = most_bytes(all[index], Entry::sent) / (4.0 * requests[index].words);
        EXPECT_LE(sent, rows[index].sent);
        EXPECT_GE(sent, 0.8 * rows[index].sent);
      }
    }
  }
}

TEST(Costs, DirectFormsSendNothingAndReadWhatIsStated) {
  // Sixty-four ranks in one cache meet in runs of sixteen, and the leaders of those.
  const std::vector<Request> requests = {
      {Name::barrier, 0}, {Name::bcast, 100}, {Name::allreduce, 4}, {Name::allreduce, 4096}, {Name::alltoall, 4}};
  const std::vector<double> most_read = {0, 1, 15 + 3, 2 + 2, 63};
  const std::vector<Ledgers> all = record(std::vector<Place>(64), Goal::direct, requests);
  for (std::size_t index = 0; index < requests.size(); ++index) {
    for (const std::vector<Entry>& ledger : all[index]) {
      EXPECT_TRUE(std::none_of(ledger.begin(), ledger.end(), [](Entry entry) { return entry.kind == Entry::sent; }));
    }
    const double bound = most_read[index] * 4 * requests[index].words;
    EXPECT_LE(most_bytes(all[index], Entry::read), bound) << index;
    EXPECT_GE(most_bytes(all[index], Entry::read), 0.75 * bound) << index;
  }
}

TEST(Costs, GroupingByCacheCutsWhatCrossesBetweenCaches) {
  const std::vector<Place> places = placed(64, [](int rank) {
    return Place{0, static_cast<std::int16_t>(rank % 2), static_cast<std::int16_t>(rank % 8)};
  });
  const std::vector<Request> requests = {{Name::bcast, 64}, {Name::allreduce, 4}, {Name::allreduce, 4096}};
  const std::vector<Ledgers> grouped = record(places, Goal::direct, requests);
  const std::vector<Ledgers> by_messages = record(places, Goal::latency, requests);
  // Once to each other cache; and from each, among the leaders of two NUMA nodes, and back.
  const std::vector<double> messages = {7, 6 + 2 + 6, 6 * 2 + 2 + 6};
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const double bytes = crossing(grouped[index], places, &Place::cache);
    EXPECT_LE(bytes, messages[index] * 4 * requests[index].words) << index;
    EXPECT_LE(4 * bytes, crossing(by_messages[index], places, &Place::cache)) << index;
  }
}

TEST(Costs, OnlyLeadersUseTheNetworkAndDataCrossesItOnceForEachNode) {
  constexpr int p = 72;
  // Eight nodes: dealt in turn, and in consecutive runs of which the first is short and the last long.
  for (const bool dealt : {true, false}) {
    const std::vector<Place> places =
        placed(p, [&](int rank) { return Place{dealt ? rank % 8 : std::min((rank + 5) / 9, 7)}; });
    double pairs_apart = 0;
    for (const Place& one : places) {
      pairs_apart += std::count_if(places.begin(), places.end(), [&](Place other) { return other.node != one.node; });
    }
    const std::vector<std::pair<Name, double>> stated = {
        {Name::barrier, 0},    {Name::bcast, 7},       {Name::reduce, 7},        {Name::allreduce, 8 * 3},
        {Name::gather, p - 9}, {Name::scatter, p - 9}, {Name::allgather, 7 * p}, {Name::alltoall, pairs_apart}};
    std::vector<Request> requests;
    requests.reserve(stated.size());
    for (const auto& [name, blocks] : stated) {
      requests.push_back({name, 4});
    }
    const std::vector<Ledgers> all = record(places, {}, requests);
    const auto leads = [&](int rank) {
      return std::none_of(places.begin(), places.begin() + rank,
                          [&](Place other) { return other.node == places[rank].node; });
    };
    for (std::size_t index = 0; index < stated.size(); ++index) {
      EXPECT_EQ(crossing(all[index], places, &Place::node), stated[index].second * 16) << index;
      for (int rank = 0; rank < p; ++rank) {
        for (const Entry& entry : all[index][rank]) {
          const bool remote = entry.kind == Entry::sent && places[entry.peer].node != places[rank].node;
          EXPECT_TRUE(!remote || (leads(rank) && leads(entry.peer))) << index;
        }
      }
    }
  }
}

}  // namespace
}  // namespace skein::coll
