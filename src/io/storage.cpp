#include "io/storage.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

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

/// Whether all who write to the file share one cache of its pages. Elsewhere a mapped page is written back whole.
bool is_local(int descriptor) {
  constexpr std::uint32_t kinds[] = {TMPFS_MAGIC,       EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,
                                     BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC};
  struct statfs system {};
  return ::fstatfs(descriptor, &system) == 0 &&
         std::count(kinds, std::end(kinds), static_cast<std::uint32_t>(system.f_type)) != 0;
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

Storage::Storage(std::string path, int flags, mode_t permissions) : path_(std::move(path)) {
  const auto open_with = [&](int how) { return ::open(path_.c_str(), how | O_CLOEXEC | O_NOCTTY, permissions); };
  // Only a file that can be read can be mapped.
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
  mappable_ = regular_ && readable && is_local(descriptor_.get());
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
  std::int64_t done = 0;
  for (std::int64_t step = 1; done < length && step != 0; done += step) {
    step = insist("read", path_, [&] { return ::pread(descriptor_.get(), to + done, length - done, offset + done); });
  }
  return done;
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
  while (!stripes.empty()) {
    const std::span<const Stripe> cluster = take_cluster(stripes);
    const bool written = mappable_ && write_mapped(cluster, from);
    for (const Stripe& stripe : cluster) {
      for (std::int64_t i = 0; !written && i < stripe.count; ++i) {
        write(stripe.offset + i * stripe.stride, from + i * stripe.size, stripe.size);
      }
      from += stripe.bytes();
    }
  }
}

/// Stores many small pieces with few system calls, through a mapping. The kernel does the copying, so that a full disk
/// raises no signal. Returns false if that does not pay or does not work.
bool Storage::write_mapped(std::span<const Stripe> cluster, const std::byte* from) const {
  constexpr std::int64_t fewest_pieces = 32;
  constexpr std::int64_t longest_pitch = 1024;
  std::int64_t pieces = 0;
  std::int64_t bytes = 0;
  for (const Stripe& stripe : cluster) {
    pieces += stripe.count;
    bytes += stripe.bytes();
  }
  const std::int64_t end = cluster.back().end();
  if (pieces < fewest_pieces || end - cluster.front().offset > pieces * longest_pitch) {
    return false;
  }
  write(end - 1, from + bytes - 1, 1);  // A mapping cannot make the file longer.
  const std::int64_t first = cluster.front().offset & -std::int64_t{::getpagesize()};
  void* pages = ::mmap(nullptr, end - first, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_.get(), first);
  if (pages == MAP_FAILED) {
    return false;
  }
  const Mapping image(pages, end - first);
#ifdef MADV_POPULATE_WRITE
  ::madvise(pages, image.size(), MADV_POPULATE_WRITE);
#endif
  const pid_t self = ::getpid();
  std::array<iovec, IOV_MAX> targets;
  std::size_t used = 0;
  iovec source{const_cast<std::byte*>(from), 0};
  for (const Stripe& stripe : cluster) {
    for (std::int64_t i = 0; i < stripe.count; ++i) {
      targets[used++] = {image.data() + (stripe.offset - first) + i * stripe.stride, std::size_t(stripe.size)};
      source.iov_len += stripe.size;
      if (--pieces == 0 || used == targets.size()) {
        if (::process_vm_readv(self, targets.data(), std::exchange(used, 0), &source, 1, 0) != source.iov_len) {
          return false;
        }
        source = {static_cast<std::byte*>(source.iov_base) + source.iov_len, 0};
      }
    }
  }
  return true;
}

Storage::Claim::Claim(const Storage& storage, Range range, Direction direction)
    : storage_(storage), among_threads_(storage.claims_) {
  struct flock lock {};
  lock.l_type = direction == Direction::read ? F_RDLCK : F_WRLCK;
  lock.l_start = range.first;
  lock.l_len = range.end - range.first;
  insist("lock", storage.path_, [&] { return ::fcntl(storage.descriptor_.get(), F_OFD_SETLKW, &lock); });
}

Storage::Claim::~Claim() {
  struct flock everything {};
  everything.l_type = F_UNLCK;
  ::fcntl(storage_.descriptor_.get(), F_OFD_SETLK, &everything);
}

}  // namespace skein::io
