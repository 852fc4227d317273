#pragma once

#include <memory>

#include "base/flat_map.h"
#include "engine/transfer.h"

namespace skein::engine {

/// The posted receives and unexpected messages of one context, matched in the standard's order in constant time.
///
/// Both are plain lists, which is fastest while matches lie near the front. A search that passes `short_scan` entries
/// builds hash indexes on (source, tag), in which a wildcard is one more value.
class Matcher {
 public:
  /// Removes the earliest posted receive that takes this envelope, if there is one.
  Receive* take_receive(int source, int tag) {
    Receive* first = recent_.front();
    if (first != nullptr && indexed_receives_ == 0 && accepts(first->source, first->tag, source, tag)) [[likely]] {
      recent_.pop_front();
      return first;
    }
    Receive* found = find_receive(source, tag);
    if (found != nullptr) {
      withdraw(*found);
    }
    return found;
  }
  /// The same, but it stays.
  Receive* find_receive(int source, int tag);

  void post(Receive& receive) {
    receive.order = 0;
    recent_.push_back(receive);
  }
  void withdraw(Receive& receive);
  bool has_receives() const { return !recent_.empty() || indexed_receives_ > 0; }
  template <class Visit>
  void for_each_receive(Visit visit) const {
    const auto along = [&](const Chain<Receive>& chain) {
      for (Receive* next = chain.front(); next != nullptr; next = Chain<Receive>::after(*next)) {
        visit(*next);
      }
    };
    along(recent_);
    if (indexed_receives_ > 0) {
      indexes_->receives.for_each(along);
    }
  }

  /// The earliest unexpected message that a receive with these arguments would take.
  Arrival* find_arrival(int source, int tag) { return arrived_.empty() ? nullptr : search_arrivals(source, tag); }
  /// The unexpected message that `peer` offered under `token`.
  Arrival* find_offer(int peer, std::uint32_t token);
  void add(Arrival& arrival);
  void remove(Arrival& arrival);
  /// Frees the arrivals, which the receiver has allocated.
  void clear();
  bool has_arrivals() const { return !arrived_.empty(); }

 private:
  static constexpr int short_scan = 8;

  /// Which of source and tag are wildcards. For arrivals it is also the hook of that index; the list has `both`.
  enum Pattern : unsigned { exact, wild_source, wild_tag, both };

  struct Indexes {
    FlatMap<Chain<Receive>> receives;
    std::array<std::size_t, 4> receives_by_pattern{};
    std::uint64_t last_order = 0;
    /// Each holds every arrival, or none.
    std::array<FlatMap<Chain<Arrival>>, 3> arrivals;
    /// By sender and token: every offered arrival, or none.
    FlatMap<Arrival*> offers;
  };

  static bool accepts(int wanted_source, int wanted_tag, int source, int tag) {
    return (wanted_source == source || wanted_source == any_source) && (wanted_tag == tag || wanted_tag == any_tag);
  }
  static unsigned pattern_of(int source, int tag);
  static std::uint64_t key(int source, int tag, unsigned pattern = exact);

  Indexes& indexes();
  Receive* earliest_indexed(int source, int tag) const;
  Arrival* search_arrivals(int source, int tag);
  void index(Arrival& arrival, unsigned pattern);

  Chain<Receive> recent_;  // Each was posted after all that are indexed.
  std::size_t indexed_receives_ = 0;
  Chain<Arrival> arrived_;
  std::unique_ptr<Indexes> indexes_;
};

}  // namespace skein::engine
