// One-sided communication, on windows that the library allocates and on ones made of the program's memory.
#include <string.h>

#include "../harness/payload.h"

typedef enum { ALLOCATED, CREATED } Flavor;

static MPI_Win open_window(Flavor flavor, size_t bytes, void* base) {
  MPI_Win window;
  void** memory = base;
  if (flavor == ALLOCATED) {
    MPI_Win_allocate((MPI_Aint)bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, memory, &window);
  } else {
    *memory = buffer(RECEIVE, bytes);
    MPI_Win_create(*memory, (MPI_Aint)bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  }
  memset(*memory, 0, bytes);
  MPI_Barrier(MPI_COMM_WORLD);
  return window;
}

// Each rank puts to the next. The window has two halves, so that one can be checked while the other is written.
static void time_put(Flavor flavor, int size, int iterations) {
  const size_t half = ((size_t)size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
  Byte* out = filled_buffer(SEND, size, rank);
  Byte* in = NULL;
  MPI_Win window = open_window(flavor, 2 * half, &in);
  for (int i = -2; i < iterations; i++) {
    if (i == 0) {
      start_timer();
    } else if (i == -2) {
      MPI_Win_fence(0, window);
    }
    mark(out, size, REUSED, i);
    MPI_Put(out, size, MPI_BYTE, (rank + 1) % ranks, (MPI_Aint)((i & 1) * half), size, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    check_mark(in + (i & 1) * half, size, i);
  }
  stop_timer(iterations);
  check_message(in + ((iterations - 1) & 1) * half, size, (rank + ranks - 1) % ranks, REUSED, iterations - 1);
  MPI_Win_free(&window);
}

// Rank 0 counts in the last rank's window, while that waits in a barrier.
static void time_fetch(Flavor flavor, int iterations) {
  const long one = 1;
  long* counter = NULL;
  MPI_Win window = open_window(flavor, sizeof *counter, &counter);
  MPI_Win_lock_all(0, window);
  start_timer();
  for (long i = 0, before = 0; rank == 0 && i < iterations; i++) {
    MPI_Fetch_and_op(&one, &before, MPI_LONG, ranks - 1, 0, MPI_SUM, window);
    MPI_Win_flush(ranks - 1, window);
    check(before == i, "a fetched value");
  }
  stop_timer(iterations);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void accumulate(int size, int iterations) {
  const int count = size / (int)sizeof(double);
  double* out = buffer(SEND, size);
  double* sums = NULL;
  for (int at = 0; at < count; at++) {
    out[at] = at;
  }
  MPI_Win window = open_window(ALLOCATED, size, &sums);
  start_timer();
  for (int i = 0; i < iterations; i++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, (rank + 1) % ranks, 0, window);
    MPI_Accumulate(out, count, MPI_DOUBLE, (rank + 1) % ranks, 0, count, MPI_DOUBLE, MPI_SUM, window);
    MPI_Win_unlock((rank + 1) % ranks, window);
  }
  stop_timer(iterations);
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
  for (int at = 0; at < count; at++) {
    check(sums[at] == (double)at * iterations, "an accumulated value");
  }
  MPI_Win_unlock(rank, window);
  MPI_Win_free(&window);
}

static void allocate(int size, int iterations) {
  start_timer();
  for (int i = 0; i < iterations; i++) {
    volatile Byte* base = NULL;
    MPI_Win window;
    MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    base[size - 1] = (Byte)i;
    check(base[size - 1] == (Byte)i, "the memory of a window");
    MPI_Win_free(&window);
  }
  stop_timer(iterations);
}

static void put_allocated(int size, int iterations) {
  time_put(ALLOCATED, size, iterations);
}

static void put_created(int size, int iterations) {
  time_put(CREATED, size, iterations);
}

static void fetch_allocated(int size, int iterations) {
  (void)size;
  time_fetch(ALLOCATED, iterations);
}

static void fetch_created(int size, int iterations) {
  (void)size;
  time_fetch(CREATED, iterations);
}

int main(int argc, char** argv) {
  const Case cases[] = {
      {"put_allocated", .run = put_allocated},
      {"put_created", .run = put_created},
      {"fetch_allocated", .run = fetch_allocated},
      {"fetch_created", .run = fetch_created},
      {"accumulate", .run = accumulate},
      {"allocate", .run = allocate},
      {0},
  };
  return run_cases(argc, argv, MPI_THREAD_SINGLE, cases);
}
