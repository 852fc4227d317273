#include "rma/server.h"

#include "base/bytes.h"
#include "datatype/encoding.h"

namespace skein::rma {

using Kind = Action::Kind;

Server::Server(engine::Context& context, std::byte* base, Guard& guard, const Regions* regions)
    : context_(context), base_(base), guard_(guard), regions_(regions) {
  join_.for_agent = true;
  run();
}

Server::~Server() {
  {
    const Locked locked(lock_);
    stopping_ = true;
    context_.channel().cancel(order_);
  }
  context_.engine().wait_until(context_.channel(), [&] { return stopped_.load(); });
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

/// Whether a lock is granted; or else whether all the origin's orders since the last such answer were carried out.
bool Server::answer(int origin, Kind kind) {
  if (kind == Kind::lock_shared || kind == Kind::lock_exclusive) {
    return guard_.try_lock(kind == Kind::lock_exclusive);
  }
  if (kind == Kind::unlock) {
    release(guard_, context_.channel());
  }
  return refused_.erase(origin) == 0;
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
    if (action.kind >= Kind::flush) {
      const bool yes = answer(origin, action.kind);
      co_await reply(origin, action.kind == Kind::flush || action.kind == Kind::unlock ? bytes_of(&yes, yes ? 1 : 0)
                                                                                       : bytes_of(&yes));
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
