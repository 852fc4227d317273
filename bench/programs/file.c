// A file of about 32 MB in TMPDIR, which the ranks share in interleaved blocks. The size is the bytes of a block.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../harness/payload.h"

enum { FILE_BYTES = 32 << 20 };

typedef int Write(MPI_File, MPI_Offset, const void*, int, MPI_Datatype, MPI_Status*);
typedef int Read(MPI_File, MPI_Offset, void*, int, MPI_Datatype, MPI_Status*);

static MPI_File open_interleaved(int size, int blocks, const Byte* old) {
  int owner = getpid();
  MPI_Bcast(&owner, 1, MPI_INT, 0, MPI_COMM_WORLD);
  const char* folder = getenv("TMPDIR");
  char path[4096];
  snprintf(path, sizeof path, "%s/bench-%d", folder != NULL ? folder : "/tmp", owner);
  MPI_File file = MPI_FILE_NULL;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  // The pages of the file are there before the timing starts.
  MPI_File_write_at(file, (MPI_Offset)size * blocks * rank, old, size * blocks, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_Datatype own = MPI_DATATYPE_NULL;
  MPI_Type_vector(blocks, size, size * ranks, MPI_BYTE, &own);
  MPI_Type_commit(&own);
  MPI_File_set_view(file, (MPI_Offset)size * rank, MPI_BYTE, own, "native", MPI_INFO_NULL);
  MPI_Type_free(&own);
  return file;
}

// Times one of the two calls. The other is collective, and provides or checks the data.
static void time_file(Write* put, Read* get, bool reading, int size, int iterations) {
  const int blocks = FILE_BYTES / ranks / size;
  const int bytes = blocks * size;
  Byte* out = filled_buffer(SEND, bytes, rank);
  Byte* in = filled_buffer(RECEIVE, bytes, rank + ranks);
  MPI_File file = open_interleaved(size, blocks, in);
  if (reading) {
    mark(out, bytes, REUSED, 0);
    MPI_File_write_at_all(file, 0, out, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
  }
  start_timer();
  for (int i = 1; i <= iterations; i++) {
    if (reading) {
      mark(in, bytes, REUSED, 1);
      get(file, 0, in, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
      check_mark(in, bytes, 0);
    } else {
      mark(out, bytes, REUSED, i);
      put(file, 0, out, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    }
  }
  stop_timer(iterations);
  if (!reading) {
    get(file, 0, in, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
  }
  check_message(in, bytes, rank, REUSED, reading ? 0 : iterations);
  MPI_File_close(&file);
}

static void write_all(int size, int iterations) {
  time_file(MPI_File_write_at_all, MPI_File_read_at_all, false, size, iterations);
}

static void read_all(int size, int iterations) {
  time_file(NULL, MPI_File_read_at_all, true, size, iterations);
}

static void write_alone(int size, int iterations) {
  time_file(MPI_File_write_at, MPI_File_read_at_all, false, size, iterations);
}

static void read_alone(int size, int iterations) {
  time_file(NULL, MPI_File_read_at, true, size, iterations);
}

int main(int argc, char** argv) {
  const Case cases[] = {
      {"write_all", .run = write_all},
      {"read_all", .run = read_all},
      {"write", .run = write_alone},
      {"read", .run = read_alone},
      {0},
  };
  return run_cases(argc, argv, MPI_THREAD_SINGLE, cases);
}
