#pragma once

// Collective buffering (del Rosario, Bordawekar and Choudhary, 1993). The file is cut into windows, which are dealt out
// to the aggregators in turn. Ranks exchange their pieces of a window with its aggregator, which alone accesses it.
// One window for each aggregator is a *sweep*; a rank works on one sweep at a time, and skips those it has no part in.

#include "io/file.h"

namespace skein::io {

/// What a rank tells all others of its part in a collective access.
struct Share {
  Range range;
  std::int64_t bytes = 0;
  std::int64_t pieces = 0;
  /// Where the rank finds the file to end, if it is reading.
  std::int64_t file_size = 0;
  /// Whether the part can be cut by offsets.
  bool divisible = true;
  /// Whether another will follow in the same call.
  bool more = false;

  static Share of(const File& file, Direction direction, std::int64_t position, std::int64_t length, bool more);
};

/// Unless a hint decides, that is so if the pieces are small, interleaved and not wanted by several ranks.
bool worth_two_phases(const File& file, Direction direction, std::span<const Share> shares);

struct Part {
  const File& file;
  Direction direction;
  std::int64_t position;
  Buffer data;
  std::span<const Share> shares;
};

/// Sets `moved` to how much of the data lies before the end of the file. A rank whose `outcome` is bad plays on.
coll::Task two_phase(coll::Team team, Part part, std::int64_t& moved, Outcome& outcome);

}  // namespace skein::io
