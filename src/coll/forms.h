#pragma once

#include <memory>
#include <vector>

#include "coll/task.h"
#include "engine/request.h"

// The three forms of a collective. `algorithm(team)` gives its task, and holds its arguments.
namespace skein::coll {

template <class Algorithm>
void run(Context& context, Signature signature, const Algorithm& algorithm) {
  Run run(context, signature, true, false);
  const Task task = algorithm(Team(run));
  task.run();
  run.keep_others_moving();
  task.check();
  run.check();
}

/// What the arguments of a nonblocking or persistent collective point to, kept for as long as its request.
class Keepsakes {
 public:
  void keep(const Counted& object) {
    if (!object.permanent()) {
      objects_.emplace_back(&object);
    }
  }

  template <class T>
  const T* keep_array(std::vector<T> array) {
    const auto kept = make<Array<T>>(std::move(array));
    keep(*kept);
    return kept->values.data();
  }

 private:
  template <class T>
  struct Array final : Counted {
    explicit Array(std::vector<T> array) : values(std::move(array)) {}
    std::vector<T> values;
  };

  std::vector<Ref<const Counted>> objects_;
};

/// The part of a collective's request that is the same for every algorithm.
class Collective : public engine::Operation {
 public:
  Collective(Context& context, Signature signature, bool persistent, Keepsakes keepsakes)
      : keepsakes_(std::move(keepsakes)), run_(context, signature, false, persistent) {}

  void start(engine::Request& request) final;
  void cancel(engine::Request& request) final;
  void report(engine::Request& request, engine::Status& status) final;

 private:
  virtual Task make_task(Team team) const = 0;

  Keepsakes keepsakes_;
  Run run_;
  Task task_;
};

/// A request that has yet to be started.
template <class Algorithm>
engine::Request& prepare(Context& context, Signature signature, bool persistent, Keepsakes keepsakes,
                         const Algorithm& algorithm) {
  struct Prepared final : Collective {
    Prepared(Context& on, Signature call, bool again, Keepsakes kept, const Algorithm& what)
        : Collective(on, call, again, std::move(kept)), held(what) {}
    Task make_task(Team team) const override { return held(team); }
    Algorithm held;
  };
  auto operation = std::make_unique<Prepared>(context, signature, persistent, std::move(keepsakes), algorithm);
  engine::Request& request = engine::Request::make(context.channel(), &context, persistent);
  request.add(std::move(operation));
  return request;
}

}  // namespace skein::coll
