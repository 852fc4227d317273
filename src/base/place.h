#pragma once

#include <cstdint>

namespace skein {

/// Where a process runs. Processes of one node share a NUMA node or a last-level cache if they have the same number for
/// it; -1 stands for a process that is not bound within one.
struct Place {
  std::int32_t node = 0;
  std::int16_t numa = -1;
  std::int16_t cache = -1;
};

}  // namespace skein
