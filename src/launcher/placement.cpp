#include "launcher/placement.h"

#include <algorithm>
#include <cctype>
#include <climits>
#include <map>

#include "base/error.h"
#include "launcher/words.h"

namespace skein::launcher {
namespace {

constexpr std::pair<std::string_view, Level> level_names[] = {
    {"hwthread", Level::thread}, {"core", Level::core}, {"l1cache", Level::l1},      {"l2cache", Level::l2},
    {"l3cache", Level::l3},      {"numa", Level::numa}, {"package", Level::package}, {"socket", Level::package},
    {"node", Level::node},       {"slot", Level::node}, {"board", Level::node},      {"none", Level::node}};

constexpr std::array<int, 2> every_core = {-1, -1};

Level level_named(const std::string& name) {
  for (const auto& [known, level] : level_names) {
    if (name == known) {
      return level;
    }
  }
  fail(Errc::arg,
       "unknown placement {:?}: choose hwthread, core, l1cache, l2cache, l3cache, numa, package, node or none", name);
}

Words fields_of(std::string_view request) {
  std::string lower(request);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return c == ',' ? ':' : std::tolower(c); });
  return split(lower, ':');
}

/// Reads "0-3,8" as pairs of a first and a last.
std::vector<std::array<int, 2>> ranges_in(std::string_view list) {
  std::vector<std::array<int, 2>> ranges;
  for (const std::string& range : split(list, ',')) {
    const std::size_t dash = range.find('-');
    const int first = number(range.substr(0, dash), "a CPU in the list", 0);
    ranges.push_back({first, number(range.substr(dash + 1), "the end of a range of CPUs", first)});
  }
  return ranges;
}

/// The CPUs at these positions, each of which must be open to this process.
Cpus pick(const Machine& machine, const std::vector<Cpus>& cpus, std::array<int, 2> range) {
  Cpus chosen;
  for (int cpu = range[0]; cpu <= range[1]; ++cpu) {
    if (cpu >= cpus.size() || (cpus[cpu] & machine.allowed()).none()) {
      fail(Errc::arg, "CPU {} is asked for, but mpirun may use only {}", cpu, machine.draw(machine.allowed()));
    }
    chosen |= cpus[cpu];
  }
  return chosen & machine.allowed();
}

std::vector<Cpus> objects_in(const Machine& machine, Level level, const Cpus& region) {
  std::vector<Cpus> objects = machine.objects(level, region);
  if (objects.empty()) {
    fail(Errc::arg, "cannot place by {}: hwloc finds none here", level_names[static_cast<int>(level)].first);
  }
  return objects;
}

Cpus unite(const std::vector<Cpus>& parts, std::size_t first, std::size_t end) {
  Cpus all;
  for (std::size_t i = first; i < end; ++i) {
    all |= parts[i % parts.size()];
  }
  return all;
}

/// Numbers the ranks along the machine, or else by visiting the objects of `level` in turn.
std::vector<Cpus> renumber(const Machine& machine, const std::vector<Cpus>& bindings, Level level) {
  const auto position = [&](Level at, const Cpus& binding) {
    const std::vector<Cpus>& objects = machine.objects(at);
    return std::ranges::find_if(objects, [&](const Cpus& cpus) { return (cpus & binding).any(); }) - objects.begin();
  };
  std::multimap<long, const Cpus*> along;
  for (const Cpus& binding : bindings) {
    along.emplace(position(Level::thread, binding), &binding);
  }
  std::map<long, int> visits;
  std::multimap<int, const Cpus*> by_visit;
  for (const auto& [thread, binding] : along) {
    by_visit.emplace(level <= Level::core ? 0 : visits[position(level, *binding)]++, binding);
  }
  std::vector<Cpus> renumbered;
  for (const auto& [visit, binding] : by_visit) {
    renumbered.push_back(*binding);
  }
  return renumbered;
}

}  // namespace

void Placement::map_by(std::string_view request) {
  Words fields = fields_of(request);
  // The commas of PE-LIST have parted it into fields.
  auto list = std::ranges::find_if(fields, [](const std::string& field) { return field.starts_with("pe-list="); });
  if (list != fields.end()) {
    cpu_set(list->substr(list->find('=') + 1));
    for (*list++ = "core"; list != fields.end() && std::isdigit(static_cast<unsigned char>((*list)[0])) != 0;) {
      cpu_set(*list);
      list = fields.erase(list);
    }
    fields.erase(std::remove(fields.begin() + 1, fields.end(), "core"), fields.end());
  }
  alternates_ = alternates_ || fields[0] == "node";
  if (fields[0] == "ppr") {
    if (fields.size() < 3) {
      fail(Errc::arg, "{:?} lacks a count or a level, as in ppr:2:package", request);
    }
    per_domain_ = number(fields[1], "the count after ppr");
    fields.erase(fields.begin(), fields.begin() + 2);
  }
  if (!fields[0].empty() || fields.size() == 1) {
    map_ = level_named(fields[0]);
  }
  std::for_each(fields.begin() + 1, fields.end(), [&](const std::string& field) { modify(field); });
}

void Placement::rank_by(std::string_view request) {
  const Words fields = fields_of(request);
  alternates_ = alternates_ || fields[0] == "node";
  if (fields[0] != "span") {
    rank_ = fields[0] == "fill" ? Level::node : level_named(fields[0]);
  }
  std::for_each(fields.begin() + 1, fields.end(), [&](const std::string& field) { modify(field); });
}

void Placement::bind_to(std::string_view request) {
  const Words fields = fields_of(request);
  bind_ = level_named(fields[0]);
  std::for_each(fields.begin() + 1, fields.end(), [&](const std::string& field) { modify(field); });
}

void Placement::modify(const std::string& modifier) {
  constexpr std::string_view always_so[] = {"oversubscribe", "overload-allowed", "if-supported",
                                            "span",          "corecpus",         "ordered"};
  if (modifier.starts_with("pe=")) {
    width_ = number(modifier.substr(3), "PE");
  } else if (std::isdigit(static_cast<unsigned char>(modifier[0])) != 0 &&
             std::min(bind_.value_or(Level::node), map_.value_or(Level::node)) <= Level::core) {
    width_ = number(modifier, "the count of CPUs");  // MPICH's "core:2".
  } else if (modifier == "hwtcpus") {
    cpu_ = Level::thread;
  } else if (std::ranges::count(always_so, modifier) == 0) {
    fail(Errc::arg, "unknown placement modifier {:?}: choose PE=N, HWTCPUS or OVERSUBSCRIBE", modifier);
  }
}

void Placement::cpu_set(std::string_view list) {
  std::ranges::copy(ranges_in(list), std::back_inserter(cpu_set_));
}

void Placement::pin(int rank, const std::string& cores) {
  const std::size_t colon = cores.find(':');
  const int package = colon == std::string::npos ? -1 : number(cores.substr(0, colon), "the package", 0);
  const std::string list = cores.substr(colon + 1);
  for (const std::array<int, 2>& range : list == "*" ? std::vector{every_core} : ranges_in(list)) {
    pins_.push_back({rank, package, range});
  }
}

std::optional<Cpus> Placement::pinned(const Machine& machine, int rank) const {
  const std::vector<Cpus>& packages = machine.objects(Level::package);
  Cpus chosen;
  for (const Pin& pin : pins_) {
    if (pin.rank == rank && pin.package >= std::ssize(packages)) {
      fail(Errc::arg, "rank {} is to run in package {}, but there are {}", rank, pin.package, packages.size());
    }
    if (pin.rank == rank) {
      const Cpus region = pin.package < 0 ? machine.objects(Level::node)[0] : packages[pin.package];
      chosen |= pin.cores == every_core ? region & machine.allowed()
                                        : pick(machine, machine.objects(cpu_, region), pin.cores);
    }
  }
  if (chosen.none() && !pins_.empty()) {
    fail(Errc::arg, "the rank file has no line for rank {}", rank);
  }
  return chosen.any() ? std::optional(chosen) : std::nullopt;
}

Cpus Placement::usable(const Machine& machine) const {
  Cpus chosen;
  for (const std::array<int, 2>& range : cpu_set_) {
    chosen |= pick(machine, machine.objects(cpu_), range);
  }
  return cpu_set_.empty() ? machine.allowed() : chosen;
}

int Placement::default_ranks(const Machine& machine, int quota) const {
  if (per_domain_ > 0) {
    const std::size_t domains = objects_in(machine, map_.value_or(Level::node), usable(machine)).size();
    return std::min<std::size_t>(per_domain_ * domains, INT_MAX);
  }
  return std::max(1, std::min<int>(machine.objects(cpu_, usable(machine)).size(), quota) / std::max(1, width_));
}

std::vector<Cpus> Placement::place(const Machine& machine, int ranks) const {
  Level map = map_.value_or(bind_.value_or(Level::node));
  if (width_ > 0 && map <= Level::core) {
    map = Level::node;
  }
  const std::vector<Cpus> domains = objects_in(machine, map, usable(machine));
  const std::vector<Seat> seats = deal(machine, domains, ranks);
  std::vector<Cpus> bindings;
  if (bind_ == Level::node) {
    bindings.assign(ranks, usable(machine));
  } else if (map == Level::node && !bind_ && width_ == 0) {
    bindings = share_evenly(machine, ranks);
  } else {
    for (const Seat& seat : seats) {
      bindings.push_back(bind(machine, domains[seat.domain], seat.turn));
    }
  }
  return rank_ ? renumber(machine, bindings, *rank_) : bindings;
}

// Every job spreads over all the cores, so two jobs never crowd one part of the machine while another stands idle.
std::vector<Cpus> Placement::share_evenly(const Machine& machine, int ranks) const {
  std::vector<Cpus> cpus = machine.objects(cpu_, usable(machine));
  if (ranks > cpus.size()) {
    cpus = machine.objects(Level::thread, usable(machine));
  }
  // Ranks that must share a CPU stay free to move, or two busy ones could be held together beside an idle CPU.
  std::vector<Cpus> bindings(ranks, usable(machine));
  for (std::size_t rank = 0; rank < ranks && ranks <= cpus.size(); ++rank) {
    bindings[rank] = unite(cpus, rank * cpus.size() / ranks, (rank + 1) * cpus.size() / ranks);
  }
  return bindings;
}

std::vector<Placement::Seat> Placement::deal(const Machine& machine, const std::vector<Cpus>& domains,
                                             int ranks) const {
  std::vector<Seat> seats;
  if (per_domain_ > 0) {
    if (ranks > per_domain_ * domains.size()) {
      fail(Errc::arg, "{} ranks do not fit: ppr:{} makes room for {}", ranks, per_domain_,
           per_domain_ * domains.size());
    }
    for (int rank = 0; rank < ranks; ++rank) {
      seats.push_back({rank / per_domain_, rank % per_domain_});
    }
    return seats;
  }
  // Domains differ in size under a mask. One that is full is passed over until all are.
  std::vector<int> room;
  room.reserve(domains.size());
  for (const Cpus& domain : domains) {
    room.push_back(std::max<int>(1, machine.objects(cpu_, domain).size() / std::max(1, width_)));
  }
  const int lap = std::ranges::max(room);
  std::vector<int> turns(domains.size());
  for (int round = 0; seats.size() < ranks; ++round) {
    for (int domain = 0; domain < domains.size() && seats.size() < ranks; ++domain) {
      if (round % lap < room[domain]) {
        seats.push_back({domain, turns[domain]++});
      }
    }
  }
  return seats;
}

Cpus Placement::bind(const Machine& machine, const Cpus& domain, int turn) const {
  Cpus cpus = domain;
  if (width_ > 0) {
    const bool threads = bind_ == Level::thread || map_ == Level::thread;
    const std::vector<Cpus> parts = machine.objects(threads ? Level::thread : cpu_, domain);
    if (width_ > parts.size()) {
      fail(Errc::arg, "a rank cannot have {} CPUs where there are {}", width_, parts.size());
    }
    const std::size_t first = static_cast<std::size_t>(turn) * width_;
    cpus = unite(parts, first, first + width_);
  } else if (bind_) {
    const std::vector<Cpus> parts = objects_in(machine, *bind_, domain);
    cpus = parts[turn % parts.size()];
  }
  // The level to bind to may be wider than the one that the ranks were mapped by.
  if (bind_) {
    for (const Cpus& object : objects_in(machine, *bind_, usable(machine))) {
      if ((object & cpus).any()) {
        cpus |= object;
      }
    }
  }
  return cpus;
}

}  // namespace skein::launcher
