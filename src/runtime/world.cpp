#include "runtime/world.h"

#include "comm/exchange.h"
#include "dpm/spawn.h"
#include "rma/window.h"

namespace skein::runtime {

void World::init(ThreadLevel level) {
  if (initialized()) {
    fail(Errc::other, "{}",
         finalized() ? "MPI cannot be initialized again after MPI_Finalize" : "MPI is initialized already");
  }
  Process& process = Process::open(level == ThreadLevel::multiple, level == ThreadLevel::multiple);
  const boot::Job& job = process.job();
  const bool spreads = level == ThreadLevel::multiple && process.engine().everyone_uses_threads();
  const auto predefine = [&](Slot slot, const char* name, int first, int size) {
    const Comm::Home home{process.engine().channel(), engine::ContextId{job.id()}.derive(slot), spreads};
    make_predefined<Comm>(slot, home, Group::range(first, size), job.rank() - first, Ref<Group>(),
                          &attr::Errhandler::builtin(attr::Errhandler::fatal))
        .set_name(name);
  };
  predefine(Comm::world_slot, "MPI_COMM_WORLD", 0, job.size());
  predefine(Comm::self_slot, "MPI_COMM_SELF", job.rank(), 1);
  level_ = level;
  main_thread_ = pthread_self();
  state_ = State::running;
  if (!job.parent_port().empty()) {
    meet_parents(process);
  }
}

void World::meet_parents(Process& process) {
  Comm& world = *Comm::find(Comm::world_slot);
  const auto [parents, birthright] = dpm::meet_parents(process.self(), world);
  parents->set_name("MPI_COMM_PARENT");
  parent_ = {parents->open_handle(), parents->id().value};
  process.program = birthright.program;
  process.universe_size = std::max(process.universe_size, world.size() + parents->peers().size());
  for (Comm* comm : {&world, Comm::find(Comm::self_slot), parents.get()}) {
    comm->errhandler.set(attr::Errhandler::find(birthright.errhandler));
  }
}

Slot World::parent() {
  const Comm* comm = Comm::find(parent_.first);
  return comm != nullptr && comm->id().value == parent_.second ? parent_.first : 0;
}

Ref<attr::Errhandler> World::handler_for_orphans() {
  const Comm* model = default_for_errors();
  return model != nullptr ? model->errhandler.get() : &attr::Errhandler::builtin(attr::Errhandler::fatal);
}

void World::finalize() {
  if (State running = State::running; !state_.compare_exchange_strong(running, State::finalizing)) {
    fail(Errc::other, "{}", initialized() ? "MPI_Finalize has been called already" : "MPI_Init has not been called");
  }
  // The other ranks are owed the barrier even if a delete function fails.
  std::exception_ptr failure;
  for (const Slot slot : {Comm::self_slot, Comm::world_slot}) {
    try {
      Comm::find(slot)->attributes.clear(slot);
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }
  rma::Window::see_out(nullptr);
  engine::Engine& engine = Process::current()->engine();
  // Once a peer has left, there is no telling whether a first message to it is lost or only late.
  engine.drain(false);
  // Whoever has passed this has received all that it will, so no rank leaves while another needs it.
  comm::barrier(*Comm::find(Comm::world_slot));
  engine.drain(true);
  Process::current()->close(false);
  state_ = State::finalized;
  if (failure) {
    std::rethrow_exception(failure);
  }
}

Comm* World::default_for_errors() {
  return Comm::find(self_has_handler_ ? Comm::self_slot : Comm::world_slot);
}

void World::handler_set_on(const Comm& comm) {
  if (comm.slot() == Comm::self_slot) {
    self_has_handler_ = true;
  }
}

}  // namespace skein::runtime
