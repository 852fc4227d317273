#pragma once

#include <mutex>
#include <span>
#include <string>

#include "base/posix.h"
#include "io/hints.h"
#include "io/stripe.h"

namespace skein::io {

/// The bytes of a file from `first` on, short of `end`.
struct Range {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

/// A file as the system offers it to one process. Short and interrupted calls are resumed, and a failure throws the
/// class that fits, with the path and the reason.
///
/// On a local file system every write of stripes claims its range, so small ones can be *sieved*: read with their gaps,
/// changed, and written back. Elsewhere each piece is written by itself. NFS needs claims too: without a lock, its
/// client writes back whole cached pages, and reads stale ones.
class Storage {
 public:
  /// Takes the flags of `open`, and whether all ranks that open it are on this node.
  Storage(std::string path, int flags, const Hints& hints, bool one_node);
  /// Reports what the system could not write earlier.
  void close();
  static void remove(const std::string& path);

  const std::string& path() const { return path_; }
  /// Whether it is no device, so that reading ends at `size()`.
  bool regular() const { return regular_; }
  std::int64_t size() const;
  void resize(std::int64_t size) const;
  void allocate(std::int64_t size) const;
  void sync() const;

  /// Both return how much came before the end of the file.
  std::int64_t read(std::int64_t offset, std::byte* to, std::int64_t length) const;
  std::int64_t read(std::span<const Stripe> stripes, std::byte* to) const;
  /// What lies beyond the end reads as zeros.
  void read_padded(std::int64_t offset, std::byte* to, std::int64_t length) const;
  void write(std::int64_t offset, const std::byte* from, std::int64_t length) const;
  void write(std::span<const Stripe> stripes, const std::byte* from) const;

  /// Keeps other claims, of any thread or process, off a range that is not empty. Readers may share one.
  /// A thread may make further claims within its first.
  class Claim {
   public:
    Claim(const Storage& storage, Range range, Direction direction);
    ~Claim();

   private:
    const Storage& storage_;
    std::lock_guard<std::recursive_mutex> among_threads_;
    bool outermost_;
  };

 private:
  std::string path_;
  Descriptor descriptor_;
  bool regular_ = false;
  bool claims_writes_ = false;
  bool claims_reads_ = false;
  bool sieves_ = false;
  mutable std::recursive_mutex claims_;
  mutable bool claimed_ = false;
};

}  // namespace skein::io
