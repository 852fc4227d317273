// Ports within one job. tests/programs has jobs that meet others.

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/messages.h"

namespace messages {
namespace {

/// A port that rank 0 has open, and whose name all ranks know.
class Ports : public testing::Test {
 protected:
  Ports() {
    if (world_rank() == 0) {
      ok(MPI_Open_port(MPI_INFO_NULL, name.data()));
    }
    ok(MPI_Bcast(name.data(), MPI_MAX_PORT_NAME, MPI_CHAR, 0, MPI_COMM_WORLD));
    name.resize(name.find('\0'));
    ok(MPI_Info_create(&hints));
  }
  ~Ports() override {
    barrier();
    if (world_rank() == 0) {
      ok(MPI_Close_port(name.c_str()));
    }
    ok(MPI_Info_free(&hints));
  }

  /// Expects a connect of all ranks to fail on each, though only the last has `port` and `info`.
  static void refused(const char* port, MPI_Info info, int error_class, const char* words, Place place = {}) {
    const int root = world_size() - 1;
    MPI_Comm made = MPI_COMM_WORLD;
    fails(MPI_Comm_connect(world_rank() == root ? port : nullptr, world_rank() == root ? info : MPI_INFO_NULL, root,
                           MPI_COMM_WORLD, &made),
          error_class, words, place);
    equal(made == MPI_COMM_NULL, true, place);
  }

  /// Rank 0 accepts each of the others, and expects to hear from all.
  void serve_everyone(const std::string& called_as) {
    MPI_Comm other = MPI_COMM_NULL;
    int sum = 0;
    for (int served = 1; world_rank() == 0 && served < world_size(); ++served) {
      int rank = 0;
      ok(MPI_Comm_accept(name.c_str(), MPI_INFO_NULL, 0, MPI_COMM_SELF, &other));
      ok(MPI_Recv(&rank, 1, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE));
      ok(MPI_Comm_disconnect(&other));
      sum += rank;
    }
    if (const int rank = world_rank(); rank != 0) {
      ok(MPI_Comm_connect(called_as.c_str(), MPI_INFO_NULL, 0, MPI_COMM_SELF, &other));
      ok(MPI_Send(&rank, 1, MPI_INT, 0, 0, other));
      ok(MPI_Comm_disconnect(&other));
    } else {
      equal(sum, world_size() * (world_size() - 1) / 2);
    }
    equal(other == MPI_COMM_NULL, true);
  }

  /// The `index`th of the parts of the name.
  std::string::iterator part(int index) {
    auto at = name.begin();
    while (index-- > 0) {
      at = std::find(at, name.end(), '/') + 1;
    }
    return at;
  }

  std::string name = std::string(MPI_MAX_PORT_NAME, '\0');
  MPI_Info hints = MPI_INFO_NULL;
};

TEST_F(Ports, AcceptCallersThatComeAtOnceAndIgnoreALineEnd) {
  serve_everyone(name + "\r\n");
}

TEST_F(Ports, ConnectRefusesBadArgumentsOnEveryRank) {
  MPI_Comm made = MPI_COMM_WORLD;
  fails(MPI_Comm_connect(name.c_str(), MPI_INFO_NULL, 0, MPI_COMM_NULL, &made), MPI_ERR_COMM);
  equal(made == MPI_COMM_NULL, true);
  fails(MPI_Comm_connect(name.c_str(), MPI_INFO_NULL, world_size(), MPI_COMM_WORLD, &made), MPI_ERR_ARG, "root");
  fails(MPI_Comm_connect(name.c_str(), MPI_INFO_NULL, -1, MPI_COMM_WORLD, &made), MPI_ERR_ARG, "-1");
  fails(MPI_Comm_connect(name.c_str(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, world_rank() == 0 ? nullptr : &made),
        MPI_ERR_ARG, "null");
  refused(nullptr, MPI_INFO_NULL, MPI_ERR_ARG, "port_name");
  refused("", MPI_INFO_NULL, MPI_ERR_PORT, "not the name of a port");
  refused(name.substr(0, 40).c_str(), MPI_INFO_NULL, MPI_ERR_PORT, "not the name of a port");

  MPI_Info freed = MPI_INFO_NULL;
  ok(MPI_Info_create(&freed));
  const MPI_Info stale_handle = freed;
  ok(MPI_Info_free(&freed));
  refused(name.c_str(), stale_handle, MPI_ERR_INFO, "");
  ok(MPI_Info_set(hints, "timeout", "soon"));
  refused(name.c_str(), hints, MPI_ERR_INFO_VALUE, "soon");
}

TEST_F(Ports, ConnectRefusesAnIntercommunicator) {
  if (world_size() == 1) {
    GTEST_SKIP();
  }
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm made = MPI_COMM_NULL;
  ok(MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half));
  ok((world_rank() % 2 == 0 ? MPI_Comm_accept : MPI_Comm_connect)(name.c_str(), MPI_INFO_NULL, 0, half, &inter));
  int others = 0;
  ok(MPI_Comm_remote_size(inter, &others));
  equal(others, world_size() - size_of(half));
  fails(MPI_Comm_connect(name.c_str(), MPI_INFO_NULL, 0, inter, &made), MPI_ERR_COMM, "intercommunicator");
  ok(MPI_Comm_disconnect(&inter));
  ok(MPI_Comm_free(&half));
}

TEST_F(Ports, ClosedPortIsAnError) {
  std::string closed(MPI_MAX_PORT_NAME, '\0');
  MPI_Comm made = MPI_COMM_NULL;
  ok(MPI_Open_port(MPI_INFO_NULL, closed.data()));
  ok(MPI_Close_port(closed.c_str()));
  refused(closed.c_str(), MPI_INFO_NULL, MPI_ERR_PORT, "closed");
  fails(MPI_Comm_accept(closed.c_str(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &made), MPI_ERR_PORT, "no open port");
  fails(MPI_Close_port(closed.c_str()), MPI_ERR_PORT);
}

TEST_F(Ports, TimeoutBoundsBothSidesAndLeavesThePortAsItWas) {
  MPI_Comm made = MPI_COMM_NULL;
  ok(MPI_Info_set(hints, "timeout", "0.01"));
  refused(name.c_str(), hints, MPI_ERR_PORT, "timeout");
  fails(MPI_Comm_accept(name.c_str(), hints, 0, MPI_COMM_WORLD, &made), MPI_ERR_PORT, "timeout");
  serve_everyone(name);
}

TEST_F(Ports, StrangersAreDroppedAndDisturbNobody) {
  const std::string socket_name = "skein-port-" + std::string(part(2), part(3) - 1);
  sockaddr_un address{AF_UNIX};
  const auto length = static_cast<socklen_t>(3 + socket_name.copy(address.sun_path + 1, socket_name.size()));
  std::vector<int> strangers(world_rank() == 0 ? 200 : 0);
  for (int& stranger : strangers) {
    stranger = socket(AF_UNIX, SOCK_STREAM, 0);
    equal(connect(stranger, reinterpret_cast<sockaddr*>(&address), length), 0);
    const std::size_t garbage = (&stranger - strangers.data()) % 4 * 20;  // Some say nothing, and some too little.
    equal(write(stranger, noise(garbage, 0).data(), garbage), static_cast<long long>(garbage));
  }
  if (world_rank() != 0) {
    std::string forged = name;
    forged[part(3) - name.begin()] ^= 1;
    MPI_Comm made = MPI_COMM_NULL;
    fails(MPI_Comm_connect(forged.c_str(), MPI_INFO_NULL, 0, MPI_COMM_SELF, &made), MPI_ERR_PORT, "token");
  }
  serve_everyone(name);
  std::for_each(strangers.begin(), strangers.end(), close);
}

TEST_F(Ports, DisconnectWaitsForFreedRequests) {
  MPI_Comm comm = duplicate();
  std::string out = mine(300'000);
  std::string in = blank(300'000);
  for (MPI_Request request : {start_send(out, 0, comm), start_receive(in, 0, comm)}) {
    ok(MPI_Request_free(&request));
  }
  ok(MPI_Comm_disconnect(&comm));
  same(in, theirs(300'000));
  comm = MPI_COMM_WORLD;
  fails(MPI_Comm_disconnect(&comm), MPI_ERR_COMM, "predefined");
}

TEST(Spawn, JobThatWasNotSpawnedHasNoParent) {
  MPI_Comm parent = MPI_COMM_WORLD;
  ok(MPI_Comm_get_parent(&parent));
  equal(parent == MPI_COMM_NULL, true);
  fails(MPI_Comm_join(-1, &parent), MPI_ERR_ARG, "no socket");
}

}  // namespace
}  // namespace messages
