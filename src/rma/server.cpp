#include "rma/server.h"

#include "base/bytes.h"
#include "datatype/encoding.h"

namespace skein::rma {
namespace {

using Kind = Action::Kind;

constexpr bool yes = true;

}  // namespace

Server::Server(engine::Context& context, std::byte* base, Guard& guard, const Regions* regions)
    : context_(context), base_(base), guard_(guard), regions_(regions) {
  join_.for_agent = released_.for_agent = true;
  run();
}

Server::~Server() {
  {
    const Locked locked(lock_);
    stopping_ = true;
    context_.channel().cancel(order_);
  }
  context_.engine().wait_until(context_.channel(), [&] {
    const Locked locked(lock_);
    return stopped_ && askers_.empty();
  });
}

bool Server::Transfers::await_suspend(std::coroutine_handle<> loop) const {
  const auto resume = [](void* frame) { std::coroutine_handle<>::from_address(frame).resume(); };
  return server.context_.channel().when_done(server.join_, resume, loop.address());
}

void Server::turn_epoch() {
  const Locked locked(lock_);
  order_tag_ = other_turn(order_tag_);
  context_.channel().retag(order_, order_tag_);
}

bool Server::listen() {
  const Locked locked(lock_);
  if (!stopping_) {
    join_.note(engine::Join::none);
    p2p::address(order_, context_, {bytes_of(&message_), any_source, order_tag_});
    context_.channel().start(order_, join_);
    turns_.store(turns_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
  return !stopping_;
}

Server::Transfers Server::receive(int origin, const Buffer& buffer) {
  join_.note(engine::Join::awaited);
  p2p::address(payload_, context_, {buffer, origin, payload_tag});
  context_.channel().start(payload_, join_);
  return {*this};
}

Server::Transfers Server::reply(int origin, const Buffer& buffer) {
  if (const p2p::Outgoing message{buffer, origin, reply_tag}; !p2p::try_send(context_, message)) {
    reply_ = p2p::address(context_, message, false);
    context_.channel().start(reply_, join_);
  }
  return {*this};
}

const Datatype& Server::type_of(std::string_view encoded, std::int64_t extent) {
  auto& [last_encoded, type] = last_type_;
  if (!type || type->extent() != extent || last_encoded != encoded) {
    type = make<Datatype>(Combiner::resized, Typemap::of(decode(encoded), extent), std::vector<Datatype::Member>());
    last_encoded = encoded;
  }
  return *type;
}

void Server::queue_for_lock(int origin, bool exclusive) {
  std::unique_lock locked(lock_);
  ++guard_.waiters;
  askers_.emplace_back(origin, exclusive);
  if (askers_.size() == 1) {
    locked.unlock();
    grant_locks();
  }
}

void Server::grant_locks() {
  engine::Channel& channel = context_.channel();
  const Locked locked(lock_);
  do {
    release_ = {.word = &guard_.releases, .least = guard_.releases + 1, .peer = channel.members().own};
    for (; !askers_.empty() && (channel.broken() || guard_.try_lock(askers_.front().second)); askers_.pop_front()) {
      --guard_.waiters;
      p2p::send_and_forget(context_, {bytes_of(&yes), askers_.front().first, reply_tag});
    }
    if (askers_.empty()) {
      return;
    }
    channel.start(release_, released_);
  } while (!channel.when_done(
      released_, [](void* self) { static_cast<Server*>(self)->grant_locks(); }, this));
}

Server::Loop Server::run() {
  while (listen()) {
    co_await Transfers{*this};
    if (order_.status.cancelled || order_.status.error != Errc::success) {
      break;
    }
    const int origin = order_.status.source;
    ByteReader rest{{message_.data(), order_.status.bytes}};
    const auto order = rest.take<Order>();
    const Action action = order.action;
    if (action.kind == Kind::lock_shared || action.kind == Kind::lock_exclusive) {
      queue_for_lock(origin, action.kind == Kind::lock_exclusive);
      continue;
    }
    if (action.kind == Kind::unlock) {
      release(guard_, context_.channel());
    }
    if (action.kind == Kind::unlock || action.kind == Kind::flush) {
      co_await reply(origin, bytes_of(&yes, refused_.erase(origin) == 0 ? 1 : 0));
      continue;
    }

    Buffer target{reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(base_) + order.offset), order.size};
    if (order.gaps != 0) {
      const auto shape = rest.take<Order::Shape>();
      if (order.whole == 0) {
        encoded_.resize(shape.encoded);
        co_await receive(origin, bytes_of(encoded_.data(), encoded_.size()));
        if (payload_.status.error != Errc::success) {
          break;
        }
      }
      target.layout = &type_of(order.whole != 0 ? rest.next(shape.encoded, 1) : encoded_, shape.extent);
    }
    const bool allowed = regions_ == nullptr || regions_->cover(target);
    if (!allowed && !action.fetches) {
      refused_.insert(origin);
    }

    if (action.kind == Kind::get) {
      co_await reply(origin, allowed ? target : Buffer{});
    } else if (action.kind == Kind::put && order.whole == 0) {
      co_await receive(origin, allowed ? target : Buffer{});
    } else {
      for (std::size_t done = 0; done < order.size; done += order.stride()) {
        const std::size_t length = std::min(order.stride(), order.size - done);
        scratch_.resize(std::max(scratch_.size(), length + action.carries(length)));
        const Buffer old = bytes_of(scratch_.data(), length);
        const Buffer data = bytes_of(order.whole != 0 ? rest.bytes.data() : &scratch_[length], action.carries(length));
        if (order.whole == 0 && data.size > 0) {
          co_await receive(origin, data);
        }
        if (allowed && !context_.channel().broken()) {
          perform(action, data, old, target.slice(done, length), guard_);
        }
        if (action.fetches) {
          co_await reply(origin, allowed ? old : Buffer{});
        }
      }
    }
  }
  stopped_ = true;
}

}  // namespace skein::rma
