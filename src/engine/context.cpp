#include "engine/context.h"

namespace skein::engine {
namespace {

/// The finaliser of SplitMix64: every bit of the result depends on every bit of `x`.
std::uint64_t mix(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

}  // namespace

ContextId ContextId::derive(std::uint64_t ordinal, std::uint64_t salt) const {
  const std::uint64_t id = mix(mix(mix(value) + ordinal) + salt) & ~collective_bit;
  return {id != 0 ? id : 2};
}

Context::Context(Channel& channel, ContextId id, Ref<Group> local, int rank, Ref<Group> remote)
    : channel_(&channel),
      id_(id),
      local_(std::move(local)),
      peers_(remote ? std::move(remote) : local_),
      local_addresses_(channel.peers_of(*local_)),
      peer_addresses_(inter() ? channel.peers_of(*peers_) : local_addresses_),
      queues_(channel.open(id.value, *local_addresses_, *peer_addresses_)),
      rank_(rank) {}

Context::~Context() {
  channel_->close(queues_);
}

}  // namespace skein::engine
