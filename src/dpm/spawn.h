#pragma once

#include "attr/info.h"
#include "dpm/self.h"

namespace skein::dpm {

/// One command of a spawn, as the root gives it.
struct Command {
  std::vector<std::string> words;
  int most_ranks;
  attr::Info::Pairs hints;
};

/// What a spawned program is told by its parents.
struct Birthright {
  std::int32_t program;  ///< `MPI_APPNUM`.
  Slot errhandler;
};

/// Starts a job, and joins it. `describe` runs on `root`. `codes` gets one for each process that was asked for, even
/// if the call fails, unless that is because `describe` did.
Ref<Comm> spawn(Self& self, Comm& parents, int root, const std::function<std::vector<Command>()>& describe,
                std::vector<Errc>& codes);

/// The other end, for all ranks of a job that was spawned.
std::pair<Ref<Comm>, Birthright> meet_parents(Self& self, Comm& world);

/// The largest number, up to `most`, in a list such as "1,4:16:4". Throws if there is none.
int largest_allowed(std::string_view list, int most);

}  // namespace skein::dpm
