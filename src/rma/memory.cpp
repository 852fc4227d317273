#include "rma/memory.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "boot/table.h"
#include "comm/exchange.h"

namespace skein::rma {
namespace {

Mapping map_private(std::size_t bytes) {
  void* data = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) {
    fail(Errc::no_mem, "cannot have {} bytes for the window on this node: {}", bytes, std::strerror(errno));
  }
  return {data, bytes};
}

}  // namespace

NodeMemory::NodeMemory(Comm& comm, int first, int sharers, std::size_t bytes, std::size_t alignment) {
  const auto page = static_cast<std::size_t>(::getpagesize());
  const std::size_t slack = alignment > page ? alignment : 0;
  const Descriptor* file = sharers > 1 ? comm.channel().members().memory : nullptr;
  bytes_ = (bytes + page - 1) / page * page;
  std::string reason;
  try {
    // Shared pages are not accounted for until they are touched, when it is too late to refuse. Asking for as much
    // private memory applies the system's policy and the process's limits, and leaves room to align.
    mapping_ = map_private(bytes_ + slack);
    data_ = mapping_.data() + (-reinterpret_cast<std::uintptr_t>(mapping_.data()) & (std::max(slack, page) - 1));
    if (file != nullptr && comm.rank() == first) {
      owned_ = comm.channel().take_range(bytes_);
      boot::grow_memory(*file, owned_ + bytes_);
    }
  } catch (const Error& error) {
    reason = error.what();
  }
  const std::uint64_t offset = comm::allgather(comm, owned_, true)[first];
  if (reason.empty() && file != nullptr &&
      ::mmap(data_, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file->get(), offset) == MAP_FAILED) {
    reason = text("cannot map the window: {}", std::strerror(errno));
  }
  if (!comm::everyone(comm, reason.empty())) {
    discard(comm);
    fail(Errc::no_mem, "{}", reason.empty() ? "another rank cannot have its memory for the window" : reason);
  }
}

void NodeMemory::discard(Comm& comm) {
  mapping_ = {};
  comm::barrier(comm);  // Taking pages from under another process would interrupt its core.
  constexpr int punch = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
  if (owned_ != 0 && ::fallocate(comm.channel().members().memory->get(), punch, owned_, bytes_) == 0) {
    comm.channel().give_range(owned_, bytes_);
  }
}

}  // namespace skein::rma
