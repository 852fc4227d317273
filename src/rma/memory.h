#pragma once

#include "base/posix.h"
#include "comm/comm.h"

namespace skein::rma {

/// Zeroed memory that the ranks of a communicator share within each node. It is a range of the file that holds
/// their channel's segment, so no descriptor changes hands and no file system limits it.
class NodeMemory {
 public:
  NodeMemory() = default;
  /// It is collective. `first` is the lowest of the `sharers` ranks on this node, which all ask for the same `bytes`.
  /// If any node cannot have its memory, all ranks throw.
  NodeMemory(Comm& comm, int first, int sharers, std::size_t bytes, std::size_t alignment);

  std::byte* data() const { return data_; }
  /// Gives the pages back. It is collective too.
  void discard(Comm& comm);

 private:
  Mapping mapping_;
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
  std::uint64_t owned_ = 0;  // The offset in the file, on the rank that has taken it.
};

}  // namespace skein::rma
