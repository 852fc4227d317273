#pragma once

#include <pthread.h>

#include "runtime/process.h"

namespace skein::runtime {

/// The world model: `MPI_Init`, `MPI_Finalize` and the two predefined communicators. It can be used once.
class World {
 public:
  static void init(ThreadLevel level);
  static void finalize();

  static bool initialized() { return state_ != State::fresh; }
  static bool finalized() { return state_ == State::finalized; }

  static ThreadLevel thread_level() { return level_; }
  static bool on_main_thread() { return pthread_equal(pthread_self(), main_thread_) != 0; }

  /// The slot of the intercommunicator to the job that spawned this one. Zero if there is none, or no longer.
  static Slot parent();

  /// The handler for a communicator that has no parent to take one from.
  static Ref<attr::Errhandler> handler_for_orphans();
  /// The communicator whose handler takes errors that belong to no other, if there is one yet.
  static Comm* default_for_errors();
  /// Notes that the program has chosen a handler for `comm`.
  static void handler_set_on(const Comm& comm);

 private:
  static void meet_parents(Process& process);

  enum class State { fresh, running, finalizing, finalized };

  static inline std::atomic<State> state_ = State::fresh;
  static inline std::atomic<bool> self_has_handler_ = false;
  static inline ThreadLevel level_ = ThreadLevel::single;
  static inline std::pair<Slot, std::uint64_t> parent_;  // With its id, since slots are reused.
  static inline pthread_t main_thread_;
};

}  // namespace skein::runtime
