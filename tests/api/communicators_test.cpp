#include <algorithm>

#include "api/checks.h"
#include "support/messages.h"

namespace checks::communicators {
namespace {

/// Checks who a communicator says is in it, and who answers on it.
void expect_members(MPI_Comm comm, const Ints& local, const Ints& remote = {}) {
  ASSERT_NE(comm, MPI_COMM_NULL);
  EXPECT_EQ(members_of(Group(MPI_Comm_group, comm)), local);
  EXPECT_EQ(size_of(comm), local.size());
  EXPECT_EQ(local.at(rank_in(comm)), world_rank());
  EXPECT_EQ(heard_on(comm), remote.empty() ? local : remote);
  EXPECT_EQ(ask(MPI_Comm_test_inter, comm), !remote.empty());
  if (!remote.empty()) {
    EXPECT_EQ(members_of(Group(MPI_Comm_remote_group, comm)), remote);
  }
}

Ints everyone() {
  return sequence(0, world_size());
}

/// The world ranks with this one's parity, falling.
Ints same_parity() {
  Ints ranks = sequence(world_rank() % 2, world_size(), 2);
  std::reverse(ranks.begin(), ranks.end());
  return ranks;
}

std::string name_of(MPI_Comm comm) {
  char name[MPI_MAX_OBJECT_NAME] = "?";
  const int length = ask(MPI_Comm_get_name, comm, +name);
  EXPECT_EQ(length, std::string(name).size());
  return name;
}

TEST(Communicators, ComparisonTellsContextFromOrderFromMembers) {
  const Comm reversed(MPI_Comm_split, MPI_COMM_WORLD, 0, -world_rank());
  const bool alone = world_size() == 1;
  expect_members(MPI_COMM_SELF, {world_rank()});
  EXPECT_EQ(ask(MPI_Comm_compare, MPI_COMM_WORLD, MPI_COMM_WORLD), MPI_IDENT);
  EXPECT_EQ(ask(MPI_Comm_compare, MPI_COMM_WORLD, Comm(MPI_Comm_dup, MPI_COMM_WORLD)), MPI_CONGRUENT);
  EXPECT_EQ(ask(MPI_Comm_compare, MPI_COMM_WORLD, reversed), alone ? MPI_CONGRUENT : MPI_SIMILAR);
  EXPECT_EQ(ask(MPI_Comm_compare, MPI_COMM_WORLD, MPI_COMM_SELF), alone ? MPI_CONGRUENT : MPI_UNEQUAL);
}

TEST(Communicators, EveryConstructorGivesAContextOfItsOwn) {
  const Group all(MPI_Comm_group, MPI_COMM_WORLD);
  const Comm copy(MPI_Comm_dup, MPI_COMM_WORLD);
  const Comm comms[] = {Comm(MPI_Comm_dup, MPI_COMM_WORLD),
                        Comm(MPI_Comm_dup, copy),
                        Comm(MPI_Comm_dup_with_info, MPI_COMM_WORLD, MPI_INFO_NULL),
                        Comm(MPI_Comm_split, MPI_COMM_WORLD, 0, 0),
                        Comm(MPI_Comm_create, MPI_COMM_WORLD, all),
                        Comm(MPI_Comm_create_group, MPI_COMM_WORLD, all, 0),
                        Comm(MPI_Comm_create_group, MPI_COMM_WORLD, all, 0)};
  const Ints sent = sequence(0, std::size(comms));
  std::vector<MPI_Request> requests(sent.size());
  for (const int& index : sent) {
    MPI_Isend(&index, 1, MPI_INT, next_rank(), 0, comms[index], &requests[index]);
  }
  for (const int index : sequence(sent.back(), -1, -1)) {
    int received = -1;
    MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[index], MPI_STATUS_IGNORE);
    EXPECT_EQ(received, index);
  }
  for (MPI_Request& request : requests) {
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

TEST(Communicators, ThousandsMayLiveAtOnce) {
  std::vector<MPI_Comm> comms(5000);
  for (MPI_Comm& comm : comms) {
    succeeds(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
  }
  expect_members(comms.back(), everyone());
  for (MPI_Comm& comm : comms) {
    succeeds(MPI_Comm_free(&comm));
  }
  EXPECT_EQ(comms.front(), MPI_COMM_NULL);
}

TEST(Communicators, DuplicatingNeedsNoOtherRank) {
  // Each rank starts only when the one before it has finished and has sent on the new communicator.
  MPI_Recv(nullptr, 0, MPI_INT, world_rank() > 0 ? previous_rank() : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  const Comm copy(MPI_Comm_dup, MPI_COMM_WORLD);
  const int own = world_rank();
  auto early = ask<MPI_Request>(MPI_Isend, &own, 1, MPI_INT, next_rank(), 0, copy);
  MPI_Send(nullptr, 0, MPI_INT, next_rank() > 0 ? next_rank() : MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  int received = -1;
  MPI_Recv(&received, 1, MPI_INT, previous_rank(), 0, copy, MPI_STATUS_IGNORE);
  MPI_Wait(&early, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, previous_rank());
}

TEST(Communicators, ANonblockingDuplicateOutlivesItsParent) {
  Comm parent(MPI_Comm_split, MPI_COMM_WORLD, world_rank() % 2, -world_rank());
  const Comm copy([&](MPI_Comm* made) {
    auto request = ask<MPI_Request>(MPI_Comm_idup, parent, made);
    EXPECT_NE(request, MPI_REQUEST_NULL);
    return MPI_Comm_free(&parent.handle) | MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
  expect_members(copy, same_parity());
}

TEST(Communicators, SplittingOrdersByKeyAndThenByRank) {
  expect_members(Comm(MPI_Comm_split, MPI_COMM_WORLD, world_rank() % 2 * 0x7fffffff, -world_rank()), same_parity());
  Ints evens_first = everyone();
  std::stable_partition(evens_first.begin(), evens_first.end(), [](int rank) { return rank % 2 == 0; });
  expect_members(Comm(MPI_Comm_split, MPI_COMM_WORLD, 3, world_rank() % 2 == 0 ? -0x7fffffff : 0x7fffffff),
                 evens_first);
  const Comm rest(MPI_Comm_split, MPI_COMM_WORLD, world_rank() == 0 ? MPI_UNDEFINED : 1, 0);
  EXPECT_EQ(rest.null(), world_rank() == 0);
  if (!rest.null()) {
    expect_members(rest, sequence(1, world_size()));
  }
}

TEST(Communicators, CreationTakesDisjointGroupsAndLeavesOthersOut) {
  expect_members(Comm(MPI_Comm_create, MPI_COMM_WORLD, group_of(same_parity())), same_parity());
  EXPECT_EQ(Comm(MPI_Comm_create, MPI_COMM_WORLD, group_of({0})).null(), world_rank() != 0);
  EXPECT_TRUE(Comm(MPI_Comm_create, MPI_COMM_WORLD, MPI_GROUP_EMPTY).null());
  EXPECT_TRUE(Comm(MPI_Comm_create_group, MPI_COMM_WORLD, MPI_GROUP_EMPTY, 0).null());
  if (world_rank() % 2 == 0) {
    expect_members(Comm(MPI_Comm_create_group, MPI_COMM_WORLD, group_of(same_parity()), 5), same_parity());
  }
  expect_members(Comm(MPI_Comm_dup, MPI_COMM_WORLD), everyone());
}

TEST(Communicators, RepeatedCreationsWithOneTagDoNotMix) {
  const Group all(MPI_Comm_group, MPI_COMM_WORLD);
  std::vector<MPI_Comm> comms(20);
  for (MPI_Comm& comm : comms) {
    succeeds(MPI_Comm_create_group(MPI_COMM_WORLD, all, 0, &comm));
  }
  for (int index = 0; index < 20 && world_rank() < world_size() / 2 * 2; ++index) {
    comms.push_back(ask<MPI_Comm>(MPI_Intercomm_create, MPI_COMM_SELF, 0, MPI_COMM_WORLD, world_rank() ^ 1, 0));
  }
  for (std::size_t index = 0; index < comms.size(); ++index) {
    EXPECT_EQ(heard_on(comms[index]), index < 20 ? everyone() : Ints{world_rank() ^ 1});
    MPI_Comm_free(&comms[index]);
  }
}

/// Those of `ranks` that are on this rank's node, of which each has its own when the network is forced.
Ints node_mates(Ints ranks) {
  const Ints here = messages::setting_is("SKEIN_TRANSPORT", "ofi") ? Ints{world_rank()} : ranks_on_this_host();
  std::erase_if(ranks, [&](int rank) { return std::ranges::count(here, rank) == 0; });
  return ranks;
}

TEST(Communicators, RanksOfOneMachineShareMemory) {
  expect_members(Comm(MPI_Comm_split_type, MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -world_rank(), MPI_INFO_NULL),
                 node_mates(sequence(world_size() - 1, -1, -1)));
  const bool stays_out = world_rank() == 0;
  const Comm rest(MPI_Comm_split_type, MPI_COMM_WORLD, stays_out ? MPI_UNDEFINED : MPI_COMM_TYPE_SHARED, 0,
                  MPI_INFO_NULL);
  const Ints mates = node_mates(sequence(1, world_size()));
  EXPECT_EQ(rest.null() ? Ints{} : heard_on(rest), stays_out ? Ints{} : mates);
}

#if defined(OPEN_MPI)
TEST(Communicators, OpenMpisOwnSplitTypesWork) {
  for (const int type : {OMPI_COMM_TYPE_HOST, OMPI_COMM_TYPE_CLUSTER}) {
    const Comm host(MPI_Comm_split_type, MPI_COMM_WORLD, type, 0, MPI_INFO_NULL);
    EXPECT_EQ(host.null() ? 0 : size_of(host), world_size());
  }
  const Comm core(MPI_Comm_split_type, MPI_COMM_SELF, OMPI_COMM_TYPE_CORE, 0, MPI_INFO_NULL);
  EXPECT_TRUE(core.null() || size_of(core) == 1);
}
#endif

#if MPI_VERSION >= 4
TEST(Communicators, HardwareSplitsFollowTheResourceNamed) {
  const auto split = [](int type, const Pairs& hints) {
    return Comm(MPI_Comm_split_type, MPI_COMM_WORLD, type, 0, info_with(hints));
  };
  expect_members(split(MPI_COMM_TYPE_HW_GUIDED, {{"mpi_hw_resource_type", "mpi_shared_memory"}}),
                 node_mates(everyone()));
  EXPECT_TRUE(split(MPI_COMM_TYPE_HW_GUIDED, {{"mpi_hw_resource_type", "teapot"}}).null());
  EXPECT_TRUE(split(MPI_COMM_TYPE_HW_GUIDED, {}).null());
  const Comm lower = split(MPI_COMM_TYPE_HW_UNGUIDED, {});
  EXPECT_TRUE(lower.null() || size_of(lower) < world_size());
  const Comm some = split(world_rank() == 0 ? MPI_UNDEFINED : MPI_COMM_TYPE_HW_UNGUIDED, {});
  EXPECT_TRUE(some.null() || (world_rank() != 0 && size_of(some) < world_size()));
#if MPI_VERSION >= 5
  expect_members(split(MPI_COMM_TYPE_RESOURCE_GUIDED, {{"mpi_hw_resource_type", "hwloc://Machine"}}),
                 node_mates(everyone()));
  expect_members(split(MPI_COMM_TYPE_RESOURCE_GUIDED, {{"mpi_pset_name", "mpi://WORLD"}}), everyone());
  expect_members(split(MPI_COMM_TYPE_RESOURCE_GUIDED, {{"mpi_pset_name", "mpi://self"}}), {world_rank()});
#endif
}
#endif

TEST(Communicators, IntercommunicatorsJoinDuplicateAndMerge) {
  for (int border = 1; border < world_size(); border += 2) {
    const bool low = world_rank() < border;
    const Ints lower = sequence(0, border);
    const Ints upper = sequence(border, world_size());
    // The leaders are the last ranks, and only they need to know how to meet.
    const Comm side(MPI_Comm_split, MPI_COMM_WORLD, low, 0);
    const bool leads = rank_in(side) == size_of(side) - 1;
    const Comm inter(MPI_Intercomm_create, side, size_of(side) - 1, leads ? MPI_COMM_WORLD : MPI_COMM_NULL,
                     leads ? (low ? upper : lower).back() : -9, 3);
    const Comm copy(MPI_Comm_dup, inter);
    expect_members(inter, low ? lower : upper, low ? upper : lower);
    expect_members(copy, low ? lower : upper, low ? upper : lower);
    EXPECT_EQ(ask(MPI_Comm_compare, inter, copy), MPI_CONGRUENT);
    EXPECT_EQ(ask(MPI_Comm_compare, inter, side), MPI_UNEQUAL);
    Ints swapped = upper;
    swapped.insert(swapped.end(), lower.begin(), lower.end());
    expect_members(Comm(MPI_Intercomm_merge, inter, !low), everyone());
    expect_members(Comm(MPI_Intercomm_merge, inter, low ? 256 : 0), swapped);
    const Comm either(MPI_Intercomm_merge, inter, 1);
    expect_members(either, heard_on(either).front() == 0 ? everyone() : swapped);
  }
}

TEST(Communicators, PartsOfAnIntercommunicatorNeedBothSides) {
  if (world_size() == 1) {
    return;
  }
  const Comm inter = across(1);
  const bool low = world_rank() == 0;
  Ints odd = sequence(1, world_size(), 2);
  std::reverse(odd.begin(), odd.end());
  const Comm parts[] = {Comm(MPI_Comm_split, inter, low ? 1 : world_rank() % 2, -world_rank()),
                        Comm(MPI_Comm_create, inter, group_of(low ? Ints{0} : odd))};
  for (const Comm& part : parts) {
    EXPECT_EQ(part.null(), !low && world_rank() % 2 == 0);
    if (!part.null()) {
      expect_members(part, low ? Ints{0} : odd, low ? odd : Ints{0});
    }
  }
  EXPECT_TRUE(Comm(MPI_Comm_create, inter, group_of(low ? Ints{} : odd)).null());
}

TEST(Communicators, NamesAreLocalTrimmedAndNotInherited) {
  EXPECT_EQ(name_of(MPI_COMM_WORLD) + name_of(MPI_COMM_SELF), "MPI_COMM_WORLDMPI_COMM_SELF");
  EXPECT_EQ(name_of(MPI_COMM_NULL), "MPI_COMM_NULL");
  const Comm copy(MPI_Comm_dup, MPI_COMM_WORLD);
  EXPECT_EQ(name_of(copy), "");
  MPI_Comm_set_name(copy, " halo  ");
  EXPECT_EQ(name_of(copy), " halo");
  MPI_Comm_set_name(copy, std::string(1000, 'x').c_str());
  EXPECT_EQ(name_of(copy), std::string(MPI_MAX_OBJECT_NAME - 1, 'x'));
}

TEST(Communicators, HintsAreSetKeptAndNotInherited) {
  const std::string key = "mpi_assert_no_any_tag";
  const auto hint_of = [&](MPI_Comm comm) { return pairs_in(Info(MPI_Comm_get_info, comm))[key]; };
  const Comm hinted(MPI_Comm_dup_with_info, MPI_COMM_WORLD, info_with({{key, "true"}, {"unheard_of", "1"}}));
  EXPECT_EQ(hint_of(hinted), "true");
  EXPECT_FALSE(pairs_in(Info(MPI_Comm_get_info, hinted)).contains("unheard_of"));
  EXPECT_EQ(hint_of(Comm(MPI_Comm_dup, hinted)), "false");
  succeeds(MPI_Comm_set_info(hinted, info_with({{"mpi_assert_no_any_source", "true"}})));
  EXPECT_EQ(hint_of(hinted), "true");
  succeeds(MPI_Comm_set_info(hinted, info_with({{key, "false"}})));
  EXPECT_EQ(hint_of(hinted), "false");
#if MPI_VERSION >= 4
  const Comm later([&](MPI_Comm* made) {
    auto request = ask<MPI_Request>(MPI_Comm_idup_with_info, hinted, info_with({{key, "true"}}), made);
    return MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
  EXPECT_EQ(hint_of(later), "true");
#endif
}

TEST(Communicators, EveryReportedHintCanBeLookedUp) {
  for (const auto& [key, value] : pairs_in(Info(MPI_Comm_get_info, MPI_COMM_WORLD))) {
    EXPECT_LT(key.size(), MPI_MAX_INFO_KEY) << key;
    EXPECT_NE(value, "") << key;
  }
}

TEST(Communicators, BadArgumentsAreNamed) {
  MPI_Comm made = MPI_COMM_WORLD;
  MPI_Group group = MPI_GROUP_NULL;
  int number = 0;
  EXPECT_TRUE(refused(MPI_Comm_free(&made), MPI_ERR_COMM, "predefined"));
  EXPECT_TRUE(refused(MPI_Comm_free(nullptr), MPI_ERR_ARG, "null"));
  EXPECT_TRUE(refused(MPI_Comm_dup(MPI_COMM_NULL, &made), MPI_ERR_COMM, "null"));
  EXPECT_TRUE(refused(MPI_Comm_dup(MPI_COMM_WORLD, nullptr), MPI_ERR_ARG, "null"));
  EXPECT_TRUE(refused(MPI_Comm_size(MPI_COMM_WORLD, nullptr), MPI_ERR_ARG, "size"));
  EXPECT_TRUE(refused(MPI_Comm_split(MPI_COMM_WORLD, -8, 0, &made), MPI_ERR_ARG, "-8"));
  EXPECT_TRUE(refused(MPI_Comm_split_type(MPI_COMM_WORLD, 9999, 0, MPI_INFO_NULL, &made), MPI_ERR_ARG, "9999"));
  EXPECT_TRUE(refused(MPI_Comm_create(MPI_COMM_WORLD, MPI_GROUP_NULL, &made), MPI_ERR_GROUP, "null"));
  EXPECT_TRUE(refused(MPI_Comm_create_group(MPI_COMM_SELF, group_of({world_rank()}), -6, &made), MPI_ERR_TAG, "-6"));
  EXPECT_TRUE(refused(MPI_Comm_remote_size(MPI_COMM_WORLD, &number), MPI_ERR_COMM, "intercommunicator"));
  EXPECT_TRUE(refused(MPI_Comm_remote_group(MPI_COMM_WORLD, &group), MPI_ERR_COMM, "intercommunicator"));
  EXPECT_TRUE(refused(MPI_Intercomm_merge(MPI_COMM_WORLD, 0, &made), MPI_ERR_COMM, "intercommunicator"));
  EXPECT_TRUE(refused(MPI_Intercomm_create(MPI_COMM_SELF, 4, MPI_COMM_WORLD, 0, 0, &made), MPI_ERR_RANK, "is 4"));
  EXPECT_TRUE(refused(MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 99, 0, &made), MPI_ERR_RANK, "is 99"));
  EXPECT_TRUE(refused(MPI_Comm_set_name(MPI_COMM_WORLD, nullptr), MPI_ERR_ARG, "null"));
  if (world_size() > 1) {
    EXPECT_TRUE(refused(MPI_Comm_create(MPI_COMM_SELF, group_of(everyone()), &made), MPI_ERR_GROUP));
  }
  expect_members(Comm(MPI_Comm_dup, MPI_COMM_WORLD), everyone());
}

}  // namespace
}  // namespace checks::communicators
