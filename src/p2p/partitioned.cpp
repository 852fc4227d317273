#include "p2p/partitioned.h"

#include <algorithm>
#include <vector>

namespace skein::p2p {
namespace {

using engine::Join;

/// Smaller partitions travel together. Pieces are tagged from one, after the plan.
constexpr std::size_t least_piece = 8192;
constexpr int plan_tag = 0;

/// How a sender cuts up its message.
struct Plan {
  std::uint64_t size;
  std::uint64_t piece;

  std::size_t pieces() const { return size == 0 ? 1 : (size + piece - 1) / piece; }
  /// The part of `buffer` that a piece covers.
  Buffer part(const Buffer& buffer, std::size_t index) const {
    const std::size_t offset = std::min<std::size_t>(index * piece, buffer.size);
    return buffer.slice(offset, std::min<std::size_t>(piece, buffer.size - offset));
  }
};

/// What the two ends have in common.
class End : public engine::Operation {
 public:
  End(Ref<Context> context, const Buffer& buffer, int rank, int partitions)
      : context_(std::move(context)), type_(buffer.layout), buffer_(buffer), rank_(rank), partitions_(partitions) {}

  void cancel(Request& /*request*/) final { fail(Errc::request, "a partitioned transfer cannot be cancelled"); }

  void check(int partition) const {
    if (partition < 0 || partition >= partitions_) {
      fail(Errc::arg, "the partition is {}, but the request has {}", partition, partitions_);
    }
  }

 protected:
  engine::Channel& channel() const { return context_->channel(); }
  std::size_t partition_size() const { return partitions_ == 0 ? 0 : buffer_.size / partitions_; }

  Ref<Context> context_;
  Ref<const Datatype> type_;
  Buffer buffer_;
  int rank_;
  int partitions_;
  Lock lock_;
};

class SendingEnd final : public End {
 public:
  using End::End;

  void start(Request& request) override {
    if (sends_.empty()) {
      const std::size_t each = partition_size();
      per_piece_ = each == 0 ? std::max(partitions_, 1) : static_cast<int>((least_piece + each - 1) / each);
      plan_ = {buffer_.size, std::max<std::size_t>(per_piece_ * each, 1)};
      sends_.resize(plan_.pieces() + 1);
      send(request, bytes_of(&plan_), plan_tag);
    }
    ready_.assign(partitions_, false);
    ready_in_piece_.assign(plan_.pieces(), 0);
    unready_ = partitions_;
    if (partitions_ > 0) {
      channel().expect(request.join());
    } else {
      send(request, {}, 1);
    }
  }

  void report(Request& /*request*/, Status& /*status*/) override {
    std::for_each(sends_.begin(), sends_.end(), std::mem_fn(&engine::Send::check));
  }

  void mark(Request& request, int partition) {
    std::unique_lock locked(lock_);
    if (ready_[partition]) {
      fail(Errc::arg, "partition {} is marked ready already", partition);
    }
    ready_[partition] = true;
    const int piece = partition / per_piece_;
    if (++ready_in_piece_[piece] == std::min(per_piece_, partitions_ - piece * per_piece_)) {
      send(request, plan_.part(buffer_, piece), piece + 1);
    }
    if (--unready_ == 0) {
      locked.unlock();  // Another thread may free the request as soon as it is done.
      request.channel().arrive(request.join());
    }
  }

 private:
  void send(Request& request, const Buffer& data, int tag) {
    if (!try_send(*context_, {data, rank_, tag})) {
      sends_[tag] = address(*context_, {data, rank_, tag});
      channel().start(sends_[tag], request.join());
    }
  }

  Plan plan_{};
  int per_piece_ = 1;
  int unready_ = 0;
  std::vector<bool> ready_;
  std::vector<int> ready_in_piece_;
  std::vector<engine::Send> sends_;  // By tag.
};

class ReceivingEnd final : public End {
 public:
  ReceivingEnd(Ref<Context> context, const Incoming& message, int partitions)
      : End(std::move(context), message.buffer, message.rank, partitions), tag_(message.tag) {}

  void start(Request& request) override {
    request_ = &request;
    if (rank_ == proc_null) {
      return;
    }
    channel().expect(request.join());
    if (!planned_.load(std::memory_order_relaxed)) {
      address(plan_receive_, *context_, {bytes_of(&plan_), rank_, plan_tag});
      channel().start(plan_receive_, plan_join_);
    }
    if (!channel().when_done(
            plan_join_, [](void* self) { static_cast<ReceivingEnd*>(self)->post(); }, this)) {
      post();
    }
  }

  /// Throws if the sender has died.
  void require_sender() const {
    if (channel().broken()) {
      engine::fail_lost();
    }
  }

  void report(Request& /*request*/, Status& status) override {
    require_sender();
    status = {rank_, rank_ == proc_null ? any_tag : tag_, std::min<std::size_t>(plan_.size, buffer_.size)};
    if (plan_.size > buffer_.size) {
      fail(Errc::truncate, "the message from rank {} has {} bytes, but the buffer holds {}", rank_, plan_.size,
           buffer_.size);
    }
  }

  bool arrived(int partition) const {
    if (!planned_.load(std::memory_order_acquire)) {  // Pairs with the release in `post`.
      return false;
    }
    const auto piece_at = [&](std::size_t offset) { return std::min(offset / plan_.piece, pieces_.size() - 1); };
    const std::size_t start = partition * partition_size();
    const std::size_t last = piece_at(start + std::max<std::size_t>(partition_size(), 1) - 1);
    return std::all_of(&pieces_[piece_at(start)], &pieces_[last] + 1,
                       [](const Piece& piece) { return piece.join.done(); });
  }

 private:
  struct Piece {
    engine::Receive receive;
    Join join;
  };

  void post() {
    if (pieces_.empty()) {
      pieces_ = std::vector<Piece>(plan_.pieces());
    }
    Request& request = *request_;
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      Piece& piece = pieces_[index];
      address(piece.receive, *context_, {plan_.part(buffer_, index), rank_, static_cast<int>(index) + 1});
      channel().expect(request.join());
      channel().start(piece.receive, piece.join);
      if (!channel().when_done(piece.join, count_down, &request)) {
        count_down(&request);
      }
    }
    planned_.store(true, std::memory_order_release);
    count_down(&request);
  }

  static void count_down(void* argument) {
    auto& request = *static_cast<Request*>(argument);
    request.channel().arrive(request.join());
  }

  int tag_;
  Request* request_ = nullptr;
  Plan plan_{0, 1};
  engine::Receive plan_receive_{};
  Join plan_join_{};
  std::atomic<bool> planned_ = false;
  std::vector<Piece> pieces_;
};

template <class Kind>
Kind& end_of(Request& request, const char* name) {
  auto* end = dynamic_cast<Kind*>(request.operation());
  if (end == nullptr) {
    fail(Errc::request, "the request is not a partitioned {}", name);
  }
  return *end;
}

Request& request_for(Context& context, std::unique_ptr<End> end) {
  Request& request = Request::make(context.channel(), &context, true);
  request.add(std::move(end));
  return request;
}

}  // namespace

Ref<Context> Partitioned::pair_context(Context& context, bool sending, int rank, int tag) {
  const Locked locked(lock_);
  const std::uint64_t ordinal = set_up_[{sending, rank, tag}]++;
  // Ranks alone would not tell the two directions of an intercommunicator apart.
  const auto self = static_cast<std::uint32_t>(context.local_addresses().process(context.rank()));
  const auto other = static_cast<std::uint32_t>(address_of(context, rank));
  const engine::ContextId id =
      context.id().derive(engine::ContextId::partitioned, tag).derive(sending ? self : other, sending ? other : self);
  if (self != other) {
    return make<Context>(context, id.derive(ordinal));
  }
  // Both ends of a transfer to this process share one context.
  const auto [first_end, first] = to_self_.try_emplace({tag, ordinal});
  if (first) {
    return first_end->second = make<Context>(context, id.derive(ordinal));
  }
  return std::move(to_self_.extract(first_end).mapped());
}

Request& Partitioned::prepare_send(Context& context, const Outgoing& message, int partitions) {
  return request_for(context, std::make_unique<SendingEnd>(pair_context(context, true, message.rank, message.tag),
                                                           message.buffer, message.rank, partitions));
}

Request& Partitioned::prepare_receive(Context& context, const Incoming& message, int partitions) {
  return request_for(context, std::make_unique<ReceivingEnd>(pair_context(context, false, message.rank, message.tag),
                                                             message, partitions));
}

void mark_ready(Request& request, int first, int last) {
  auto& end = end_of<SendingEnd>(request, "send");
  if (!request.active()) {
    fail(Errc::request, "the request has not been started");
  }
  end.check(first);
  end.check(last);
  if (first > last) {
    fail(Errc::arg, "the range of partitions runs backwards, from {} to {}", first, last);
  }
  for (int partition = first; partition <= last; ++partition) {
    end.mark(request, partition);
  }
}

bool has_arrived(Request& request, int partition) {
  const auto& end = end_of<ReceivingEnd>(request, "receive");
  end.check(partition);
  const auto arrived = [&] { return request.done() || end.arrived(partition); };
  const bool answer = !request.active() || request.channel().engine().test(request.channel(), arrived);
  end.require_sender();
  return answer;
}

}  // namespace skein::p2p
