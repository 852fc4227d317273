#pragma once

#include <string>

#include "attr/attributes.h"
#include "attr/errhandler.h"
#include "coll/coll.h"
#include "comm/hints.h"
#include "engine/context.h"
#include "p2p/buffered.h"
#include "p2p/partitioned.h"

namespace skein {

/// What every kind of virtual topology offers. It never changes, and duplicates of a communicator share it.
class Topology : public Counted {
 public:
  /// Numbered as in the standard ABI.
  enum class Kind { cartesian = 211, graph, distributed_graph };

  explicit Topology(Kind which) : kind(which) {}
  virtual coll::Neighbours neighbours() const = 0;

  const Kind kind;
};

/// A communicator: a context, and what a program can attach to it.
class Comm : public Object<Comm, engine::Context> {
 public:
  static constexpr Slot world_slot = 1;
  static constexpr Slot self_slot = 2;

  /// Where a new communicator lives, which all its members must agree on.
  struct Home {
    engine::Channel& channel;
    engine::ContextId id;
    /// Whether all members have several channels, for its children to take in turn.
    bool spreads = false;
  };

  Comm(const Home& home, Ref<Group> local, int own_rank, Ref<Group> remote, Ref<attr::Errhandler> handler)
      : Object(home.channel, home.id, std::move(local), own_rank, std::move(remote)),
        errhandler(std::move(handler)),
        spreads_(home.spreads) {}

  /// The home of the next child. Every member calls this once for each constructor, whether or not it joins the child.
  /// Successive children take different channels, as programs give one to each thread.
  Home next_home() {
    const std::uint64_t ordinal = ++children_;
    return {spreads_ ? engine().channel_after(channel(), ordinal) : channel(), id().derive(ordinal), spreads_};
  }

  /// The channel on which members can meet without agreeing on one first.
  engine::Channel& first_channel() const { return channel().joined() ? channel() : engine().channel(); }

  std::string name() const {
    const Locked locked(lock_);
    return name_;
  }
  void set_name(std::string_view name) {
    const Locked locked(lock_);
    name_ = name;
  }

  attr::HandlerCell errhandler;
  /// The window or file, if any, whose own communicator this is, and whose handler takes the errors of its requests.
  std::pair<attr::Owner, Slot> owner{};
  attr::Attributes attributes;
  Ref<const Topology> topology;
  Hints hints;
  p2p::SendBuffer send_buffer;
  p2p::Partitioned partitioned;

 private:
  mutable Lock lock_;
  std::string name_;
  std::uint64_t children_ = 0;
  bool spreads_;
};

}  // namespace skein
