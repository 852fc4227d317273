#pragma once

#include <array>
#include <deque>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "base/posix.h"
#include "launcher/loop.h"
#include "launcher/plan.h"

namespace skein::launcher {

/// Carries what the ranks write to our own standard output and error, without ever blocking the loop.
///
/// Bytes go out as soon as they come, a prompt too. A rank that is in the middle of a line has the floor, and the
/// others wait for it to finish; if it keeps them waiting for a second, its line is broken. A slow reader holds up
/// the ranks, and loses nothing.
class Output {
 public:
  /// `on_failure` hears the `errno` of a write that failed. What else was bound for that stream is dropped.
  Output(Loop& loop, OutputStyle style, std::function<void(int)> on_failure);

  /// Returns the end that a rank is to have as `stream`, which is STDOUT_FILENO or STDERR_FILENO.
  Descriptor open(int rank, int ranks, int stream);
  /// Carries what another `mpirun` writes, which has labelled and saved it already.
  void relay(Descriptor reader, int stream) { add(-1, stream, std::move(reader)); }
  /// Whether a rank can have one end for both streams, which keeps their lines in order.
  bool merges_streams() const {
    return one_floor_ && style_.tag != OutputStyle::Tag::rank_and_stream && style_.folder.empty();
  }
  /// Whether any process can still write.
  bool has_writers() const { return writers_ > 0; }
  /// Takes what has been written so far, and no more.
  void close();
  /// Adds a line of our own to standard error.
  void say(const std::string& line);
  bool delivered() const { return queue_.empty(); }
  /// Drops what the reader has not taken.
  void abandon() {
    queue_.clear();
    queued_ = 0;
  }

 private:
  struct Source {
    int rank;
    int stream;
    Descriptor input;
    Descriptor copy;
    std::optional<Watch> watch;
    std::string held;
    bool binary = false;
  };
  /// A file that lines must not mix in. The two streams share one if they lead to the same place.
  struct Floor {
    std::deque<Source*> waiting;  ///< Those that hold something.
    Source* speaker = nullptr;    ///< Whose line is unfinished.
    bool contested = false;       ///< Whether the speaker has had its time.
    std::optional<Watch> patience;
  };
  struct Block {
    int stream;
    std::string bytes;
    std::size_t sent = 0;
  };

  Floor& floor_of(int stream) { return floors_[one_floor_ ? 0 : stream - 1]; }
  Source& add(int rank, int stream, Descriptor reader);
  std::size_t read(Source& source);
  void stop_reading(Source& source);
  void serve(Floor& floor);
  void emit(Floor& floor, Source& source, std::string_view bytes);
  std::string label(const Source& source) const;
  void enqueue(int stream, std::string_view bytes);
  void flush();
  void pace(Source& source) const;

  Loop& loop_;
  OutputStyle style_;
  std::function<void(int)> on_failure_;
  std::list<Source> sources_;
  int writers_ = 0;
  bool one_floor_ = false;
  std::array<Floor, 2> floors_;
  std::deque<Block> queue_;
  std::size_t queued_ = 0;
  bool congested_ = false;
  std::array<Watch, 2> writable_;
};

}  // namespace skein::launcher
