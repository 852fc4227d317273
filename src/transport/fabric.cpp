#include "transport/fabric.h"

#include <rdma/fi_errno.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "base/error.h"
#include "base/lock.h"
#include "transport/courier.h"
#include "transport/endpoint.h"

namespace skein::transport {
namespace {

constexpr int receive_buffers = 16;
constexpr int widest_window = 16;
/// Beyond this many sends in all, each peer gets one packet at a time.
constexpr int many_sends = 256;
constexpr std::size_t most_spare = 32;

/// A body moves in pieces, which bounds the memory that is pinned and how long a packet waits behind one.
constexpr std::size_t longest_piece = 64 << 20;
constexpr int landings_per_link = 16;

/// A fragment belongs to a burst if it comes this soon after the last, with no poll between.
constexpr Clock::duration burst_gap = 20us;

// How soon the courier comes: for a batch, for other unfinished work at first and at last, and to accept connections.
constexpr Clock::duration for_batch = 500us;
constexpr Clock::duration for_work = 2ms;
constexpr Clock::duration for_stuck_work = 16ms;
constexpr Clock::duration when_idle = 250ms;

/// A peer that had a connection, and for this long takes nothing, has closed its endpoint.
constexpr Clock::duration gone_after = 1s;
constexpr Clock::duration warn_after = 30s;

using Time = Clock::time_point;

}  // namespace

/// An operation, and what it is for.
struct Fabric::Errand : Operation {
  enum class Role { inbound, outbound, farewell, shipment, landing, copy };

  Role role = Role::copy;
  Link* link = nullptr;  // Unless it is inbound.
  bool posted = false;
  /// A packet's own memory.
  std::unique_ptr<std::byte[]> memory;
  std::size_t capacity = 0;
  /// A piece of a body is `left` bytes from its end. The last brings the notice.
  std::uint32_t token = 0;
  std::size_t offset = 0;
  std::size_t left = 0;
  Header notice{};
  std::list<Errand>::iterator place;
  std::array<Hook<Errand>, 1> hooks{};

  packet::Head head() const { return packet::read<packet::Head>(data); }
  template <class Whole>
  void write(const Whole& whole) {
    std::memcpy(data, &whole, sizeof whole);
    length = sizeof whole;
  }
};

/// All that this rank knows of its traffic with one peer.
struct Fabric::Link {
  int peer = 0;
  std::string host;  // Empty until the first send, as is the address.
  fi_addr_t address = FI_ADDR_NOTAVAIL;

  Chain<Errand> unsent;
  Errand* open = nullptr;  // The last of those, if it takes more fragments.
  bool batching = false;   // It is open by choice, and not because the provider has refused it.
  bool busy = false;       // It is in `busy_`.
  int outgoing = 0;        // Unsent or posted.
  std::uint64_t sent_in_poll = 0;
  Time sent_at;

  std::uint32_t numbered = 0;
  std::uint32_t heard = 0;
  std::map<std::uint32_t, Errand*> early;  // Copies of the packets that have overtaken another.
  Chain<Errand> uninvited;
  int landing = 0;

  /// How many packets the peer must have heard, to have all but farewells.
  std::uint32_t vital = 0;
  /// If a farewell is the last that was heard of the peer, what it had heard.
  std::optional<std::uint32_t> parting;
  bool owes_farewell = false;
  Time farewell_at;

  bool connected = false;
  bool lost = false;
  /// Since when the provider has refused every send, or when one failed.
  Time troubled_since;
  int error = 0;
  bool excused = false;  // No warning is due.
};

void fail_garbled(int peer) {
  fail(Errc::intern, "a message from process {} was garbled on the network", peer);
}

Fabric::Fabric(const Members& members, const Settings& settings, Doorbell& doorbell)
    : members_(members),
      doorbell_(doorbell),
      window_(std::min<int>(settings.ring_records, widest_window)),
      endpoint_(std::make_unique<Endpoint>(settings, members.interface, packet::large)),
      links_(members.size()),
      last_tag_(members.secret * 0x9e3779b97f4a7c15 >> 16) {  // So that no stranger's message matches.
  try {
    for (int count = 0; count < std::min(receive_buffers, endpoint_->most_receives() / 2); ++count) {
      Errand& buffer = new_errand(packet::large);
      buffer.role = Errand::Role::inbound;
      endpoint_->enroll(buffer, false);
      emptied_.push_back(buffer);
    }
    push_all();
    members.publish(endpoint_->card());
    courier_ = std::make_unique<Courier>(mutex_, [this] { return make_round(); });
  } catch (...) {
    endpoint_->shut();
    throw;
  }
}

Fabric::~Fabric() {
  courier_ = nullptr;
  endpoint_->shut();
}

template <class Work>
void Fabric::deferring_faults(Work work) {
  try {
    if (fault_ == nullptr && !shut_) {
      work();
    }
  } catch (const std::exception&) {
    fault_ = std::current_exception();
    doorbell_.ring();
  }
}

Fabric::Link& Fabric::link_to(int peer) {
  if (links_[peer] == nullptr) {
    links_[peer] = std::make_unique<Link>();
    contacts_.emplace_back(links_[peer].get())->peer = peer;
  }
  return *links_[peer];
}

Fabric::Errand& Fabric::new_errand(std::size_t capacity) {
  Errand& errand = errands_.emplace_front();
  errand.place = errands_.begin();
  errand.memory.reset(capacity > 0 ? new std::byte[capacity] : nullptr);  // Left untouched, it takes no space.
  errand.data = errand.memory.get();
  errand.length = errand.capacity = capacity;
  return errand;
}

void Fabric::retire(Errand& errand) {
  std::vector<Errand*>& spare = spare_[errand.capacity == packet::large ? 1 : 0];
  if (errand.role == Errand::Role::inbound) {
    emptied_.push_back(errand);
  } else if (errand.role == Errand::Role::outbound && spare.size() < most_spare) {
    spare.push_back(&errand);
  } else {
    errands_.erase(errand.place);
  }
}

// Sending

bool Fabric::try_send(int peer, const Header& header, const Buffer& data, std::size_t offset, std::size_t length,
                      bool may_batch) {
  const std::lock_guard locked(mutex_);
  bool taken = shut_;
  deferring_faults([&] {
    Link& link = link_to(peer);
    const std::size_t room = packet::room_for(length);
    const bool batch = room <= packet::small / 2 &&
                       (link.batching || (link.sent_in_poll == polls_ && Clock::now() - link.sent_at < burst_gap));
    if (batch && !may_batch) {
      return;
    }
    if (link.open == nullptr || link.open->length + room > link.open->capacity) {
      if (!link.unsent.empty() || !has_room(link)) {
        see_off(link);
      }
      if (link.lost || !has_room(link)) {
        taken = link.lost;
        return;
      }
      link.open = &start_packet(link, sizeof(packet::Head) + room);
    }
    packet::write_fragment(link.open->data + link.open->length, header, data, offset, length);
    link.open->length += room;
    taken = true;
    if (batch) {
      link.batching = true;
      courier_->come_within(for_batch);
    } else {
      see_off(link);
    }
  });
  return taken;
}

bool Fabric::has_batch(int peer) {
  const std::lock_guard locked(mutex_);
  return link_to(peer).batching;
}

bool Fabric::has_room(int peer) {
  const std::lock_guard locked(mutex_);
  return has_room(link_to(peer));
}

bool Fabric::has_room(const Link& link) const {
  return link.outgoing < (sending_ < many_sends ? window_ : 1);
}

/// Queues a packet that has only its head so far, and room for `length` bytes.
Fabric::Errand& Fabric::start_packet(Link& link, std::size_t length) {
  std::vector<Errand*>& spare = spare_[length > packet::small ? 1 : 0];
  if (spare.empty()) {
    endpoint_->enroll(*spare.emplace_back(&new_errand(length > packet::small ? packet::large : packet::small)), true);
  }
  Errand& packet = *spare.back();
  spare.pop_back();
  packet.role = Errand::Role::outbound;
  packet.write(packet::Head{members_.secret, static_cast<std::uint32_t>(members_.own), link.numbered++});
  if (length != sizeof(packet::Farewell)) {
    link.vital = link.numbered;
    link.owes_farewell = true;
  }
  queue(link, packet);
  return packet;
}

void Fabric::queue(Link& link, Errand& errand) {
  if (link.address == FI_ADDR_NOTAVAIL) {
    const std::string card = members_.lookup(link.peer);
    link.address = endpoint_->address_of(card);
    link.host = Endpoint::host_on(card);
  }
  errand.link = &link;
  link.unsent.push_back(errand);
  link.open = nullptr;
  ++link.outgoing;
  note_busy(link);
}

void Fabric::note_busy(Link& link) {
  if (!std::exchange(link.busy, true)) {
    busy_.push_back(&link);
  }
}

/// Posts what the provider will take.
void Fabric::push(Link& link) {
  link.batching = false;
  invite(link);
  while (Errand* errand = link.unsent.front()) {
    const int error = endpoint_->send(*errand, link.address, errand->role == Errand::Role::farewell);
    if (error == FI_EAGAIN) {
      const bool new_trouble = link.troubled_since == Time{} || (link.connected && sending_ > 0);
      link.troubled_since = new_trouble ? Clock::now() : link.troubled_since;
      return;
    }
    if (error != 0) {
      return lose(link, error);
    }
    link.unsent.pop_front().posted = true;
    link.open = link.open == errand ? nullptr : link.open;
    link.connected = moved_ = true;
    link.troubled_since = {};
    ++sending_;
  }
}

void Fabric::push_all() {
  while (Errand* buffer = emptied_.front()) {
    buffer->length = buffer->capacity;
    const int error = endpoint_->receive(*buffer);
    if (error == FI_EAGAIN) {
      break;
    }
    if (error != 0) {
      endpoint_->fail_to("post a receive", error);
    }
    emptied_.pop_front();
  }
  std::erase_if(busy_, [&](Link* link) {
    push(*link);
    link->busy = !link->unsent.empty() || !link->uninvited.empty();
    return !link->busy;
  });
}

/// Pushes, for a program that may now leave the library. TCP mostly ends a send at once, which spares the courier.
void Fabric::see_off(Link& link) {
  push(link);
  read();
  link.sent_in_poll = polls_;
  link.sent_at = Clock::now();
  if (link.outgoing > 0 || landing_ > 0 || !loans_.empty()) {
    courier_->come_within(for_work);
  }
  if (threaded) {
    doorbell_.ring();
  }
}

// Bodies

void Fabric::lend(int peer, std::uint32_t token, std::span<std::byte> body, const Header& notice) {
  const std::lock_guard locked(mutex_);
  loans_[token] = {peer, body, notice};
}

void Fabric::take_back(std::uint32_t token) {
  const std::lock_guard locked(mutex_);
  loans_.erase(token);
}

void Fabric::fetch(int peer, std::uint32_t token, std::size_t offset, std::span<std::byte> to, const Header& notice) {
  const std::lock_guard locked(mutex_);
  deferring_faults([&] {
    Link& link = link_to(peer);
    if (link.lost) {
      return;
    }
    Errand& piece = new_errand(0);
    piece.role = Errand::Role::landing;
    piece.link = &link;
    piece.data = to.data();
    piece.token = token;
    piece.offset = offset;
    piece.left = to.size();
    piece.notice = notice;
    link.uninvited.push_back(piece);
    note_busy(link);
    see_off(link);
  });
}

/// A body that finds no receive would be copied or, over TCP, hold up all behind it. So the receive goes first.
void Fabric::invite(Link& link) {
  while (!link.uninvited.empty() && link.landing < landings_per_link && landing_ < endpoint_->most_receives() / 2) {
    Errand& piece = *link.uninvited.front();
    piece.length = std::min({piece.left, longest_piece, endpoint_->longest_message()});
    piece.tag = ++last_tag_;
    endpoint_->enroll(piece, false);
    const int error = endpoint_->receive(piece);
    if (error == FI_EAGAIN) {
      return;
    }
    if (error != 0) {
      endpoint_->fail_to("post a receive", error);
    }
    link.uninvited.pop_front().posted = true;
    piece.left -= piece.length;
    ++link.landing;
    ++landing_;
    Errand& packet = start_packet(link, sizeof(packet::Invitation));
    packet.write(packet::Invitation{packet.head(), piece.token, static_cast<std::uint32_t>(piece.length), piece.offset,
                                    last_tag_});
  }
}

void Fabric::ship(Link& link, const packet::Invitation& invitation) {
  const auto found = loans_.find(invitation.token);
  if (found == loans_.end() || found->second.peer != link.peer || invitation.offset > found->second.body.size() ||
      invitation.length > found->second.body.size() - invitation.offset) {
    fail_garbled(link.peer);
  }
  const Loan& loan = found->second;
  Errand& piece = new_errand(0);
  piece.role = Errand::Role::shipment;
  piece.data = loan.body.data() + invitation.offset;
  piece.length = invitation.length;
  piece.tag = invitation.tag;
  piece.left = loan.body.size() - invitation.offset - invitation.length;
  piece.notice = loan.notice;
  endpoint_->enroll(piece, true);
  queue(link, piece);
}

// Receiving

void Fabric::read() {
  endpoint_->read([this](Operation& operation, std::size_t length, int error) {
    end(static_cast<Errand&>(operation), length, error);
  });
}

void Fabric::end(Errand& errand, std::size_t length, int error) {
  moved_ = true;
  errand.posted = false;
  if (errand.role == Errand::Role::inbound) {
    errand.length = error == 0 && length <= errand.capacity ? length : 0;
    return admit(errand);
  }
  Link& link = *errand.link;
  const bool landed = errand.role == Errand::Role::landing;
  if (!link.lost) {
    --(landed ? link.landing : link.outgoing);
    --(landed ? landing_ : sending_);
    if (error != 0 || (landed && length != errand.length)) {
      lose(link, error != 0 ? error : FI_ETRUNC);
    }
  }
  if (!link.lost && errand.tag && errand.left == 0) {
    notices_.emplace_back(link.peer, errand.notice);
  } else if (!link.lost && landed) {
    errand.data += errand.length;
    errand.offset += errand.length;
    link.uninvited.push_back(errand);
    note_busy(link);
    return;
  }
  retire(errand);
}

/// Turns strangers away, and puts the packets of members in order.
void Fabric::admit(Errand& packet) {
  const packet::Head head = packet.length > sizeof head ? packet.head() : packet::Head{~members_.secret};
  if (head.secret != members_.secret) {
    return retire(packet);
  }
  if (head.sender >= links_.size() || members_.shares_node(head.sender)) {
    fail_garbled(head.sender);
  }
  Link& link = link_to(head.sender);
  if (head.number == link.heard) {
    for (Errand* next = &packet; next != nullptr;) {
      accept(link, *next) ? arrived_.push_back(*next) : retire(*next);
      const auto found = link.early.extract(++link.heard);
      next = found ? found.mapped() : nullptr;
    }
    return;
  }
  if (static_cast<std::int32_t>(head.number - link.heard) < 0 || link.early.contains(head.number)) {
    fail_garbled(link.peer);
  }
  // The buffer itself is needed for the packets that are missing.
  Errand& copy = *(link.early[head.number] = &new_errand(packet.length));
  std::memcpy(copy.data, packet.data, packet.length);
  retire(packet);
}

/// Returns whether the packet has fragments.
bool Fabric::accept(Link& link, Errand& packet) {
  if (packet.length == sizeof(packet::Farewell)) {
    link.parting = packet::read<packet::Farewell>(packet.data).heard;
    return false;
  }
  link.parting.reset();
  link.owes_farewell = true;
  if (packet.length != sizeof(packet::Invitation)) {
    return true;
  }
  if (!link.lost) {
    ship(link, packet::read<packet::Invitation>(packet.data));
  }
  return false;
}

bool Fabric::poll(const Sink& sink) {
  std::unique_lock locked(mutex_);
  deferring_faults([&] {
    push_all();
    if (arrived_.empty()) {
      read();
    }
  });
  if (fault_ != nullptr) {
    std::rethrow_exception(fault_);
  }
  const bool any = moved_ || !arrived_.empty() || !notices_.empty();
  for (bool more = true; more && !arrived_.empty();) {
    Errand& packet = arrived_.pop_front();
    const int peer = static_cast<int>(packet.head().sender);
    locked.unlock();  // The sink sends.
    if (!packet::read_fragments({packet.data, packet.length}, peer, [&](const Fragment& each) { more = sink(each); })) {
      fail_garbled(peer);
    }
    locked.lock();
    retire(packet);
  }
  while (!notices_.empty()) {
    const auto [peer, notice] = notices_.front();
    notices_.pop_front();
    locked.unlock();
    sink({peer, notice, nullptr, 0});
    locked.lock();
  }
  if (!busy_.empty() && any) {
    deferring_faults([&] { push_all(); });
  }
  if (sending_ > 0 || landing_ > 0 || !busy_.empty()) {
    courier_->come_within(for_stuck_work);
  }
  ++polls_;
  moved_ = false;
  return any;
}

bool Fabric::prepare_to_sleep(std::vector<pollfd>& descriptors, Clock::duration& limit) {
  const std::lock_guard locked(mutex_);
  bool quiet = true;
  deferring_faults([&] {
    push_all();
    quiet = !moved_ && arrived_.empty() && notices_.empty() && endpoint_->may_wait();
    descriptors.push_back({endpoint_->descriptor(), POLLIN});
    // Nothing promises that the descriptor tells when a refused send would be taken.
    if (endpoint_->descriptor() < 0 || !busy_.empty() || !emptied_.empty()) {
      limit = std::min<Clock::duration>(limit / 8, for_work);
    }
  });
  return quiet && fault_ == nullptr;
}

// Endings

bool Fabric::drained() {
  const std::lock_guard locked(mutex_);
  bool all = shut_;
  deferring_faults([&] {
    all = true;
    for (std::size_t index = 0; index < contacts_.size(); ++index) {  // More may come meanwhile.
      all = settle(*contacts_[index]) && all;
    }
  });
  return all && fault_ == nullptr;
}

/// A send that has ended may still be lost with its process. So the last to each peer is a farewell, which the peer's
/// provider confirms. That also tells the peer that it need not wait for the like from a process that may be gone.
bool Fabric::settle(Link& link) {
  if (link.lost || link.parting == link.vital) {
    return true;
  }
  if (link.outgoing == 0 && std::exchange(link.owes_farewell, false)) {
    Errand& packet = start_packet(link, sizeof(packet::Farewell));
    packet.role = Errand::Role::farewell;
    packet.write(packet::Farewell{packet.head(), link.heard});
    link.farewell_at = Clock::now();
    see_off(link);
  }
  const Time long_ago = Clock::now() - gone_after;
  const bool refused = link.connected && link.troubled_since != Time{} && link.troubled_since < long_ago;
  const bool unanswered = link.parting && !link.owes_farewell && link.farewell_at < long_ago;
  return refused || unanswered || link.lost || (link.outgoing == 0 && !link.owes_farewell);
}

/// Nothing can follow what has failed. Whether the peer has died is for others to find out.
void Fabric::lose(Link& link, int error) {
  if (error == FI_ENOMEM || error == FI_EFAULT || error == FI_EINVAL || error == FI_EMFILE) {
    endpoint_->fail_to("reach " + link.host, error);
  }
  for (Chain<Errand>* chain : {&link.unsent, &link.uninvited}) {
    while (!chain->empty()) {
      link.outgoing -= chain == &link.unsent ? 1 : 0;
      retire(chain->pop_front());
    }
  }
  sending_ -= std::exchange(link.outgoing, 0);
  landing_ -= std::exchange(link.landing, 0);
  link.open = nullptr;
  link.batching = false;
  link.lost = true;
  link.error = error;
  link.troubled_since = Clock::now();
}

void Fabric::abandon(const std::vector<bool>& lost) {
  const std::lock_guard locked(mutex_);
  std::erase_if(loans_, [&](const auto& loan) { return lost[loan.second.peer]; });
  deferring_faults([&] {
    // Some of them may be alive, and only this is sure to stop what they have begun to send or to take.
    if (std::find(lost.begin(), lost.end(), false) == lost.end()) {
      shut_ = true;
      return endpoint_->shut();
    }
    bool news = false;
    for (int peer = 0; peer < members_.size(); ++peer) {
      if (lost[peer] && !(links_[peer] != nullptr && links_[peer]->lost && links_[peer]->excused)) {
        lose(link_to(peer), FI_ECANCELED);
        links_[peer]->excused = news = true;
      }
    }
    const auto holds_body = [&](const Errand& errand) {
      return errand.posted && errand.tag && lost[errand.link->peer];
    };
    for (Errand& errand : errands_) {
      if (news && holds_body(errand)) {
        endpoint_->cancel(errand);
      }
    }
    // What cannot be cancelled ends with the connection, once that is read to its end. Some providers never say so.
    for (const Time end = Clock::now() + 100ms;
         news && std::any_of(errands_.begin(), errands_.end(), holds_body) && Clock::now() < end;) {
      read();
    }
  });
}

// The courier

Clock::duration Fabric::make_round() {
  const bool unseen = std::exchange(moved_, false);
  deferring_faults([&] {
    read();
    push_all();
    warn_of_trouble();
  });
  if (moved_) {
    doorbell_.ring();
  }
  const bool working = sending_ > 0 || landing_ > 0 || !busy_.empty() || !loans_.empty();
  courier_pause_ = !working ? when_idle
                   : moved_ ? for_batch
                            : std::min(courier_pause_ < when_idle ? 2 * courier_pause_ : for_work, for_stuck_work);
  moved_ = moved_ || unseen;
  return courier_pause_;
}

/// A busy peer's courier accepts connections, so one that takes nothing is suspended or out of reach.
void Fabric::warn_of_trouble() {
  const Time now = Clock::now();
  if (now < next_warning_) {
    return;
  }
  next_warning_ = now + 1s;
  for (Link* link : contacts_) {
    if (link->troubled_since != Time{} && now - link->troubled_since > warn_after && !link->parting &&
        !std::exchange(link->excused, true)) {
      const std::string cause = link->lost ? Libfabric::get().strerror(link->error)
                                           : "it takes no connection; a firewall needs SKEIN_PORTS, and another "
                                             "network SKEIN_INTERFACE";
      const std::string warning =
          text("skein: warning: process {} on {} has not reached process {} on {} for {} s: {}\n", members_.own,
               Endpoint::host_on(endpoint_->card()), link->peer, link->host, warn_after / 1s, cause);
      std::fputs(warning.c_str(), stderr);
    }
  }
}

}  // namespace skein::transport
