#include "transport/fabric.h"

#include <rdma/fi_errno.h>

#include <algorithm>

#include "base/error.h"
#include "base/lock.h"
#include "transport/link.h"

namespace skein::transport {
namespace {

constexpr int receive_buffers = 16;
constexpr int widest_window = 16;
/// Beyond this many sends in all, each peer gets one packet at a time.
constexpr int many_sends = 256;
constexpr std::size_t most_spare = 32;
/// Beyond this, packets that the program has not polled for stay in their buffers, and so hold up their senders.
constexpr std::size_t most_copied = 4 << 20;

/// A fragment belongs to a burst if it comes this soon after the last, with no poll between.
constexpr Clock::duration burst_gap = 20us;
/// A read of the completion queue that finds nothing to do is quicker.
constexpr Clock::duration busy_read = 10us;

}  // namespace

void fail_garbled(int peer) {
  fail(Errc::intern, "a message from process {} was garbled on the network", peer);
}

Fabric::Fabric(const Members& members, const Settings& settings, Doorbell& doorbell)
    : members_(members),
      doorbell_(doorbell),
      window_(std::min<int>(settings.ring_records, widest_window)),
      endpoint_(std::make_unique<Endpoint>(settings, members.interface, packet::large)),
      links_(members.size()),
      link_timeout_(settings.link_timeout) {
  try {
    if (over_tcp()) {
      provide_descriptors(members.neighbours(members.own) == 0);
    }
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
    shut();
    throw;
  }
}

Fabric::~Fabric() {
  courier_ = nullptr;
  shut();
}

void Fabric::shut() {
  shut_ = true;
  // Regions outlive their operations, unless they are bound to the endpoint and keep it open.
  if (!endpoint_->shut()) {
    std::for_each(errands_.begin(), errands_.end(), [](Errand& errand) { errand.region = nullptr; });
    endpoint_->shut();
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

/// Gives up the buffer of a packet that has come.
Fabric::Errand& Fabric::copy_out(Errand& packet) {
  Errand& copy = new_errand(packet.length);
  std::memcpy(copy.data, packet.data, packet.length);
  copied_ += sizeof copy + copy.capacity;
  retire(packet);
  return copy;
}

void Fabric::retire(Errand& errand) {
  std::vector<Errand*>& spare = spare_[errand.capacity == packet::large ? 1 : 0];
  if (errand.role == Errand::Role::inbound) {
    emptied_.push_back(errand);
  } else if (errand.role == Errand::Role::outbound && spare.size() < most_spare) {
    spare.push_back(&errand);
  } else {
    copied_ -= errand.role == Errand::Role::copy ? sizeof errand + errand.capacity : 0;
    errands_.erase(errand.place);
  }
}

// Sending

bool Fabric::try_send(int peer, const Header& header, const Buffer& data, std::size_t offset, std::size_t length,
                      Pace pace) {
  const std::lock_guard locked(mutex_);
  bool taken = shut_;
  deferring_faults([&] {
    Link& link = link_to(peer);
    const std::size_t room = packet::room_for(length);
    const bool batch = room <= packet::small / 2 && in_burst(link);
    if (batch && pace == Pace::at_once) {
      return;
    }
    if (!link.takes(room) && (!link.unsent.empty() || !has_room(link))) {
      see_off(link);
    }
    taken = link.lost || link.takes(room) || has_room(link);
    if (!taken || link.lost) {
      return;
    }
    if (pace == Pace::with_next && !link.takes(room)) {
      open_packet(link, true);
    }
    append(link, header, data, offset, length);
    if (pace != Pace::with_next) {
      dispatch(link, batch);
    }
  });
  return taken && fault_ == nullptr;
}

bool Fabric::in_burst(const Link& link) const {
  return link.batching || (link.sent_in_poll == polls_ && Clock::now() - link.sent_at < burst_gap);
}

void Fabric::dispatch(Link& link, bool batch) {
  if (batch) {
    link.batching = true;
    courier_->come_within(for_batch);
  } else {
    see_off(link);
  }
}

bool Fabric::over_tcp() const {
  return endpoint_->over_tcp();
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

void Fabric::open_packet(Link& link, bool large) {
  std::vector<Errand*>& spare = spare_[large ? 1 : 0];
  if (spare.empty()) {
    endpoint_->enroll(*spare.emplace_back(&new_errand(large ? packet::large : packet::small)), true);
  }
  Errand& fresh = *spare.back();
  spare.pop_back();
  const packet::Head head{members_.secret, static_cast<std::uint32_t>(members_.own), link.numbered++};
  std::memcpy(fresh.data, &head, sizeof head);
  fresh.length = sizeof head;
  fresh.role = Errand::Role::outbound;
  queue(link, fresh);
  link.open = &fresh;
}

void Fabric::append(Link& link, const Header& header, const Buffer& data, std::size_t offset, std::size_t length) {
  const std::size_t room = packet::room_for(length);
  if (!link.takes(room)) {
    // The window counts packets, and the courier can send only what is in one. So a backlog gets large ones.
    open_packet(link, sizeof(packet::Head) + room > packet::small || link.outgoing > 1);
  }
  packet::write_fragment(link.open->data + link.open->length, header, data, offset, length);
  link.open->length += room;
  if (header.form == packet::form_of(packet::Signal::farewell) ||
      header.form == packet::form_of(packet::Signal::check)) {
    std::exchange(link.open, nullptr)->role = Errand::Role::confirmed;
  } else {
    link.vital = link.numbered;
    link.owes_farewell = true;
  }
}

void Fabric::queue(Link& link, Errand& errand) {
  if (link.address == FI_ADDR_NOTAVAIL) {
    const std::string card = members_.lookup(link.peer);
    link.address = endpoint_->address_of(card);
    link.host = Endpoint::host_on(card);
    link.listener = Endpoint::listener_on(card);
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
    const int error = endpoint_->send(*errand, link.address, errand->role == Errand::Role::confirmed);
    if (error == FI_EAGAIN) {
      const bool new_trouble = link.troubled_since == Clock::time_point{} || (link.connected && sending_ > 0);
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

void Fabric::push_all(bool but_batches) {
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
    if (!but_batches || !link->batching) {
      push(*link);
    }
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
  link.early[head.number] = &copy_out(packet);
}

/// An invitation needs a buffer to come in, even if a program that computes has left all of them unread.
void Fabric::free_buffers() {
  std::vector<Errand*> packets;
  while (!arrived_.empty()) {
    packets.push_back(&arrived_.pop_front());
  }
  for (Errand* packet : packets) {
    arrived_.push_back(packet->role == Errand::Role::inbound && copied_ < most_copied ? copy_out(*packet) : *packet);
  }
}

/// Acts on the fabric's own fragments, which cannot wait for a poll. Returns whether there are others.
bool Fabric::accept(Link& link, Errand& packet) {
  bool others = false;
  link.parting.reset();
  const bool whole = packet::read_fragments({packet.data, packet.length}, link.peer, [&](const Fragment& fragment) {
    if (fragment.header.form == packet::form_of(packet::Signal::farewell)) {
      link.parting = fragment.header.context;
    } else if (fragment.header.form == packet::form_of(packet::Signal::invitation)) {
      ship(link, fragment.header);
    } else if (fragment.header.form != packet::form_of(packet::Signal::check)) {
      others = true;
    }
  });
  if (!whole) {
    fail_garbled(link.peer);
  }
  link.owes_farewell = link.owes_farewell || !link.parting;
  return others;
}

bool Fabric::poll(const Sink& sink, bool in_passing) {
  std::unique_lock locked(mutex_);
  deferring_faults([&] {
    push_all(in_passing);
    // A body over TCP is copied inside the reads, and nothing else tells that it is moving, and that this is no wait.
    const bool timed = (sending_ > 0 || landing_ > 0) && over_tcp();
    const Clock::time_point start = timed ? Clock::now() : Clock::time_point{};
    if (arrived_.empty()) {
      read();
    }
    moved_ = moved_ || (timed && Clock::now() - start > busy_read);
  });
  if (fault_ != nullptr) {
    std::rethrow_exception(fault_);
  }
  const bool any = moved_ || !arrived_.empty() || !notices_.empty();
  for (bool more = true; more && !arrived_.empty();) {
    Errand& packet = arrived_.pop_front();
    const int peer = static_cast<int>(packet.head().sender);
    locked.unlock();  // The sink sends.
    packet::read_fragments({packet.data, packet.length}, peer,
                           [&](const Fragment& fragment) { more = fragment.header.kind() == 0 || sink(fragment); });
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
    deferring_faults([&] { push_all(in_passing); });
  }
  if (sending_ > 0 || landing_ > 0 || !busy_.empty()) {
    courier_->come_within(for_stuck_work);
  }
  polls_ += in_passing ? 0 : 1;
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

Clock::duration Fabric::make_round() {
  const bool unseen = std::exchange(moved_, false);
  const bool alone = std::exchange(polls_at_round_, polls_) == polls_;
  deferring_faults([&] {
    read();
    // Only for a loan does this process have to hear from a peer before the program polls.
    if (alone && !loans_.empty() && copied_ < most_copied) {
      free_buffers();
    }
    push_all();
    watch();
  });
  if (moved_) {
    doorbell_.ring();
  }
  const bool working = sending_ > 0 || landing_ > 0 || !busy_.empty() || !loans_.empty();
  // It hurries only if it is what keeps things moving.
  const Clock::duration later = courier_pause_ < when_idle ? std::min(2 * courier_pause_, for_stuck_work) : for_work;
  courier_pause_ = !working ? when_idle : !moved_ ? later : alone ? for_batch : for_work;
  moved_ = moved_ || unseen;
  return courier_pause_;
}

}  // namespace skein::transport
