#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <deque>
#include <functional>
#include <random>
#include <thread>

#include "engine/context.h"
#include "support/cards.h"
#include "support/noise.h"

namespace skein::engine {

inline Settings default_settings() {
  Settings settings{};
  for (const Setting& setting : all_settings()) {
    settings.*setting.value = setting.standard;
  }
  settings.provider = Settings::from_environment().provider;
  return settings;
}

/// Ranks are dealt to this many nodes in turn.
inline int default_nodes() {
  return Settings::from_environment().force_ofi ? 3 : 1;
}

/// A send or a receive, with its own memory.
struct Transfer {
  std::string bytes;
  Send send{};
  Receive receive{};
  Join join{};
};

/// One engine, and a context of the whole job.
class Rank {
 public:
  Rank(const Setup& setup, std::byte* shared)
      : engine_(setup, shared), world_(engine_.channel(), {2}, Group::range(0, setup.job.size()), setup.job.own) {}

  int number() const { return world_.rank(); }
  Channel& channel() const { return world_.channel(); }

  void send(Transfer& transfer, int to, int tag, bool synchronous = false) {
    Send& send = transfer.send;
    send.envelope = {.context = world_.id().value, .source = number(), .tag = tag};
    send.buffer = bytes_of(transfer.bytes.data(), transfer.bytes.size());
    send.peer = to;
    send.synchronous = synchronous;
    send.nonblocking = tag % 3 != 0;  // Sends are cancelled in two ways.
    send.stage = Send::Stage::done;
    if (synchronous || !channel().try_at_once(to, send.envelope, send.buffer)) {
      channel().start(send, transfer.join);
    }
  }

  /// Receives into the first `room` bytes of the transfer's.
  void receive(Transfer& transfer, int from, int tag, std::size_t room) {
    Receive& receive = transfer.receive;
    receive.matcher = &world_.matcher();
    receive.source = receive.peer = from;
    receive.tag = tag;
    receive.buffer = bytes_of(transfer.bytes.data(), room);
    channel().start(receive, transfer.join);
  }

  void wait(Transfer& transfer) { engine_.wait(channel(), transfer.join); }
  void flush() { engine_.flush(); }
  bool progress(bool blocked = false) { return engine_.progress_everywhere(blocked); }

  void send_and_wait(std::string bytes, int to, int tag) {
    Transfer transfer{std::move(bytes)};
    send(transfer, to, tag);
    wait(transfer);
  }

  std::string receive_and_wait(std::size_t size, int from, int tag) {
    Transfer transfer{std::string(size, '.')};
    receive(transfer, from, tag, size);
    wait(transfer);
    return transfer.bytes;
  }

 private:
  Engine engine_;
  Context world_;
};

/// Several ranks in one process, with one mapping for each node.
class Job {
 public:
  Job(int size, const Settings& settings, int nodes = default_nodes()) : places_(size) {
    for (int rank = 0; rank < size; ++rank) {
      places_[rank].node = rank % nodes;
    }
    for (int rank = 0; rank < size; ++rank) {
      Setup setup{
          .job = cards_.members(places_, rank), .seed = ContextId{seed_}.derive(rank).value, .settings = settings};
      setup.job.crowded = size > 3;
      setup.abort = [](std::string_view reason) { ADD_FAILURE() << reason; };
      if (const std::size_t bytes = setup.shared_bytes(); rank < nodes) {
        shared_.emplace_back(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), bytes);
      }
      ranks_.emplace_back(setup, shared_[rank % nodes].data());
    }
  }

  Rank& operator[](int rank) { return ranks_[rank]; }

  /// Runs each rank on a thread. One that has finished keeps making progress until all have.
  void run(const std::function<void(Rank&)>& body) {
    std::atomic<std::size_t> running = ranks_.size();
    std::deque<std::jthread> threads;
    for (Rank& rank : ranks_) {
      threads.emplace_back([&] {
        body(rank);
        for (--running; running > 0; rank.progress()) {
          std::this_thread::sleep_for(100us);
        }
      });
    }
  }

  /// Drives every rank from this thread until `transfer` is over, or has stood still. Returns whether it is over.
  bool settles(const Transfer& transfer) {
    for (int idle = 0; idle < 20 && !transfer.join.done(); ++idle) {
      for (Rank& rank : ranks_) {
        idle = rank.progress() ? 0 : idle;
      }
    }
    return transfer.join.done();
  }

 private:
  std::vector<Place> places_;
  std::uint64_t seed_ = std::random_device()();  // Bells are named after it.
  support::Cards cards_;
  std::vector<Mapping> shared_;
  std::deque<Rank> ranks_;
};

}  // namespace skein::engine
