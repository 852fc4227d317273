#pragma once

#include <bitset>

#include "attr/info.h"

namespace skein {

/// The kinds of memory that buffers may be in, as the `mpi_memory_alloc_kinds` info key lists them.
inline constexpr const char* memory_kinds = "mpi,system";

/// The alignment that `info` asks of new memory, and at least a cache line's.
std::size_t alignment_in(const attr::Info& info);

/// The standard's assertions about how a communicator will be used. They are recorded and reported; matching takes
/// constant time without them.
class Hints {
 public:
  /// Takes the assertions that `info` makes or withdraws, and ignores its other keys.
  void update(const attr::Info& info);
  attr::Info::Pairs describe() const;

 private:
  std::bitset<8> asserted_;
};

}  // namespace skein
