#pragma once

#include "dpm/self.h"

namespace skein::dpm {

/// Makes an intercommunicator between `local` and another group, of any jobs. `open` runs on `leader`, and finds a way
/// to talk to the other group's. Whatever goes wrong, there or later, is thrown on every rank.
Ref<Comm> unite(Self& self, Comm& local, int leader, const std::function<comm::Swap()>& open);

/// Waits until nothing is pending on `comm`, and no member can be harmed by another's failure.
void part(Comm& comm);

}  // namespace skein::dpm
