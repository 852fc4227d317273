/* writer PATH PIECE COUNT all|alone [ROUGH]
 *
 * Each rank writes COUNT ints to the file, interleaved with the others' in pieces of PIECE, and reads them back. It
 * prints "ok" or the error. ROUGH makes the system's calls short and interrupted. */
#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int rough;
static int calls;

static ssize_t transfer(long number, int fd, void* data, size_t size, off_t offset) {
  if (rough && ++calls % 3 == 0) {
    errno = EINTR;
    return -1;
  }
  return syscall(number, fd, data, rough && size > 1001 ? 1001 : size, offset);
}

ssize_t pread(int fd, void* data, size_t size, off_t offset) {
  return transfer(SYS_pread64, fd, data, size, offset);
}

ssize_t pwrite(int fd, const void* data, size_t size, off_t offset) {
  return transfer(SYS_pwrite64, fd, (void*)data, size, offset);
}

static int write_and_read(MPI_File file, int together, int count, int rank) {
  int* values = calloc(2 * (size_t)count, sizeof(int));
  for (int i = 0; i < count; ++i) {
    values[i] = i * 31 + rank;
  }
  int code = (together ? MPI_File_write_all : MPI_File_write)(file, values, count, MPI_INT, MPI_STATUS_IGNORE);
  if (code == MPI_SUCCESS) {
    code = (together ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, values + count, count, MPI_INT,
                                                                MPI_STATUS_IGNORE);
  }
  const int wrong = memcmp(values, values + count, count * sizeof(int)) != 0 || (rough && calls < 3);
  free(values);
  return code == MPI_SUCCESS && wrong ? MPI_ERR_OTHER : code;
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  rough = argc > 5;
  const int length = atoi(argv[2]);
  const MPI_Aint bytes = length * (MPI_Aint)sizeof(int);
  MPI_File file;
  int code = MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  if (code == MPI_SUCCESS) {
    MPI_Datatype piece;
    MPI_Datatype tile;
    MPI_Type_contiguous(length, MPI_INT, &piece);
    MPI_Type_create_resized(piece, 0, bytes * size, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, bytes * rank, MPI_INT, tile, "native", MPI_INFO_NULL);
    MPI_Type_free(&piece);
    MPI_Type_free(&tile);
    code = write_and_read(file, strcmp(argv[4], "all") == 0, atoi(argv[3]), rank);
    MPI_File_close(&file);
  }
  char text[MPI_MAX_ERROR_STRING] = "ok";
  if (code != MPI_SUCCESS) {
    MPI_Error_string(code, text, &size);
  }
  puts(text);
  return MPI_Finalize();
}
