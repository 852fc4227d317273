#include "io/storage.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <cerrno>
#include <cstring>
#include <optional>

#include "base/error.h"

namespace skein::io {
namespace {

[[noreturn]] void fail_on(const char* action, const std::string& path, int reason = errno) {
  constexpr std::pair<int, Errc> classes[] = {
      {ENOENT, Errc::no_such_file}, {EEXIST, Errc::file_exists},    {EACCES, Errc::access},
      {EPERM, Errc::access},        {EROFS, Errc::read_only},       {ENOSPC, Errc::no_space},
      {EDQUOT, Errc::quota},        {ENAMETOOLONG, Errc::bad_file}, {ENOTDIR, Errc::bad_file},
      {EISDIR, Errc::bad_file},     {ELOOP, Errc::bad_file},        {ETXTBSY, Errc::file_in_use},
      {EBUSY, Errc::file_in_use},   {ENOMEM, Errc::no_mem},
  };
  const auto* row = std::find_if(classes, std::end(classes), [&](auto each) { return each.first == reason; });
  fail(row != std::end(classes) ? row->second : Errc::io, "cannot {} \"{}\": {}", action, path, std::strerror(reason));
}

/// The result of a system call, which is repeated if a signal interrupts it.
template <class Call>
auto insist(const char* action, const std::string& path, Call call) {
  const auto result = TEMP_FAILURE_RETRY(call());
  if (result < 0) {
    fail_on(action, path);
  }
  return result;
}

std::uint32_t file_system_of(int descriptor) {
  struct statfs system {};
  return ::fstatfs(descriptor, &system) == 0 ? static_cast<std::uint32_t>(system.f_type) : 0;
}

/// Whether the file system is this machine's own, so that locks are cheap.
bool is_local(std::uint32_t system) {
  constexpr std::uint32_t zfs = 0x2fc12fc1;
  constexpr std::uint32_t kinds[] = {
      TMPFS_MAGIC, EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, zfs};
  return std::count(kinds, std::end(kinds), system) != 0;
}

/// Takes from the front of `stripes` those that are best handled together: small, ascending and near each other.
std::span<const Stripe> take_cluster(std::span<const Stripe>& stripes) {
  std::size_t count = 1;
  for (; count < stripes.size() && stripes[0].size <= Stripe::near; ++count) {
    const Stripe& next = stripes[count];
    const std::int64_t gap = next.offset - stripes[count - 1].end();
    if (next.size > Stripe::near || gap < 0 || gap > Stripe::near || next.end() - stripes[0].offset > Stripe::widest) {
      break;
    }
  }
  return std::exchange(stripes, stripes.subspan(count)).first(count);
}

}  // namespace

Storage::Storage(std::string path, int flags, const Hints& hints, bool one_node) : path_(std::move(path)) {
  const auto open_with = [&](int how) { return ::open(path_.c_str(), how | O_CLOEXEC | O_NOCTTY, hints.permissions); };
  // Only a file that can be read can be sieved.
  descriptor_ = Descriptor((flags & O_ACCMODE) == O_WRONLY ? open_with((flags & ~O_ACCMODE) | O_RDWR) : -1);
  const bool readable = descriptor_ || (flags & O_ACCMODE) != O_WRONLY;
  if (!descriptor_) {
    descriptor_ = Descriptor(insist("open", path_, [&] { return open_with(flags); }));
  }
  struct stat facts {};
  insist("examine", path_, [&] { return ::fstat(descriptor_.get(), &facts); });
  if (S_ISDIR(facts.st_mode)) {
    fail_on("open", path_, EISDIR);
  }
  regular_ = S_ISREG(facts.st_mode);
  const std::uint32_t system = regular_ && hints.locking ? file_system_of(descriptor_.get()) : 0;
  claims_reads_ = system == NFS_SUPER_MAGIC;
  claims_writes_ = claims_reads_ || is_local(system);
  sieves_ = is_local(system) && readable && one_node;
}

void Storage::close() {
  if (::close(descriptor_.release()) != 0 && errno != EINTR) {
    fail_on("close", path_);
  }
}

void Storage::remove(const std::string& path) {
  insist("delete", path, [&] { return ::unlink(path.c_str()); });
}

std::int64_t Storage::size() const {
  return insist("measure", path_, [&] { return ::lseek(descriptor_.get(), 0, SEEK_END); });
}

void Storage::resize(std::int64_t size) const {
  insist("resize", path_, [&] { return ::ftruncate(descriptor_.get(), size); });
}

void Storage::allocate(std::int64_t size) const {
  insist("allocate room for", path_, [&] {
    errno = size == 0 ? 0 : ::posix_fallocate(descriptor_.get(), 0, size);
    return errno == 0 ? 0 : -1;
  });
}

void Storage::sync() const {
  if (TEMP_FAILURE_RETRY(::fsync(descriptor_.get())) != 0 && errno != EINVAL) {  // Some devices have nothing to flush.
    fail_on("flush", path_);
  }
}

std::int64_t Storage::read(std::int64_t offset, std::byte* to, std::int64_t length) const {
  std::optional<Claim> claim;
  if (claims_reads_ && length > 0) {
    claim.emplace(*this, Range{offset, offset + length}, Direction::read);
  }
  std::int64_t done = 0;
  for (std::int64_t step = 1; done < length && step != 0; done += step) {
    step = insist("read", path_, [&] { return ::pread(descriptor_.get(), to + done, length - done, offset + done); });
  }
  return done;
}

void Storage::read_padded(std::int64_t offset, std::byte* to, std::int64_t length) const {
  std::fill(to + read(offset, to, length), to + length, std::byte{0});
}

void Storage::write(std::int64_t offset, const std::byte* from, std::int64_t length) const {
  for (std::int64_t done = 0, step = 0; done < length; done += step) {
    step =
        insist("write", path_, [&] { return ::pwrite(descriptor_.get(), from + done, length - done, offset + done); });
    if (step == 0) {
      fail_on("write", path_, ENOSPC);
    }
  }
}

std::int64_t Storage::read(std::span<const Stripe> stripes, std::byte* to) const {
  Room room;
  std::int64_t done = 0;
  while (!stripes.empty()) {
    const std::span<const Stripe> cluster = take_cluster(stripes);
    const std::int64_t first = cluster.front().offset;
    const std::int64_t width = cluster.back().end() - first;
    const bool single = width == cluster.front().size;
    std::byte* image = single ? to + done : room.of(width);
    const std::int64_t found = read(first, image, width);
    for (const Stripe& stripe : cluster) {
      const std::int64_t length = stripe.bytes_before(first + found);
      if (!single) {
        stripe.copy(Direction::read, image + (stripe.offset - first), to + done, length);
      }
      done += length;
    }
    if (found < width) {
      break;
    }
  }
  return done;
}

void Storage::write(std::span<const Stripe> stripes, const std::byte* from) const {
  Room room;
  while (!stripes.empty()) {
    const std::span<const Stripe> cluster = take_cluster(stripes);
    const Range range{cluster.front().offset, cluster.back().end()};
    const std::int64_t width = range.end - range.first;
    std::optional<Claim> claim;
    if (claims_writes_) {
      claim.emplace(*this, range, Direction::write);
    }
    const bool sieves = sieves_ && width != cluster.front().size;
    std::byte* image = sieves ? room.of(width) : nullptr;
    if (sieves) {
      read_padded(range.first, image, width);
    }
    for (const Stripe& stripe : cluster) {
      if (sieves) {
        stripe.copy(Direction::write, image + (stripe.offset - range.first), const_cast<std::byte*>(from),
                    stripe.bytes());
      }
      for (std::int64_t i = 0; !sieves && i < stripe.count; ++i) {
        write(stripe.offset + i * stripe.stride, from + i * stripe.size, stripe.size);
      }
      from += stripe.bytes();
    }
    if (sieves) {
      write(range.first, image, width);
    }
  }
}

Storage::Claim::Claim(const Storage& storage, Range range, Direction direction)
    : storage_(storage), among_threads_(storage.claims_), outermost_(!storage.claimed_) {
  if (outermost_) {
    struct flock lock {};
    lock.l_type = direction == Direction::read ? F_RDLCK : F_WRLCK;
    lock.l_start = range.first;
    lock.l_len = range.end - range.first;
    insist("lock", storage.path_, [&] { return ::fcntl(storage.descriptor_.get(), F_OFD_SETLKW, &lock); });
    storage.claimed_ = true;
  }
}

Storage::Claim::~Claim() {
  if (outermost_) {
    struct flock everything {};
    everything.l_type = F_UNLCK;
    ::fcntl(storage_.descriptor_.get(), F_OFD_SETLK, &everything);
    storage_.claimed_ = false;
  }
}

}  // namespace skein::io
