#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/place.h"
#include "base/posix.h"

namespace skein::boot {

/// What all the ranks of a job know about it. A node holds one copy, in memory that its ranks map.
class Table {
 public:
  /// The ranks of each program follow those of the one before.
  struct Program {
    int ranks;
    std::vector<std::string> command;
  };

  /// `Job` explains each.
  struct Facts {
    std::uint64_t id;
    std::uint64_t secret;
    std::int32_t cpus;
    std::int32_t crowded;
    std::int32_t slots;
  };
  struct Contents {
    Facts facts;
    std::vector<Program> programs;
    std::vector<Place> places;
    std::string interface;
    std::string parent_port;
  };

  /// Writes a table into new memory.
  static Descriptor write(const Contents& contents);
  explicit Table(const Descriptor& memory);

  int size() const { return head().size; }
  const Facts& facts() const { return head().facts; }
  std::span<const Place> places() const {
    return {reinterpret_cast<const Place*>(memory_.data() + sizeof(Head)), static_cast<std::size_t>(size())};
  }
  std::string interface() const { return program(head().programs).command[0]; }
  std::string parent_port() const { return program(head().programs).command[1]; }
  int program_of(int rank) const;
  Program program(int index) const;

 private:
  // The memory holds a `Head`, a `Place` for each rank, an `Entry` for each program, and then the words of the
  // commands, each ending in a null. One more entry has the job's own texts as its words.
  struct Head {
    Facts facts;
    std::int32_t size;
    std::int32_t programs;
  };
  struct Entry {
    std::int32_t ranks;
    std::int32_t words;
    std::int32_t offset;
  };

  const Head& head() const { return *reinterpret_cast<const Head*>(memory_.data()); }
  const Entry& entry(int index) const { return reinterpret_cast<const Entry*>(places().data() + size())[index]; }

  Mapping memory_;
};

/// New, empty memory that processes can share. It has no name in any file system, and refuses to shrink.
Descriptor make_memory(const char* label);

/// Makes such memory at least `bytes` long.
void grow_memory(const Descriptor& memory, std::size_t bytes);
/// Maps the first `bytes` of such memory, which grows if it must.
Mapping map_memory(const Descriptor& memory, std::size_t bytes);

}  // namespace skein::boot
