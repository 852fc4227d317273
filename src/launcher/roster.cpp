#include "launcher/roster.h"

#include <algorithm>
#include <memory>

#include "boot/table.h"

namespace skein::launcher {

using Kind = boot::Message::Kind;

Roster::Roster(Loop& loop, Events events)
    : loop_(loop),
      events_(std::move(events)),
      calls_(loop, listener_.descriptor(), EV_READ, [this] { answer(); }),
      vanished_(loop, [this] {
        for (int seat = 0; seat < seats_.size(); ++seat) {
          check(seat);
        }
      }) {}

void Roster::open(Descriptor table, std::vector<int> ranks, int size) {
  table_ = std::move(table);
  ranks_ = std::move(ranks);
  size_ = size;
  seats_.resize(ranks_.size());
  calls_.start();
}

void Roster::answer() {
  while (std::optional<boot::Line> line = listener_.answer()) {
    Caller& caller = callers_.emplace_back();
    caller.line = std::move(*line);
    caller.watch.emplace(loop_, caller.line.descriptor(), EV_READ, [this, &caller] { hear(caller); }).start();
  }
}

void Roster::hear(Caller& caller) {
  if (!caller.line.ready()) {
    return;  // `catch_up` came first.
  }
  const std::optional<boot::Message> message = caller.line.receive();
  if (message) {
    serve(caller, *message);
  } else if (caller.seat >= 0) {
    seats_[caller.seat].holder = nullptr;
    // An exit status says more, and usually follows at once. But a script around the program may carry on.
    if (seats_[caller.seat].active) {
      vanished_.start_in(1);
    }
  }
  if (!message || caller.seat < 0) {
    callers_.remove_if([&](const Caller& other) { return &other == &caller; });
  }
}

void Roster::serve(Caller& caller, const boot::Message& message) {
  if (caller.seat >= 0 && message.kind == Kind::card) {
    const std::int64_t key = boot::card_key(seats_[caller.seat].rounds - 1, ranks_[caller.seat]);
    post(key, message.text);
    events_.tell({Note::Kind::card, key, message.text});
  } else if (caller.seat >= 0) {
    seats_[caller.seat].active = message.kind == Kind::resume;
    if (message.kind == Kind::abort) {
      events_.failed(caller.seat, message.value, message.text);
    }
  } else if (message.kind == Kind::claim) {
    admit(caller, message.value);
  } else if (message.kind == Kind::lookup) {
    caller.watch.reset();
    const auto line = std::make_shared<boot::Line>(std::move(caller.line));
    lookup(message.value, [line](const std::string& card) { line->send(Kind::card, 0, card); });
  } else if (message.kind == Kind::spawn && message.descriptors.size() == 1) {
    events_.spawn(message.value, message.descriptors[0]);
  }
}

void Roster::post(std::int64_t key, const std::string& card) {
  cards_[key] = card;
  while (const auto waiter = wanted_.extract(key)) {
    waiter.mapped()(card);
  }
}

void Roster::lookup(std::int64_t key, std::function<void(const std::string&)> take) {
  if (const auto card = cards_.find(key); card != cards_.end()) {
    take(card->second);
    return;
  }
  if (!wanted_.contains(key)) {
    events_.tell({Note::Kind::lookup, key});
  }
  wanted_.emplace(key, std::move(take));
}

void Roster::catch_up(int seat) {
  while (seats_[seat].holder != nullptr && seats_[seat].holder->line.ready()) {
    hear(*seats_[seat].holder);
  }
}

void Roster::admit(Caller& caller, std::int64_t rank) {
  const int index = std::ranges::lower_bound(ranks_, rank) - ranks_.begin();
  if (index == ranks_.size() || ranks_[index] != rank) {
    return;
  }
  Seat& seat = seats_[index];
  catch_up(index);
  if (seat.holder != nullptr) {
    caller.line.send(Kind::taken);
    return;
  }
  check(index);
  if (seat.rounds == rounds_.size()) {
    rounds_.push_back({boot::make_memory("skein"), static_cast<int>(seats_.size())});
  }
  Round& round = rounds_[seat.rounds++];
  seat.holder = &caller;
  seat.active = true;
  caller.seat = index;
  events_.joined(index, caller.line.peer());
  caller.line.send(Kind::grant, seat.rounds - 1, {}, std::array{table_.get(), round.memory.get()});
  if (--round.absent == 0) {
    round.memory = Descriptor();
  }
  begin_round(seat.rounds);
}

void Roster::begin_round(int rounds) {
  if (rounds <= begun_) {
    return;
  }
  begun_ = rounds;
  events_.tell({Note::Kind::round, rounds});
  for (int seat = 0; seat < seats_.size(); ++seat) {
    if (seats_[seat].retired) {
      check(seat);
    }
  }
}

bool Roster::has_finalized(int seat) {
  catch_up(seat);
  return !seats_[seat].active && seats_[seat].rounds > 0 && seats_[seat].rounds == begun_;
}

void Roster::retire(int seat) {
  seats_[seat].retired = true;
  check(seat);
}

void Roster::check(int seat) {
  const Seat& it = seats_[seat];
  if (it.active && (it.retired || it.holder == nullptr) && size_ > 1) {
    events_.failed(seat, 1, "exited without calling MPI_Finalize");
  } else if (it.retired && it.rounds < begun_) {
    events_.failed(seat, 1, "exited without calling MPI_Init, which other ranks have called");
  }
}

}  // namespace skein::launcher
