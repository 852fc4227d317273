/* Finds server.c by its published name, and has it add up the squares of 1 to the number of ranks.
 *
 *   mpicc client.c -o client && mpirun -n 4 ./client */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  char port[MPI_MAX_PORT_NAME] = "";
  int rank = 0;
  MPI_Comm server;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    MPI_Lookup_name("adder", MPI_INFO_NULL, port);
  }
  MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &server);

  const long square = (rank + 1L) * (rank + 1L);
  long sum = 0;
  MPI_Reduce(&square, NULL, 1, MPI_LONG, MPI_SUM, 0, server);
  MPI_Bcast(&sum, 1, MPI_LONG, 0, server);
  if (rank == 0) {
    printf("the server says %ld\n", sum);
  }
  MPI_Comm_disconnect(&server);
  MPI_Finalize();
  return 0;
}
