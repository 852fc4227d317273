// How a `Fabric` parts from its peers: in good order, or because they are lost.

#include <rdma/fi_errno.h>

#include <algorithm>

#include "base/error.h"
#include "transport/link.h"

namespace skein::transport {
namespace {

/// A peer that had a connection, and for this long takes nothing, has closed its endpoint.
constexpr Clock::duration gone_after = 1s;

using Time = Clock::time_point;

}  // namespace

bool Fabric::drained(bool last) {
  const std::lock_guard locked(mutex_);
  bool all = shut_;
  deferring_faults([&] {
    all = true;
    for (std::size_t index = 0; index < contacts_.size();) {  // More may come meanwhile.
      Link& link = *contacts_[index++];
      all = (link.lost || link.parting == link.vital || (last ? settle(link) : confirm(link))) && all;
    }
    for (Link* link : contacts_) {
      if (all && last && link->troubled()) {  // It has left, and that is no longer a fault.
        link->parting = link->vital;
      }
    }
  });
  return all && fault_ == nullptr;
}

/// Unlike a farewell, this promises the peer nothing: this process may still need more from it.
bool Fabric::confirm(Link& link) {
  if (link.outgoing == 0 && std::exchange(link.checked, link.vital) != link.vital) {
    append(link, {.form = packet::form_of(packet::Signal::check)}, {}, 0, 0);
    see_off(link);
  }
  return link.lost || link.outgoing == 0;
}

/// A send that has ended may still be lost with its process. So the last to each peer is a farewell, which the peer's
/// provider confirms. That also tells the peer that it need not wait for the like from a process that may be gone.
bool Fabric::settle(Link& link) {
  if (link.outgoing == 0 && std::exchange(link.owes_farewell, false)) {
    append(link, {.context = link.heard, .form = packet::form_of(packet::Signal::farewell)}, {}, 0, 0);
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
      return shut();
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

}  // namespace skein::transport
