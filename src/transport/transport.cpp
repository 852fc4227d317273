#include "transport/transport.h"

#include "datatype/datatype.h"

namespace skein::transport {

Transport::Transport(const Members& members, const Segment& segment, int channel, const Settings& settings)
    : shm_(segment, channel, members.neighbours(members.own), settings), crowded_(members.crowded) {
  if (members.span_nodes()) {
    positions_.assign(members.size(), -1);
    for (int peer = 0; peer < members.size(); ++peer) {
      if (members.shares_node(peer)) {
        positions_[peer] = static_cast<int>(neighbours_.size());
        neighbours_.push_back(peer);
      }
    }
    fabric_ = std::make_unique<Fabric>(members, settings, segment.presences()[positions_[members.own]].doorbell);
  }
}

/// The fragments are equal, so that a reply finds the same part of every chunk warm.
std::size_t Transport::fragment_length(int peer, const Buffer& message) const {
  // Ranks that share a core share its cache, which large chunks would overflow.
  std::size_t most = crowded_ && !remote(peer) ? Shm::medium_fragment : largest_fragment;
  // Packing is slower than copying, above all with a cache miss for each value, so it gains more from overlap.
  if (const Datatype* type = message.layout; type != nullptr && !remote(peer)) {
    const bool sparse = type->true_extent() / 8 >= type->size() && type->size() / 64 < type->map().layout().runs();
    most = std::min<std::size_t>(most, sparse ? 8192 : 16384);
  }
  const std::size_t fragments = std::max<std::size_t>((message.size + most - 1) / most, 1);
  return std::min((message.size / fragments + cpu::line) & ~(cpu::line - 1), most);
}

std::size_t Transport::head_start(int peer, std::size_t size, std::size_t fragment) const {
  // Over TCP, to wait for the answer would cost more than to copy this much twice.
  const bool whole = remote(peer) && fabric_->over_tcp() && size <= 3 * largest_fragment;
  return whole ? size : std::min(size, largest_fragment / fragment * fragment);
}

}  // namespace skein::transport
