#pragma once

#include "coll/run.h"

namespace skein::coll {

/// The ranks among which an algorithm runs, as one of them sees it. It is small, and passed by value.
///
/// All teams of one collective share its tag. Two ranks go through the teams that they share in the same order, so
/// their messages still match.
class Team {
 public:
  /// The ranks that the context's messages go to: for an intercommunicator, the other group.
  explicit Team(Run& run) : Team(run, run.layout()) {
    if (run.context().inter()) {
      members_ = &run.context().peer_addresses();
      size = members_->size();
      layout_ = nullptr;
    }
  }

  /// This side of an intercommunicator.
  Team local() const { return {*run_, run_->layout()}; }
  bool inter() const { return members_ == &run_->context().peer_addresses() && run_->context().inter(); }

  /// Whether the members take turns on the cores.
  bool crowded() const { return size > 2 && run_->context().channel().members().crowded; }

  /// Where the members run, or null if that is to be ignored.
  const Layout* layout() const { return layout_; }
  /// The parts of a team that is divided.
  Team inner() const { return {*run_, *layout_->inner}; }
  bool leads() const { return layout_->leaders != nullptr; }
  Team leaders() const { return {*run_, *layout_->leaders}; }
  /// The same ranks, for which every collective will pass plain messages.
  Team flat() const {
    Team same = *this;
    same.layout_ = nullptr;
    return same;
  }

  int rank;
  int size;

  /// The ranks `distance` away round a ring, for a distance up to `size`.
  int ahead(int distance) const { return rank + distance - (rank + distance >= size ? size : 0); }
  int behind(int distance) const { return ahead(size - distance); }

  Run& run() const { return *run_; }
  Run::Round round() const { return {*run_}; }
  Buffer scratch(std::size_t bytes) const { return {run_->allocate(bytes), bytes}; }
  void* scratch(const Reduction& reduction) const { return run_->allocate(reduction); }

  bool send(int to, const Buffer& buffer = {}) const { return run_->send(members_->process(to), buffer); }
  void receive(int from, const Buffer& buffer = {}, std::size_t* length = nullptr) const {
    run_->receive(members_->process(from), buffer, length);
  }
  void copy(const Buffer& from, const Buffer& to) const { run_->copy(from, to); }

  /// Receives elements, and combines them with `local` into `out`. `local_first` is whether `local` stands for the
  /// lower ranks. `out_is_free` is false if a send of this round may still be reading `out`.
  void fold(int from, const Reduction& reduction, const void* local, void* out, bool local_first,
            bool out_is_free = true) const {
    run_->fold(members_->process(from), reduction, local, out, local_first, out_is_free);
  }

  /// Whether `member` has raised `word` to `least`. If not, the round lasts until it has.
  bool look_out(int member, const std::atomic<std::uint64_t>& word, std::uint64_t least, std::size_t reach = 0) const {
    engine::Lookout lookout{&word, least, reach};
    if (lookout.over()) {
      return true;
    }
    lookout.peer = members_->process(member);
    run_->look_out(lookout);
    return false;
  }
  /// Counts bytes read from a member's board.
  void note_read(int member, std::size_t bytes) const {
    if (run_->ledger != nullptr) [[unlikely]] {
      run_->note(Entry::read, members_->process(member), bytes);
    }
  }

 private:
  Team(Run& run, const Layout& layout)
      : rank(layout.rank), size(layout.members->size()), run_(&run), members_(layout.members.get()), layout_(&layout) {}

  Run* run_;
  const Group* members_;
  const Layout* layout_;
};

}  // namespace skein::coll
