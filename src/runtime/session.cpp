#include "runtime/session.h"

#include <strings.h>

#include <algorithm>

#include "rma/window.h"

namespace skein::runtime {
namespace {

bool asks_for_threads(const attr::Info& hints) {
  constexpr std::array thread_levels = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED",
                                        "MPI_THREAD_MULTIPLE"};
  const std::string asked = hints.get("thread_level").value_or(thread_levels.front());
  if (std::none_of(thread_levels.begin(), thread_levels.end(),
                   [&](const char* level) { return same_but_for_case(level, asked); })) {
    fail(Errc::info_value, "thread_level is \"{}\", but must name a level from {} to {}", asked, thread_levels.front(),
         thread_levels.back());
  }
  return same_but_for_case(thread_levels.back(), asked);
}

}  // namespace

bool same_but_for_case(std::string_view first, std::string_view second) {
  return first.size() == second.size() && strncasecmp(first.data(), second.data(), first.size()) == 0;
}

Session::Session(Ref<attr::Errhandler> handler, const attr::Info& hints)
    : errhandler(std::move(handler)), process_(Process::open(true, asks_for_threads(hints))) {}

void Session::finalize() {
  rma::Window::see_out(this);
  send_buffer.detach(process_.engine());
  process_.close(true);
}

Ref<Group> Session::group_of(std::string_view process_set) {
  if (same_but_for_case(process_set, process_sets[0])) {
    return Group::range(0, process_.job().size(), this);
  }
  if (same_but_for_case(process_set, process_sets[1])) {
    return Group::range(process_.job().rank(), 1, this);
  }
  fail(Errc::arg, "there is no process set \"{}\"; there are {} and {}", process_set, process_sets[0], process_sets[1]);
}

Ref<attr::Info> Session::describe() {
  return make<attr::Info>(
      attr::Info::Pairs{{"thread_level", "MPI_THREAD_MULTIPLE"}, {"mpi_memory_alloc_kinds", memory_kinds}});
}

p2p::SendBuffer& send_buffer_of(engine::Context& comm) {
  p2p::SendBuffer& own = static_cast<Comm&>(comm).send_buffer;
  auto* session = static_cast<Session*>(comm.group().session());
  if (own.attached()) {
    return own;
  }
  return session != nullptr && session->send_buffer.attached() ? session->send_buffer : Process::current()->send_buffer;
}

}  // namespace skein::runtime
