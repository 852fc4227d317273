#pragma once

#include <array>
#include <string_view>

#include "runtime/process.h"

namespace skein::runtime {

/// How the names of process sets, thread levels and hardware resources are compared.
bool same_but_for_case(std::string_view first, std::string_view second);

/// One of any number of uses of MPI, beside the world model or without it.
class Session : public Object<Session> {
 public:
  static constexpr std::array<std::string_view, 2> process_sets = {"mpi://WORLD", "mpi://SELF"};

  /// Every session supports threads, since a later one could ask for them while this one is in use.
  /// Throws if `hints` ask for a level of thread support that does not exist.
  Session(Ref<attr::Errhandler> handler, const attr::Info& hints);

  /// Waits until what this process has sent no longer needs it.
  void finalize();

  /// Throws unless `process_set` is one of `process_sets`.
  Ref<Group> group_of(std::string_view process_set);
  static Ref<attr::Info> describe();

  attr::HandlerCell errhandler;
  p2p::SendBuffer send_buffer;

 private:
  Process& process_;
};

/// The buffer for buffered sends on a communicator: its own, its session's or the process's, whichever is attached.
p2p::SendBuffer& send_buffer_of(engine::Context& comm);

}  // namespace skein::runtime
