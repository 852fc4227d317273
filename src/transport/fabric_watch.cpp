// How a `Fabric` notices what would otherwise be a silent hang: peers out of reach, and a lack of descriptors.

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "transport/connections.h"
#include "transport/link.h"

namespace skein::transport {
namespace {

constexpr Clock::duration warn_after = 30s;

void warn(const std::string& warning) {
  std::fputs(text("skein: warning: {}\n", warning).c_str(), stderr);
}

}  // namespace

std::string Fabric::own_name() const {
  return text("process {} on {}", members_.own, Endpoint::host_on(endpoint_->card()));
}

/// Two peers that call each other at once have two connections for a moment. Few jobs connect all their pairs, so a
/// limit that is too low for that is no error.
void Fabric::provide_descriptors(bool may_warn) {
  const int peers = members_.size() - members_.neighbours();
  if (!make_room_for_descriptors(2 * peers + 32) && may_warn) {
    warn(
        text("{} may hang, as it has too few open files left to connect to {} others: raise the hard limit of "
             "`ulimit -n`, also for sshd or slurmd",
             own_name(), peers));
  }
}

bool Fabric::cut_off() {
  const std::lock_guard locked(mutex_);
  return cut_off_;
}

/// Silence is counted in looks, so that the time for which this process is itself suspended does not count.
void Fabric::watch() {
  const Clock::time_point now = Clock::now();
  if (now < next_watch_) {
    return;
  }
  next_watch_ = std::max(next_watch_ + 1s, now + 500ms);
  const bool starved = over_tcp() && out_of_descriptors();
  if (starved) {
    provide_descriptors(!starved_);
  }
  starved_ = starved;
  const std::int64_t period = link_timeout_ > 0 ? std::clamp<std::int64_t>(link_timeout_ / 30, 1, 10) : 10;
  if (++watches_ % period != 0 || starved || contacts_.empty() || cut_off_) {
    return;
  }
  const std::optional<Connections> connections =
      over_tcp() ? std::optional(Connections(Endpoint::listener_on(endpoint_->card()))) : std::nullopt;
  for (Link* link : contacts_) {
    if (!link->excused && !link->host.empty()) {
      link->silence = is_silent(*link, connections ? &*connections : nullptr) ? link->silence + period * 1s : 0s;
      judge(*link);
    }
  }
}

/// A suspended peer makes the provider refuse sends too, and only TCP can tell that from one that is out of reach.
bool Fabric::is_silent(const Link& link, const Connections* connections) {
  if (link.lost || connections == nullptr) {
    return link.lost && link.troubled();
  }
  using State = Connections::State;
  const State state =
      std::max(connections->to(link.listener), link.connected ? connections->from(link.listener) : State::none);
  return state == State::unanswered || (state == State::none && link.troubled());
}

void Fabric::judge(Link& link) {
  const auto complaint = [&](Clock::duration time) {
    const std::string cause = link.lost        ? Libfabric::get().strerror(link.error)
                              : link.connected ? "it does not answer"
                                               : "it takes no connection; a firewall needs SKEIN_PORTS, and another "
                                                 "network SKEIN_INTERFACE";
    return text("{} has not reached process {} on {} for {} s: {}", own_name(), link.peer, link.host, time / 1s, cause);
  };
  if (const Clock::duration timeout = link_timeout_ * 1s; link_timeout_ > 0 && link.silence > timeout) {
    if (!members_.joined) {
      fail(Errc::other, "{}. The job ends (SKEIN_LINK_TIMEOUT)", complaint(timeout));
    }
    if (!std::exchange(cut_off_, true)) {
      warn(complaint(timeout) + ". The joined jobs are parted (SKEIN_LINK_TIMEOUT)");
    }
  } else if ((link.silence > warn_after || (link.troubled() && Clock::now() - link.troubled_since > warn_after)) &&
             !std::exchange(link.warned, true)) {
    warn(complaint(warn_after));
  }
}

}  // namespace skein::transport
