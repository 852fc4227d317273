// Making and ending windows.

#include "rma/window.h"

#include "comm/construct.h"
#include "comm/exchange.h"

namespace skein::rma {
namespace {

/// What each rank asks for.
struct Wish {
  std::int64_t size;
  std::int64_t unit;
  std::uint64_t alignment;
  std::uint64_t apart;
};

/// The open windows that have servers, the oldest first.
constinit Lock serving_lock;
std::vector<Window*>& serving() {
  static auto& windows = *new std::vector<Window*>;
  return windows;
}

bool is_valid_hint(std::string_view key, const std::string& value) {
  if (key == "accumulate_ordering") {
    const std::vector<std::string> orders = split(value, ',');
    return value == "none" || std::all_of(orders.begin(), orders.end(), [](const std::string& order) {
             return order == "rar" || order == "raw" || order == "war" || order == "waw";
           });
  }
  return key == "accumulate_ops"               ? value == "same_op" || value == "same_op_no_op"
         : key == "mpi_accumulate_granularity" ? to_integer(value) >= 0
                                               : value == "true" || value == "false";
}

}  // namespace

Window::Window(Comm& parent, Flavour flavour, void* base, std::int64_t size, std::int64_t unit, const attr::Info& hints)
    : comm_(comm::clone(parent)),
      flavour_(flavour),
      targets_(parent.size()),
      hints_{{"no_locks", "false"},
             {"accumulate_ordering", "rar,raw,war,waw"},
             {"accumulate_ops", "same_op_no_op"},
             {"same_size", "false"},
             {"same_disp_unit", "false"},
             {"mpi_accumulate_granularity", "0"}} {
  lay_out(base, size, unit, hints);
  if (!std::all_of(targets_.begin(), targets_.end(), [](const Target& target) { return target.direct; })) {
    const Target& own = targets_[comm_->rank()];
    client_.emplace(*comm_);
    server_ =
        std::make_unique<Server>(*comm_, own.part.base, *own.guard, flavour == Flavour::dynamic ? &regions_ : nullptr);
  }
  set_hints(hints);
  if (server_ != nullptr) {
    const Locked locked(serving_lock);
    serving().push_back(this);
  }
}

void Window::lay_out(void* base, std::int64_t size, std::int64_t unit, const attr::Info& hints) {
  constexpr std::uint64_t page = 4096;
  constexpr std::uint64_t most_bytes = std::uint64_t{1} << 50;
  const bool allocates = flavour_ == Flavour::allocated || flavour_ == Flavour::shared;
  const Wish own{size, unit, alignment_in(hints), hints.get("alloc_shared_noncontig") == "true"};
  const std::vector<Wish> wishes = comm::allgather(*comm_, own, true);
  const bool apart = flavour_ != Flavour::shared ||
                     std::all_of(wishes.begin(), wishes.end(), [](const Wish& wish) { return wish.apart != 0; });
  if (flavour_ == Flavour::shared) {
    hints_.emplace_back("alloc_shared_noncontig", apart ? "true" : "false");
  }

  const auto node_of = [&](int rank) {
    return comm_->channel().members().places[comm_->local_addresses().process(rank)].node;
  };
  std::vector<int> neighbours;
  std::uint64_t alignment = page;
  for (int rank = 0; rank < this->size(); ++rank) {
    targets_[rank].part = {nullptr, wishes[rank].size, wishes[rank].unit};
    if (node_of(rank) == node_of(comm_->rank())) {
      neighbours.push_back(rank);
      alignment = std::max(alignment, allocates ? wishes[rank].alignment : 0);
    } else if (flavour_ == Flavour::shared) {
      fail(Errc::rma_shared, "ranks {} and {} share no memory", comm_->rank(), rank);
    }
  }

  // The guards come first, and then each neighbour's part.
  std::vector<std::uint64_t> starts;
  std::uint64_t end = neighbours.size() * sizeof(Guard);
  for (const int rank : allocates ? std::span(neighbours) : std::span<int>()) {
    const auto bytes = static_cast<std::uint64_t>(wishes[rank].size);
    const std::uint64_t step = std::max(wishes[rank].alignment, bytes >= page ? page : transport::apart);
    const std::uint64_t boundary = apart ? step : starts.empty() ? alignment : 1;
    starts.push_back((end + boundary - 1) / boundary * boundary);
    end = std::min(starts.back() + bytes, most_bytes);
  }
  memory_ = NodeMemory(*comm_, neighbours.front(), static_cast<int>(neighbours.size()), end, alignment);
  for (std::size_t index = 0; index < neighbours.size(); ++index) {
    Target& target = targets_[neighbours[index]];
    target.guard = guards_here_.emplace_back(reinterpret_cast<Guard*>(memory_.data()) + index);
    target.direct = allocates || neighbours[index] == comm_->rank();
    if (target.direct) {
      const bool nowhere = flavour_ == Flavour::shared && apart && target.part.size == 0;
      target.part.base = !allocates ? static_cast<std::byte*>(base)
                         : nowhere  ? nullptr
                                    : memory_.data() + starts[index];
    }
  }
}

void Window::require_no_epoch(bool but_for_fence) const {
  if (locked_all_ || locks_.add(0) > 0 || started_ || posted_ || (fence_ == Fence::used && !but_for_fence)) {
    fail(Errc::rma_sync, "an epoch on the window is still open");
  }
}

void Window::close() {
  comm::quiesce(*comm_);
  if (std::exchange(server_, nullptr) != nullptr) {
    const Locked locked(serving_lock);
    std::erase(serving(), this);
  }
  // A request may outlive the window, whose own handler it can then no longer call.
  const Ref<attr::Errhandler> handler = errhandler.get();
  comm_->errhandler.set(handler->predefined() ? handler : &attr::Errhandler::builtin(attr::Errhandler::returns));
  comm_->owner = {};
  if (std::exchange(has_agent_, false)) {
    comm_->engine().agent().dismiss();
  }
  memory_.discard(*comm_);
}

void Window::see_out(const Counted* session) {
  std::vector<Window*> windows;
  {
    const Locked locked(serving_lock);
    std::erase_if(serving(), [&](Window* window) {
      return window->comm_->group().session() == session && windows.emplace_back(window) != nullptr;
    });
  }
  for (const Window* window : windows) {
    try {
      comm::barrier(*window->comm_);
    } catch (const Error&) {  // A job that has died sends no more orders.
    }
  }
}

Regions& Window::regions() {
  if (flavour_ != Flavour::dynamic) {
    fail(Errc::rma_flavor, "the window is not dynamic");
  }
  return regions_;
}

void Window::set_hints(const attr::Info& hints) {
  for (auto& [key, value] : hints_) {
    if (const auto given = hints.get(key); given && is_valid_hint(key, *given) && key != "alloc_shared_noncontig") {
      value = *given;
    }
  }
  // An origin needs the agent too, to send the payload that a server is waiting for.
  const bool no_locks = std::count(hints_.begin(), hints_.end(), attr::Info::Pairs::value_type("no_locks", "true")) > 0;
  if (server_ != nullptr && !has_agent_ && !comm::everyone(*comm_, no_locks)) {
    has_agent_ = true;
    comm_->engine().agent().engage();
  }
}

attr::Info::Pairs Window::hints() const {
  attr::Info::Pairs pairs = hints_;
  pairs.emplace_back("mpi_memory_alloc_kinds", memory_kinds);
  return pairs;
}

void Window::fail_range(const Site& site) const {
  const Part& there = part(site.rank);
  fail(site.displacement < 0 ? Errc::disp : Errc::rma_range,
       "{} elements of extent {} at displacement {} (in units of {} bytes) lie outside the {} bytes of rank {}",
       site.count, site.type.extent(), site.displacement, there.unit, there.size, site.rank);
}

}  // namespace skein::rma
