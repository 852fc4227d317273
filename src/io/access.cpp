#include "io/access.h"

#include "coll/forms.h"
#include "comm/exchange.h"
#include "datatype/checked.h"
#include "datatype/signature.h"
#include "io/two_phase.h"

namespace skein::io {
namespace {

/// How much is converted to or from a representation at a time, unless one element is larger.
constexpr std::int64_t converted_bytes = 4 << 20;
/// How much data with gaps in memory is packed at a time, and about how many pieces of the file are listed.
constexpr std::int64_t packed_bytes = 1 << 20;
constexpr std::int64_t listed_pieces = 1 << 16;

/// Moves `data` with no help from other ranks, and returns how much there was.
std::int64_t transfer(const File& file, Direction direction, std::int64_t position, const Buffer& data) {
  const View& view = file.view();
  const bool packs = data.layout != nullptr;
  const auto size = static_cast<std::int64_t>(data.size);
  const std::int64_t most = std::min(view.piece(), (packs ? packed_bytes : INT64_MAX) / listed_pieces) * listed_pieces;
  Room room;
  Stripes stripes;
  for (std::int64_t done = 0, length = 0; done < size; done += length) {
    length = std::min(size - done, most);
    std::byte* stream = packs ? room.of(length) : data.data + done;
    view.list(position + done, length, stripes);
    if (direction == Direction::write) {
      if (packs) {
        data.read(done, stream, length);
      }
      file.storage().write(stripes, stream);
      continue;
    }
    const std::int64_t found = file.storage().read(stripes, stream);
    if (packs) {
      data.write(done, stream, found);
    }
    if (found < length) {
      return done + found;
    }
  }
  return size;
}

}  // namespace

Access::Access(File& file, Direction direction, Start start, std::int64_t offset, const void* address,
               std::int64_t count, const Datatype& type, Outcome outcome)
    : file_(file),
      direction_(direction),
      address_(const_cast<void*>(address)),
      type_(&type),
      outcome_(std::move(outcome)) {
  const View& view = file.view();
  std::int64_t etypes = 0;
  outcome_.attempt([&] {
    file.require(direction);
    if (start == Start::offset || start == Start::own) {
      file.require_random_access();
    }
    stored_size_ = converter() ? view.given().representation->size_of(type) : type.size();
    const std::int64_t bytes = view.empty() ? 0 : checked::product(count, stored_size_);
    if (bytes != 0 && bytes % view.unit() != 0) {
      fail(Errc::type, "the data has {} bytes, but must be made of etypes of {}", bytes, view.unit());
    }
    view.range(start == Start::own ? checked::product(file.take(0), view.unit()) : 0,
               bytes);  // Before a pointer moves.
    etypes = bytes == 0 ? 0 : bytes / view.unit();
  });
  if (start == Start::own) {
    offset = file.take(etypes);
  } else if (start != Start::offset) {
    offset = start == Start::shared ? file.shared().take(etypes) : file.shared().take_in_order(file, etypes);
  }
  outcome_.attempt([&] {
    position_ = checked::product(offset, view.unit());
    range_ = view.range(position_, etypes * view.unit());
    left_ = etypes * view.unit();
  });
}

const Representation::Convert& Access::converter() const {
  const Representation& representation = *file_.view().given().representation;
  return direction_ == Direction::read ? representation.read : representation.write;
}

/// The next data, as the file has it. That is all of it, unless it must be converted.
Buffer Access::next_portion() {
  if (left_ == 0) {
    return {};
  }
  if (!converter()) {
    return type_->buffer(address_, left_ / stored_size_);
  }
  const std::int64_t elements = std::clamp<std::int64_t>(converted_bytes / stored_size_, 1, left_ / stored_size_);
  const Buffer portion = bytes_of(converted_.of(elements * stored_size_), elements * stored_size_);
  if (direction_ == Direction::write) {
    converter()(address_, *type_, values_done_, elements * type_->values(), portion.data);
  }
  return portion;
}

void Access::end_portion(const Buffer& portion, std::int64_t moved) {
  position_ += moved;
  left_ = moved < portion.size ? 0 : left_ - moved;
  if (!converter()) {
    moved_ += moved;
    return;
  }
  const std::int64_t values = file_.view().given().representation->values_in(*type_, moved);
  if (direction_ == Direction::read && values != 0) {
    converter()(address_, *type_, values_done_, values, portion.data);
  }
  values_done_ += values;
  moved_ = signature::bytes_of(*type_, values_done_);
}

void Access::run_alone() {
  std::optional<Storage::Claim> claim;
  if (file_.atomic() && left_ != 0) {
    claim.emplace(file_.storage(), range_, direction_);
  }
  while (left_ != 0) {
    const Buffer portion = next_portion();
    end_portion(portion, transfer(file_, direction_, position_, portion));
  }
}

coll::Task Access::together(coll::Team team, Access& access) {
  File& file = access.file_;
  const Direction direction = access.direction_;
  const Queue::Turn turn(file.queue, team);
  co_await team.round();
  Outcome& outcome = access.outcome_;
  bool more = team.size > 1 && !file.atomic() && file.hints().buffering[static_cast<int>(direction)] != Hints::disable;
  std::vector<Share> shares(team.size);
  const coll::Blocks blocks = comm::blocks_of(shares.data());
  if (!more) {
    outcome.attempt([&] { access.run_alone(); });
  }
  while (more) {
    Buffer portion;
    Share own;
    outcome.attempt([&] {
      const Buffer next = access.next_portion();
      own = Share::of(file, direction, access.position_, next.size, access.left_ > next.size);
      portion = next;
    });
    co_await coll::allgather(team, bytes_of(&own), blocks);
    std::int64_t moved = 0;
    if (worth_two_phases(file, direction, shares)) {
      co_await two_phase(team, {file, direction, access.position_, portion, shares}, moved, outcome);
    } else {
      outcome.attempt([&] { moved = transfer(file, direction, access.position_, portion); });
    }
    outcome.attempt([&] { access.end_portion(portion, moved); });
    more = std::any_of(shares.begin(), shares.end(), [](const Share& share) { return share.more; });
  }
  co_await agree(team, outcome);
}

std::size_t Access::run(bool collective) {
  if (collective) {
    coll::run(file_, file_call, [&](coll::Team team) { return together(team, *this); });
  } else {
    outcome_.check();
    run_alone();
  }
  return moved_;
}

/// An independent access is done when it starts, and only its result waits for the program.
class Access::Pending final : public engine::Operation {
 public:
  Pending(Access access, bool collective) : access_(std::move(access)) {
    if (collective) {
      joint_.emplace(access_);
    }
  }

  void start(engine::Request& request) override {
    joint_ ? joint_->start(request) : access_.outcome_.attempt([&] { access_.run_alone(); });
  }
  void report(engine::Request& request, engine::Status& status) override {
    if (joint_) {
      joint_->report(request, status);
    } else {
      access_.outcome_.check();
    }
    status.bytes = access_.moved_;
  }

 private:
  struct Joint final : coll::Collective {
    explicit Joint(Access& what) : Collective(what.file_, file_call, false, {}), access(what) {}
    coll::Task make_task(coll::Team team) const override { return together(team, access); }
    Access& access;
  };

  Access access_;
  std::optional<Joint> joint_;
};

engine::Request& Access::prepare(Access access, bool collective) {
  File& file = access.file_;
  auto operation = std::make_unique<Pending>(std::move(access), collective);
  engine::Request& request = engine::Request::make(file.channel(), &file, false);
  request.add(std::move(operation));
  return request;
}

}  // namespace skein::io
