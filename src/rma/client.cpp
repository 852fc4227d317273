#include "rma/client.h"

namespace skein::rma {
namespace {

using Kind = Action::Kind;

/// Beyond this many errands, a call waits for half of them.
constexpr int most_errands = 4096;

void check(std::pair<Errc, int> failure) {
  if (failure.first == Errc::proc_aborted) {
    engine::fail_lost();
  } else if (failure.first != Errc::success) {
    fail_unattached(failure.second);
  }
}

/// What the request of a one-sided call reports.
struct Outcome final : engine::Operation {
  void start(engine::Request& request) override { request.channel().expect(request.join()); }
  void report(engine::Request& /*request*/, engine::Status& /*status*/) override { check(failure); }
  std::pair<Errc, int> failure{};
};

}  // namespace

void fail_unattached(int rank) {
  fail(Errc::rma_range, "an access to rank {} lies outside the memory that is attached there", rank);
}

Client::~Client() {
  const Locked locked(lock_);  // Another thread may be leaving `end`.
  while (!spares_.empty()) {
    delete &spares_.pop_front();
  }
}

Client::Errand& Client::begin_errand(int rank) {
  Errand& errand = spares_.empty() ? *new Errand{this} : spares_.pop_front();
  errand.rank = rank;
  errand.number = ++begun_;
  errand.join.note(engine::Join::awaited);
  errand.join.for_agent = true;
  errand.request = nullptr;
  routes_[rank].errands.push_back(errand);
  ++under_way_;
  return errand;
}

void Client::carry(Errand& errand, const Buffer& buffer, Tag tag) {
  if (const p2p::Outgoing message{buffer, errand.rank, tag}; !p2p::try_send(context_, message)) {
    context_.channel().start(errand.sends.emplace_back(p2p::address(context_, message)), errand.join);
  }
}

engine::Request* Client::send(int rank, Action action, const Buffer& origin, const Buffer& result, const Buffer& target,
                              bool request) {
  if (under_way_.load(std::memory_order_relaxed) > most_errands) [[unlikely]] {
    context_.engine().wait_until(context_.channel(), [&] { return under_way_ < most_errands / 2; });
  }
  const std::string_view encoded = target.layout != nullptr ? target.layout->portrait().layout : "";
  const std::size_t carried = action.carries(target.size);
  const bool whole = sizeof(Order) + sizeof(Order::Shape) + encoded.size() + carried <= Order::longest_message;
  const Order order{action, target.layout != nullptr, whole, reinterpret_cast<std::uintptr_t>(target.data),
                    target.size};

  std::array<std::byte, Order::longest_message> bytes;
  Buffer message{bytes.data(), 0};
  const auto append = [&](const Buffer& part) {
    part.read(0, message.data + message.size, part.size);
    message.size += part.size;
  };
  append(bytes_of(&order));
  if (target.layout != nullptr) {
    const Order::Shape shape{target.layout->extent(), encoded.size()};
    append(bytes_of(&shape));
    append(bytes_of(encoded.data(), whole ? encoded.size() : 0));
  }
  append(origin.slice(0, whole ? carried : 0));

  std::unique_lock locked(lock_);
  Route& route = routes_[rank];
  // Any reply shows that all before it is done, but only a confirmation tells of refusals.
  route.unconfirmed =
      !action.fetches || (route.unconfirmed && action.kind != Kind::flush && action.kind != Kind::unlock);
  if (!std::exchange(route.listed, true)) {
    in_use_.push_back(rank);
  }
  ++sent_[rank];
  const bool gone = p2p::try_send(context_, {message, rank, order_tag_});
  if (gone && whole && !action.fetches) {
    return nullptr;
  }

  Errand& errand = begin_errand(rank);
  const std::size_t stride = order.stride();
  const std::size_t pieces = (target.size + stride - 1) / stride;
  errand.types = {origin.layout, result.layout, target.layout};
  errand.sends.reserve(pieces + 2);
  errand.replies.resize(action.fetches ? pieces : 0);
  if (!gone) {
    errand.message.assign(reinterpret_cast<const char*>(message.data), message.size);
    carry(errand, bytes_of(errand.message.data(), message.size), order_tag_);
  }
  if (!whole && target.layout != nullptr) {
    carry(errand, bytes_of(encoded.data(), encoded.size()), payload_tag);
  }
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const std::size_t length = std::min(stride, target.size - piece * stride);
    if (action.fetches) {
      p2p::address(errand.replies[piece], context_, {result.slice(piece * stride, length), rank, reply_tag});
      context_.channel().start(errand.replies[piece], errand.join);
    }
    if (!whole && carried > 0) {
      carry(errand, part_of(origin.slice(0, carried), target.size, piece * stride, length), payload_tag);
    }
  }
  locked.unlock();

  engine::Request* made = request ? &engine::Request::make(context_.channel(), &context_, false) : nullptr;
  if (made != nullptr) {
    made->add(std::make_unique<Outcome>());
    made->start();
    errand.request = made;
  }
  const auto over = [](void* each) { static_cast<Errand*>(each)->client->end(*static_cast<Errand*>(each)); };
  if (!context_.channel().when_done(errand.join, over, &errand)) {
    end(errand);
  }
  return made;
}

void Client::end(Errand& errand) {
  Errc code = Errc::success;
  for (const engine::Receive& reply : errand.replies) {
    const bool refused = reply.status.bytes < reply.buffer.size;
    code = reply.status.error != Errc::success ? reply.status.error : refused ? Errc::rma_range : code;
  }
  for (const engine::Send& sent : errand.sends) {
    code = sent.stage == engine::Send::Stage::failed ? Errc::proc_aborted : code;
  }
  errand.sends.clear();
  errand.types = {};
  engine::Request* request = errand.request;
  if (request != nullptr) {
    static_cast<Outcome*>(request->operation())->failure = {code, errand.rank};
    request->channel().arrive(request->join());
  }
  const Locked locked(lock_);
  if (Errc& failure = routes_[errand.rank].failure; code != Errc::success && failure == Errc::success) {
    failure = code;
    ++failures_;
  }
  routes_[errand.rank].errands.erase(errand);
  spares_.push_back(errand);
  --under_way_;
}

void Client::lock(int rank, bool exclusive) {
  confirm(rank, exclusive ? Kind::lock_exclusive : Kind::lock_shared);
  finish(rank, false);
}

void Client::confirm(int rank, Kind kind) {
  send(rank, {kind, true}, {}, bytes_of(&routes_[rank].confirmation), {nullptr, 1});
}

void Client::turn_epoch() {
  const Locked locked(lock_);
  order_tag_ = other_turn(order_tag_);
  for (const int rank : in_use_) {
    routes_[rank].unconfirmed = false;
  }
}

void Client::finish(int rank, bool remotely) {
  if (under_way_ == 0 && !remotely && failures_ == 0) {
    return;
  }
  std::unique_lock locked(lock_);
  std::vector<int> all;
  if (rank == any_source) {
    std::erase_if(in_use_, [&](int each) {
      Route& route = routes_[each];
      route.listed = route.unconfirmed || !route.errands.empty() || route.failure != Errc::success;
      return !route.listed;
    });
    all = in_use_;
  }
  const std::span<const int> ranks = rank == any_source ? std::span<const int>(all) : std::span<const int>(&rank, 1);
  for (const int each : ranks) {
    if (remotely && routes_[each].unconfirmed) {
      locked.unlock();
      confirm(each);
      locked.lock();
    }
  }
  const std::uint64_t last = begun_;  // Other threads may go on sending.
  locked.unlock();
  for (const int each : ranks) {
    context_.engine().wait_until(context_.channel(), [&] {
      const Locked looking(lock_);
      const Errand* oldest = routes_[each].errands.front();
      return oldest == nullptr || oldest->number > last;
    });
  }
  locked.lock();
  std::pair<Errc, int> failure{};
  for (const int each : ranks) {
    if (const Errc code = std::exchange(routes_[each].failure, Errc::success); code != Errc::success) {
      failure = {code, each};
      --failures_;
    }
  }
  locked.unlock();
  check(failure);
}

}  // namespace skein::rma
