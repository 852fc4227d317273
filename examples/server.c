/* Publishes a name, and adds up the numbers that each client's ranks send. Start it first, and client.c in another
 * terminal; neither needs mpirun.
 *
 *   mpicc server.c -o server && ./server [CLIENTS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void serve(MPI_Comm client) {
  int ranks = 0;
  long sum = 0;
  MPI_Comm_remote_size(client, &ranks);
  MPI_Reduce(NULL, &sum, 1, MPI_LONG, MPI_SUM, MPI_ROOT, client);
  MPI_Bcast(&sum, 1, MPI_LONG, MPI_ROOT, client);
  printf("served a client of %d ranks\n", ranks);
}

int main(int argc, char** argv) {
  char port[MPI_MAX_PORT_NAME];
  MPI_Init(&argc, &argv);
  MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Publish_name("adder", MPI_INFO_NULL, port);
  puts("waiting as \"adder\"");
  fflush(stdout);
  for (long clients = argc > 1 ? strtol(argv[1], NULL, 10) : 1; clients > 0; --clients) {
    MPI_Comm client;
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &client);
    serve(client);
    MPI_Comm_disconnect(&client);
  }
  MPI_Unpublish_name("adder", MPI_INFO_NULL, port);
  MPI_Close_port(port);
  MPI_Finalize();
  return 0;
}
