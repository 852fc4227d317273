#include "boot/table.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <cerrno>

#include "base/error.h"

namespace skein::boot {
namespace {

Mapping map(const Descriptor& memory, std::size_t bytes, int protection) {
  void* data = ::mmap(nullptr, bytes, protection, MAP_SHARED, memory.get(), 0);
  if (data == MAP_FAILED) {
    fail_system(text("cannot map {} bytes of shared memory", bytes));
  }
  return {data, bytes};
}

template <class Record>
void append(std::string& bytes, const Record& record) {
  bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
}

}  // namespace

Descriptor make_memory(const char* label) {
  Descriptor memory(::memfd_create(label, MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!memory || ::fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
    fail_system("cannot create shared memory");
  }
  return memory;
}

void grow_memory(const Descriptor& memory, std::size_t bytes) {
  // The limit applies to this memory too, and passing it would end the process with SIGXFSZ.
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) {
    fail(Errc::no_mem, "the job's shared memory spans {} bytes, but `ulimit -f` allows {}", bytes, limit.rlim_cur);
  }
  // The seal turns a request for less than there is into EPERM, so ranks that race here need no lock.
  if (::ftruncate(memory.get(), bytes) != 0 && errno != EPERM) {
    fail_system(text("cannot grow shared memory to {} bytes", bytes));
  }
}

Mapping map_memory(const Descriptor& memory, std::size_t bytes) {
  grow_memory(memory, bytes);
  return map(memory, bytes, PROT_READ | PROT_WRITE);
}

Descriptor Table::write(const Contents& contents) {
  std::vector<Program> programs = contents.programs;
  std::string bytes;
  append(bytes, Head{contents.facts, static_cast<int>(contents.places.size()), static_cast<int>(programs.size())});
  for (const Place& place : contents.places) {
    append(bytes, place);
  }
  programs.push_back({0, {contents.interface, contents.parent_port}});
  std::string entries;
  std::string words;
  for (const Program& program : programs) {
    const std::size_t offset = bytes.size() + programs.size() * sizeof(Entry) + words.size();
    append(entries, Entry{program.ranks, static_cast<int>(program.command.size()), static_cast<int>(offset)});
    for (const std::string& word : program.command) {
      words.append(word.c_str()).push_back('\0');
    }
  }
  bytes += entries + words;
  Descriptor memory = make_memory("skein-table");
  if (::write(memory.get(), bytes.data(), bytes.size()) != bytes.size()) {
    fail_system("cannot write the job table");
  }
  return memory;
}

Table::Table(const Descriptor& memory) : memory_(map(memory, ::lseek(memory.get(), 0, SEEK_END), PROT_READ)) {}

int Table::program_of(int rank) const {
  int index = 0;
  while (rank >= entry(index).ranks) {
    rank -= entry(index++).ranks;
  }
  return index;
}

Table::Program Table::program(int index) const {
  Program program{entry(index).ranks};
  const char* word = reinterpret_cast<const char*>(memory_.data()) + entry(index).offset;
  while (program.command.size() < entry(index).words) {
    word += program.command.emplace_back(word).size() + 1;
  }
  return program;
}

}  // namespace skein::boot
