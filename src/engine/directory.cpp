#include "engine/directory.h"

#include <algorithm>
#include <functional>

#include "group/algebra.h"

namespace skein::engine {

Directory::~Directory() {
  queues_.for_each([](const std::unique_ptr<Queues>& queues) {
    std::for_each(queues->matchers.begin(), queues->matchers.end(), std::mem_fn(&Matcher::clear));
  });
}

Queues& Directory::find_or_add(std::uint64_t id) {
  std::unique_ptr<Queues>& queues = queues_[id];
  if (queues == nullptr) {
    queues = std::make_unique<Queues>(Queues{id});
  }
  return *queues;
}

Queues& Directory::open(std::uint64_t id, const Group& local, const Group& peers) {
  Queues& queues = find_or_add(id);
  if (queues.groups[0] != nullptr) {
    fail(Errc::intern, "two communicators have drawn the same id, {:#x}", id);
  }
  queues.groups = {&local, &peers};
  return queues;
}

void Directory::close(Queues& queues) {
  queues.groups = {};
  // Messages that were never received stay, since their senders may yet cancel them.
  if (std::none_of(queues.matchers.begin(), queues.matchers.end(), std::mem_fn(&Matcher::has_arrivals))) {
    last_ = nullptr;
    queues_.erase(queues.id);
  }
}

std::vector<Receive*> Directory::stranded(const std::vector<bool>& left, int own, bool all) const {
  std::vector<Receive*> found;
  queues_.for_each([&](const std::unique_ptr<Queues>& queues) {
    const auto deserted = [&, peers = queues->groups[1]] {
      int present = 0;
      for (int rank = 0; rank < peers->size(); ++rank) {
        present += left[peers->process(rank)] || (peers->process(rank) == own && peers->size() > 1) ? 0 : 1;
      }
      return present == 0;
    };
    for (const Matcher& matcher : queues->matchers) {
      matcher.for_each_receive([&](Receive& receive) {
        const bool bound = &matcher == &queues->matchers[collective_bit] || receive.join->interest == Join::awaited;
        if (all || (bound && (receive.peer == any_source ? deserted() : left[receive.peer]))) {
          found.push_back(&receive);
        }
      });
    }
  });
  return found;
}

bool Directory::has_context_of(const Group& peers) const {
  bool found = false;
  queues_.for_each([&](const std::unique_ptr<Queues>& queues) {
    const auto [local, remote] = queues->groups;
    found = found || (local != nullptr && subtract(*subtract(peers, *local), *remote)->size() == 0);
  });
  return found;
}

Need Directory::need_for(int peer) const {
  Need need = Need::none;
  queues_.for_each([&](const std::unique_ptr<Queues>& queues) {
    bool from_any_member = queues->matchers[collective_bit].has_receives();
    for (const Matcher& matcher : queues->matchers) {
      matcher.for_each_receive([&](const Receive& receive) {
        if ((receive.peer == peer || receive.peer == any_source) && receive.join->take_interest()) {
          need = receive.peer == peer ? Need::surely : need;
          from_any_member = true;
        }
      });
    }
    const auto has_peer = [&](const Group* group) { return group != nullptr && group->rank_of(peer) != undefined; };
    if (from_any_member && std::any_of(queues->groups.begin(), queues->groups.end(), has_peer)) {
      need = std::max(need, Need::perhaps);
    }
  });
  return need;
}

}  // namespace skein::engine
