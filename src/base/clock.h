#pragma once

#include <chrono>
#include <ctime>

namespace skein {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

inline timespec to_timespec(std::chrono::nanoseconds time) {
  return {.tv_sec = time / 1s, .tv_nsec = (time % 1s).count()};
}

}  // namespace skein
