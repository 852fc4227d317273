#include "base/lock.h"

#include <sched.h>

#include "base/cpu.h"

namespace skein {

void Lock::wait() {
  for (int attempt = 0; held_.load(std::memory_order_relaxed) || !try_seize(); ++attempt) {
    if (attempt < 32) {
      cpu::relax();
    } else {
      sched_yield();  // The holder may need this core to finish.
    }
  }
}

}  // namespace skein
