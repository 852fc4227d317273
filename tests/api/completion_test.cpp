#include <sys/mman.h>
#include <unistd.h>

#include "support/messages.h"

namespace messages {
namespace {

void is_empty(const MPI_Status& status, Place place = {}) {
  describes(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, place);
}

/// A null request, an inactive one, and receives of one int from this rank with the tags 2 and 3.
struct Mixed {
  Mixed() {
    ok(MPI_Recv_init(&values[1], 1, MPI_INT, 0, 1, MPI_COMM_SELF, &requests[1]));
    for (const int tag : {2, 3}) {
      ok(MPI_Irecv(&values[tag], 1, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[tag]));
    }
  }
  ~Mixed() { ok(MPI_Request_free(&requests[1])); }

  /// Sends `count` ints, and returns when their receive is over.
  static void satisfy(int tag, int count = 1) {
    const std::array data = {10 * tag, 0};
    ok(MPI_Ssend(data.data(), count, MPI_INT, 0, tag, MPI_COMM_SELF));
    ok(MPI_Sendrecv(nullptr, 0, MPI_INT, 0, 9, nullptr, 0, MPI_INT, 0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE));
  }

  void delivered(int tag, const MPI_Status& status, Place place = {}) const {
    describes(status, 0, tag, sizeof(int), place);
    equal(values[tag], 10 * tag, place);
  }

  std::array<int, 4> values{};
  std::array<MPI_Request, 4> requests = {MPI_REQUEST_NULL};
  std::array<MPI_Status, 4> statuses = {stale(), stale(), stale(), stale()};
  std::array<int, 4> indices{};
  int flag = -1;
  int index = -1;
};

TEST(Completion, SingleCallsPassOverNullAndInactiveRequests) {
  Mixed m;
  for (const int idle : {0, 1}) {
    is_empty(await(m.requests[idle]));
    ok(MPI_Test(&m.requests[idle], &m.flag, &m.statuses[idle]));
    equal(m.flag, 1);
    is_empty(m.statuses[idle]);
    equal(m.statuses[idle].MPI_ERROR, MPI_SUCCESS);
    equal(finished(m.requests[idle]), true);
  }
  ok(MPI_Test(&m.requests[2], &m.flag, &m.statuses[2]));
  equal(m.flag, 0);
  for (const int tag : {2, 3}) {
    Mixed::satisfy(tag);
    ok(MPI_Request_get_status(m.requests[tag], &m.flag, &m.statuses[0]));
    m.delivered(tag, m.statuses[0]);
    ok(tag == 2 ? MPI_Test(&m.requests[2], &m.flag, &m.statuses[2]) : MPI_Wait(&m.requests[3], &m.statuses[3]));
    m.delivered(tag, m.statuses[tag]);
    equal(m.flag == 1 && m.requests[tag] == MPI_REQUEST_NULL, true);
    equal(m.statuses[tag].MPI_ERROR, stale().MPI_ERROR);
  }
}

TEST(Completion, AllCallsChangeNothingUntilEveryRequestIsOver) {
  for (const bool wait : {false, true}) {
    Mixed m;
    Mixed::satisfy(2);
    ok(MPI_Testall(4, m.requests.data(), &m.flag, m.statuses.data()));
    equal(m.flag == 0 && m.requests[2] != MPI_REQUEST_NULL, true);
    Mixed::satisfy(3);
    ok(wait ? MPI_Waitall(4, m.requests.data(), m.statuses.data())
            : MPI_Testall(4, m.requests.data(), &m.flag, m.statuses.data()));
    equal(m.flag, !wait);
    for (const int idle : {0, 1}) {
      is_empty(m.statuses[idle]);
      m.delivered(idle + 2, m.statuses[idle + 2]);
      equal(m.requests[idle + 2] == MPI_REQUEST_NULL, true);
      equal(m.statuses[idle + 2].MPI_ERROR, MPI_SUCCESS);
    }
  }
  ok(MPI_Waitall(0, nullptr, MPI_STATUSES_IGNORE));
}

TEST(Completion, RequestThatIsAlwaysDoneStarvesNoOther) {
  int sent = 7;
  int got = 0;
  std::array<MPI_Request, 3> requests{};
  std::array<int, 2> indices{};
  ok(MPI_Irecv(&got, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]));
  ok(MPI_Isend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[2]));
  for (int call = 0, count = 0; call < 10 && requests[1] != MPI_REQUEST_NULL; ++call) {
    ok(MPI_Isend(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, &requests[0]));
    ok(MPI_Waitsome(2, requests.data(), &count, indices.data(), MPI_STATUSES_IGNORE));
  }
  equal(got, sent);
  ok(MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE));
}

TEST(Completion, AnyCallsGiveOneRequestOrUndefined) {
  Mixed m;
  ok(MPI_Testany(4, m.requests.data(), &m.index, &m.flag, &m.statuses[0]));
  equal(m.flag == 0 && m.index == MPI_UNDEFINED, true);
  Mixed::satisfy(3);
  ok(MPI_Waitany(4, m.requests.data(), &m.index, &m.statuses[3]));
  equal(m.index, 3);
  m.delivered(3, m.statuses[3]);
  Mixed::satisfy(2);
  ok(MPI_Testany(4, m.requests.data(), &m.index, &m.flag, &m.statuses[2]));
  equal(m.flag == 1 && m.index == 2, true);
  m.delivered(2, m.statuses[2]);
  for (const int count : {4, 0}) {
    ok(MPI_Waitany(count, m.requests.data(), &m.index, &m.statuses[0]));
    equal(m.index, MPI_UNDEFINED);
    is_empty(m.statuses[0]);
    ok(MPI_Testany(count, m.requests.data(), &m.index, &m.flag, &m.statuses[1]));
    equal(m.flag == 1 && m.index == MPI_UNDEFINED, true);
    is_empty(m.statuses[1]);
  }
}

TEST(Completion, SomeCallsGiveEveryRequestThatIsOver) {
  for (const auto some : {MPI_Waitsome, MPI_Testsome}) {
    Mixed m;
    ok(MPI_Testsome(4, m.requests.data(), &m.index, m.indices.data(), m.statuses.data()));
    equal(m.index, 0);
    Mixed::satisfy(3);
    Mixed::satisfy(2);
    ok(some(4, m.requests.data(), &m.index, m.indices.data(), m.statuses.data()));
    equal(m.index, 2);
    equal(m.indices[0] * m.indices[1], 6);
    m.delivered(m.indices[0], m.statuses[0]);
    m.delivered(m.indices[1], m.statuses[1]);
    ok(some(4, m.requests.data(), &m.index, m.indices.data(), m.statuses.data()));
    equal(m.index, MPI_UNDEFINED);
  }
}

#if MPI_VERSION >= 5
TEST(Completion, GetStatusCallsLeaveTheRequests) {
  Mixed m;
  ok(MPI_Request_get_status_any(4, m.requests.data(), &m.index, &m.flag, &m.statuses[0]));
  equal(m.flag == 0 && m.index == MPI_UNDEFINED, true);
  ok(MPI_Request_get_status_any(2, m.requests.data(), &m.index, &m.flag, &m.statuses[0]));
  equal(m.flag == 1 && m.index == MPI_UNDEFINED, true);
  ok(MPI_Request_get_status_some(2, m.requests.data(), &m.index, m.indices.data(), m.statuses.data()));
  equal(m.index, MPI_UNDEFINED);
  Mixed::satisfy(3);
  ok(MPI_Request_get_status_any(4, m.requests.data(), &m.index, &m.flag, &m.statuses[1]));
  equal(m.flag == 1 && m.index == 3, true);
  m.delivered(3, m.statuses[1]);
  ok(MPI_Request_get_status_some(4, m.requests.data(), &m.index, m.indices.data(), m.statuses.data()));
  equal(m.index == 1 && m.indices[0] == 3, true);
  m.delivered(3, m.statuses[0]);
  ok(MPI_Request_get_status_all(4, m.requests.data(), &m.flag, m.statuses.data()));
  equal(m.flag, 0);
  Mixed::satisfy(2);
  ok(MPI_Request_get_status_all(4, m.requests.data(), &m.flag, m.statuses.data()));
  equal(m.flag, 1);
  for (const int tag : {2, 3}) {
    is_empty(m.statuses[tag - 2]);
    m.delivered(tag, m.statuses[tag]);
    m.delivered(tag, await(m.requests[tag]));
  }
}
#endif

TEST(Completion, FailureAmongSeveralIsReportedInTheStatuses) {
  for (int call = 0; call < 4; ++call) {
    Mixed m;
    Mixed::satisfy(2);
    Mixed::satisfy(3, 2);
    MPI_Request* two = &m.requests[2];
    m.indices = {0, 1};
    fails(call == 0 ? MPI_Waitall(2, two, m.statuses.data())
          : call == 1
              ? MPI_Testall(2, two, &m.flag, m.statuses.data())
              : (call == 2 ? MPI_Waitsome : MPI_Testsome)(2, two, &m.index, m.indices.data(), m.statuses.data()),
          MPI_ERR_IN_STATUS);
    for (const int at : {0, 1}) {
      equal(class_of(m.statuses[at].MPI_ERROR), m.indices[at] == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE);
      equal(two[at] == MPI_REQUEST_NULL, true);
    }
  }
}

TEST(Completion, RequestThatAFailureLeavesPendingCanStillFinish) {
  Mixed m;
  Mixed::satisfy(2, 2);
  fails(MPI_Waitall(4, m.requests.data(), m.statuses.data()), MPI_ERR_IN_STATUS);
  equal(m.statuses[1].MPI_ERROR, MPI_SUCCESS);
  equal(class_of(m.statuses[2].MPI_ERROR), MPI_ERR_TRUNCATE);
  equal(class_of(m.statuses[3].MPI_ERROR), MPI_ERR_PENDING);
  Mixed::satisfy(3, 2);
  fails(MPI_Waitany(4, m.requests.data(), &m.index, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
  equal(m.index, 3);
}

TEST(Completion, WorkGoesOnAfterItsRequestCommunicatorAndTypeAreFreed) {
  for (const int count : {2, 30000}) {
    MPI_Comm comm = duplicate();
    MPI_Datatype type = gapped();
    const std::string data = spread(mine(3 * count));
    std::string got = blank(5 * count);
    MPI_Request send = MPI_REQUEST_NULL;
    MPI_Request persistent = MPI_REQUEST_NULL;
    ok(MPI_Issend(data.data(), count, type, next_rank(), 0, comm, &send));
    ok(MPI_Recv_init(got.data(), count, type, previous_rank(), 0, comm, &persistent));
    ok(MPI_Request_free(&send));
    ok(MPI_Type_free(&type));
    ok(MPI_Comm_free(&comm));
    ok(MPI_Start(&persistent));
    describes(await(persistent), previous_rank(), 0, 3 * count);
    same(got, spread(theirs(3 * count)));
    ok(MPI_Request_free(&persistent));
    barrier();
  }
}

TEST(Completion, BufferOfAFreedSendMayGoOnceTheReceiverHasAnswered) {
  const std::string sent = mine(1 << 20);
  const int count = static_cast<int>(sent.size());
  MPI_Comm comm = duplicate();  // With threads, it makes progress apart from the world.
  if (world_rank() == 0 && next_rank() != 0) {
    void* pages = mmap(nullptr, count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sent.copy(static_cast<char*>(pages), count);
    MPI_Request send = MPI_REQUEST_NULL;
    ok(MPI_Isend(pages, count, MPI_BYTE, 1, 0, comm, &send));
    ok(MPI_Request_free(&send));
    usleep(50000);  // The receiver pulls the message, if it can.
    barrier();
    equal(munmap(pages, count), 0);
  } else {
    if (world_rank() == 1) {
      std::string got = blank(count);
      ok(MPI_Recv(got.data(), count, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE));
      same(got, theirs(count));
    }
    barrier();
  }
  int found = 0;
  ok(MPI_Iprobe(MPI_ANY_SOURCE, 1, comm, &found, MPI_STATUS_IGNORE));
  ok(MPI_Barrier(comm));
  ok(MPI_Comm_free(&comm));
}

TEST(Completion, BadArgumentsGetTheirClassAndAreNamed) {
  Mixed m;
  fails(MPI_Start(&m.requests[0]), MPI_ERR_REQUEST, "null");
  fails(MPI_Cancel(&m.requests[0]), MPI_ERR_REQUEST, "null");
  fails(MPI_Request_free(&m.requests[0]), MPI_ERR_REQUEST, "null");
  fails(MPI_Start(&m.requests[2]), MPI_ERR_REQUEST, "persistent");
  ok(MPI_Start(&m.requests[1]));
  fails(MPI_Startall(1, &m.requests[1]), MPI_ERR_REQUEST, "active");
  fails(MPI_Waitall(-4, m.requests.data(), MPI_STATUSES_IGNORE), MPI_ERR_COUNT, "-4");
  fails(MPI_Wait(nullptr, MPI_STATUS_IGNORE), MPI_ERR_ARG, "request");
  fails(MPI_Test(&m.requests[2], nullptr, MPI_STATUS_IGNORE), MPI_ERR_ARG, "flag");
  fails(MPI_Waitany(4, m.requests.data(), nullptr, MPI_STATUS_IGNORE), MPI_ERR_ARG, "index");
  fails(MPI_Testsome(4, m.requests.data(), &m.index, nullptr, MPI_STATUSES_IGNORE), MPI_ERR_ARG, "indices");
  fails(MPI_Grequest_complete(m.requests[2]), MPI_ERR_REQUEST, "generalized");
  for (const int tag : {1, 2, 3}) {
    Mixed::satisfy(tag);
    m.delivered(tag, await(m.requests[tag]));
  }
  fails(MPI_Wait(&m.requests[3], MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "freed");
}

TEST(Cancel, CancelledReceiveTakesNothingAndCanStartAgain) {
  Mixed m;
  ok(MPI_Start(&m.requests[1]));
  Mixed::satisfy(3);
  for (const int tag : {1, 2, 3}) {
    ok(MPI_Cancel(&m.requests[tag]));
    equal(cancelled(await(m.requests[tag])), tag != 3);
    equal(m.values[tag], tag == 3 ? 30 : 0);
  }
  ok(MPI_Start(&m.requests[1]));
  Mixed::satisfy(1);
  m.delivered(1, await(m.requests[1]));
}

TEST(Cancel, SendIsEitherCancelledOrDelivered) {
  for (const auto send : {MPI_Isend, MPI_Issend}) {
    for (const int size : {0, 8, 65536, 200003}) {
      const std::string data = mine(size);
      MPI_Request request = MPI_REQUEST_NULL;
      ok(send(data.data(), size, MPI_BYTE, next_rank(), 1, MPI_COMM_WORLD, &request));
      ok(MPI_Cancel(&request));
      int gone = cancelled(await(request));
      equal(gone != 0 || send != MPI_Issend, true);
      ok(MPI_Sendrecv_replace(&gone, 1, MPI_INT, next_rank(), 2, previous_rank(), 2, MPI_COMM_WORLD,
                              MPI_STATUS_IGNORE));
      if (gone == 0) {
        same(receive(size, 1), theirs(size));
      }
      int flag = -1;
      ok(MPI_Iprobe(previous_rank(), 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE));
      equal(flag, 0);
      barrier();
    }
  }
}

TEST(Cancel, SendThatAProbeHasMatchedIsDelivered) {
  const std::string data = mine(70000);
  std::string got = blank(70000);
  MPI_Request request = start_send(data);
  MPI_Message message = MPI_MESSAGE_NULL;
  ok(MPI_Mprobe(previous_rank(), 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE));
  barrier();
  ok(MPI_Cancel(&request));
  barrier();
  ok(MPI_Mrecv(got.data(), 70000, MPI_BYTE, &message, MPI_STATUS_IGNORE));
  same(got, theirs(70000));
  equal(cancelled(await(request)), false);
}

/// A generalized request that logs its callbacks: q for query, f for free, c for cancel, and C if it was complete.
struct Logged {
  Logged() { ok(MPI_Grequest_start(query, release, cancel, this, &request)); }

  static int query(void* state, MPI_Status* status) {
    auto& self = *static_cast<Logged*>(state);
    self.log += 'q';
    status->MPI_SOURCE = 12;
    status->MPI_TAG = 34;
    MPI_Status_set_elements(status, MPI_BYTE, 56);
    MPI_Status_set_cancelled(status, self.log[0] == 'c');
    return self.query_error;
  }
  static int release(void* state) {
    static_cast<Logged*>(state)->log += 'f';
    return static_cast<Logged*>(state)->free_error;
  }
  static int cancel(void* state, int complete) {
    static_cast<Logged*>(state)->log += complete != 0 ? 'C' : 'c';
    return MPI_SUCCESS;
  }

  MPI_Request request = MPI_REQUEST_NULL;
  std::string log;
  int query_error = MPI_SUCCESS;
  int free_error = MPI_SUCCESS;
};

TEST(Generalized, IsQueriedOnlyOnceCompleteAndThenFreed) {
  Logged work;
  equal(finished(work.request), false);
  ok(MPI_Grequest_complete(work.request));
  EXPECT_EQ(work.log, "");
  equal(finished(work.request), true);
  describes(await(work.request), 12, 34, 56);
  EXPECT_EQ(work.log, "qqf");
}

TEST(Generalized, CancelIsToldWhetherTheWorkIsComplete) {
  Logged work;
  ok(MPI_Cancel(&work.request));
  ok(MPI_Grequest_complete(work.request));
  ok(MPI_Cancel(&work.request));
  equal(cancelled(await(work.request)), true);
  EXPECT_EQ(work.log, "cCqf");
}

TEST(Generalized, IsFreedByTheLaterOfFreeAndComplete) {
  for (const bool free_first : {false, true}) {
    Logged work;
    MPI_Request copy = work.request;
    ok(free_first ? MPI_Request_free(&copy) : MPI_Grequest_complete(work.request));
    EXPECT_EQ(work.log, "");
    ok(free_first ? MPI_Grequest_complete(work.request) : MPI_Request_free(&copy));
    EXPECT_EQ(work.log, "f");
  }
}

TEST(Generalized, WaitReturnsTheErrorOfTheLastCallback) {
  for (const int query_error : std::array<int, 2>{MPI_SUCCESS, MPI_ERR_IO}) {
    std::array<Logged, 2> works;
    for (Logged& work : works) {
      work.query_error = query_error;
      work.free_error = MPI_ERR_QUOTA;
      ok(MPI_Grequest_complete(work.request));
    }
    MPI_Status status = stale();
    fails(MPI_Wait(&works[0].request, MPI_STATUS_IGNORE), MPI_ERR_QUOTA);
    fails(MPI_Waitall(1, &works[1].request, &status), MPI_ERR_IN_STATUS);
    equal(status.MPI_ERROR, MPI_ERR_QUOTA);
    EXPECT_EQ(works[0].log + works[1].log, "qfqf");
  }
}

TEST(Status, CountIsUndefinedForAPartOfAnElement) {
  MPI_Status status = stale();
  int count = -1;
  ok(MPI_Status_set_elements(&status, MPI_BYTE, 6));
  for (const bool flag : {true, false}) {
    ok(MPI_Status_set_cancelled(&status, flag));
    equal(cancelled(status), flag);
    ok(MPI_Get_count(&status, MPI_INT16_T, &count));
    equal(count, 3);
  }
  ok(MPI_Get_count(&status, MPI_INT32_T, &count));
  equal(count, MPI_UNDEFINED);
  fails(MPI_Get_count(&status, MPI_DATATYPE_NULL, &count), MPI_ERR_TYPE, "null");
  fails(MPI_Get_count(MPI_STATUS_IGNORE, MPI_INT, &count), MPI_ERR_ARG, "status");
#if MPI_VERSION >= 4
  MPI_Count large = 0;
  ok(MPI_Status_set_elements_x(&status, MPI_INT32_T, 5'000'000'000));
  ok(MPI_Get_count_c(&status, MPI_INT32_T, &large));
  equal(large, 5'000'000'000);
  ok(MPI_Get_count(&status, MPI_INT32_T, &count));
  equal(count, MPI_UNDEFINED);
#endif
}

TEST(Status, CountOfAnEmptyTypeIsZeroOnlyForAnEmptyMessage) {
  MPI_Datatype empty = MPI_DATATYPE_NULL;
  ok(MPI_Type_contiguous(0, MPI_INT, &empty));
  ok(MPI_Type_commit(&empty));
  for (const int bytes : {0, 4}) {
    MPI_Status status = stale();
    int count = -1;
    ok(MPI_Status_set_elements(&status, MPI_BYTE, bytes));
    ok(MPI_Get_count(&status, empty, &count));
    equal(count, bytes == 0 ? 0 : MPI_UNDEFINED);
  }
  ok(MPI_Type_free(&empty));
}

#if MPI_VERSION >= 5
TEST(Status, AccessorsReachThePublicFields) {
  MPI_Status status = stale();
  std::array<int, 3> got{};
  ok(MPI_Status_set_source(&status, 4));
  ok(MPI_Status_set_tag(&status, 5));
  ok(MPI_Status_set_error(&status, 6));
  equal(status.MPI_SOURCE == 4 && status.MPI_TAG == 5 && status.MPI_ERROR == 6, true);
  ok(MPI_Status_get_source(&status, &got[0]));
  ok(MPI_Status_get_tag(&status, &got[1]));
  ok(MPI_Status_get_error(&status, &got[2]));
  equal(got == std::array{4, 5, 6}, true);
}
#endif

}  // namespace
}  // namespace messages
