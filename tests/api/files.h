#pragma once

// What the tests of files share.

#include <unistd.h>

#include <fstream>
#include <sstream>

#include "api/checks.h"

namespace files {

using namespace checks;

inline constexpr int fresh = MPI_MODE_CREATE | MPI_MODE_RDWR;

/// A name that all ranks share, for a file that goes at the end of the scope.
struct Path : std::string {
  Path() {
    static int made = 0;
    int owner = ::getpid();
    MPI_Bcast(&owner, 1, MPI_INT, 0, MPI_COMM_WORLD);
    assign(!spans_hosts() && ::access("/dev/shm", W_OK) == 0 ? "/dev/shm/" : testing::TempDir());
    append("skein-test-" + std::to_string(owner) + "-" + std::to_string(++made));
  }
  Path(const Path&) = delete;
  ~Path() {
    MPI_Barrier(MPI_COMM_WORLD);
    ::unlink(c_str());
  }

  // Both are collective, and do without MPI's files.
  void fill(const std::string& bytes) const {
    if (world_rank() == 0) {
      std::ofstream(*this) << bytes;
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  std::string contents() const {
    MPI_Barrier(MPI_COMM_WORLD);
    std::ostringstream all;
    all << std::ifstream(*this).rdbuf();
    MPI_Barrier(MPI_COMM_WORLD);
    return all.str();
  }
};

inline MPI_File no_file() {
  return MPI_FILE_NULL;
}
inline MPI_Datatype no_type() {
  return MPI_DATATYPE_NULL;
}

struct File : Owned<MPI_File, MPI_File_close, no_file> {
  explicit File(const std::string& path, int mode = fresh, const Pairs& hints = {}, MPI_Comm comm = MPI_COMM_WORLD)
      : Owned(MPI_File_open, comm, path.c_str(), mode, info_with(hints)) {}

  void view(MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype, const char* form = "native") const {
    succeeds(MPI_File_set_view(handle, displacement, etype, filetype, form, MPI_INFO_NULL));
  }
};

/// A committed type.
struct Type : Owned<MPI_Datatype, MPI_Type_free, no_type> {
  template <class Call, class... Arguments>
  explicit Type(Call call, const Arguments&... arguments) : Owned(call, arguments...) {
    succeeds(MPI_Type_commit(&handle));
  }
};

/// One `type` in every `period`.
inline Type every(int period, MPI_Datatype type) {
  return Type(MPI_Type_create_resized, type, 0, period * ask(MPI_Type_size, type));
}

inline int count_in(const MPI_Status& status, MPI_Datatype type = MPI_BYTE) {
  return ask(MPI_Get_count, &status, type);
}

inline const Pairs always_buffer = {{"romio_cb_read", "enable"}, {"romio_cb_write", "enable"}};

}  // namespace files
