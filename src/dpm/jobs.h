#pragma once

#include <algorithm>
#include <climits>
#include <memory>
#include <mutex>
#include <vector>

#include "base/error.h"

namespace skein::dpm {

/// Numbers the processes of other jobs, after those of this one. Groups hold these numbers, which mean nothing to any
/// other process and are never given out twice.
class Jobs {
 public:
  struct Job {
    std::uint64_t id;
    int first_process;
  };
  /// A job keeps its numbers while this is held, and for a good while after.
  using Hold = std::shared_ptr<const Job>;

  Jobs(std::uint64_t own_id, int own_size) : own_(std::make_shared<Job>(Job{own_id, 0})), next_(own_size) {}

  Hold hold(std::uint64_t id, int size) {
    const std::lock_guard locked(mutex_);
    const auto known = std::find_if(others_.begin(), others_.end(), [&](const Hold& job) { return job->id == id; });
    if (id == own_->id || known != others_.end()) {
      return id == own_->id ? own_ : *known;
    }
    if (size > INT_MAX - next_) {
      fail(Errc::other, "this process has met more than {} others", INT_MAX);
    }
    const auto idle = [](const Hold& job) { return job.use_count() == 1; };
    if (std::count_if(others_.begin(), others_.end(), idle) >= remembered) {
      others_.erase(std::find_if(others_.begin(), others_.end(), idle));
    }
    next_ += size;
    return others_.emplace_back(std::make_shared<Job>(Job{id, next_ - size}));
  }

 private:
  static constexpr int remembered = 64;

  std::mutex mutex_;
  Hold own_;
  std::vector<Hold> others_;
  int next_;
};

}  // namespace skein::dpm
