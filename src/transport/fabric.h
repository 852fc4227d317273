#pragma once

#include <poll.h>

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/chain.h"
#include "base/clock.h"
#include "base/settings.h"
#include "transport/doorbell.h"
#include "transport/members.h"
#include "transport/packet.h"

namespace skein::transport {

class Connections;
class Courier;
class Endpoint;

/// When a fragment has to go. One that follows another closely is best kept in a batch until the next `poll`.
enum class Pace {
  at_once,    ///< It is refused instead.
  soon,       ///< It may be kept.
  with_next,  ///< The caller is about to send another, which may be long.
};

/// One rank's end of one channel through libfabric. It delivers fragments reliably, in order for each pair of ranks,
/// and waits for nothing but a peer's card. What it has accepted goes out even if the program calls it no more.
///
/// Fragments are copied into numbered packets, and a burst of them shares one. A large body is not copied: its sender
/// lends it, and its receiver fetches it into place. Whatever goes to a peer that has gone is dropped, and faults are
/// thrown by the next `poll`. It is for one thread at a time, besides its own `Courier`.
class Fabric {
 public:
  using Sink = std::function<bool(const Fragment&)>;

  /// Publishes this member's card. `doorbell` is rung when another thread may have missed something to `poll`.
  Fabric(const Members& members, const Settings& settings, Doorbell& doorbell);
  ~Fabric();

  /// As `Shm::try_send`.
  bool try_send(int peer, const Header& header, const Buffer& data, std::size_t offset, std::size_t length, Pace pace);
  bool over_tcp() const;
  bool has_batch(int peer);
  bool has_room(int peer);

  // When the last byte has gone or has come, `poll` reports `notice` as a fragment from the peer.

  /// Lets `peer` fetch from `body` until it is taken back.
  void lend(int peer, std::uint32_t token, std::span<std::byte> body, const Header& notice);
  void take_back(std::uint32_t token);
  /// Fills `to` with the end of what `peer` has lent, from `offset` on.
  void fetch(int peer, std::uint32_t token, std::size_t offset, std::span<std::byte> to, const Header& notice);

  /// As `Shm::poll`. Unless it is only `in_passing`, it ends all bursts, and sends their batches.
  bool poll(const Sink& sink, bool in_passing);

  /// Adds what ends a sleep, or shortens `limit`. Returns false if there is something to poll first.
  bool prepare_to_sleep(std::vector<pollfd>& descriptors, Clock::duration& limit);

  /// Whether all that was sent has arrived, so that the process may exit. The first call starts finding that out.
  /// If this is the `last` of its traffic, the peers are told that it needs nothing more from them.
  bool drained(bool last = true);

  /// Whether a peer of another job has been out of reach for SKEIN_LINK_TIMEOUT. Within one job, that is a fault.
  bool cut_off();

  /// Stops all traffic with the peers that are `lost`, and lets go of the bodies that they were to get or give.
  void abandon(const std::vector<bool>& lost);

 private:
  struct Errand;
  struct Link;
  struct Loan {
    int peer;
    std::span<std::byte> body;
    Header notice;
  };

  // All of these need the mutex.
  template <class Work>
  void deferring_faults(Work work);
  void shut();
  Link& link_to(int peer);
  Errand& new_errand(std::size_t capacity);
  Errand& copy_out(Errand& packet);
  void free_buffers();
  void retire(Errand& errand);
  bool has_room(const Link& link) const;
  bool in_burst(const Link& link) const;
  void open_packet(Link& link, bool large);
  void append(Link& link, const Header& header, const Buffer& data, std::size_t offset, std::size_t length);
  void dispatch(Link& link, bool batch);
  void queue(Link& link, Errand& errand);
  void note_busy(Link& link);
  void push(Link& link);
  void invite(Link& link);
  void push_all(bool but_batches = false);
  void see_off(Link& link);
  void read();
  void end(Errand& errand, std::size_t length, int error);
  void admit(Errand& packet);
  bool accept(Link& link, Errand& packet);
  void ship(Link& link, const Header& invitation);
  std::uint64_t tag_for(std::uint32_t invitation) const;
  void lose(Link& link, int error);
  bool confirm(Link& link);
  bool settle(Link& link);
  Clock::duration make_round();
  std::string own_name() const;
  void provide_descriptors(bool may_warn);
  void watch();
  static bool is_silent(const Link& link, const Connections* connections);
  void judge(Link& link);

  const Members& members_;
  Doorbell& doorbell_;
  int window_;  // Packets that may be on their way to one peer.
  std::mutex mutex_;
  std::unique_ptr<Endpoint> endpoint_;
  bool shut_ = false;
  std::exception_ptr fault_;

  std::list<Errand> errands_;
  std::array<std::vector<Errand*>, 2> spare_;  // Small and large packets.
  Chain<Errand> emptied_;                      // To be posted for another packet.
  Chain<Errand> arrived_;                      // In order, for `poll`.
  std::size_t copied_ = 0;                     // The memory that copies of packets take.
  std::deque<std::pair<int, Header>> notices_;
  std::unordered_map<std::uint32_t, Loan> loans_;

  std::vector<std::unique_ptr<Link>> links_;  // By peer, from first contact on.
  std::vector<Link*> contacts_;
  std::vector<Link*> busy_;  // Those with something to post.
  int sending_ = 0;          // Sends that are posted, to peers that are not lost.
  int landing_ = 0;          // Likewise receives of bodies.
  std::uint32_t invitations_ = 0;
  std::uint64_t polls_ = 1;
  bool moved_ = false;  // Since the last poll or round.

  std::uint64_t polls_at_round_ = 0;
  Clock::duration courier_pause_ = 1ms;
  std::int64_t link_timeout_;
  Clock::time_point next_watch_ = Clock::now() + 1s;
  std::int64_t watches_ = 0;
  bool starved_ = false;  // Of descriptors, at the last watch.
  bool cut_off_ = false;
  std::unique_ptr<Courier> courier_;
};

/// Throws the error for what has the job's secret, but makes no sense.
[[noreturn, gnu::cold]] void fail_garbled(int peer);

}  // namespace skein::transport
