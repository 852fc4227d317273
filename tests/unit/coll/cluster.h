#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <deque>
#include <functional>
#include <thread>

#include "coll/choice.h"
#include "coll/coll.h"
#include "coll/forms.h"
#include "unit/engine/job.h"

namespace skein::coll {

enum class Form { blocking, nonblocking, persistent };
using Algorithm = std::function<Task(Team)>;

/// One collective on one rank, in any form.
class Call {
 public:
  Call(Context& context, Form form, Name name, Algorithm algorithm)
      : run_(context, {name}, form == Form::blocking, form == Form::persistent), algorithm_(std::move(algorithm)) {
    run_.ledger = &ledger;
  }

  void start() {
    task_ = {};
    ledger.clear();
    run_.reset();
    task_ = algorithm_(Team(run_));
    task_.start(run_.context().channel(), join_);
  }
  void finish() {
    run_.context().engine().wait(run_.context().channel(), join_);
    task_.check();
    run_.check();
  }
  void run() {
    start();
    finish();
  }
  bool sent_messages() const {
    return std::any_of(ledger.begin(), ledger.end(), [](const Entry& entry) { return entry.kind == Entry::sent; });
  }

  std::vector<Entry> ledger;

 private:
  Run run_;
  Algorithm algorithm_;
  Task task_;
  engine::Join join_;
};

/// Runs `body` on a thread for each place. The transport takes all for one node; only the collectives see the places.
inline void on_cluster(const std::vector<Place>& places, Goal goal, bool crowded,
                       const std::function<void(Context&)>& body) {
  predefine_datatypes();
  predefine_ops();
  const int size = static_cast<int>(places.size());
  std::vector<Place> seen(size);
  engine::Setup setup{.job = {.places = seen, .crowded = crowded}, .settings = engine::default_settings()};
  setup.settings.collectives = static_cast<int>(goal);
  setup.settings.spin_us = 0;
  setup.abort = [](std::string_view reason) { ADD_FAILURE() << reason; };
  const std::size_t bytes = setup.shared_bytes();
  void* shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(shared, MAP_FAILED);
  {
    std::deque<engine::Engine> engines;
    for (setup.job.own = 0; setup.job.own < size; ++setup.job.own) {
      setup.seed = engine::ContextId{}.derive(setup.job.own).value;
      engines.emplace_back(setup, static_cast<std::byte*>(shared));
    }
    std::copy(places.begin(), places.end(), seen.begin());
    std::deque<std::jthread> threads;
    for (engine::Engine& engine : engines) {
      threads.emplace_back([&] {
        Context world(engine.channel(), {2}, Group::range(0, size), engine.rank());
        body(world);
        engine.flush();
      });
    }
  }
  munmap(shared, bytes);
}

inline std::vector<Place> placed(int size, const std::function<Place(int)>& place_of) {
  std::vector<Place> places(size);
  for (int rank = 0; rank < size; ++rank) {
    places[rank] = place_of(rank);
  }
  return places;
}

/// Buffers for any collective on blocks of `count` words.
struct Arguments {
  Arguments(const Context& context, int words, const Op& op = Op::builtin(BuiltinOp::sum))
      : count(words),
        in(context.size() * count),
        out(in.size()),
        sent{in.data(), &word, count},
        received{out.data(), &word, count},
        one(op, word, count),
        all(op, word, std::ssize(in)) {}

  Algorithm algorithm(Name name, int root) {
    return [this, name, root](Team team) {
      const Buffer block_in = word.buffer(in.data(), count);
      const Buffer block_out = word.buffer(out.data(), count);
      switch (name) {
        case Name::bcast:
          return bcast(team, team.rank == root ? block_in : block_out, root);
        case Name::gather:
          return gather(team, block_in, received, root, true);
        case Name::scatter:
          return scatter(team, sent, block_out, root, true);
        case Name::allgather:
          return allgather(team, block_in, received);
        case Name::alltoall:
          return alltoall(team, sent, received);
        case Name::reduce:
          return reduce(team, one, in.data(), out.data(), root);
        case Name::allreduce:
          return allreduce(team, one, in.data(), out.data());
        case Name::reduce_scatter:
          return reduce_scatter(team, all, in.data(), out.data(), {});
        case Name::scan:
          return scan(team, one, in.data(), out.data());
        case Name::exscan:
          return exscan(team, one, in.data(), out.data());
        default:
          return barrier(team);
      }
    };
  }

  const Datatype& word = Datatype::builtin(Builtin::c_unsigned);
  int count;
  std::vector<unsigned> in;
  std::vector<unsigned> out;
  Blocks sent;
  Blocks received;
  Reduction one;
  Reduction all;
};

}  // namespace skein::coll
