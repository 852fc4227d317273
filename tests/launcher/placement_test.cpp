#include <gtest/gtest.h>
#include <hwloc.h>

#include <memory>

#include "base/error.h"
#include "launcher/options.h"

namespace skein::launcher {
namespace {

// CPUs are numbered in order, so the first core of this one has the threads 0 and 1.
constexpr const char* two_sockets = "package:2 l3:1 core:4 pu:2";
constexpr const char* many_numa_nodes = "package:2 l3:4 [numa] [numa] core:2 pu:1";

/// A machine that has the CPUs in `present`, of which those in `mask` may be used.
Machine imagine(const char* description, const char* mask = "0-1023", const char* present = "0-1023") {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(topology, hwloc_topology_destroy);
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  EXPECT_EQ(hwloc_topology_set_synthetic(topology, description), 0);
  EXPECT_EQ(hwloc_topology_load(topology), 0);
  hwloc_bitmap_list_sscanf(bitmap.get(), present);
  EXPECT_EQ(hwloc_topology_restrict(topology, bitmap.get(), 0), 0);
  hwloc_bitmap_list_sscanf(bitmap.get(), mask);
  Cpus allowed;
  for (int cpu = 0; cpu < 1024; ++cpu) {
    allowed[cpu] = hwloc_bitmap_isset(bitmap.get(), cpu) != 0;
  }
  return {topology, allowed};
}

/// The CPUs of each rank. With no count, the job has its default size.
std::string place(const Machine& machine, const std::string& options) {
  const Plan plan = parse_arguments(words_of(options + " program"));
  const int ranks = plan.programs[0].ranks.value_or(plan.placement.default_ranks(machine, 1024));
  std::string lists;
  for (const Cpus& binding : plan.placement.place(machine, ranks)) {
    lists.append(lists.empty() ? "" : " ").append(split(machine.draw(binding), ' ').back());
  }
  return lists;
}

TEST(Placement, RanksThatFitShareAllTheCoresEvenly) {
  const Machine machine = imagine(two_sockets);
  EXPECT_EQ(place(machine, "-n 1"), "0-15");
  EXPECT_EQ(place(machine, "-n 2"), "0-7 8-15");
  EXPECT_EQ(place(machine, "-n 3"), "0-3 4-9 10-15");
  EXPECT_EQ(place(machine, ""), "0-1 2-3 4-5 6-7 8-9 10-11 12-13 14-15");
}

TEST(Placement, AListOfCoresOrARankFileIsObeyed) {
  const Machine machine = imagine(two_sockets);
  EXPECT_EQ(place(machine, "--map-by pe-list=1,4-5:ordered"), "2-3 8-9 10-11");
  EXPECT_EQ(place(machine, "--map-by socket:PE-LIST=0,7 -n 2"), "0-1 14-15");
  Placement placement;
  int rank = 0;
  for (const auto& [cores, cpus] : {std::pair("0,5-6", "0-1,10-13"), {"1:0-1", "8-11"}, {"1:*", "8-15"}}) {
    placement.pin(rank, cores);
    EXPECT_EQ(split(machine.draw(placement.pinned(machine, rank++).value_or(Cpus())), ' ').back(), cpus);
  }
  EXPECT_THROW(placement.pinned(machine, rank), Error);
  for (const char* cores : {"8", "2:0", "1:4"}) {
    placement.pin(rank, cores);
    EXPECT_THROW(placement.pinned(machine, rank++), Error) << cores;
  }
}

TEST(Placement, MoreRanksThanCoresTakeThreadsAndThenGoUnbound) {
  const Machine machine = imagine("package:1 core:2 pu:2");
  EXPECT_EQ(place(machine, "-n 4"), "0 1 2 3");
  EXPECT_EQ(place(machine, "--use-hwthread-cpus"), "0 1 2 3");
  EXPECT_EQ(place(machine, "-n 5"), "0-3 0-3 0-3 0-3 0-3");
  EXPECT_EQ(place(machine, "-n 5 --bind-to hwthread"), "0 1 2 3 0");
}

TEST(Placement, TheDefaultSizeObeysAQuota) {
  EXPECT_EQ(launcher::Placement().default_ranks(imagine(two_sockets), 3), 3);
}

TEST(Placement, MappingDealsRanksInTurn) {
  const Machine machine = imagine(two_sockets);
  EXPECT_EQ(place(machine, "-n 3 --map-by socket"), "0-7 8-15 0-7");
  EXPECT_EQ(place(machine, "-n 4 --map-by package --bind-to core"), "0-1 8-9 2-3 10-11");
  EXPECT_EQ(place(machine, "-n 3 --map-by core --bind-to hwthread"), "0 2 4");
  EXPECT_EQ(place(machine, "-n 5 --map-by core --bind-to l3cache"), "0-7 0-7 0-7 0-7 8-15");
  EXPECT_EQ(place(machine, "-n 3 --map-by hwthread"), "0 1 2");
  EXPECT_EQ(place(machine, "-n 2 -bind-to core"), "0-1 2-3");
  EXPECT_EQ(place(machine, "-n 2 --map-by socket --bind-to none"), "0-15 0-15");
  EXPECT_EQ(place(machine, "--map-by ppr:2:socket --bind-to core"), "0-1 2-3 8-9 10-11");
}

TEST(Placement, ARankCanHaveSeveralCores) {
  const Machine machine = imagine(two_sockets);
  EXPECT_EQ(place(machine, "--map-by socket:PE=2"), "0-3 8-11 4-7 12-15");
  EXPECT_EQ(place(machine, "-n 2 --map-by slot:PE=3 --bind-to core"), "0-5 6-11");
  EXPECT_EQ(place(machine, "-n 2 --map-by ppr:1:package:pe=3:hwtcpus"), "0-2 8-10");
  EXPECT_EQ(place(machine, "-n 2 -bind-to core:2"), "0-3 4-7");
  EXPECT_THROW(place(machine, "--map-by socket:PE=5"), Error);
}

TEST(Placement, RankingRenumbersTheSameSeats) {
  const Machine machine = imagine(two_sockets);
  EXPECT_EQ(place(machine, "-n 4 --map-by socket --bind-to core --rank-by core"), "0-1 2-3 8-9 10-11");
  EXPECT_EQ(place(machine, "--map-by ppr:2:socket --bind-to core --rank-by socket"), "0-1 8-9 2-3 10-11");
}

TEST(Placement, NumaNodesOverTheSameCpusCountOnce) {
  const Machine machine = imagine(many_numa_nodes);
  EXPECT_EQ(place(machine, "--map-by ppr:1:numa"), "0-1 2-3 4-5 6-7 8-9 10-11 12-13 14-15");
  EXPECT_EQ(place(machine, "-n 4 --map-by package --bind-to numa"), "0-1 8-9 2-3 10-11");
  EXPECT_THROW(place(machine, "--bind-to l2cache"), Error);
}

TEST(Placement, HybridCoresGetARankEach) {
  const Machine machine = imagine("package:1 core:5 pu:2", "0-9", "0-4,6,8");
  EXPECT_EQ(place(machine, ""), "0-1 2-3 4 6 8");
}

TEST(Placement, NothingLeavesTheMask) {
  const Machine machine = imagine(two_sockets, "3,8-13");
  EXPECT_EQ(place(machine, ""), "3 8-9 10-11 12-13");
  EXPECT_EQ(place(machine, "--map-by socket --bind-to core"), "3 8-9 10-11 12-13");
  EXPECT_EQ(place(machine, "-n 2 --bind-to socket"), "3 8-13");
  EXPECT_EQ(place(machine, "--cpu-set 1,5-6"), "3 10-11 12-13");
  EXPECT_THROW(place(machine, "--cpu-set 0"), Error);
}

TEST(Placement, TheDrawingGroupsThreadsByCoreAndPackage) {
  const Machine machine = imagine("package:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)");
  EXPECT_EQ(machine.draw(Cpus(0b100110)), "[../BB][B./..] cpus 1-2,5");
}

}  // namespace
}  // namespace skein::launcher
