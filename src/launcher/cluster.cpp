#include "launcher/cluster.h"

#include <algorithm>
#include <cstdlib>

#include "boot/wire.h"

namespace skein::launcher {

Cluster::Cluster(Supervisor& supervisor, const Plan& plan) : supervisor_(supervisor), plan_(plan) {
  const int nodes = plan.nodes.size();
  if (nodes == 1) {
    return;
  }
  const Settings settings = Settings::from_environment();
  link_timeout_ = static_cast<int>(settings.link_timeout);
  interface_named_ = !settings.interface.empty();
  const boot::Reception& reception = reception_.emplace(settings);
  addresses_ = reception.invitation().addresses;
  arrivals_.emplace(supervisor.loop(), reception.descriptor(), EV_READ, [this] { admit(); }).start();
  for (int node = 1; node < nodes; ++node) {
    peers_.emplace_back().node = node;
  }
  set_up({plan, boot::Origin::here(), reception.invitation(), settings.remote_shell, settings.fan_out, link_timeout_,
          supervisor.output().merges_streams(), 0, nodes});
}

Cluster::Cluster(Supervisor& supervisor, const Brief& brief, boot::Visit visit)
    : supervisor_(supervisor),
      plan_(brief.plan),
      node_(brief.node),
      link_timeout_(brief.link_timeout),
      visit_(std::move(visit)),
      addresses_(visit_->addresses()) {
  link(peers_.emplace_back(), visit_->enter(node_));
  set_up(brief);
}

void Cluster::set_up(const Brief& brief) {
  supervisor_.tell = [this](const Note& note) {
    if (node_ == 0 ? note.kind <= Note::Kind::signal : note.kind != Note::Kind::signal) {
      send(note);
    }
  };
  if (link_timeout_ > 0) {
    ticks_.start_in(1);
  }
  shells_.emplace(supervisor_, brief);
}

void Cluster::admit() {
  for (boot::Reception::Guest& guest : reception_ ? reception_->admit() : std::vector<boot::Reception::Guest>()) {
    if (guest.word > 0 && guest.word <= peers_.size() && !peers_[guest.word - 1].probe && !supervisor_.ending()) {
      link(peers_[guest.word - 1], std::move(guest.socket));
    }
  }
}

void Cluster::link(Peer& peer, Descriptor socket) {
  const int probe_seconds = std::clamp(link_timeout_ / 60, 1, 5);
  if (peer.link) {
    peer.probe.emplace(
        supervisor_.loop(), std::move(socket), probe_seconds, [](const Note& /*note*/) {}, [] {});
    return;
  }
  const auto lost = [this, &peer] {
    if (node_ != 0) {
      std::_Exit(1);  // Nobody is left to tell, and the ranks die with us.
    }
    if (!disbanded_) {
      supervisor_.cancel(1, lost_daemon(plan_.nodes[peer.node]));
    }
  };
  peer.link.emplace(
      supervisor_.loop(), std::move(socket), probe_seconds, [this, &peer](const Note& note) { hear(peer, note); },
      lost);
}

void Cluster::hear(Peer& peer, const Note& note) {
  if (note.kind == Note::Kind::gather) {
    peer.gathered = note;
  } else if (note.kind == Note::Kind::idle) {
    peer.idle = true;
  } else if (note.kind == Note::Kind::lookup) {
    supervisor_.roster().lookup(note.value, [&peer, key = note.value](const std::string& card) {
      peer.send({Note::Kind::card, key, card});
    });
  } else {
    supervisor_.hear(note);
  }
}

void Cluster::send(const Note& note) {
  for (Peer& peer : peers_) {
    peer.send(note);
  }
}

void Cluster::check_links() {
  for (Peer& peer : peers_) {
    const int silence = peer.link ? std::max(peer.link->silent_seconds(), peer.probe ? peer.probe->silent_seconds() : 0)
                                  : ++peer.unheard_seconds;
    if (outlasts_patience(plan_.nodes[peer.node], silence, peer.warned) && peer.link) {
      peer.link->cut();
    }
  }
  // Once the daemons have gone, no link shows that a remote shell has lost its network.
  if (const std::optional<std::string> host = disbanded_ && shells_ ? shells_->remaining() : std::nullopt) {
    lingering_seconds_ = supervisor_.output().delivered() ? lingering_seconds_ + 1 : 0;
    outlasts_patience("the remote shell on " + *host, lingering_seconds_, lingering_warned_);
  }
  ticks_.start_in(1);
}

bool Cluster::outlasts_patience(const std::string& host, int silence, bool& warned) {
  const int warning = std::max(3, link_timeout_ / 10);
  const std::string message = text("{} has not answered for {} s", host, silence);
  const bool too_long = silence >= std::max(warning + 1, link_timeout_);
  if (too_long) {
    supervisor_.cancel(1, text("mpirun: {}, so the job ends (SKEIN_LINK_TIMEOUT)", message));
  } else if (!std::exchange(warned, silence >= warning) && warned && node_ == 0 && !supervisor_.ending()) {
    supervisor_.output().say("mpirun: warning: " + message);
  }
  return too_long;
}

std::vector<std::int64_t> Cluster::gather(std::int64_t own) {
  if (node_ != 0) {
    send({Note::Kind::gather, own});
  }
  supervisor_.loop().run_until([&] {
    return supervisor_.ending() ||
           std::ranges::all_of(peers_, [](const Peer& peer) { return peer.gathered.has_value(); });
  });
  if (supervisor_.ending()) {
    fail(Errc::other, "the job has ended");
  }
  std::vector<std::int64_t> values = {own};
  for (Peer& peer : peers_) {
    const Note note = std::exchange(peer.gathered, std::nullopt).value_or(Note{});
    if (node_ != 0) {
      return boot::decoded<std::vector<std::int64_t>>(note.text);
    }
    values.push_back(note.value);
  }
  send({Note::Kind::gather, 0, boot::encoded(values)});
  return values;
}

std::string Cluster::agree_on_interface() {
  const std::vector<boot::Networks> reached = gather(visit_ ? visit_->reached() : -1);
  const boot::Networks common = boot::common_networks(reached);
  const auto needs_probe = [&](int node) {
    return common != 0 && boot::best_of(reached[node]) != boot::best_of(common);
  };
  if (visit_ && needs_probe(node_)) {
    link(peers_[0], visit_->enter(node_, common));
  } else if (!visit_) {
    require_common_network(reached);
    supervisor_.loop().run_until([&] {
      return supervisor_.ending() ||
             std::ranges::all_of(peers_, [&](const Peer& peer) { return peer.probe || !needs_probe(peer.node); });
    });
  }
  visit_.reset();
  arrivals_.reset();
  reception_.reset();
  return boot::address_on(common, addresses_);
}

void Cluster::require_common_network(std::span<const boot::Networks> reached) const {
  boot::Networks common = -1;
  for (std::size_t node = 1; node < reached.size() && !interface_named_; ++node) {
    common &= reached[node];
    if (common == 0) {
      fail(Errc::other, "{} reaches this node on no network that {}{} can use too: {}", plan_.nodes[node],
           plan_.nodes[1], node > 2 ? " and the hosts between them" : "", boot::no_common_network);
    }
  }
}

void Cluster::begin(std::optional<int> input_node) {
  begun_ = true;
  if (shells_) {
    shells_->feed(input_node);
  }
}

void Cluster::disband() {
  if (!shells_) {
    return;
  }
  arrivals_.reset();
  reception_.reset();
  if (!begun_) {
    shells_->recall();
  }
  const auto all_are = [&](bool or_idle) {
    return std::ranges::all_of(
        peers_, [&](const Peer& peer) { return (or_idle && peer.idle) || !peer.link || !peer.link->open(); });
  };
  // A daemon stays, since the ranks of other nodes may yet show that its own have left too early.
  if (node_ != 0) {
    send({Note::Kind::idle});
  }
  supervisor_.wait_for_others([&] { return all_are(true); });
  disbanded_ = true;
  if (node_ == 0) {
    send({Note::Kind::idle});
  }
  supervisor_.drain();
  supervisor_.wait_for_others([&] { return !shells_->remaining() && (node_ != 0 || all_are(false)); });
}

}  // namespace skein::launcher
