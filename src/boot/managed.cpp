#include "boot/managed.h"

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <map>

#include "base/error.h"
#include "boot/host.h"
#include "boot/line.h"
#include "boot/meeting.h"
#include "boot/table.h"
#include "boot/wire.h"

namespace skein::boot {
namespace {

/// A manager cannot be joined twice, and another MPI session may start, so it is left only at exit.
constinit struct {
  Manager* manager = nullptr;
  pid_t process = 0;
  bool active = true;
  bool exiting = false;
} membership;

/// What rank 0 decides.
struct Charter {
  std::uint64_t id = 0;
  std::uint64_t secret = 0;
  Invitation invitation;

  auto fields() { return std::tie(id, secret, invitation); }
};

/// What holds for all the nodes.
struct Finding {
  Networks networks;
  bool crowded;
};

void await(int descriptor) {
  pollfd query{descriptor, POLLIN};
  ::poll(&query, 1, -1);
}

/// Whether no other process, such as the one that started this one, has the name. It is kept until exit.
bool claim(const std::string& name) {
  const SocketAddress address =
      SocketAddress::abstract(text("skein-{}-{:x}", ::geteuid(), std::hash<std::string>()(name)));
  return ::bind(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), address.get(), address.length) == 0 ||
         errno != EADDRINUSE;
}

std::unique_ptr<Manager> connect_to_manager() {
  // A batch script has none of these: Slurm sets the step's size only for the tasks of `srun`.
  for (const std::string_view name :
       {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "PMIX_RANK", "PMI_RANK", "PMI_ID"}) {
    const std::string value = variable(name.data());
    if (value.empty()) {
      continue;
    }
    if (value == "1" && (name.ends_with("SIZE") || name.ends_with("TASKS"))) {
      break;
    }
    if (const std::optional<int> descriptor = to_integer(variable("PMI_FD"))) {
      return Manager::pmi(*descriptor);
    }
    if (const std::string job = variable("PMIX_NAMESPACE"); !job.empty()) {
      return claim(job + ' ' + variable("PMIX_RANK")) ? Manager::pmix() : nullptr;
    }
    fail(Errc::other,
         "another launcher started this job ({} is {}) and offers no PMI; use Skein's mpirun, or srun with "
         "--mpi=pmix or --mpi=pmi2",
         name, value);
  }
  return nullptr;
}

/// Takes the calls of the node's other ranks, and adds the CPUs that they may use.
std::vector<Line> gather_neighbours(const Listener& listener, std::size_t count, CpuMask& cpus) {
  std::vector<Line> lines;
  while (lines.size() < count) {
    await(listener.descriptor());
    if (std::optional<Line> line = listener.answer()) {
      cpus |= decoded<CpuMask>(line->receive().value_or(Message{}).text);
      lines.push_back(std::move(*line));
    }
  }
  return lines;
}

Finding hear_nodes(Reception& reception, std::size_t count, bool crowded) {
  std::vector<Networks> reached;
  while (reached.size() < count) {
    await(reception.descriptor());
    for (const Reception::Guest& guest : reception.admit()) {
      reached.push_back(guest.word / 2);
      crowded = crowded || guest.word % 2 != 0;
    }
  }
  const Networks common = common_networks(reached);
  if (common == 0 && Settings::from_environment().interface.empty()) {
    fail(Errc::other, "the job's nodes reach this one on no common network: {}", no_common_network);
  }
  return {common, crowded};
}

/// The part of a node's first rank. `table` has the places.
std::array<Descriptor, 2> lead_node(Manager& manager, Table::Contents table, std::size_t nodes) {
  const Listener listener;
  manager.put("node", listener.address());
  std::optional<Reception> reception;
  Charter charter{random_id(), random_id()};
  if (manager.rank == 0 && nodes > 1) {
    charter.invitation = reception.emplace(Settings::from_environment()).invitation();
    manager.put("charter", encoded(charter));
  }
  manager.fence();

  const std::size_t ranks = std::ranges::count(manager.nodes, manager.nodes[manager.rank]);
  CpuMask mask = cpu_mask();
  const std::vector<Line> neighbours = gather_neighbours(listener, ranks - 1, mask);
  const int cpus = usable_cpus(mask);
  Finding finding{0, ranks > cpus};
  if (reception) {
    finding = hear_nodes(*reception, nodes - 1, finding.crowded);
    manager.put("finding", encoded(finding));
    manager.fence();
    table.interface = address_on(finding.networks, charter.invitation.addresses);
  } else if (nodes > 1) {
    charter = decoded<Charter>(manager.get(0, "charter"));
    Visit visit(charter.invitation);
    visit.enter(2 * visit.reached() + (finding.crowded ? 1 : 0));
    manager.fence();
    finding = decoded<Finding>(manager.get(0, "finding"));
    table.interface = address_on(finding.networks, visit.addresses());
  }

  table.facts = {charter.id, charter.secret, cpus, static_cast<int>(finding.crowded),
                 static_cast<int>(manager.nodes.size())};
  std::array memories = {Table::write(table), make_memory("skein")};
  for (const Line& line : neighbours) {
    line.send(Message::Kind::grant, 0, {}, std::array{memories[0].get(), memories[1].get()});
  }
  return memories;
}

}  // namespace

Manager* find_manager() {
  if (membership.manager == nullptr && (membership.manager = connect_to_manager().release()) != nullptr) {
    membership.process = ::getpid();
    std::atexit([] {
      membership.exiting = true;  // MPI_Finalize may yet come, from a destructor.
      set_active(membership.active);
    });
  }
  return membership.manager;
}

void set_active(bool active) {
  membership.active = active;
  if (!active && membership.exiting && std::exchange(membership.process, 0) == ::getpid()) {
    membership.manager->finalize();
  }
}

std::array<Descriptor, 2> assemble_job(Manager& manager) {
  Table::Contents table{.programs = {{static_cast<int>(manager.nodes.size())}}};
  std::map<int, int> numbers;
  for (const int node : manager.nodes) {
    table.places.push_back({numbers.emplace(node, numbers.size()).first->second});
  }
  const int leader = std::ranges::find(manager.nodes, manager.nodes[manager.rank]) - manager.nodes.begin();
  if (leader == manager.rank) {
    return lead_node(manager, std::move(table), numbers.size());
  }
  manager.fence();
  const Line line = Line::call(manager.get(leader, "node"));
  line.send(Message::Kind::claim, manager.rank, encoded(cpu_mask()));
  if (numbers.size() > 1) {
    manager.fence();
  }
  std::optional<Message> grant = line.receive();
  if (!grant || grant->descriptors.size() != 2) {
    fail(Errc::other, "rank {} has not passed on this node's shared memory", leader);
  }
  return {std::move(grant->descriptors[0]), std::move(grant->descriptors[1])};
}

}  // namespace skein::boot
