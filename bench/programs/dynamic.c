// Jobs that spawn and connect. The program spawns copies of itself, with the part that they play as their arguments.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../harness/harness.h"

static char* program;

static MPI_Comm spawn_children(int children, int connections) {
  char count[16];
  snprintf(count, sizeof count, "%d", connections);
  char* arguments[] = {"child", count, NULL};
  MPI_Comm inter;
  MPI_Comm_spawn(program, arguments, children, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE);
  return inter;
}

// Each side counts the other's ranks, and they part.
static void greet_and_part(MPI_Comm inter) {
  const int one = 1;
  int counted = 0;
  int others = 0;
  MPI_Comm_remote_size(inter, &others);
  MPI_Allreduce(&one, &counted, 1, MPI_INT, MPI_SUM, inter);
  check(counted == others, "the ranks of a joined job");
  MPI_Comm_disconnect(&inter);
}

static void spawn(int children, int iterations) {
  start_timer();
  for (int i = 0; i < iterations; i++) {
    greet_and_part(spawn_children(children, 0));
  }
  stop_timer(iterations);
}

static void connect(int children, int iterations) {
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm spawned = spawn_children(children, iterations);
  if (rank == 0) {
    MPI_Open_port(MPI_INFO_NULL, port);
  }
  MPI_Bcast(port, MPI_MAX_PORT_NAME, MPI_CHAR, rank == 0 ? MPI_ROOT : MPI_PROC_NULL, spawned);
  MPI_Barrier(spawned);
  start_timer();
  for (int i = 0; i < iterations; i++) {
    MPI_Comm inter;
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    greet_and_part(inter);
  }
  stop_timer(iterations);
  if (rank == 0) {
    MPI_Close_port(port);
  }
  greet_and_part(spawned);
}

static int be_a_child(long connections) {
  char port[MPI_MAX_PORT_NAME];
  MPI_Comm parent;
  MPI_Init(NULL, NULL);
  MPI_Comm_get_parent(&parent);
  if (connections > 0) {
    MPI_Bcast(port, MPI_MAX_PORT_NAME, MPI_CHAR, 0, parent);
    MPI_Barrier(parent);
  }
  for (long i = 0; i < connections; i++) {
    MPI_Comm inter;
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    greet_and_part(inter);
  }
  greet_and_part(parent);
  return MPI_Finalize();
}

int main(int argc, char** argv) {
  if (argc == 3 && strcmp(argv[1], "child") == 0) {
    return be_a_child(strtol(argv[2], NULL, 10));
  }
  program = argv[0];
  const Case cases[] = {
      {"spawn", .run = spawn},
      {"connect", .run = connect},
      {0},
  };
  return run_cases(argc, argv, MPI_THREAD_SINGLE, cases);
}
