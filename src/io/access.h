#pragma once

// Reading and writing, in every form.

#include "io/file.h"

namespace skein::io {

/// Where an access starts: at a given offset, at the rank's own pointer, or at the shared one, alone or in rank order.
enum class Start { offset, own, shared, ordered };

/// One read or write. Making it checks the mode and moves the file pointer, by all that is asked for.
class Access {
 public:
  /// If `outcome` has an error, or the checks find one, it moves nothing, but still takes part in a collective.
  Access(File& file, Direction direction, Start start, std::int64_t offset, const void* address, std::int64_t count,
         const Datatype& type, Outcome outcome);

  const Outcome& outcome() const { return outcome_; }

  /// Returns how many bytes of the program's data it moved.
  std::size_t run(bool collective);
  /// A request that has yet to be started.
  static engine::Request& prepare(Access access, bool collective);

 private:
  class Pending;

  void run_alone();
  static coll::Task together(coll::Team team, Access& access);
  const Representation::Convert& converter() const;
  Buffer next_portion();
  void end_portion(const Buffer& portion, std::int64_t moved);

  File& file_;
  Direction direction_;
  void* address_;
  Ref<const Datatype> type_;
  Outcome outcome_;
  std::int64_t stored_size_ = 0;  // Of one element.
  std::int64_t position_ = 0;
  std::int64_t left_ = 0;  // Bytes of the view.
  Range range_;
  std::int64_t values_done_ = 0;
  std::size_t moved_ = 0;
  Room converted_;
};

}  // namespace skein::io
