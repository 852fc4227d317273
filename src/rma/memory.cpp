#include "rma/memory.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "boot/table.h"
#include "comm/exchange.h"

namespace skein::rma {
namespace {

Mapping map_private(std::size_t bytes, int protection) {
  void* data = ::mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) {
    fail(Errc::no_mem, "cannot have {} bytes for the window on this node: {}", bytes, std::strerror(errno));
  }
  return {data, bytes};
}

}  // namespace

NodeMemory::NodeMemory(Comm& comm, int first, int sharers, std::size_t bytes, std::size_t alignment) {
  const auto page = static_cast<std::size_t>(::getpagesize());
  const std::size_t slack = alignment > page ? alignment : 0;
  const engine::Channel& channel = comm.channel();
  const Descriptor* file = sharers > 1 ? channel.members().memory : nullptr;
  bytes_ = (bytes + page - 1) / page * page;
  if (file != nullptr && comm.rank() == first) {
    offset_ = channel.segment().reserve(bytes_);
    owned_file_ = file->get();
  }
  offset_ = comm::allgather(comm, offset_, true)[first];
  std::string reason;
  try {
    // Shared pages are not accounted for until they are touched, when it is too late to refuse. Asking for as much
    // private memory applies the system's policy and the process's limits, and leaves room to align.
    mapping_ = map_private(bytes_ + slack, PROT_READ | PROT_WRITE);
    data_ = mapping_.data() + (-reinterpret_cast<std::uintptr_t>(mapping_.data()) & (std::max(slack, page) - 1));
    if (file != nullptr) {
      if (comm.rank() == first) {
        boot::grow_memory(*file, offset_ + bytes_);
      }
      if (::mmap(data_, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file->get(), offset_) == MAP_FAILED) {
        fail_system("cannot map the window");
      }
    }
  } catch (const Error& error) {
    reason = error.what();
  }
  if (!comm::everyone(comm, reason.empty())) {
    fail(Errc::no_mem, "{}", reason.empty() ? "another rank cannot have its memory for the window" : reason);
  }
}

void NodeMemory::discard(Comm& comm) {
  mapping_ = {};
  comm::barrier(comm);  // Taking pages from under another process would interrupt its core.
  if (owned_file_ >= 0) {
    ::fallocate(owned_file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_, bytes_);
  }
}

}  // namespace skein::rma
