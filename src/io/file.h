#pragma once

#include <functional>

#include "comm/comm.h"
#include "io/agreement.h"
#include "io/hints.h"
#include "io/shared_pointer.h"
#include "io/view.h"

namespace skein::io {

/// The flags that a file is opened with, numbered as in the standard ABI.
struct Mode {
  enum Flag {
    append = 1,
    create = 2,
    delete_on_close = 4,
    exclusive = 8,
    read_only = 16,
    read_write = 32,
    sequential = 64,
    unique_open = 128,
    write_only = 256,
    unknown = 512,
  };

  bool has(int any) const { return (flags & any) != 0; }

  int flags = 0;
};

/// Numbered as in the standard ABI.
enum class Whence { current = 401, end, start };

/// A file that the ranks of a group have opened together. It is the context of its own collectives.
class File : public Object<File, engine::Context> {
 public:
  /// Collective, as is every change but `seek` and `take`.
  static Ref<File> open(Comm& comm, std::string_view name, Mode mode, const attr::Info& info);
  /// Whether or not it fails, the file is of no more use.
  void close();
  static void remove(std::string_view name);

  /// The handler of `MPI_FILE_NULL`, which new files start with.
  static attr::HandlerCell& default_handler();

  Mode mode() const { return mode_; }
  const Storage& storage() const { return *storage_; }
  const View& view() const { return view_; }
  const Hints& hints() const { return hints_; }
  /// The ranks that read and write for all in two-phase I/O.
  std::span<const int> aggregators() const { return std::span(candidates_).first(hints_.aggregators); }
  bool atomic() const { return atomic_; }

  /// Both throw unless the mode allows it.
  void require(Direction direction) const;
  void require_random_access() const;

  void resize(std::int64_t size);
  void preallocate(std::int64_t size);
  void sync();
  void set_atomic(bool atomic);
  void set_hints(const attr::Info& info);
  /// `make` is given the offset of the shared pointer, if the file is sequential. If it throws, all ranks do.
  void set_view(const std::function<View(std::int64_t current)>& make, const attr::Info& info);

  /// Where in the file an offset in etypes lies.
  std::int64_t byte_offset(std::int64_t etypes) const;
  /// Moves this rank's own pointer on, and returns where it was.
  std::int64_t take(std::int64_t etypes) { return pointer_.fetch_add(etypes); }
  void seek(std::int64_t etypes, Whence whence);
  SharedPointer& shared() { return *shared_; }
  /// If `whence` throws, all ranks do.
  void seek_shared(std::int64_t etypes, const std::function<Whence()>& whence);

  attr::HandlerCell errhandler{default_handler().get()};
  Queue queue;
  /// The split collective that has been begun, if any: which it is, and how many bytes it moved.
  std::optional<std::pair<int, std::size_t>> split;

 private:
  File(const Comm::Home& home, Comm& comm, Mode mode);

  void together(const std::function<void()>& step);
  template <class T>
  T of_first_rank(T value);
  void require_same(std::int64_t value, const char* name);
  void change_size(std::int64_t size, void (Storage::*change)(std::int64_t) const);
  std::int64_t sought(std::int64_t etypes, Whence whence, std::int64_t current) const;

  Mode mode_;
  std::string full_path_;  // The working directory may change while the file is open.
  std::optional<Storage> storage_;
  View view_;
  Hints hints_;
  std::vector<int> candidates_;  // All ranks, taking one from each node in turn.
  bool one_node_;
  bool atomic_ = false;
  std::atomic<std::int64_t> pointer_ = 0;
  std::optional<SharedPointer> shared_;
};

}  // namespace skein::io
