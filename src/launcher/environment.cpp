#include "launcher/environment.h"

#include <gnu/libc-version.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "boot/line.h"

namespace skein::launcher {
namespace {

/// Under an audit module, the loader fixes the size of each thread's static storage before it has seen the libraries,
/// so they must fit in the spare room. That comes out of every thread's stack, which may be as small as 16 KiB. Four
/// are enough for an allocator such as jemalloc, but GCC's sanitizers need up to 768.
int spare_thread_storage(const Linkage& program) {
  const auto is_sanitizer = [](const std::string& library) {
    return library.starts_with("libtsan.") || library.starts_with("liblsan.");
  };
  return std::ranges::any_of(program.libraries, is_sanitizer) ? 1 << 20 : 4 << 10;
}

}  // namespace

Environment::Environment() {
  for (char** at = environ; at != nullptr && *at != nullptr; ++at) {
    assignments_.emplace_back(*at);
  }
}

std::size_t Environment::find(std::string_view name) const {
  const auto sets_it = [&](const std::string& entry) { return entry.starts_with(name) && entry[name.size()] == '='; };
  return std::ranges::find_if(assignments_, sets_it) - assignments_.begin();
}

std::string Environment::get(std::string_view name) const {
  const std::size_t at = find(name);
  return at < assignments_.size() ? assignments_[at].substr(name.size() + 1) : "";
}

void Environment::set(std::string_view name, std::string_view value) {
  const std::size_t at = find(name);
  assignments_.resize(std::max(assignments_.size(), at + 1));
  assignments_[at] = text("{}={}", name, value);
}

void Environment::set(const Words& assignments) {
  for (const std::string_view assignment : assignments) {
    const std::size_t sign = assignment.find('=');
    set(assignment.substr(0, sign), assignment.substr(sign + 1));
  }
}

void Environment::prepend(std::string_view name, const std::string& path) {
  const std::string paths = get(name);
  if (split(paths, ':')[0] != path) {
    set(name, paths.empty() ? path : path + ':' + paths);
  }
}

void Environment::prefer_skein(const std::string& installation, const Linkage& program) {
  const std::string folder = installation + "/lib/skein";
  prepend("LD_LIBRARY_PATH", folder);
  // Under any audit module, older loaders slow down every call between libraries.
  if (::strverscmp(::gnu_get_libc_version(), "2.36") >= 0 && !program.finds_no_mpi_but(installation + "/lib")) {
    prepend("LD_AUDIT", folder + "/audit.so");
    prepend("GLIBC_TUNABLES", text("glibc.rtld.optional_static_tls={}", spare_thread_storage(program)));
    set("SKEIN_LIBRARIES", folder + '/');
  }
}

void Environment::identify(std::string_view address, int rank, int size, int local_rank, int local_size) {
  set(boot::address_variable, address);
  const std::pair<const char*, int> numbers[] = {
      {boot::rank_variable, rank},
      {"OMPI_COMM_WORLD_RANK", rank},
      {"OMPI_COMM_WORLD_SIZE", size},
      {"OMPI_COMM_WORLD_LOCAL_RANK", local_rank},
      {"OMPI_COMM_WORLD_LOCAL_SIZE", local_size},
      {"PMI_RANK", rank},
      {"PMI_SIZE", size},
      {"MPI_LOCALRANKID", local_rank},
      {"MPI_LOCALNRANKS", local_size},
  };
  for (const auto& [name, value] : numbers) {
    set(name, std::to_string(value));
  }
}

void adopt_variables(const Words& assignments, bool replace) {
  for (const std::string& assignment : assignments) {
    if (const std::size_t sign = assignment.find('='); sign != std::string::npos) {
      ::setenv(assignment.substr(0, sign).c_str(), &assignment[sign + 1], replace ? 1 : 0);
    }
  }
}

}  // namespace skein::launcher
