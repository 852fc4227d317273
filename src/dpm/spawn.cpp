#include "dpm/spawn.h"

#include <strings.h>

#include "dpm/talks.h"
#include "dpm/unite.h"

namespace skein::dpm {
namespace {

Slot errhandler_named(const std::string& name) {
  using attr::Errhandler;
  for (const auto& [known, slot] : {std::pair{"mpi_errors_are_fatal", Errhandler::fatal},
                                    {"mpi_errors_abort", Errhandler::aborts},
                                    {"mpi_errors_return", Errhandler::returns}}) {
    if (strcasecmp(name.c_str(), known) == 0) {
      return slot;
    }
  }
  fail(Errc::info_value, "mpi_initial_errhandler is {:?}, which names no predefined handler", name);
}

/// The job that the root's commands and hints ask for.
struct Plan {
  void add(const Command& command, int index, std::vector<Errc>& codes) {
    boot::Spawn::Program program{.ranks = command.most_ranks, .command = command.words};
    Birthright birthright{index, attr::Errhandler::fatal};
    for (const auto& [key, value] : command.hints) {
      if (key == "wdir") {
        program.directory = value;
      } else if (key == "path") {
        program.path = value;
      } else if (key == "host" || key == "hosts" || key == "add-host") {
        program.hosts = value;
      } else if (key == "file" || key == "hostfile" || key == "add-hostfile") {
        program.host_file = value;
      } else if (key == "env") {
        program.environment = split(value, '\n');
        std::erase(program.environment, "");
      } else if (key == "soft") {
        program.ranks = largest_allowed(value, command.most_ranks);
      } else if (key == "appnum" && !to_integer(value)) {
        fail(Errc::info_value, "appnum is {:?}, but must be a whole number", value);
      } else if (key == "appnum") {
        birthright.program = to_integer(value).value_or(index);
      } else if (key == "mpi_initial_errhandler") {
        birthright.errhandler = errhandler_named(value);
      }
    }
    codes.insert(codes.end(), program.ranks, Errc::success);
    codes.insert(codes.end(), command.most_ranks - program.ranks, Errc::spawn);
    elsewhere = elsewhere || !program.hosts.empty() || !program.host_file.empty();
    if (program.ranks > 0) {
      job.programs.push_back(std::move(program));
      birthrights.push_back(birthright);
    }
  }

  boot::Spawn job;
  std::vector<Birthright> birthrights;  // By program.
  bool elsewhere = false;
};

comm::Swap launch(Self& self, const engine::Channel& home, Plan& plan) {
  Port port(self.engine.settings(), plan.elsewhere ? Port::Reach::network : Port::Reach::machine);
  plan.job.parent_port = port.name();
  const Descriptor ending = self.job.spawn(plan.job);
  Descriptor socket = port.accept(home, never, ending.get());
  if (!socket) {
    std::string reason(1000, '\0');
    reason.resize(std::max<ssize_t>(::read(ending.get(), reason.data(), reason.size()), 0));
    fail(Errc::spawn, "{}", reason.empty() ? "the new job has ended" : reason.substr(0, reason.find('\n')));
  }
  comm::Swap swap = self.talk_over(std::move(socket));
  const std::size_t count = plan.birthrights.size();
  swap(bytes_of(&count), {});
  swap(bytes_of(plan.birthrights.data(), count), {});
  return swap;
}

}  // namespace

int largest_allowed(std::string_view list, int most) {
  std::int64_t largest = -1;
  for (const std::string& item : split(list, ',')) {
    std::vector<std::int64_t> numbers;
    for (const std::string& digits : split(item, ':')) {
      numbers.push_back(std::optional<std::int64_t>(to_integer(trimmed(digits))).value_or(INT64_MIN));
    }
    const std::int64_t step = numbers.size() == 3 ? numbers[2] : 1;
    if (numbers.size() > 3 || step == 0 || std::count(numbers.begin(), numbers.end(), INT64_MIN) > 0) {
      fail(Errc::info_value, "soft is {:?}, but must be a list such as 1,2:8:2", list);
    }
    const std::int64_t first = numbers[0];
    const std::int64_t last = numbers[numbers.size() > 1 ? 1 : 0];
    const auto [low, high] = step > 0 ? std::pair(first, last) : std::pair(last, first);
    const std::int64_t top = std::min<std::int64_t>(high, most);
    const std::int64_t best = top - ((top - first) % step + std::abs(step)) % std::abs(step);
    largest = best >= low ? std::max(largest, best) : largest;
  }
  if (largest < 0) {
    fail(Errc::spawn, "soft is {:?}, which allows no number of processes up to {}", list, most);
  }
  return static_cast<int>(largest);
}

Ref<Comm> spawn(Self& self, Comm& parents, int root, const std::function<std::vector<Command>()>& describe,
                std::vector<Errc>& codes) {
  constexpr std::int64_t most_processes = 1 << 24;
  Plan plan;
  std::vector<Errc> planned;
  at_root(parents, root, [&] {
    int index = 0;
    for (const Command& command : describe()) {
      if (std::ssize(planned) + command.most_ranks > most_processes) {
        fail(Errc::spawn, "more than {} processes are asked for", most_processes);
      }
      plan.add(command, index++, planned);
    }
    if (plan.job.programs.empty()) {
      fail(planned.empty() ? Errc::arg : Errc::spawn, "no process is to be started");
    }
  });
  std::size_t count = planned.size();
  comm::bcast(parents, &count, 1, root);
  planned.resize(count);
  comm::bcast(parents, planned.data(), count, root);
  codes.assign(count, Errc::spawn);
  try {
    Ref<Comm> children = unite(self, parents, root, [&] { return launch(self, parents.channel(), plan); });
    codes = planned;
    return children;
  } catch (const Error& error) {
    fail(Errc::spawn, "{}", error.what());
  }
}

std::pair<Ref<Comm>, Birthright> meet_parents(Self& self, Comm& world) {
  std::size_t count = 0;
  std::vector<Birthright> birthrights;
  Ref<Comm> parents = unite(self, world, 0, [&] {
    comm::Swap swap = self.talk_over(Port::call(world.channel(), self.job.parent_port(), never));
    swap({}, bytes_of(&count));
    birthrights.resize(count);
    swap({}, bytes_of(birthrights.data(), count));
    return swap;
  });
  comm::bcast(world, &count, 1, 0);
  birthrights.resize(count);
  comm::bcast(world, birthrights.data(), count, 0);
  return {parents, birthrights.at(self.job.program())};
}

}  // namespace skein::dpm
