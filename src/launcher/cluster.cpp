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
      reached_(visit.reached()),
      addresses_(visit.addresses()) {
  link(peers_.emplace_back(), visit.enter(node_));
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
    if (guest.word > 0 && guest.word <= peers_.size() && !peers_[guest.word - 1].link && !supervisor_.ending()) {
      link(peers_[guest.word - 1], std::move(guest.socket));
    }
  }
}

void Cluster::link(Peer& peer, Descriptor socket) {
  const auto lost = [this, &peer] {
    if (node_ != 0) {
      std::_Exit(1);  // Nobody is left to tell, and the ranks die with us.
    }
    if (!disbanded_) {
      supervisor_.cancel(1, lost_daemon(plan_.nodes[peer.node]));
    }
  };
  peer.link.emplace(
      supervisor_.loop(), std::move(socket), std::clamp(link_timeout_ / 60, 1, 5),
      [this, &peer](const Note& note) { hear(peer, note); }, lost);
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
  const int warning = std::max(3, link_timeout_ / 10);
  for (Peer& peer : peers_) {
    const int silence = peer.link ? peer.link->silent_seconds() : ++peer.unheard_seconds;
    const std::string message = text("{} has not answered for {} s", plan_.nodes[peer.node], silence);
    const bool warned = std::exchange(peer.warned, silence >= warning);
    if (silence >= std::max(warning + 1, link_timeout_)) {
      supervisor_.cancel(1, text("mpirun: {}, so the job ends (SKEIN_LINK_TIMEOUT)", message));
      if (peer.link) {
        peer.link->cut();
      }
    } else if (peer.warned && !warned && node_ == 0) {
      supervisor_.output().say("mpirun: warning: " + message);
    }
  }
  ticks_.start_in(1);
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
  arrivals_.reset();
  reception_.reset();
  return values;
}

std::string Cluster::agree_on_interface() {
  const std::vector<boot::Networks> reached = gather(reached_);
  return boot::address_on(boot::choose_networks(std::span(reached).subspan(1)), addresses_);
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
  if (node_ == 0) {
    disbanded_ = true;
    send({Note::Kind::idle});
  }
  supervisor_.drain();
  supervisor_.wait_for_others([&] { return shells_->gone() && (node_ != 0 || all_are(false)); });
}

}  // namespace skein::launcher
