// How a `Fabric` moves the bodies of large messages. The receiver posts a receive under a new tag, and then invites
// them.

#include <rdma/fi_errno.h>

#include <algorithm>

#include "base/error.h"
#include "transport/link.h"

namespace skein::transport {
namespace {

/// A body moves in pieces, which bounds the memory that is pinned and how long a packet waits behind one.
constexpr std::size_t longest_piece = 64 << 20;
constexpr int landings_per_link = 16;

}  // namespace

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
    dispatch(link, in_burst(link));
  });
}

/// A body that finds no receive would be copied or, over TCP, hold up all behind it. So the receive goes first.
void Fabric::invite(Link& link) {
  while (!link.uninvited.empty() && link.landing < landings_per_link && landing_ < endpoint_->most_receives() / 2) {
    Errand& piece = *link.uninvited.front();
    piece.length = std::min({piece.left, longest_piece, endpoint_->longest_message()});
    piece.tag = tag_for(++invitations_);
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
    const Header invitation{piece.offset, static_cast<std::int32_t>(piece.length),
                            static_cast<std::int32_t>(piece.token), invitations_,
                            packet::form_of(packet::Signal::invitation)};
    append(link, invitation, {}, 0, 0);
  }
}

/// It depends on the secret, so that no stranger's message matches.
std::uint64_t Fabric::tag_for(std::uint32_t invitation) const {
  return (members_.secret * 0x9e3779b97f4a7c15 >> 16) + invitation;
}

void Fabric::ship(Link& link, const Header& invitation) {
  if (link.lost) {
    return;
  }
  const std::size_t offset = invitation.context;
  const std::size_t length = static_cast<std::uint32_t>(invitation.source);
  const auto found = loans_.find(invitation.tag);
  if (found == loans_.end() || found->second.peer != link.peer || offset > found->second.body.size() ||
      length > found->second.body.size() - offset) {
    fail_garbled(link.peer);
  }
  const Loan& loan = found->second;
  Errand& piece = new_errand(0);
  piece.role = Errand::Role::shipment;
  piece.data = loan.body.data() + offset;
  piece.length = length;
  piece.tag = tag_for(invitation.signature);
  piece.left = loan.body.size() - offset - length;
  piece.notice = loan.notice;
  endpoint_->enroll(piece, true);
  queue(link, piece);
}

}  // namespace skein::transport
