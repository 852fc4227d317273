#pragma once

// What the collective calls on one file have in common: they run in order, and fail on every rank or on none.

#include <deque>
#include <optional>

#include "coll/task.h"

namespace skein::io {

inline constexpr coll::Signature file_call{coll::Name::file};

/// The first failure of a rank's part in a call. It is held back, as the other ranks count on this one to go on.
class Outcome {
 public:
  /// Runs `step`, unless an earlier one has failed.
  template <class Step>
  void attempt(const Step& step) {
    try {
      if (!error_) {
        step();
      }
    } catch (const Error& error) {
      error_ = error;
    } catch (const std::bad_alloc&) {
      error_.emplace(Errc::no_mem, "out of memory");
    }
  }

  const std::optional<Error>& error() const { return error_; }
  void check() const {
    if (error_) {
      throw Error(*error_);
    }
  }

 private:
  std::optional<Error> error_;
};

/// Ends once every rank has come here, and then throws the error of the first that failed.
coll::Task agree(coll::Team team, const Outcome& outcome);

/// The collective calls that are under way on a file.
class Queue {
 public:
  /// A place in the queue. The team's next round lasts until those before it are gone.
  class Turn {
   public:
    Turn(Queue& queue, coll::Team team);
    Turn(const Turn&) = delete;
    ~Turn();

   private:
    Queue& queue_;
    engine::Channel& channel_;
  };

 private:
  Lock lock_;
  std::deque<engine::Join*> waiting_;
};

}  // namespace skein::io
