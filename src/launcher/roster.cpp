#include "launcher/roster.h"

#include "boot/table.h"

namespace skein::launcher {

using Kind = boot::Message::Kind;

Roster::Roster(Loop& loop, Descriptor table, int size, Events events)
    : loop_(loop),
      table_(std::move(table)),
      events_(std::move(events)),
      calls_(loop, listener_.descriptor(), EV_READ, [this] { answer(); }),
      vanished_(loop,
                [this] {
                  for (int rank = 0; rank < seats_.size(); ++rank) {
                    check(rank);
                  }
                }),
      seats_(size) {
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
  if (message && message->kind == Kind::lookup) {
    caller.wanted = message->value;
    if (const auto card = cards_.find(message->value); card != cards_.end()) {
      caller.line.send(Kind::card, 0, card->second);
    }
    return;
  }
  if (message && message->kind == Kind::card && caller.rank >= 0) {
    post(boot::card_key(seats_[caller.rank].rounds - 1, caller.rank), message->text);
    return;
  }
  if (message && caller.rank >= 0) {
    seats_[caller.rank].active = message->kind == Kind::resume;
    if (message->kind == Kind::abort) {
      events_.failed(caller.rank, message->value, message->text);
    }
    return;
  }
  if (message && message->kind == Kind::claim && admit(caller, message->value)) {
    return;
  }
  if (caller.rank >= 0) {
    seats_[caller.rank].holder = nullptr;
    // An exit status says more, and usually follows at once. But a script around the program may carry on.
    if (seats_[caller.rank].active) {
      vanished_.start_in(1);
    }
  }
  callers_.remove_if([&](const Caller& other) { return &other == &caller; });
}

void Roster::post(std::int64_t key, const std::string& card) {
  cards_[key] = card;
  for (const Caller& caller : callers_) {
    if (caller.wanted == key) {
      caller.line.send(Kind::card, 0, card);
    }
  }
}

void Roster::catch_up(int rank) {
  while (seats_[rank].holder != nullptr && seats_[rank].holder->line.ready()) {
    hear(*seats_[rank].holder);
  }
}

bool Roster::admit(Caller& caller, std::int64_t rank) {
  if (rank < 0 || rank >= seats_.size()) {
    return false;
  }
  Seat& seat = seats_[rank];
  catch_up(rank);
  if (seat.holder != nullptr) {
    caller.line.send(Kind::taken);
    return false;
  }
  check(rank);
  const bool opens_round = seat.rounds == rounds_.size();
  if (opens_round) {
    rounds_.push_back({boot::make_memory("skein"), static_cast<int>(seats_.size())});
  }
  Round& round = rounds_[seat.rounds++];
  seat.holder = &caller;
  seat.active = true;
  caller.rank = rank;
  events_.joined(rank, caller.line.peer());
  caller.line.send(Kind::grant, seat.rounds - 1, {}, std::array{table_.get(), round.memory.get()});
  if (--round.absent == 0) {
    round.memory = Descriptor();
  }
  for (int other = 0; opens_round && other < seats_.size(); ++other) {
    if (seats_[other].retired) {
      check(other);
    }
  }
  return true;
}

bool Roster::has_finalized(int rank) {
  catch_up(rank);
  const Seat& seat = seats_[rank];
  return !seat.active && seat.rounds > 0 && seat.rounds == rounds_.size();
}

void Roster::retire(int rank) {
  seats_[rank].retired = true;
  check(rank);
}

void Roster::check(int rank) {
  const Seat& seat = seats_[rank];
  if (seat.active && (seat.retired || seat.holder == nullptr) && seats_.size() > 1) {
    events_.failed(rank, 1, "exited without calling MPI_Finalize");
  } else if (seat.retired && seat.rounds < rounds_.size()) {
    events_.failed(rank, 1, "exited without calling MPI_Init, which other ranks have called");
  }
}

}  // namespace skein::launcher
