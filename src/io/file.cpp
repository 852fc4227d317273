#include "io/file.h"

#include <fcntl.h>

#include <bit>
#include <climits>
#include <numeric>

#include "comm/exchange.h"
#include "datatype/checked.h"

namespace skein::io {
namespace {

/// Programs written for ROMIO may name the kind of file system first.
std::string path_of(std::string_view name) {
  for (const std::string_view kind : {"ufs:", "nfs:", "lustre:", "gpfs:"}) {
    name.remove_prefix(name.starts_with(kind) ? kind.size() : 0);
  }
  return std::string(name);
}

std::string absolute(const std::string& path) {
  std::array<char, PATH_MAX> folder;
  return path.starts_with('/') || ::getcwd(folder.data(), folder.size()) == nullptr
             ? path
             : text("{}/{}", folder.data(), path);
}

/// The flags for `open`. Only the `first` rank creates the file.
int flags_for(Mode mode, bool first, const std::string& path) {
  const auto refuse_if = [&](bool bad, const char* rule) {
    if (bad) {
      fail(Errc::amode, "cannot open \"{}\": amode {}", path, rule);
    }
  };
  refuse_if(mode.has(Mode::unknown), "has a bit that is no mode of a file");
  refuse_if(std::popcount<unsigned>(mode.flags & (Mode::read_only | Mode::write_only | Mode::read_write)) != 1,
            "must have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR");
  refuse_if(mode.has(Mode::read_only) && mode.has(Mode::create | Mode::exclusive),
            "cannot have MPI_MODE_CREATE or MPI_MODE_EXCL with MPI_MODE_RDONLY");
  refuse_if(mode.has(Mode::read_write) && mode.has(Mode::sequential),
            "cannot have MPI_MODE_SEQUENTIAL with MPI_MODE_RDWR");
  const int access = mode.has(Mode::read_only) ? O_RDONLY : mode.has(Mode::write_only) ? O_WRONLY : O_RDWR;
  return access | (first && mode.has(Mode::create) ? O_CREAT | (mode.has(Mode::exclusive) ? O_EXCL : 0) : 0);
}

coll::Task in_turn(coll::Team team, Queue& queue, const std::function<void()>& step) {
  const Queue::Turn turn(queue, team);
  co_await team.round();
  Outcome outcome;
  outcome.attempt(step);
  co_await agree(team, outcome);
}

}  // namespace

File::File(const Comm::Home& home, Comm& comm, Mode mode)
    : Object(home.channel, home.id, &comm.group(), comm.rank()), mode_(mode), candidates_(size()) {
  std::vector<int> on_node;
  std::vector<int> seniority(size());
  for (int member = 0; member < size(); ++member) {
    const std::size_t node = channel().members().places[local_addresses().process(member)].node;
    on_node.resize(std::max(on_node.size(), node + 1));
    seniority[member] = on_node[node]++;
  }
  std::iota(candidates_.begin(), candidates_.end(), 0);
  std::stable_sort(candidates_.begin(), candidates_.end(), [&](int a, int b) { return seniority[a] < seniority[b]; });
  one_node_ = seniority.back() == size() - 1;

  // On one node the buffers should stay in the cache. A file system that several share wants large requests.
  constexpr int aggregators_on_a_node = 4;
  hints_.aggregators =
      std::count_if(seniority.begin(), seniority.end(), [](int n) { return n < aggregators_on_a_node; });
  hints_.buffer_size = one_node_ ? 512 << 10 : 4 << 20;
}

/// Runs `step` once the earlier collectives have ended. If it throws on any rank, this throws on all.
void File::together(const std::function<void()>& step) {
  coll::run(*this, file_call, [&](coll::Team team) { return in_turn(team, queue, step); });
}

template <class T>
T File::of_first_rank(T value) {
  comm::bcast(*this, &value, 1, 0);
  return value;
}

void File::require_same(std::int64_t value, const char* name) {
  const std::int64_t first = of_first_rank(value);
  together([&] {
    if (value != first) {
      fail(Errc::not_same, "{} for \"{}\" differs between ranks 0 and {}", name, full_path_, rank());
    }
  });
}

Ref<File> File::open(Comm& comm, std::string_view name, Mode mode, const attr::Info& info) {
  Ref<File> file = new File(comm.next_home(), comm, mode);
  const std::string path = path_of(name);
  file->full_path_ = absolute(path);
  file->set_hints(info);
  file->require_same(mode.flags, "amode");

  std::int64_t start = 0;
  const auto open_as = [&](bool first) {
    file->together([&] {
      if (first == (file->rank() == 0)) {
        file->storage_.emplace(path, flags_for(mode, first, path), file->hints_, file->one_node_);
        start = first && mode.has(Mode::append) ? file->storage_->size() : 0;
      }
    });
  };
  open_as(true);
  try {
    open_as(false);
  } catch (const Error&) {
    if (file->rank() == 0 && mode.has(Mode::create) && mode.has(Mode::exclusive)) {
      ::unlink(path.c_str());  // Or another try would find it in the way.
    }
    throw;
  }
  file->pointer_ = file->of_first_rank(start);
  file->shared_.emplace(comm, file->pointer_);
  return file;
}

void File::close() {
  Outcome outcome;
  outcome.attempt([&] { together([&] { storage_->close(); }); });
  shared_->free();
  together([&] {
    if (mode_.has(Mode::delete_on_close) && rank() == 0) {
      Storage::remove(full_path_);
    }
  });
  outcome.check();
}

void File::remove(std::string_view name) {
  Storage::remove(path_of(name));
}

attr::HandlerCell& File::default_handler() {
  static auto* cell = new attr::HandlerCell(&attr::Errhandler::builtin(attr::Errhandler::returns));
  return *cell;
}

void File::require(Direction direction) const {
  if (direction == Direction::write && mode_.has(Mode::read_only)) {
    fail(Errc::read_only, "cannot write \"{}\": it was opened with MPI_MODE_RDONLY", storage_->path());
  }
  if (direction == Direction::read && mode_.has(Mode::write_only)) {
    fail(Errc::access, "cannot read \"{}\": it was opened with MPI_MODE_WRONLY", storage_->path());
  }
}

void File::require_random_access() const {
  if (mode_.has(Mode::sequential)) {
    fail(Errc::unsupported_operation, "\"{}\" was opened with MPI_MODE_SEQUENTIAL", storage_->path());
  }
}

void File::change_size(std::int64_t size, void (Storage::*change)(std::int64_t) const) {
  require_same(size, "size");
  if (size < 0) {
    fail(Errc::arg, "size is {}, but must not be negative", size);
  }
  require(Direction::write);
  require_random_access();
  together([&] {
    if (rank() == 0) {
      (*storage_.*change)(size);
    }
  });
}

void File::resize(std::int64_t size) {
  change_size(size, &Storage::resize);
}

void File::preallocate(std::int64_t size) {
  change_size(size, &Storage::allocate);
}

void File::sync() {
  together([&] { storage_->sync(); });
}

void File::set_atomic(bool atomic) {
  require_same(atomic ? 1 : 0, "flag");
  atomic_ = atomic;
}

void File::set_hints(const attr::Info& info) {
  Hints wanted = hints_;
  together([&] { wanted.take(info); });
  wanted.aggregators = std::min(wanted.aggregators, size());
  wanted.locking = storage_ ? hints_.locking : wanted.locking;
  hints_ = of_first_rank(wanted);
}

void File::set_view(const std::function<View(std::int64_t)>& make, const attr::Info& info) {
  const std::int64_t current = shared_->take_in_order(*this, 0);
  View next;
  together([&] { next = make(mode_.has(Mode::sequential) ? byte_offset(current) : 0); });
  view_ = std::move(next);
  pointer_ = 0;
  shared_->shift(-current);
  set_hints(info);
}

std::int64_t File::byte_offset(std::int64_t etypes) const {
  return view_.empty() ? view_.given().displacement : view_.range(checked::product(etypes, view_.unit()), 1).first;
}

std::int64_t File::sought(std::int64_t etypes, Whence whence, std::int64_t current) const {
  require_random_access();
  const std::int64_t from = whence == Whence::end ? view_.etypes_in(storage_->size()) : current;
  const std::int64_t target = whence == Whence::start ? etypes : checked::sum(from, etypes);
  if (target < 0) {
    fail(Errc::arg, "the file pointer would be {}, but must not be negative", target);
  }
  byte_offset(target);  // It throws if no file reaches that far.
  return target;
}

void File::seek(std::int64_t etypes, Whence whence) {
  pointer_ = sought(etypes, whence, pointer_);
}

void File::seek_shared(std::int64_t etypes, const std::function<Whence()>& whence) {
  const std::int64_t current = shared_->take_in_order(*this, 0);
  std::int64_t target = 0;
  together([&] { target = sought(etypes, whence(), current); });
  require_same(target, "the new shared file pointer");
  shared_->shift(target - current);
}

}  // namespace skein::io
