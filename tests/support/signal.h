#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "support/messages.h"

namespace messages {

/// A counter that all ranks map, by which they signal one another without MPI.
class Signal {
 public:
  Signal() {
    std::string path = testing::TempDir() + "skein-signal-XXXXXX";
    int file = world_rank() == 0 ? mkstemp(path.data()) : -1;
    ok(MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, MPI_COMM_WORLD));
    file = world_rank() == 0 ? file : open(path.c_str(), O_RDWR);
    equal(ftruncate(file, sizeof *step_), 0);
    step_ = static_cast<std::atomic<int>*>(mmap(nullptr, sizeof *step_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    close(file);
    barrier();
    unlink(path.c_str());
  }
  ~Signal() { munmap(step_, sizeof *step_); }

  void raise() { ++*step_; }
  bool at(int step) const { return *step_ >= step; }
  /// Gives up after half a minute.
  bool reaches(int step) const {
    for (int nap = 0; nap < 100'000 && !at(step); ++nap) {
      usleep(300);
    }
    return at(step);
  }

 private:
  std::atomic<int>* step_;
};

}  // namespace messages
