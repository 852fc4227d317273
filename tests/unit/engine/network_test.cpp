#include "job.h"

namespace skein::engine {
namespace {

using support::noise;

/// The two halves of the protocol for peer 0, with no network under them.
class Wariness : public testing::Test {
 protected:
  /// Whether the receiver takes a fragment from peer 1.
  bool takes(Kind kind, std::size_t size, const std::string& payload, Header header = {.context = 2}) {
    try {
      receiver.take_warily(
          {1, with_kind(header, kind, size), reinterpret_cast<const std::byte*>(payload.data()), payload.size()});
      return true;
    } catch (const Error&) {
      return false;
    }
  }
  static std::string offer_of(const Offer& offer) { return {reinterpret_cast<const char*>(&offer), sizeof offer}; }

  std::vector<Place> places{3};
  transport::Members members{.places = places};
  Settings settings = default_settings();
  std::size_t bytes = transport::Segment::size(3, 1);
  Mapping memory{mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), bytes};
  transport::Segment segment{memory.data(), 3};
  transport::Transport transport{members, segment, 0, settings};
  Chain<Join> ready;
  Sender sender{transport, ready, members, settings};
  Receiver receiver{transport, sender, ready, segment, 3, settings};
};

TEST_F(Wariness, RefusesMoreBytesThanWereAnnounced) {
  EXPECT_TRUE(takes(Kind::eager, 10, "four"));
  EXPECT_TRUE(takes(Kind::more, 0, "four"));
  EXPECT_FALSE(takes(Kind::more, 0, "four"));
  EXPECT_FALSE(takes(Kind::eager, 3, "four"));
}

TEST_F(Wariness, RefusesOffersThatCannotComeFromAnotherNode) {
  EXPECT_TRUE(takes(Kind::offer, 0, offer_of({.size = 10, .token = 1})));
  EXPECT_FALSE(takes(Kind::offer, 0, "short"));
  EXPECT_FALSE(takes(Kind::offer, 11, offer_of({.size = 10, .token = 1})));
  EXPECT_FALSE(takes(Kind::offer, 0, offer_of({.size = 10, .token = 0})));
  EXPECT_FALSE(takes(Kind::offer, 0, offer_of({.size = 10, .token = contestable | 1})));
  EXPECT_FALSE(takes(Kind::offer, 0, offer_of({.size = 10, .where = {.address = 4096}, .token = 1})));
}

TEST_F(Wariness, RefusesWildcardsAndKindsThatNoPeerSends) {
  EXPECT_FALSE(takes(Kind::eager, 0, "", {.context = 2, .source = any_source}));
  EXPECT_FALSE(takes(Kind::eager, 0, "", {.context = 2, .tag = any_tag}));
  for (const Kind kind : {Kind::pulled, Kind::shipped, Kind::landed, Kind{200}}) {
    EXPECT_FALSE(takes(kind, 0, "", about(1, kind)));
  }
}

TEST_F(Wariness, RefusesAStreamThatSkipsOrOverruns) {
  Transfer transfer{std::string(10, '.')};
  transfer.receive = {.matcher = &receiver.directory().matcher_of(2), .buffer = bytes_of(transfer.bytes.data(), 10)};
  receiver.start(transfer.receive, transfer.join);
  ASSERT_TRUE(takes(Kind::offer, 0, offer_of({.size = 10, .token = 1})));
  EXPECT_FALSE(takes(Kind::rest, 0, "four", about(1, Kind::rest, ~0ULL - 1)));
  EXPECT_FALSE(takes(Kind::rest, 0, "eleven long", about(1, Kind::rest)));
  EXPECT_TRUE(takes(Kind::rest, 0, "just right", about(1, Kind::rest)));
  EXPECT_TRUE(transfer.join.done() && transfer.bytes == "just right");
}

TEST_F(Wariness, RefusesAnswersThatAreRepeatedOrComeFromAThirdRank) {
  std::array<Transfer, 2> transfers;
  for (int peer = 1; peer <= 2; ++peer) {
    Transfer& transfer = transfers[peer - 1];
    transfer.bytes = noise(4'000'000, peer);
    transfer.send = {.buffer = bytes_of(transfer.bytes.data(), transfer.bytes.size()), .peer = peer};
    sender.start(transfer.send, transfer.join);
  }
  EXPECT_FALSE(takes(Kind::go, 0, "", about(transfers[1].send.token, Kind::go)));
  EXPECT_TRUE(takes(Kind::go, 0, "", about(transfers[0].send.token, Kind::go)));
  EXPECT_FALSE(takes(Kind::go, 0, "", about(transfers[0].send.token, Kind::go)));
}

TEST(Network, TransfersWithALostPeerFailAtEveryStage) {
  for (int polls = 0; polls < 4; ++polls) {
    Job job(3, default_settings(), 3);
    const auto greet = [&](int peer) {
      job.run([&](Rank& rank) {
        if (rank.number() == 0) {
          rank.send_and_wait("hello", peer, 0);
        } else if (rank.number() == peer) {
          EXPECT_EQ(rank.receive_and_wait(5, 0, 0), "hello");
        }
      });
    };
    greet(1);
    std::array<Transfer, 4> transfers;  // Those of rank 0, and then of rank 1.
    for (int rank = 0; rank < 2; ++rank) {
      transfers[2 * rank].bytes = noise(4'000'000, rank);
      transfers[2 * rank + 1].bytes.assign(4'000'000, '.');
      job[rank].send(transfers[2 * rank], 1 - rank, 1);
      job[rank].receive(transfers[2 * rank + 1], 1 - rank, 1, 4'000'000);
    }
    for (int poll = 0; poll < polls; ++poll) {
      job[poll % 2].progress();
    }
    job[1].channel().lose(any_source);
    job[1].channel().tend();
    job[0].channel().lose(1);
    job[0].channel().tend();
    for (const Transfer& transfer : transfers) {
      EXPECT_TRUE(transfer.join.done());
    }
    for (int rank = 0; rank < 2; ++rank) {
      const Transfer& received = transfers[2 * rank + 1];
      EXPECT_TRUE(received.receive.status.error == Errc::proc_aborted || received.bytes == noise(4'000'000, 1 - rank));
    }
    greet(2);
    job[0].flush();
  }
}

TEST(Network, SleeperWakesForEitherTransport) {
  Settings settings = default_settings();
  settings.spin_us = settings.yield_us = 0;
  Job(3, settings, 2).run([](Rank& rank) {
    for (int round = 0; round < 6; ++round) {
      if (const int sender = 1 + round % 2; rank.number() == 0) {
        EXPECT_EQ(rank.receive_and_wait(8, any_source, round), noise(8, round));
        rank.send_and_wait("", 3 - sender, 0);
      } else if (rank.number() == sender) {
        std::this_thread::sleep_for(3ms);
        rank.send_and_wait(noise(8, round), 0, round);
      } else {
        rank.receive_and_wait(0, 0, 0);
      }
    }
    rank.flush();
  });
}

}  // namespace
}  // namespace skein::engine
