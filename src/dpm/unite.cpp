#include "dpm/unite.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "boot/host.h"
#include "dpm/bond.h"
#include "dpm/talks.h"

namespace skein::dpm {
namespace {

/// A string of bounded length, as a plain value.
template <std::size_t Most>
struct Text {
  Text(std::string_view value = {}) : length(value.copy(bytes.data(), Most)) {}
  std::string str() const { return {bytes.data(), std::min(length, Most)}; }

  std::array<char, Most> bytes{};
  std::size_t length;
};

/// What each process tells all the others first.
struct Card {
  std::uint64_t job;
  std::int32_t job_size;
  std::int32_t rank;
  /// Processes share memory if they are on one machine and belong to one user.
  std::pair<std::uint64_t, std::uint64_t> node() const { return {machine, tenant}; }
  std::uint64_t machine;
  std::uint64_t tenant;
  Place place;
  std::int32_t job_ranks_here;
  std::int32_t cpus;
  std::int64_t crowded;
  Text<48> interface;
  /// Where it is to be handed the node's shared memory.
  Text<64> doorstep;
};

Card own_card(Self& self, const boot::Listener& doorstep) {
  const boot::Job& job = self.job;
  const Place place = job.places()[job.rank()];
  const auto here = [&](const Place& other) { return other.node == place.node; };
  return {.job = job.id(),
          .job_size = job.size(),
          .rank = job.rank(),
          .machine = boot::node_identity(),
          .tenant = self.engine.settings().force_ofi ? boot::random_id() : ::geteuid(),
          .place = place,
          .job_ranks_here = static_cast<std::int32_t>(std::count_if(job.places().begin(), job.places().end(), here)),
          .cpus = job.cpus(),
          .crowded = job.crowded(),
          .interface = {self.interface()},
          .doorstep = {doorstep.address()}};
}

std::vector<Place> places_of(const std::vector<Card>& cards) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, int> nodes;
  std::vector<Place> places;
  for (const Card& card : cards) {
    places.emplace_back(card.place).node = nodes.try_emplace(card.node(), nodes.size()).first->second;
  }
  return places;
}

/// Whether the jobs together have more ranks than cores on any machine.
bool are_crowded(const std::vector<Card>& cards) {
  struct Load {
    std::map<std::uint64_t, int> ranks;  // By job.
    int cpus = 0;
  };
  std::map<std::uint64_t, Load> machines;
  for (const Card& card : cards) {
    Load& load = machines[card.machine];
    load.ranks[card.job] = card.job_ranks_here;
    load.cpus = std::max(load.cpus, card.cpus);
  }
  return std::any_of(cards.begin(), cards.end(), [](const Card& card) { return card.crowded != 0; }) ||
         std::any_of(machines.begin(), machines.end(), [](const auto& machine) {
           const auto& [ranks, cpus] = machine.second;
           return std::accumulate(ranks.begin(), ranks.end(), 0, [](int sum, auto job) { return sum + job.second; }) >
                  cpus;
         });
}

/// The address at which members on other machines can reach this one. Each job has chosen among its own nodes alone, so
/// that choice stands only if it is on a subnet of all the machines, or no address is.
std::string interface_for(Talks& talks, const std::vector<Card>& cards, const Settings& settings) {
  const Card& own = cards[talks.own()];
  const auto here = [&](const Card& card) { return card.machine == own.machine; };
  if (std::all_of(cards.begin(), cards.end(), here)) {
    return "127.0.0.1";  // For other users' processes.
  }
  const auto lists = talks.everyone([&] {
    std::string list;
    for (const std::string& address : ip_addresses(settings.interface)) {
      list += address + ',';
    }
    return Text<256>(list);
  });
  std::set<std::uint64_t> seen = {own.machine};
  std::vector<std::vector<std::string>> machines;
  std::string known;
  for (std::size_t peer = 0; peer < cards.size(); ++peer) {
    known = here(cards[peer]) && known.empty() ? cards[peer].interface.str() : known;
    if (seen.insert(cards[peer].machine).second) {
      machines.push_back(split(lists[peer].str(), ','));
    }
  }
  const std::vector<std::string> linked = ip_addresses(settings.interface, machines);
  if (!linked.empty()) {
    return std::count(linked.begin(), linked.end(), known) > 0 ? known : linked.front();
  }
  return known.empty() ? split(lists[talks.own()].str(), ',').front() : known;
}

/// The first member on a node makes its memory, and leaves it at the others' doorsteps.
Descriptor hand_out_memory(const std::vector<Card>& cards, const std::vector<int>& neighbours, std::uint64_t secret) {
  Descriptor memory = boot::make_memory("skein-joined");
  const int descriptor = memory.get();
  for (const int peer : std::span(neighbours).subspan(1)) {
    const boot::Line line = boot::Line::call(cards[peer].doorstep.str());
    line.send(boot::Message::Kind::grant, static_cast<std::int64_t>(secret), {}, {&descriptor, 1});
  }
  return memory;
}

Descriptor pick_up_memory(const boot::Listener& doorstep, std::uint64_t secret) {
  while (const std::optional<boot::Line> line = doorstep.answer()) {
    std::optional<boot::Message> message = line->ready() ? line->receive() : std::nullopt;
    if (message && static_cast<std::uint64_t>(message->value) == secret && message->descriptors.size() == 1) {
      return std::move(message->descriptors[0]);
    }
  }
  fail(Errc::other, "cannot receive the joined jobs' shared memory: too many open files");
}

/// A job's members on this node come first. Otherwise each watcher starts with a different one, to spread the load.
void watch_other_jobs(Lifelines& lifelines, const std::vector<Card>& cards,
                      const std::vector<Lifelines::Contact>& contacts, int own) {
  std::map<std::uint64_t, std::deque<Lifelines::Member>> jobs;
  for (int peer = 0, position = 0; peer < std::ssize(cards); ++peer) {
    const Lifelines::Member member{peer, cards[peer].node() == cards[own].node() ? position++ : -1, contacts[peer]};
    if (cards[peer].job != cards[own].job) {
      jobs[cards[peer].job].push_back(member);
    }
  }
  for (auto& [job, members] : jobs) {
    std::rotate(members.begin(), members.begin() + own % std::ssize(members), members.end());
    std::stable_partition(members.begin(), members.end(), [](const auto& member) { return member.position >= 0; });
    lifelines.watch(std::move(members));
  }
}

Ref<Group> number_processes(Jobs& jobs, const std::vector<Card>& cards, std::vector<Jobs::Hold>& holds) {
  Ref<Group> processes = make<Group>();
  for (const Card& card : cards) {
    if (holds.empty() || holds.back()->id != card.job) {
      holds.push_back(jobs.hold(card.job, card.job_size));
    }
    processes->append(holds.back()->first_process + card.rank);
  }
  return processes;
}

Ref<Comm> bind(Self& self, Comm& local, Talks& talks) {
  std::optional<boot::Listener> doorstep;
  const std::vector<Card> cards = talks.everyone([&] { return own_card(self, doorstep.emplace()); });
  const int own = talks.own();
  std::vector<int> neighbours;
  for (int peer = 0; peer < talks.size(); ++peer) {
    if (cards[peer].node() == cards[own].node()) {
      neighbours.push_back(peer);
    }
  }

  std::vector<Jobs::Hold> holds;
  Ref<Group> processes;
  const Ref<Group> remote = make<Group>(local.group().session());
  const std::string interface = interface_for(talks, cards, self.engine.settings());
  Descriptor memory;
  std::optional<Lifelines> lifelines;
  const std::vector<Lifelines::Contact> contacts = talks.everyone([&] {
    processes = number_processes(self.jobs, cards, holds);
    remote->append_from(*processes, talks.first_remote(), talks.size() - local.size());
    comm::require_disjoint(local.group(), *remote);
    if (neighbours.front() == own) {
      memory = hand_out_memory(cards, neighbours, talks.secret());
    }
    return lifelines.emplace(self.engine, std::ssize(neighbours) == talks.size() ? "" : interface).contact();
  });

  Ref<Bond> bond;
  talks.everyone([&] {
    watch_other_jobs(*lifelines, cards, contacts, own);
    memory = memory ? std::move(memory) : pick_up_memory(*doorstep, talks.secret());
    const auto here = static_cast<int>(neighbours.size());
    Mapping mapping = boot::map_memory(memory, transport::Segment::size(here, 1));
    Ground ground{std::move(holds),
                  places_of(cards),
                  {},
                  std::make_unique<Descriptor>(std::move(memory)),
                  std::move(mapping),
                  here,
                  std::move(*lifelines)};
    ground.lifelines.appear(
        *ground.file, transport::Segment(ground.memory.data(), here).presences(),
        static_cast<int>(std::find(neighbours.begin(), neighbours.end(), own) - neighbours.begin()));
    const auto published = std::make_shared<std::vector<Text<256>>>();
    ground.roll = {
        .own = own,
        .places = ground.places,
        .crowded = are_crowded(cards),
        .memory = ground.file.get(),
        .secret = talks.secret(),
        .interface = interface,
        .publish = [&,
                    published](std::string_view card) { *published = talks.everyone([&] { return Text<256>(card); }); },
        .lookup = [published](int peer) { return published->at(peer).str(); },
        .joined = true};
    bond = make<Bond>(self.engine, std::move(ground), processes);
    return true;
  });

  const Comm::Home home{*bond, engine::ContextId{talks.secret()}.derive(0)};
  Ref<Comm> inter = make<Comm>(home, &local.group(), local.rank(), remote, local.errhandler.get());
  self.engine.adopt(bond);
  return inter;
}

}  // namespace

Ref<Comm> unite(Self& self, Comm& local, int leader, const std::function<comm::Swap()>& open) {
  self.engine.drop_unused();
  Talks talks(local, leader, self.job.id(), open);
  return talks.within_job() ? comm::bridge(local, leader, talks.swap()) : bind(self, local, talks);
}

void part(Comm& comm) {
  comm::quiesce(comm);
  try {
    if (comm.channel().joined()) {
      comm::barrier(comm);
    }
  } catch (const Error&) {
    // Whoever is through the second barrier may fail at once, and all others are through the first by then.
  }
}

}  // namespace skein::dpm
