#pragma once

// Errors return to the caller in these tests. All files are compiled as one, so their helpers need distinct names, and
// also against other MPIs' headers, so calls that are newer than MPI-3.1 go under `#if MPI_VERSION >= 4` or 5.

#include <gtest/gtest.h>
#include <mpi.h>

#include <array>
#include <string>
#include <vector>

inline int rank_in(MPI_Comm comm) {
  int rank = -1;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = -1;
  MPI_Comm_size(comm, &size);
  return size;
}

inline int world_rank() {
  return rank_in(MPI_COMM_WORLD);
}

inline int world_size() {
  return size_of(MPI_COMM_WORLD);
}

/// The ranks that have this one's host name, in order. All must ask together.
inline std::vector<int> ranks_on_this_host() {
  std::vector<std::array<char, MPI_MAX_PROCESSOR_NAME>> names(world_size());
  int length = 0;
  MPI_Get_processor_name(names[world_rank()].data(), &length);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, names.data(), MPI_MAX_PROCESSOR_NAME, MPI_CHAR, MPI_COMM_WORLD);
  std::vector<int> ranks;
  for (int rank = 0; rank < world_size(); ++rank) {
    if (names[rank] == names[world_rank()]) {
      ranks.push_back(rank);
    }
  }
  return ranks;
}

inline bool spans_hosts() {
  return ranks_on_this_host().size() < world_size();
}

/// The neighbours round a ring of all ranks.
inline int next_rank() {
  return (world_rank() + 1) % world_size();
}

inline int previous_rank() {
  return (world_rank() + world_size() - 1) % world_size();
}

inline int class_of(int code) {
  int error_class = -1;
  MPI_Error_class(code, &error_class);
  return error_class;
}

/// What `MPI_Error_string` says of an error, which includes the message of the last one of its class.
inline std::string text_of(int code) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return text.substr(0, length);
}
