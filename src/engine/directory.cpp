#include "engine/directory.h"

#include <algorithm>
#include <functional>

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

std::vector<Receive*> Directory::posted_receives() const {
  std::vector<Receive*> posted;
  queues_.for_each([&](const std::unique_ptr<Queues>& queues) {
    for (const Matcher& matcher : queues->matchers) {
      matcher.for_each_receive([&](Receive& receive) { posted.push_back(&receive); });
    }
  });
  return posted;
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
