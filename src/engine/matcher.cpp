#include "engine/matcher.h"

namespace skein::engine {
namespace {

template <class T>
void unindex(FlatMap<Chain<T>>& index, std::uint64_t key, T& item, std::size_t hook) {
  Chain<T>& chain = *index.find(key);
  chain.erase(item, hook);
  if (chain.empty()) {
    index.erase(key);
  }
}

std::uint64_t offer_key(int peer, std::uint32_t token) {
  return static_cast<std::uint64_t>(peer) << 32 | token;
}

}  // namespace

unsigned Matcher::pattern_of(int source, int tag) {
  return (source == any_source ? wild_source : exact) | (tag == any_tag ? wild_tag : exact);
}

std::uint64_t Matcher::key(int source, int tag, unsigned pattern) {
  const std::uint32_t high = static_cast<std::uint32_t>((pattern & wild_source) != 0 ? any_source : source) + 2;
  return std::uint64_t{high} << 32 | static_cast<std::uint32_t>((pattern & wild_tag) != 0 ? any_tag : tag);
}

Matcher::Indexes& Matcher::indexes() {
  if (indexes_ == nullptr) {
    indexes_ = std::make_unique<Indexes>();
  }
  return *indexes_;
}

Receive* Matcher::earliest_indexed(int source, int tag) const {
  Receive* earliest = nullptr;
  for (unsigned pattern = exact; indexed_receives_ > 0 && pattern <= both; ++pattern) {
    if (indexes_->receives_by_pattern[pattern] > 0) {
      const Chain<Receive>* chain = indexes_->receives.find(key(source, tag, pattern));
      if (chain != nullptr && (earliest == nullptr || chain->front()->order < earliest->order)) {
        earliest = chain->front();
      }
    }
  }
  return earliest;
}

Receive* Matcher::find_receive(int source, int tag) {
  Receive* found = earliest_indexed(source, tag);
  Receive* next = recent_.front();
  for (int scanned = 0; found == nullptr && next != nullptr && scanned < short_scan; ++scanned) {
    found = accepts(next->source, next->tag, source, tag) ? next : nullptr;
    next = Chain<Receive>::after(*next);
  }
  if (found == nullptr && next != nullptr) {
    Indexes& all = indexes();
    while (!recent_.empty()) {
      Receive& receive = recent_.pop_front();
      receive.order = ++all.last_order;
      all.receives[key(receive.source, receive.tag)].push_back(receive);
      ++all.receives_by_pattern[pattern_of(receive.source, receive.tag)];
      ++indexed_receives_;
    }
    found = earliest_indexed(source, tag);
  }
  return found;
}

void Matcher::withdraw(Receive& receive) {
  if (receive.order == 0) {
    recent_.erase(receive);
    return;
  }
  unindex(indexes_->receives, key(receive.source, receive.tag), receive, 0);
  --indexes_->receives_by_pattern[pattern_of(receive.source, receive.tag)];
  --indexed_receives_;
}

Arrival* Matcher::search_arrivals(int source, int tag) {
  const unsigned pattern = pattern_of(source, tag);
  if (pattern == both || indexes_ == nullptr || indexes_->arrivals[pattern].empty()) {
    Arrival* next = arrived_.front();
    for (int scanned = 0; scanned < short_scan; ++scanned) {
      if (next == nullptr || accepts(source, tag, next->source, next->tag)) {
        return next;
      }
      next = Chain<Arrival>::after(*next, both);
    }
    for (next = arrived_.front(); next != nullptr; next = Chain<Arrival>::after(*next, both)) {
      index(*next, pattern);
    }
  }
  const Chain<Arrival>* chain = indexes_->arrivals[pattern].find(key(source, tag));
  return chain != nullptr ? chain->front() : nullptr;
}

Arrival* Matcher::find_offer(int peer, std::uint32_t token) {
  FlatMap<Arrival*>& offers = indexes().offers;
  for (Arrival* next = offers.empty() ? arrived_.front() : nullptr; next != nullptr;
       next = Chain<Arrival>::after(*next, both)) {
    if (next->offered) {
      offers[offer_key(next->peer, next->offer().token)] = next;
    }
  }
  Arrival** found = offers.find(offer_key(peer, token));
  return found != nullptr ? *found : nullptr;
}

void Matcher::index(Arrival& arrival, unsigned pattern) {
  indexes().arrivals[pattern][key(arrival.source, arrival.tag, pattern)].push_back(arrival, pattern);
}

void Matcher::add(Arrival& arrival) {
  arrived_.push_back(arrival, both);
  if (arrival.offered && indexes_ != nullptr && !indexes_->offers.empty()) {
    indexes_->offers[offer_key(arrival.peer, arrival.offer().token)] = &arrival;
  }
  for (unsigned pattern = exact; indexes_ != nullptr && pattern < both; ++pattern) {
    if (!indexes_->arrivals[pattern].empty()) {
      index(arrival, pattern);
    }
  }
}

void Matcher::clear() {
  while (!arrived_.empty()) {
    Arrival& arrival = *arrived_.front();
    remove(arrival);
    ::operator delete(&arrival);
  }
}

void Matcher::remove(Arrival& arrival) {
  arrived_.erase(arrival, both);
  if (arrival.offered && indexes_ != nullptr && !indexes_->offers.empty()) {
    indexes_->offers.erase(offer_key(arrival.peer, arrival.offer().token));
  }
  for (unsigned pattern = exact; indexes_ != nullptr && pattern < both; ++pattern) {
    if (!indexes_->arrivals[pattern].empty()) {
      unindex(indexes_->arrivals[pattern], key(arrival.source, arrival.tag, pattern), arrival, pattern);
    }
  }
}

}  // namespace skein::engine
