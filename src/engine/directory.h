#pragma once

#include <memory>
#include <vector>

#include "engine/matcher.h"
#include "group/group.h"

namespace skein::engine {

/// Set in the context of a collective's messages, which keeps them from the program's wildcards.
inline constexpr std::uint64_t collective_bit = 1;

/// The matchers of one context.
struct Queues {
  std::uint64_t id;
  /// The context's two groups, or null while it does not exist on this rank. Messages can arrive before it does.
  std::array<const Group*, 2> groups{};
  std::array<Matcher, 2> matchers;  // By `collective_bit`.
};

/// Finds the queues of the context that a message names.
class Directory {
 public:
  ~Directory();

  Matcher& matcher_of(std::uint64_t context) {
    const std::uint64_t id = context & ~collective_bit;
    if (last_ == nullptr || last_->id != id) [[unlikely]] {
      last_ = &find_or_add(id);
    }
    return last_->matchers[context & collective_bit];
  }

  /// Throws if the context is open already.
  Queues& open(std::uint64_t id, const Group& local, const Group& peers);
  void close(Queues& queues);

  /// The posted receives that need one of the peers that have `left`, and that the program cannot cancel, because it is
  /// waiting for them or they are a collective's. With `all`, every one.
  std::vector<Receive*> stranded(const std::vector<bool>& left, int own, bool all) const;
  /// Whether one context has all of these peers as members.
  bool has_context_of(const Group& peers) const;
  /// How much the posted receives depend on the process `peer`. It looks at every one.
  Need need_for(int peer) const;

 private:
  Queues& find_or_add(std::uint64_t id);

  FlatMap<std::unique_ptr<Queues>> queues_;
  Queues* last_ = nullptr;
};

}  // namespace skein::engine
