#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>

#include "support/messages.h"
#include "support/signal.h"

namespace messages {
namespace {

TEST(Flow, SendsOf64KiBEndWithNoReceive) {
  if (setting_is("SKEIN_EAGER_LIMIT", "-1")) {
    GTEST_SKIP();
  }
  for (int round = 0; round < 12; ++round) {
    ok(MPI_Send(mine(65536, round).data(), 65536, MPI_BYTE, next_rank(), round, MPI_COMM_WORLD));
  }
  std::string got = blank(65536);
  ok(MPI_Send(mine(65536).data(), 65536, MPI_BYTE, 0, 0, MPI_COMM_SELF));
  ok(MPI_Recv(got.data(), 65536, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE));
  same(got, mine(65536));
  for (int round = 11; round >= 0; --round) {
    same(receive(65536, round), theirs(65536, round));
  }
}

TEST(Flow, MegabytesArriveInAnyOrderOfReceiving) {
  const std::array data = {mine(3'000'001, 0), mine(1 << 20, 1), mine(7, 2)};
  std::array requests = {start_send(data[0], 0), start_send(data[1], 1), start_send(data[2], 2)};
  for (const int tag : {2, 1, 0}) {
    same(receive(data[tag].size(), tag), theirs(data[tag].size(), tag));
  }
  ok(MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE));
}

TEST(Flow, BurstThatOverfillsTheRingsKeepsItsOrder) {
  constexpr int count = 600;
  std::vector<int> values(count);
  std::vector<MPI_Request> requests(count);
  for (int index = 0; index < count; ++index) {
    values[index] = index;
    ok(MPI_Isend(&values[index], 1, MPI_INT, next_rank(), 0, MPI_COMM_WORLD, &requests[index]));
  }
  for (int index = 0; index < count; ++index) {
    int got = -1;
    ok(MPI_Recv(&got, 1, MPI_INT, previous_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    equal(got, index);
  }
  ok(MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE));
}

TEST(Flow, RankThatIsAlwaysLastToACollectiveStillMakesProgress) {
  MPI_Comm comm = duplicate();
  for (int warm = 0; warm < 20; ++warm) {
    ok(MPI_Barrier(comm));
  }
  std::string got = blank(4);
  const std::string data = mine(4);
  MPI_Request sent = MPI_REQUEST_NULL;
  MPI_Request received = start_receive(got);
  ok(MPI_Barrier(comm));
  ok(MPI_Issend(data.data(), 4, MPI_BYTE, next_rank(), 0, MPI_COMM_WORLD, &sent));
  int done = 0;
  for (int round = 0; round < 2000 && done == 0; ++round) {
    usleep(world_rank() == 1 ? 1000 : 0);
    done = world_rank() != 0 || finished(sent) ? 1 : 0;
    ok(MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_LAND, comm));
  }
  equal(done, 1);
  await(sent);
  await(received);
  ok(MPI_Comm_free(&comm));
}

TEST(Flow, CountWhoseExtentOverflowsIsRefused) {
  MPI_Datatype vast = MPI_DATATYPE_NULL;
  ok(MPI_Type_create_resized(MPI_INT, 0, MPI_Aint{1} << 62, &vast));
  ok(MPI_Type_commit(&vast));
  const int value = 0;
  fails(MPI_Send(&value, 8, vast, MPI_PROC_NULL, 0, MPI_COMM_WORLD), MPI_ERR_COUNT);
  ok(MPI_Type_free(&vast));
}

/// Between ranks 0 and 1. All must ask together.
bool over_network() {
  int apart = std::ranges::count(ranks_on_this_host(), 1) == 0 ? 1 : 0;
  ok(MPI_Bcast(&apart, 1, MPI_INT, 0, MPI_COMM_WORLD));
  return apart != 0 || setting_is("SKEIN_TRANSPORT", "ofi");
}

TEST(Flow, LibfabricIsLoadedOnlyBetweenNodes) {
  void* library = dlopen("libfabric.so.1", RTLD_LAZY | RTLD_NOLOAD);
  equal(library != nullptr, over_network() && world_size() > 1);
}

/// Whether rank 1 can read the memory of rank 0.
bool memory_is_readable() {
  if (over_network()) {
    return false;
  }
  int readable = 0;
  struct {
    pid_t pid;
    iovec place;
  } owner{getpid(), {&readable, sizeof readable}};
  ok(MPI_Bcast(&owner, sizeof owner, MPI_BYTE, 0, MPI_COMM_WORLD));
  const iovec own{&readable, sizeof readable};
  readable = world_rank() == 1 && process_vm_readv(owner.pid, &own, 1, &owner.place, 1, 0) > 0;
  ok(MPI_Bcast(&readable, 1, MPI_INT, 1, MPI_COMM_WORLD));
  return readable != 0;
}

TEST(Flow, LargeSendIsReceivedWhileItsSenderStaysOutsideTheLibrary) {
  if (world_size() == 1 || setting_is("SKEIN_CROSS_MEMORY", "0") || !memory_is_readable()) {
    GTEST_SKIP();
  }
  constexpr int size = 1'200'000;
  Signal signal;
  if (world_rank() == 0) {
    const std::string data = mine(size);
    std::array requests = {start_send(data, 0), start_send(data, 1), start_send(data, 2)};
    while (!signal.at(1)) {
      equal(finished(requests[2]), false);
    }
    signal.raise();
    equal(signal.reaches(3), true);
    ok(MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE));
  } else if (world_rank() == 1) {
    MPI_Datatype type = gapped();
    std::string laid_out = blank(size / 3 * 5);
    std::string cut = blank(size);
    ok(MPI_Probe(0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    signal.raise();
    equal(signal.reaches(2), true);
    ok(MPI_Recv(laid_out.data(), size / 3, type, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    fails(MPI_Recv(cut.data(), 50000, MPI_BYTE, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    same(receive(size), theirs(size));
    signal.raise();
    same(laid_out, spread(theirs(size)));
    same(cut.substr(50000), blank(size - 50000));
    ok(MPI_Type_free(&type));
  }
}

TEST(Flow, LargeSendWithGapsIsReceivedWhileItsSenderStaysOutsideTheLibrary) {
  if (world_size() == 1 || setting_is("SKEIN_CROSS_MEMORY", "0") || !memory_is_readable()) {
    GTEST_SKIP();
  }
  constexpr int size = 1'500'000;
  constexpr int rows = 2500;
  constexpr int width = 100;
  constexpr int pitch = 1500;
  Signal signal;
  if (world_rank() == 0) {
    const std::string dense = spread(mine(size));
    const std::string sparse = mine(rows * pitch);
    MPI_Datatype records = gapped();
    MPI_Datatype backwards = MPI_DATATYPE_NULL;
    std::array<MPI_Request, 2> requests{};
    ok(MPI_Type_vector(rows, width, -pitch, MPI_BYTE, &backwards));
    ok(MPI_Type_commit(&backwards));
    ok(MPI_Isend(dense.data(), size / 3, records, 1, 0, MPI_COMM_WORLD, &requests[0]));
    ok(MPI_Isend(&sparse[(rows - 1) * pitch], 1, backwards, 1, 1, MPI_COMM_WORLD, &requests[1]));
    ok(MPI_Type_free(&records));
    ok(MPI_Type_free(&backwards));
    while (!signal.at(1)) {
      equal(finished(requests[1]), false);
    }
    signal.raise();
    equal(signal.reaches(3), true);
    ok(MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE));
  } else if (world_rank() == 1) {
    const std::string sparse = theirs(rows * pitch);
    std::string column;
    for (int row = rows - 1; row >= 0; --row) {
      column += sparse.substr(row * pitch, width);
    }
    ok(MPI_Probe(0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    signal.raise();
    equal(signal.reaches(2), true);
    same(receive(rows * width, 1), column);
    same(receive(size, 0), theirs(size));
    signal.raise();
  }
}

TEST(Flow, BurstAndLargeSendCrossTheNetworkWhileTheirSenderStaysOutsideTheLibrary) {
  if (world_size() == 1 || !over_network() || setting_is("SKEIN_RING_RECORDS", "2")) {
    GTEST_SKIP();
  }
  constexpr int burst = 20;
  const auto size_of_message = [](int tag) { return tag < burst ? 1 + tag : 4'000'001; };
  Signal signal;
  if (world_rank() == 0) {
    std::array<std::string, burst + 1> data;
    std::array<MPI_Request, burst + 1> requests{};
    for (int tag = 0; tag <= burst; ++tag) {
      data[tag] = mine(size_of_message(tag), tag);
    }
    for (int tag = 0; tag <= burst; ++tag) {
      requests[tag] = start_send(data[tag], tag);
    }
    equal(signal.reaches(1), true);
    ok(MPI_Waitall(burst + 1, requests.data(), MPI_STATUSES_IGNORE));
  } else if (world_rank() == 1) {
    for (int tag = 0; tag <= burst; ++tag) {
      same(receive(size_of_message(tag), tag), theirs(size_of_message(tag), tag));
    }
    signal.raise();
  }
}

TEST(Flow, OfferedSendIsCancelledWhileItsReceiverStaysOutsideTheLibrary) {
  if (world_size() == 1 || over_network()) {
    GTEST_SKIP();
  }
  Signal signal;
  if (world_rank() == 0) {
    const std::string data = mine(200'000, 1);
    equal(signal.reaches(1), true);
    for (int tag = 0; tag < 3; ++tag) {
      MPI_Request request = MPI_REQUEST_NULL;
      ok(MPI_Issend(data.data(), tag == 1 ? 4 : 200'000, MPI_BYTE, 1, tag, MPI_COMM_WORLD, &request));
      ok(MPI_Cancel(&request));
      equal(cancelled(await(request)), true);
    }
    signal.raise();
    for (int tag = 0; tag < 3; ++tag) {
      ok(MPI_Send(mine(10, tag).data(), 10, MPI_BYTE, 1, tag, MPI_COMM_WORLD));
    }
  } else if (world_rank() == 1) {
    std::string first = blank(10);
    MPI_Request posted = MPI_REQUEST_NULL;
    ok(MPI_Irecv(first.data(), 10, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &posted));
    signal.raise();
    equal(signal.reaches(2), true);
    await(posted);
    same(first, theirs(10, 0));
    same(receive(10, 1), theirs(10, 1));
    same(receive(10, 2), theirs(10, 2));
  }
}

#if MPI_VERSION >= 5
bool plain_variant() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* name :
         {"SKEIN_EAGER", "SKEIN_RING", "SKEIN_CROSS", "SKEIN_SPIN", "SKEIN_COLL", "SKEIN_PROV", "TEST_THREADS"}) {
      if (std::string_view(*entry).starts_with(name)) {
        return false;
      }
    }
  }
  return true;
}

/// Address space in which the same `period` bytes of memory repeat, but for one private period at the end.
char* repeating(std::size_t period, std::size_t periods) {
  const int file = memfd_create("repeating", 0);
  equal(ftruncate(file, static_cast<off_t>(period)), 0);
  constexpr int access = PROT_READ | PROT_WRITE;
  auto* base = static_cast<char*>(mmap(nullptr, period * periods, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (char* at = base; at != base + period * (periods - 1); at += period) {
    equal(mmap(at, period, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) == at, true);
  }
  close(file);
  return base;
}

TEST(Flow, MessageMayExceedTwoGibibytesAndElements) {
  if (world_size() != 2 || !plain_variant()) {
    GTEST_SKIP();
  }
  constexpr MPI_Count period = 1 << 20;
  constexpr MPI_Count head = MPI_Count{1} << 31;
  constexpr MPI_Count tail = 100'001;
  char* data = repeating(period, head / period + 1);
  if (world_rank() == 0) {
    noise(period, 1).copy(data, period);
    noise(period, 2).copy(data + head, period);
    ok(MPI_Send_c(data, head + tail, MPI_BYTE, 1, 0, MPI_COMM_WORLD));
  } else {
    MPI_Status status = stale();
    MPI_Count count = 0;
    ok(MPI_Recv_c(data, head + period, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status));
    ok(MPI_Get_count_c(&status, MPI_BYTE, &count));
    equal(count, head + tail);
    same({data + head - period, period + tail + 1}, noise(period, 1) + noise(tail, 2) + '\0');
  }
  munmap(data, head + period);
}
#endif

}  // namespace
}  // namespace messages
