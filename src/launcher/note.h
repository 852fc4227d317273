#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace skein::launcher {

/// What the launchers of a job's nodes tell each other. A daemon talks only to `mpirun`. The order of the
/// kinds matters.
struct Note {
  enum class Kind : std::int32_t {
    // Both ways. Whoever first hears one passes it on.
    fail,    ///< The job ends with status `value` and the message in `text`.
    cancel,  ///< Likewise, but spawned jobs end too, and nobody waits long for output.
    round,   ///< Some rank has begun the MPI program with the number `value`, counted from one.
    // From `mpirun`.
    signal,
    // From a daemon.
    late,    ///< As `fail`, but the job goes on.
    lookup,  ///< Asks for the card whose key is `value`.
    // From a daemon, and from `mpirun` in answer.
    card,
    gather,  ///< One node's `value`; the answer has all of them in `text`.
    idle,    ///< The ranks of one node have ended; the answer, that all have.
  };

  Kind kind;
  std::int64_t value = 0;
  std::string text;
};

using Tell = std::function<void(const Note&)>;

}  // namespace skein::launcher
