#pragma once

#include <cstdlib>

#include "base/text.h"
#include "sandbox.h"

namespace skein::launcher {

/// Scripts run on host a. `$API` is the program of the tests of the C interface.
class ThreeHosts : public Sandbox {
 protected:
  ThreeHosts() { ::setenv("API", BUILD_FOLDER "/tests/bin/api_standard", 1); }

  /// The hosts share their process ids, so this sees all of them.
  void TearDown() override {
    const auto left = [&] { return run("ps -eo stat,comm | grep -E '^[^Z].* (mpirun|launcher_rank|ssh|srun)$'").out; };
    EXPECT_TRUE(HasFailure() || eventually([&] { return left().empty(); })) << left();
  }
};

}  // namespace skein::launcher
