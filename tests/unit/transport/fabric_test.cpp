#include "transport/fabric.h"

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <malloc.h>
#include <netinet/in.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <thread>

#include "base/error.h"
#include "support/cards.h"
#include "support/noise.h"
#include "transport/endpoint.h"

namespace skein::transport {
namespace {

using support::noise;

constexpr Header numbered(int tag) {
  return {.tag = tag, .form = 1};
}

std::span<std::byte> span_of(std::string& bytes) {
  return std::as_writable_bytes(std::span(bytes));
}

/// Repeats `step` until it gives true, for half a minute at most.
bool eventually(const std::function<bool()>& step) {
  for (const Clock::time_point end = Clock::now() + 30s; Clock::now() < end; std::this_thread::sleep_for(20us)) {
    if (step()) {
      return true;
    }
  }
  return false;
}

std::string failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

bool has_models() {
  return failure_of([] { choose_provider("cxi", "", 0); }).empty();
}

/// A member, and all that has come to it.
struct Member {
  Member(Members who, const Settings& settings) : members(std::move(who)), fabric(members, settings, doorbell) {}

  bool poll() {
    return fabric.poll(
        [&](const Fragment& fragment) {
          const auto* data = reinterpret_cast<const char*>(fragment.data);
          got.emplace_back(fragment.header.tag, std::string(data, data + fragment.length));
          return true;
        },
        false);
  }
  bool try_send(int peer, int tag, const std::string& bytes) {
    return fabric.try_send(peer, numbered(tag), bytes_of(bytes.data(), bytes.size()), 0, bytes.size(), Pace::soon);
  }
  bool gets(std::size_t count) {
    return eventually([&] { return poll(), got.size() >= count; });
  }

  Members members;
  Doorbell doorbell{};
  Fabric fabric;
  std::vector<std::pair<int, std::string>> got;
};

/// Four members, of which the first and the last share a node. Each opens its fabric when a test makes it.
class Cluster : public testing::Test {
 protected:
  Cluster() {
    settings.provider = "tcp";
    settings.ring_records = 256;
  }
  std::unique_ptr<Member> make(int own) { return std::make_unique<Member>(cards.members(places, own), settings); }

  std::vector<Place> places = {{0}, {1}, {2}, {0}};
  support::Cards cards;
  Settings settings{};
};

class AnyFabric : public Cluster, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    settings.provider = GetParam();
    if (!settings.provider.starts_with("tcp") && !has_models()) {
      GTEST_SKIP();
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, AnyFabric, testing::Values("tcp", "tcp;ofi_rxm", "verbs", "efa", "cxi"));

TEST_P(AnyFabric, KeepsFragmentsWholeAndInOrder) {
  const auto from = make(0);
  const auto to = make(1);
  std::vector<std::pair<int, std::string>> sent;
  for (int tag = 0; tag < 500; ++tag) {
    constexpr std::array<std::size_t, 10> lengths = {0, 1, 15, 16, 17, 4000, 8144, 8145, 65535, 65536};
    sent.emplace_back(tag, noise(lengths[tag * tag % 13 % lengths.size()], tag));
    ASSERT_TRUE(eventually([&] { return from->try_send(1, tag, sent.back().second) || (to->poll(), false); }));
  }
  ASSERT_TRUE(to->gets(sent.size()));
  EXPECT_TRUE(to->got == sent);
}

TEST_P(AnyFabric, DeliversABurstAndABodyWhoseSenderCallsItNoMore) {
  const auto from = make(0);
  const auto to = make(1);
  std::string body = noise(1'300'001, 1);
  std::string room(body.size(), '.');
  from->fabric.lend(1, 7, span_of(body), numbered(-1));
  for (int tag = 0; tag < 10; ++tag) {
    ASSERT_TRUE(from->try_send(1, tag, "burst"));
  }
  ASSERT_TRUE(to->gets(10));
  to->fabric.fetch(0, 7, 100, span_of(room).subspan(100), numbered(-2));
  ASSERT_TRUE(to->gets(11) && from->gets(1));
  EXPECT_EQ(std::pair(from->got[0].first, to->got[10].first), std::pair(-1, -2));
  EXPECT_TRUE(room == std::string(100, '.') + body.substr(100));
}

TEST_P(AnyFabric, WhatIsDrainedOutlivesItsSender) {
  auto from = make(0);
  const auto to = make(1);
  std::size_t count = 0;
  for (; count < 12 && from->try_send(1, 0, noise(60000, count)); ++count) {
  }
  ASSERT_TRUE(eventually([&] { return to->poll(), from->poll(), from->fabric.drained(); }));
  from = nullptr;
  ASSERT_TRUE(to->gets(count));
  EXPECT_TRUE(to->got.back().second == noise(60000, count - 1));
  EXPECT_TRUE(to->fabric.drained());
}

TEST_P(AnyFabric, PeerThatHasGoneStopsNothingElse) {
  const auto survivor = make(0);
  auto dying = make(1);
  const auto other = make(2);
  ASSERT_TRUE(survivor->try_send(1, 0, "hello") && dying->gets(1));
  dying = nullptr;
  auto room = std::make_unique<std::string>(500'000, '.');
  survivor->fabric.fetch(1, 7, 0, span_of(*room), numbered(-2));
  for (int count = 0; count < 3; ++count) {
    survivor->try_send(1, 0, noise(9000, count));
    survivor->poll();
  }
  survivor->fabric.abandon({false, true, false, false});
  room = nullptr;
  ASSERT_TRUE(survivor->try_send(1, 0, "dropped") && survivor->try_send(2, 5, "still here") && other->gets(1));
  EXPECT_EQ(other->got[0].second, "still here");
  EXPECT_TRUE(eventually([&] { return other->poll(), survivor->poll(), survivor->fabric.drained(); }));
  EXPECT_TRUE(survivor->got.empty());
}

TEST_P(AnyFabric, AbandonedBodyIsNotWrittenAfterwards) {
  const auto from = make(0);
  const auto to = make(1);
  std::string body(8'000'000, 'x');
  std::string room(body.size(), '.');
  from->fabric.lend(1, 7, span_of(body), numbered(-1));
  ASSERT_TRUE(from->try_send(1, 0, "") && to->gets(1));
  to->fabric.fetch(0, 7, 0, span_of(room), numbered(-2));
  to->poll();
  from->poll();
  to->fabric.abandon({true, true, true, true});
  room.assign(body.size(), '!');
  for (int round = 0; round < 100; ++round) {
    from->poll();
    to->poll();
  }
  EXPECT_EQ(room.find_first_not_of('!'), std::string::npos);
  EXPECT_TRUE(to->fabric.drained());
}

TEST_P(AnyFabric, DeliversALongBurstThatIsItsFirstContact) {
  const auto from = make(0);
  const auto to = make(1);
  for (int tag = 0; tag < 5000; ++tag) {
    ASSERT_TRUE(from->try_send(1, tag, "8 bytes.")) << tag;
  }
  ASSERT_TRUE(to->gets(5000));
  EXPECT_EQ(to->got.back().first, 4999);
}

TEST_P(AnyFabric, ShipsABodyWhoseInvitationIsBehindUnreadPackets) {
  const auto from = make(0);
  const auto to = make(1);
  std::string body = noise(300'000, 1);
  std::string room(body.size(), '.');
  from->fabric.lend(1, 7, span_of(body), numbered(-1));
  ASSERT_TRUE(from->try_send(1, 0, "") && to->gets(1));
  std::vector<std::pair<int, std::string>> sent;
  for (int tag = 0; tag < 40; ++tag) {
    sent.emplace_back(tag, noise(40000, tag));
    ASSERT_TRUE(eventually([&] { return to->poll(), to->try_send(0, tag, sent.back().second); }));
  }
  to->fabric.fetch(0, 7, 0, span_of(room), numbered(-2));
  ASSERT_TRUE(to->gets(2) && from->gets(41));
  EXPECT_TRUE(room == body);
  sent.emplace_back(-1, "");
  EXPECT_TRUE(from->got == sent);
}

/// Makes the kernel drop all that comes to the connections which this process has now.
void silence_connections() {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int socket = std::stoi(entry.path().filename());
    sock_filter drop{.code = BPF_RET | BPF_K};
    const sock_fprog program{1, &drop};
    if (SocketAddress far;
        socket > 2 && getpeername(socket, far.get(), &far.length) == 0 && far.storage.ss_family == AF_INET) {
      ASSERT_EQ(setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program), 0);
    }
  }
}

TEST_F(Cluster, SilentPeerIsGivenUpButSuspendedOneIsNot) {
  places = {{0}, {1}, {2}, {3}, {4}, {5}};
  const auto silent = make(1);
  const auto endless = make(5);
  settings.link_timeout = 1;
  const auto caller = make(0);
  const auto patient = make(2);
  Members of_two_jobs = cards.members(places, 3);
  of_two_jobs.joined = true;
  Member joined(of_two_jobs, settings);
  const Endpoint suspended(settings, "127.0.0.1", 0);  // Nothing makes its progress.
  cards.members(places, 4).publish(suspended.card());
  // One connection is accepted by the member that has to give up, and the others are made by it.
  ASSERT_TRUE(caller->try_send(1, 0, "") && endless->try_send(1, 0, "") && silent->gets(2));
  ASSERT_TRUE(silent->try_send(3, 0, "") && joined.gets(1));
  silence_connections();
  ASSERT_TRUE(patient->try_send(4, 0, "") && endless->try_send(1, 0, ""));
  ASSERT_TRUE(caller->try_send(1, 0, "") && joined.try_send(1, 0, ""));
  std::string failure;
  ASSERT_TRUE(eventually([&] { return failure = failure_of([&] { caller->poll(); }), !failure.empty(); }));
  EXPECT_NE(failure.find("has not reached process 1 on "), std::string::npos) << failure;
  EXPECT_TRUE(failure.ends_with("(SKEIN_LINK_TIMEOUT)")) << failure;
  EXPECT_TRUE(eventually([&] { return joined.fabric.cut_off(); }));
  EXPECT_EQ(failure_of([&] { joined.poll(), patient->poll(), endless->poll(); }), "");
}

TEST_F(Cluster, PeerThatHasDrainedButStaysMustStillConfirm) {
  const auto early = make(0);
  const auto late = make(1);
  ASSERT_TRUE(early->try_send(1, 0, "") && late->gets(1));
  ASSERT_TRUE(eventually([&] { return late->poll(), early->poll(), early->fabric.drained(false); }));
  silence_connections();
  ASSERT_TRUE(late->try_send(0, 0, "barrier"));
  for (const Clock::time_point end = Clock::now() + 1200ms; Clock::now() < end; std::this_thread::sleep_for(5ms)) {
    late->poll();
    ASSERT_FALSE(late->fabric.drained());
  }
}

TEST_F(Cluster, LimitOnOpenFilesIsRaisedOrExplained) {
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit low{100, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  places.resize(200, {1});
  make(0);
  rlimit after{};
  getrlimit(RLIMIT_NOFILE, &after);
  setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_GT(after.rlim_cur, 200);
  const auto open_under_a_hard_limit = [&] {
    const rlimit hard{100, 100};
    setrlimit(RLIMIT_NOFILE, &hard);
    make(2);
    _exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(open_under_a_hard_limit(), testing::ExitedWithCode(0), "process 2 on .* 199 others.*ulimit -n");
}

TEST_F(Cluster, DescriptorIsReadyOnlyWhenSomethingHasCome) {
  const auto from = make(0);
  const auto to = make(1);
  for (int count = 1; count <= 3; ++count) {
    std::vector<pollfd> descriptors;
    Clock::duration limit = 1h;
    ASSERT_TRUE(
        eventually([&] { return to->poll(), descriptors.clear(), to->fabric.prepare_to_sleep(descriptors, limit); }));
    EXPECT_EQ(::poll(descriptors.data(), descriptors.size(), 0), 0);
    ASSERT_TRUE(from->try_send(1, 0, "wake"));
    EXPECT_EQ(::poll(descriptors.data(), descriptors.size(), 30'000), 1);
    EXPECT_EQ(limit, 1h);
    ASSERT_TRUE(to->gets(count));
  }
}

TEST_F(Cluster, OpensAndClosesAThousandTimesInFlatMemory) {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  const auto meet = [&](int times) {
    for (int round = 0; round < times; ++round) {
      cards = {};
      const auto from = make(0);
      const auto to = make(1);
      ASSERT_TRUE(from->try_send(1, round, "hello"));
      ASSERT_TRUE(eventually([&] { return to->poll(), from->poll(), !to->got.empty() && from->fabric.drained(); }));
    }
  };
  meet(20);
  const auto descriptors = entries("/proc/self/fd");
  const auto threads = entries("/proc/self/task");
  const std::size_t heap = mallinfo2().uordblks;
  meet(480);
  EXPECT_EQ(entries("/proc/self/fd"), descriptors);
  EXPECT_TRUE(eventually([&] { return entries("/proc/self/task") <= threads; }));
  // Version 1.17 itself loses 600 bytes for each endpoint, and as much for each connection that it opens or accepts.
  const std::size_t lost = Libfabric::get().version() == FI_VERSION(1, 17) ? 480 * 2500 : 0;
  EXPECT_LT(mallinfo2().uordblks, heap + lost + 20'000);
}

/// Sends packets that it has made by hand to member 1.
class Forgery : public Cluster {
 protected:
  static std::string packet_of(const packet::Head& head, const packet::Label& label, std::size_t payload) {
    return std::string(reinterpret_cast<const char*>(&head), sizeof head) +
           std::string(reinterpret_cast<const char*>(&label), sizeof label) + std::string(payload, 'f');
  }

  /// Returns once the victim's endpoint has taken it, or the error that the victim gives.
  std::string send(std::string bytes) {
    Operation operation;
    operation.data = span_of(bytes).data();
    operation.length = bytes.size();
    bool posted = false;
    bool ended = false;
    return failure_of([&] {
      EXPECT_TRUE(eventually([&] {
        posted = posted || forger.send(operation, address, true) == 0;
        forger.read([&](Operation& /*operation*/, std::size_t /*length*/, int /*error*/) { ended = true; });
        victim->poll();
        return ended;
      }));
    });
  }

  std::unique_ptr<Member> victim = make(1);
  Endpoint forger{settings, "127.0.0.1", 0};
  fi_addr_t address = forger.address_of(cards.of(1));
};

TEST_F(Forgery, PacketWithoutTheSecretIsNeverDelivered) {
  for (int round = 0; round < 10; ++round) {  // More in all than there are buffers.
    EXPECT_EQ(send(packet_of({support::Cards::secret ^ 1U << round, 0, 0}, {numbered(1), 16}, 16)), "");
    EXPECT_EQ(send(noise(round * round, round)), "");
    EXPECT_EQ(send(noise(packet::large + round, round)), "");
  }
  const auto member = make(0);
  ASSERT_TRUE(member->try_send(1, 2, "real") && victim->gets(1));
  EXPECT_EQ(victim->got, (decltype(victim->got){{2, "real"}}));
}

class Garbled : public Forgery, public testing::WithParamInterface<std::tuple<packet::Head, packet::Label>> {};

TEST_P(Garbled, PacketIsAnErrorAndIsNotDelivered) {
  std::string body(100, 'b');
  victim->fabric.lend(0, 7, span_of(body), numbered(-1));
  EXPECT_NE(send(packet_of(std::get<0>(GetParam()), std::get<1>(GetParam()), 16)).find("garbled"), std::string::npos);
  EXPECT_TRUE(victim->got.empty());
}

constexpr packet::Head from(std::uint32_t sender, std::uint32_t number = 0) {
  return {support::Cards::secret, sender, number};
}
constexpr packet::Label inviting(int token, std::uint64_t offset, int length) {
  return {{offset, length, token, 1, packet::form_of(packet::Signal::invitation)}, 16};
}
INSTANTIATE_TEST_SUITE_P(, Garbled,
                         testing::Values(std::tuple(from(4), packet::Label{numbered(1), 16}),
                                         std::tuple(from(1), packet::Label{numbered(1), 16}),
                                         std::tuple(from(0, ~0U), packet::Label{numbered(1), 16}),
                                         std::tuple(from(0), packet::Label{numbered(1), 17}),
                                         std::tuple(from(0), packet::Label{numbered(1), 0}),
                                         std::tuple(from(0), packet::Label{numbered(1), ~0ULL - 20}),
                                         std::tuple(from(0), inviting(8, 0, 100)),
                                         std::tuple(from(2), inviting(7, 0, 100)),
                                         std::tuple(from(0), inviting(7, 1, 100)),
                                         std::tuple(from(0), inviting(7, ~0ULL, 2))));

TEST_F(Cluster, ListensOnlyOnThePortsThatAreAllowed) {
  settings.ports = {23451, 23452};
  const auto first = make(0);
  const auto second = make(1);
  std::set<int> ports;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const Descriptor socket(dup(std::stoi(entry.path().filename())));
    int listens = 0;
    if (socklen_t size = sizeof listens;
        getsockopt(socket.get(), SOL_SOCKET, SO_ACCEPTCONN, &listens, &size), listens) {
      ports.insert(SocketAddress::of(socket).port());
      EXPECT_EQ(SocketAddress::of(socket).host(), "127.0.0.1");
    }
  }
  EXPECT_EQ(ports, (std::set{23451, 23452}));
  EXPECT_NE(failure_of([&] { make(2); }).find("cannot listen on any port of SKEIN_PORTS=23451-23452"),
            std::string::npos);
  EXPECT_TRUE(first->try_send(1, 0, "hello") && second->gets(1));
}

TEST_F(Cluster, DifferentProvidersAreNamed) {
  const auto first = make(0);
  settings.provider = "tcp;ofi_rxm";
  const auto second = make(1);
  EXPECT_FALSE(first->try_send(1, 0, "hello"));
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  EXPECT_EQ(failure_of([&] { first->poll(); }),
            text("no common fabric: {0} uses tcp, but {0} uses tcp;ofi_rxm; set SKEIN_PROVIDER to one that both have, "
                 "such as tcp",
                 host.data()));
}

TEST_F(Cluster, MissingProviderIsNamed) {
  settings.provider = "pigeon";
  EXPECT_NE(failure_of([&] { make(0); }).find("no usable provider for SKEIN_PROVIDER=pigeon"), std::string::npos);
}

TEST_F(Cluster, HardwareIsPreferredToTcp) {
  if (!has_models()) {
    GTEST_SKIP();
  }
  EXPECT_EQ(name_of(*choose_provider("", "127.0.0.1", packet::large)), "cxi");
  EXPECT_EQ(name_of(*choose_provider("", "127.0.0.1", 1 << 20)), "verbs;ofi_rxm");
  EXPECT_EQ(name_of(*choose_provider("", "127.0.0.1", 1 << 30)), "tcp");
}

TEST_F(Cluster, LowMemlockLimitIsExplained) {
  if (!has_models()) {
    GTEST_SKIP();
  }
  rlimit before{};
  getrlimit(RLIMIT_MEMLOCK, &before);
  const rlimit low{32768, before.rlim_max};
  setrlimit(RLIMIT_MEMLOCK, &low);
  settings.provider = "verbs";
  const std::string failure = failure_of([&] { make(0); });
  setrlimit(RLIMIT_MEMLOCK, &before);
  EXPECT_NE(failure.find("the memlock limit is only 32 KiB: raise that with `ulimit -l"), std::string::npos) << failure;
}

/// The handlers of the signals that Debian's libfabric takes over.
std::vector<sighandler_t> handlers() {
  std::vector<sighandler_t> all;
  for (const int signal : {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGABRT}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    all.push_back(action.sa_handler);
  }
  return all;
}
const std::vector<sighandler_t> handlers_at_start = handlers();

TEST_F(Cluster, LeavesSignalsToTheProgram) {
  const auto member = make(0);
  EXPECT_EQ(handlers(), handlers_at_start);
  // Another thread that took this signal would end the process.
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &wanted, nullptr);
  kill(getpid(), SIGUSR1);
  EXPECT_EQ(sigwaitinfo(&wanted, nullptr), SIGUSR1);
  pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
}

}  // namespace
}  // namespace skein::transport
