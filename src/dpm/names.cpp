#include "dpm/names.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "boot/line.h"
#include "engine/context.h"

namespace skein::dpm {
namespace {

/// The bytes of a file that are locked: by its publisher, and by whoever is removing it.
enum Byte : off_t { alive, removal };

flock lock_on(Byte byte) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

Descriptor open_name(const std::string& path, int flags = 0) {
  return Descriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC | flags, 0600));
}

/// Removes `path` if it still names `file`, and not one that has been published since.
void remove_name(const std::string& path, const Descriptor& file) {
  flock lock = lock_on(removal);
  struct stat named {};
  struct stat opened {};
  if (TEMP_FAILURE_RETRY(::fcntl(file.get(), F_OFD_SETLKW, &lock)) == 0 && ::stat(path.c_str(), &named) == 0 &&
      ::fstat(file.get(), &opened) == 0 && named.st_ino == opened.st_ino) {
    ::unlink(path.c_str());
  }
}

void purge_if_dead(const std::string& path) {
  const Descriptor file = open_name(path);
  if (flock lock = lock_on(alive); file && ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK) {
    remove_name(path, file);
  }
}

}  // namespace

std::string Names::directory() const {
  std::string path = text("{}/skein-names-{}", settings_.names_dir.empty() ? "/tmp" : settings_.names_dir, geteuid());
  struct stat status {};
  if ((::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) || ::lstat(path.c_str(), &status) != 0) {
    fail(Errc::service, "cannot make {} for published names: {}", path, std::strerror(errno));
  }
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 0077) != 0) {
    fail(Errc::service, "{} is not this user's private directory; remove it, or set SKEIN_NAMES_DIR", path);
  }
  return path;
}

std::string Names::path_of(std::string_view service) const {
  engine::ContextId hash{};
  for (const char letter : service) {
    hash = hash.derive(static_cast<unsigned char>(letter));
  }
  return text("{}/{:016x}", directory(), hash.value);
}

void Names::publish(std::string_view service, std::string_view port) {
  const std::string path = path_of(service);
  const std::string draft = text("{}/.{:x}", directory(), boot::random_id());
  purge_if_dead(path);
  // The file gets its name only once it is whole and locked.
  Descriptor file = open_name(draft, O_CREAT | O_EXCL);
  flock lock = lock_on(alive);
  const bool named = file && ::fcntl(file.get(), F_OFD_SETLK, &lock) == 0 &&
                     ::write(file.get(), port.data(), port.size()) == port.size() &&
                     (settings_.names_dir.empty() || ::fdatasync(file.get()) == 0) &&  // For other machines to read.
                     ::link(draft.c_str(), path.c_str()) == 0;
  const int reason = errno;
  ::unlink(draft.c_str());
  if (!named) {
    fail(Errc::service, "cannot publish {:?}: {}", service,
         reason == EEXIST ? "it is published already" : std::strerror(reason));
  }
  const std::lock_guard locked(mutex_);
  published_[path] = std::move(file);
}

void Names::unpublish(std::string_view service, std::string_view port) {
  const std::string path = path_of(service);
  purge_if_dead(path);
  const Descriptor file = open_name(path);
  if (!file || read_file(path) != port) {
    fail(Errc::service, "{:?} is not published{}", service, file ? " for that port" : "");
  }
  remove_name(path, file);
  const std::lock_guard locked(mutex_);
  published_.erase(path);
}

std::string Names::lookup(std::string_view service) const {
  const std::string folder = directory();
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(::opendir(folder.c_str()), ::closedir);
  while (const dirent* entry = entries != nullptr ? ::readdir(entries.get()) : nullptr) {
    if (entry->d_name[0] != '.') {
      purge_if_dead(text("{}/{}", folder, entry->d_name));
    }
  }
  std::optional<std::string> port = read_file(path_of(service));
  if (!port) {
    fail(Errc::name, "{:?} is not published", service);
  }
  return *std::move(port);
}

void Names::withdraw_all() {
  const std::lock_guard locked(mutex_);
  for (const auto& [path, file] : published_) {
    remove_name(path, *file);
  }
  published_.clear();
}

}  // namespace skein::dpm
