#pragma once

#include "coll/run.h"

namespace skein::coll {

/// The ranks among which an algorithm runs, as one of them sees it. It is small, and passed by value.
class Team {
 public:
  /// The ranks that the context's messages go to: for an intercommunicator, the other group.
  explicit Team(Run& run) : Team(run, run.context().peer_addresses(), run.context().rank(), 0) {}

  /// This side of an intercommunicator.
  Team local() const { return {*run_, run_->context().local_addresses(), rank, 1}; }
  bool inter() const { return stage_ == 0 && run_->context().inter(); }

  int rank;
  int size;

  /// The ranks `distance` away round a ring, for a distance up to `size`.
  int ahead(int distance) const { return rank + distance - (rank + distance >= size ? size : 0); }
  int behind(int distance) const { return ahead(size - distance); }

  Run& run() const { return *run_; }
  Run::Round round() const { return {*run_}; }
  Buffer scratch(std::size_t bytes) const { return {run_->allocate(bytes), bytes}; }
  void* scratch(const Reduction& reduction) const { return run_->allocate(reduction); }

  bool send(int to, const Buffer& buffer = {}) const { return run_->send(members_->process(to), name(rank), buffer); }
  void receive(int from, const Buffer& buffer = {}, std::size_t* length = nullptr) const {
    run_->receive(members_->process(from), name(from), buffer, length);
  }
  void copy(const Buffer& from, const Buffer& to) const { run_->copy(from, to); }

  /// Receives elements, and combines them with `local` into `out`. `local_first` is whether `local` stands for the
  /// lower ranks. `out_is_free` is false if a send of this round may still be reading `out`.
  void fold(int from, const Reduction& reduction, const void* local, void* out, bool local_first,
            bool out_is_free = true) const {
    run_->fold(members_->process(from), name(from), reduction, local, out, local_first, out_is_free);
  }

 private:
  Team(Run& run, const Group& members, int own_rank, int stage)
      : rank(own_rank), size(members.size()), run_(&run), members_(&members), stage_(stage) {}

  /// Teams of one collective share its tag, so each names its ranks differently.
  int name(int member) const { return stage_ << 28 | member; }

  Run* run_;
  const Group* members_;
  int stage_;
};

}  // namespace skein::coll
