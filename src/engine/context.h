#pragma once

#include "base/object.h"
#include "engine/engine.h"
#include "group/group.h"

namespace skein::engine {

/// What tells one context from all others. Every member works it out alone, so most contexts cost no message.
struct ContextId {
  /// Ordinals for children that the members do not all make together, and so cannot count.
  enum Purpose : std::uint64_t { partitioned = std::uint64_t{1} << 63, subgroup, bridge, named, process };

  std::uint64_t value;

  /// The id of the child that `ordinal` and `salt` single out.
  ContextId derive(std::uint64_t ordinal, std::uint64_t salt = 0) const;
};

/// A space for messages among the members of a group, or between two groups. It is all that point-to-point and
/// collective operations know of a communicator.
class Context : public Counted {
 public:
  /// With no `remote` group, messages go to members of `local`. `rank` is this process's in `local`.
  Context(Channel& channel, ContextId id, Ref<Group> local, int rank, Ref<Group> remote = {});
  /// The same members as `model`, on the same channel.
  Context(const Context& model, ContextId id) : Context(*model.channel_, id, model.local_, model.rank_, model.peers_) {}
  ~Context() override;

  Channel& channel() const { return *channel_; }
  Engine& engine() const { return channel_->engine(); }
  ContextId id() const { return id_; }

  int rank() const { return rank_; }
  int size() const { return local_->size(); }
  bool inter() const { return peers_.get() != local_.get(); }
  Group& group() const { return *local_; }
  /// The group that ranks in sends and receives refer to.
  Group& peers() const { return *peers_; }
  /// The same two groups, as the channel numbers their processes.
  const Group& local_addresses() const { return *local_addresses_; }
  const Group& peer_addresses() const { return *peer_addresses_; }

  Matcher& matcher(bool collective = false) const { return queues_.matchers[collective ? collective_bit : 0]; }

  /// The transfers that go on with no request of the program's: freed and buffered ones.
  Tally orphans;

  /// The tag of the next collective. Members call collectives in one order, but start persistent ones in any.
  int next_tag(bool persistent) {
    constexpr std::uint32_t half = 1 << 30;
    return static_cast<int>(persistent ? half + persistent_collectives_++ % half : collectives_++ % half);
  }

  /// What collectives keep from one call to the next. Null until the first.
  Ref<Counted>& collective_state() { return collective_state_; }

 private:
  Ref<Channel> channel_;
  ContextId id_;
  Ref<Group> local_;
  Ref<Group> peers_;
  Ref<Group> local_addresses_;
  Ref<Group> peer_addresses_;
  Ref<Counted> collective_state_;
  Queues& queues_;
  int rank_;
  std::uint32_t collectives_ = 0;
  std::uint32_t persistent_collectives_ = 0;
};

}  // namespace skein::engine
