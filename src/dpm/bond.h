#pragma once

#include "dpm/jobs.h"
#include "dpm/lifelines.h"

namespace skein::dpm {

/// What a bond's channel stands on, and so must outlive.
struct Ground {
  std::vector<Jobs::Hold> jobs;
  std::vector<Place> places;
  transport::Members roll;
  std::unique_ptr<Descriptor> file;
  /// The segment of the members on this node, and how many those are.
  Mapping memory;
  int neighbours;
  Lifelines lifelines;
};

/// A channel among processes of several jobs, with shared memory and a fabric endpoint of its own. The communicator
/// that joined them lives on it, as does every one that is made from that, and it ends with the last of them.
class Bond final : private Ground, public engine::Channel {
 public:
  Bond(engine::Engine& engine, Ground ground, Ref<Group> processes)
      : Ground(std::move(ground)), Channel(engine, roll, {memory.data(), neighbours}, 0, std::move(processes)) {}

  void tend() override {
    std::unique_lock locked(lifelines_lock_);
    const std::vector<int> lost = lifelines.review();
    locked.unlock();
    for (const int peer : lost) {
      lose(peer);
    }
    Channel::tend();
  }

  void leave() override {
    const Locked locked(lifelines_lock_);
    lifelines.leave();
  }

 private:
  Lock lifelines_lock_;
};

}  // namespace skein::dpm
