#include "harness.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "handoff.h"

enum { SAMPLES = 10, WARM_UP_SAMPLES = 3, MIN_ITERATIONS = 2, MAX_GROWTH = 8 };

// Keeps a sample's iterations within an int at 2 ns each.
enum { MAX_MILLISECONDS = 30000 };

int rank;
int ranks;
int sample_number;

static struct {
  const Case* test;
  int size;
} row;

static struct {
  double start;
  double elapsed;
  double operations;
  double handoff_before;
  double handoff_after;
} sample;

double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

void compute_for(double nanoseconds) {
  const double end = now() + nanoseconds;
  while (now() < end) {
  }
}

void fail(const char* problem, const char* detail) {
  fprintf(stderr, "rank %d: %s: %s\n", rank, problem, detail);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  exit(EXIT_FAILURE);
}

void start_timer(void) {
  sample.handoff_before = time_handoff();
  MPI_Barrier(MPI_COMM_WORLD);
  sample.start = now();
}

void stop_timer(double operations) {
  const double elapsed = now() - sample.start;
  MPI_Allreduce(&elapsed, &sample.elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  sample.operations = operations;
  sample.handoff_after = time_handoff();
}

static void print_sample(double value, double handoff_before, double handoff_after) {
  if (rank == 0) {
    printf("%s %d %.2f %.0f %.0f\n", row.test->name, row.size, value, handoff_before, handoff_after);
  }
}

void report(double value) {
  print_sample(value, 0, 0);
}

static double take_sample(int iterations) {
  sample_number++;
  row.test->run(row.size, iterations);
  return sample.elapsed;
}

// Each sample sizes the next. Every rank sees the same times, so all agree.
static void sample_for(double budget) {
  const double duration = budget / SAMPLES;
  const double warm_up = WARM_UP_SAMPLES * duration;
  int iterations = MIN_ITERATIONS;
  // The first call pays for page faults and connections, and predicts nothing.
  take_sample(iterations);
  double spent = 0;
  while (spent < warm_up + budget) {
    const double elapsed = take_sample(iterations);
    const double growth = duration / elapsed;
    spent += elapsed;
    if (spent > warm_up && growth < MAX_GROWTH) {
      print_sample(elapsed / sample.operations, sample.handoff_before, sample.handoff_after);
    }
    const double wanted = iterations * (growth < MAX_GROWTH ? growth : MAX_GROWTH);
    iterations = wanted < MIN_ITERATIONS ? MIN_ITERATIONS : (int)wanted;
  }
}

static const Case* find_case(const Case* cases, const char* name) {
  for (; cases->name != NULL; cases++) {
    if (strcmp(cases->name, name) == 0) {
      return cases;
    }
  }
  fail("no such case", name);
}

static int parse_positive(const char* text, int most) {
  char* end = NULL;
  const long value = strtol(text, &end, 10);
  if (*end != '\0' || value < 1 || value > most) {
    fail("not a number in range", text);
  }
  return (int)value;
}

static void run_row(const Case* cases, char** arguments) {
  row.test = find_case(cases, arguments[0]);
  row.size = parse_positive(arguments[1], INT_MAX);
  const double budget = 1e6 * parse_positive(arguments[2], MAX_MILLISECONDS);
  if (rank == 0) {
    printf("# %s %d: value, hand-off before, hand-off after\n", row.test->name, row.size);
    fflush(stdout);
  }
  if (row.test->untimed) {
    take_sample(1);
  } else {
    sample_for(budget);
  }
  // Every rank has passed its checks before the next row is announced.
  MPI_Barrier(MPI_COMM_WORLD);
}

int run_cases(int argc, char** argv, int thread_level, const Case* cases) {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, thread_level, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc < 4 || argc % 3 != 1) {
    fail("usage", "mpirun -n 2 PROGRAM CASE SIZE MILLISECONDS [CASE SIZE MILLISECONDS ...]");
  }
  if (provided < thread_level) {
    fail("unsupported", "the level of threading");
  }
  // A line written between samples would wake the launcher in the middle of the next one.
  static char output[1 << 16];
  setvbuf(stdout, output, _IOFBF, sizeof output);
  for (int first = 1; first < argc; first += 3) {
    run_row(cases, argv + first);
  }
  fflush(stdout);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
