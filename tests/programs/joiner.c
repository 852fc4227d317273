/* Jobs that meet others. It plays the part that its first argument names, and prints what it sees. */

#include <dirent.h>
#include <malloc.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONG_MESSAGE = 100000 };

static char** words; /* The program, the part, and its details. */
static int rank;
static MPI_Comm parent;

static int is(int index, const char* choice) {
  return strcmp(words[index], choice) == 0;
}

static int number(int index) {
  return (int)strtol(words[index], NULL, 10);
}

static int rank_in(MPI_Comm comm) {
  int own = 0;
  MPI_Comm_rank(comm, &own);
  return own;
}

static int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

static void expect(int holds, const char* what) {
  if (!holds) {
    fprintf(stderr, "wrong: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

static const char* name_of(int code) {
  int error_class = 0;
  MPI_Error_class(code, &error_class);
  return error_class == MPI_SUCCESS       ? "success"
         : error_class == MPI_ERR_SPAWN   ? "spawn"
         : error_class == MPI_ERR_PORT    ? "port"
         : error_class == MPI_ERR_NAME    ? "name"
         : error_class == MPI_ERR_SERVICE ? "service"
                                          : "error";
}

static void return_errors(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

/* Passes a long message round a ring, and counts the ranks in halves. */
static void exercise(MPI_Comm comm) {
  static int data[LONG_MESSAGE];
  const int own = rank_in(comm);
  const int size = size_of(comm);
  const int previous = (own + size - 1) % size;
  for (int index = 0; index < LONG_MESSAGE; ++index) {
    data[index] = own + index;
  }
  MPI_Sendrecv_replace(data, LONG_MESSAGE, MPI_INT, (own + 1) % size, 0, previous, 0, comm, MPI_STATUS_IGNORE);
  for (int index = 0; index < LONG_MESSAGE; ++index) {
    expect(data[index] == previous + index, "a message round the ring");
  }
  MPI_Comm half;
  int count = 1;
  MPI_Comm_split(comm, own % 2, -own, &half);
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, half);
  expect(count == (size + 1 - own % 2) / 2 && rank_in(half) == count - 1 - own / 2, "a split");
  MPI_Comm_free(&half);
}

/* Exercises both groups together, and returns them merged. */
static MPI_Comm merged(MPI_Comm inter, int high) {
  int others = 0;
  int count = 0;
  const int one = 1;
  MPI_Comm all;
  MPI_Comm_remote_size(inter, &others);
  MPI_Allreduce(&one, &count, 1, MPI_INT, MPI_SUM, inter);
  expect(count == others, "a sum over the other group");
  MPI_Intercomm_merge(inter, high, &all);
  expect(rank_in(all) == rank_in(inter) + (high ? others : 0), "the order of a merge");
  exercise(all);
  return all;
}

static MPI_Comm spawn(MPI_Comm comm, int ranks, char* part, char* detail) {
  char* arguments[] = {part, detail, NULL};
  MPI_Comm children;
  MPI_Comm_spawn(words[0], arguments, ranks, MPI_INFO_NULL, size_of(comm) - 1, comm, &children, MPI_ERRCODES_IGNORE);
  return children;
}

/* Accepts as "meeting", or connects to it. */
static MPI_Comm meet(MPI_Comm comm, int serves) {
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm inter = MPI_COMM_NULL;
  if (rank_in(comm) == 0 && serves) {
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name("meeting", MPI_INFO_NULL, port);
  } else if (rank_in(comm) == 0) {
    return_errors();
    while (MPI_Lookup_name("meeting", MPI_INFO_NULL, port) != MPI_SUCCESS) {
      usleep(2000);
    }
  }
  expect((serves ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, comm, &inter) == MPI_SUCCESS, "meeting");
  if (rank_in(comm) == 0 && serves) {
    MPI_Unpublish_name("meeting", MPI_INFO_NULL, port);
    MPI_Close_port(port);
  }
  return inter;
}

/* Takes in as many more jobs as the detail says, each joining all before it. A "client" first joins itself. */
static void gather_jobs(void) {
  MPI_Comm all = is(1, "client") ? merged(meet(MPI_COMM_WORLD, 0), 1) : MPI_COMM_WORLD;
  for (int more = number(2); more > 0; --more) {
    if (rank_in(all) == 0) {
      puts("open");
      fflush(stdout);
    }
    all = merged(meet(all, 1), 0);
  }
  if (rank == 0) {
    printf("%d of %d\n", rank_in(all), size_of(all));
  }
}

/* Two jobs that one has spawned meet through it, by Intercomm_create, and then form a group of every other rank. */
static void siblings(void) {
  MPI_Comm side = MPI_COMM_WORLD;
  MPI_Comm link = parent;
  MPI_Comm inter;
  if (parent == MPI_COMM_NULL) {
    side = merged(spawn(MPI_COMM_WORLD, 2, "siblings", "first"), 0);
    link = spawn(MPI_COMM_WORLD, 1, "siblings", "second");
  } else if (is(2, "first")) {
    side = merged(parent, 1);
  }
  MPI_Intercomm_create(side, 0, link, 0, 7, &inter);
  MPI_Comm all = merged(inter, is(2, "second"));

  MPI_Group everyone;
  MPI_Group even;
  MPI_Comm some = MPI_COMM_NULL;
  int range[1][3] = {{0, size_of(all) - 1, 2}};
  MPI_Comm_group(all, &everyone);
  MPI_Group_range_incl(everyone, 1, range, &even);
  if (rank_in(all) % 2 == 0) {
    MPI_Comm_create_group(all, even, 0, &some);
    exercise(some);
#if MPI_VERSION >= 4
    MPI_Comm_create_from_group(even, "even", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &some);
    exercise(some);
#endif
  }
  MPI_Barrier(all);
  if (rank_in(all) == 0) {
    printf("%d and %d\n", size_of(all), size_of(some));
  }
}

/* Spawns what the details say: pairs of an info key and its value, for two copies and then one without them. */
static void spawn_with_hints(void) {
  char* commands[] = {words[2], words[0]};
  char* first[] = {"report", "two words", NULL};
  char* second[] = {"report", "", NULL};
  char** arguments[] = {first, second};
  const int ranks[] = {2, 1};
  int codes[3] = {-1, -1, -1};
  MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
  MPI_Comm children = MPI_COMM_WORLD;
  MPI_Info_create(&infos[0]);
  for (char** pair = words + 3; *pair != NULL; pair += 2) {
    MPI_Info_set(infos[0], pair[0], pair[1]);
  }
  return_errors();
  const int code = MPI_Comm_spawn_multiple(2, commands, arguments, ranks, infos, 0, MPI_COMM_WORLD, &children, codes);
  char message[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  if (code != MPI_SUCCESS) {
    expect(children == MPI_COMM_NULL, "the handle of a spawn that failed");
    MPI_Error_string(code, message, &length);
  } else {
    MPI_Comm_disconnect(&children);
  }
  MPI_Info_free(&infos[0]);
  printf("%s: %s %s %s%s%s\n", name_of(code), name_of(codes[0]), name_of(codes[1]), name_of(codes[2]),
         length > 0 ? ": " : "", message);
}

static void report(void) {
  char name[MPI_MAX_OBJECT_NAME];
  char directory[4096];
  int* program = NULL;
  int* universe = NULL;
  int found = 0;
  MPI_Errhandler handler;
  MPI_Comm_get_name(parent, name, &found);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &program, &found);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &universe, &found);
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  expect(strcmp(name, "MPI_COMM_PARENT") == 0 && *universe > size_of(MPI_COMM_WORLD), "what a child knows");
  printf("%d/%d app %d [%s]%s%s%s\n", rank, size_of(MPI_COMM_WORLD), *program, words[2],
         strstr(getcwd(directory, sizeof directory), "/inner") != NULL ? " inner" : "",
         getenv("GIFT") != NULL ? getenv("GIFT") : "", handler == MPI_ERRORS_RETURN ? " returns" : "");
  MPI_Comm_disconnect(&parent);
  MPI_Comm_get_parent(&parent);
  expect(parent == MPI_COMM_NULL, "the parent after a disconnect");
}

static int await_failure(MPI_Comm inter, MPI_Comm all) {
  static char data[LONG_MESSAGE];
  MPI_Request request;
  int code = MPI_SUCCESS;
  int flag = 0;
  if (is(2, "test")) {
    for (MPI_Irecv(data, 1, MPI_CHAR, 0, 0, inter, &request); !flag && code == MPI_SUCCESS;) {
      code = MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    }
    return code;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has completed the request.
  }
  if (is(2, "accept")) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Open_port(MPI_INFO_NULL, port);
    return MPI_Comm_accept(port, MPI_INFO_NULL, 0, all, &inter);
  }
#if MPI_VERSION >= 4
  if (is(2, "arrived")) {
    MPI_Precv_init(data, 1, 1, MPI_CHAR, 0, 0, inter, MPI_INFO_NULL, &request);
    for (MPI_Start(&request); !flag && code == MPI_SUCCESS;) {
      code = MPI_Parrived(request, 0, &flag);
    }
    return code;
  }
#endif
  return is(2, "receive")   ? MPI_Recv(data, 1, MPI_CHAR, MPI_ANY_SOURCE, 0, all, MPI_STATUS_IGNORE)
         : is(2, "send")    ? MPI_Send(data, LONG_MESSAGE, MPI_CHAR, 0, 0, inter)
         : is(2, "probe")   ? MPI_Probe(0, 0, inter, MPI_STATUS_IGNORE)
         : is(2, "barrier") ? MPI_Barrier(all)
                            : MPI_Comm_disconnect(&inter);
}

/* The "victim" is killed, "after" a disconnect or while the survivor is in the call that the detail names. */
static void failure(void) {
  MPI_Comm inter = meet(MPI_COMM_WORLD, is(1, "survivor"));
  MPI_Comm all = merged(inter, is(1, "victim"));
  if (is(2, "after")) {
    MPI_Comm_disconnect(&all);
    MPI_Comm_disconnect(&inter);
  } else {
    MPI_Comm_set_errhandler(inter, is(2, "fatal") ? MPI_ERRORS_ARE_FATAL : MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(all, MPI_ERRORS_RETURN);
  }
  if (is(1, "victim")) {
    usleep(is(2, "after") ? 0 : 100000);
    rank == 0 ? raise(SIGKILL) : pause();
  }
  usleep(is(2, "after") ? 200000 : 0);
  puts(is(2, "after") ? "unharmed" : name_of(await_failure(inter, all)));
  exercise(MPI_COMM_WORLD);
}

/* The children leave in the way that the detail names, and the parent goes on. */
static void departure(void) {
  MPI_Comm inter = parent != MPI_COMM_NULL ? parent : spawn(MPI_COMM_WORLD, 2, "departure", words[2]);
  MPI_Comm all = merged(inter, parent != MPI_COMM_NULL);
  MPI_Comm part;
  MPI_Comm_split(all, is(2, "one-dies") ? rank_in(all) == 1 : parent != MPI_COMM_NULL, 0, &part);
  if (parent != MPI_COMM_NULL && is(2, "free")) {
    MPI_Comm_free(&part);
    MPI_Comm_free(&all);
    MPI_Comm_free(&inter);
    MPI_Barrier(MPI_COMM_WORLD);
    _exit(0);
  } else if (parent != MPI_COMM_NULL && is(2, "one-dies")) {
    MPI_Comm_free(&all);
    MPI_Comm_free(&inter);
    rank == 0 ? MPI_Comm_free(&part) : 0;
    MPI_Barrier(MPI_COMM_WORLD);
    _exit(0);
  } else if (parent == MPI_COMM_NULL) {
    int flag = 0;
    MPI_Request request;
    MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(part, MPI_ERRORS_RETURN);
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, inter, &request);
    usleep(100000);
    int code = MPI_SUCCESS;
    for (const double end = MPI_Wtime() + 1.2; code == MPI_SUCCESS && MPI_Wtime() < end; usleep(1000)) {
      code = MPI_Iprobe(0, 1, inter, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Cancel(&request);
    const int cancelled = MPI_Wait(&request, MPI_STATUS_IGNORE);
    const int alone = MPI_Barrier(part);
    const int waited = MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, inter, MPI_STATUS_IGNORE);
    printf("%s %s %s %s\n", name_of(code), name_of(cancelled), name_of(alone), name_of(waited));
  }
}

static int count_entries(const char* path) {
  int count = 0;
  DIR* directory = opendir(path);
  while (directory != NULL && readdir(directory) != NULL) {
    ++count;
  }
  expect(directory != NULL && closedir(directory) == 0, path);
  return count;
}

static void cycles(void) {
  int descriptors = 0;
  int mappings = 0;
  size_t heap = 0;
  for (int cycle = 0; cycle < (parent == MPI_COMM_NULL ? number(2) : 1); ++cycle) {
    if (cycle == number(2) / 3) {
      descriptors = count_entries("/proc/self/fd");
      mappings = count_entries("/proc/self/map_files");
      heap = mallinfo2().uordblks;
    }
    MPI_Comm other = parent != MPI_COMM_NULL ? parent : spawn(MPI_COMM_WORLD, 1, "cycles", "3");
    MPI_Request request;
    MPI_Issend(NULL, 0, MPI_INT, 0, 0, other, &request);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    MPI_Send(&cycle, 1, MPI_INT, 0, 1, other); /* It is never received. */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&other);
  }
  if (parent == MPI_COMM_NULL) {
    printf("%d descriptors, %d mappings, %s, %s\n", count_entries("/proc/self/fd") - descriptors,
           count_entries("/proc/self/map_files") - mappings, mallinfo2().uordblks < heap + 8192 ? "flat" : "growing",
           waitpid(-1, NULL, WNOHANG) < 0 ? "no child" : "a child");
  }
}

/* Runs the name calls that the details list, each with a service and a port. "die" exits at once. */
static void names(void) {
  return_errors();
  for (char** call = words + 2; *call != NULL; call += 3) {
    char port[MPI_MAX_PORT_NAME] = "";
    if (strcmp(call[0], "die") == 0) {
      _exit(0);
    }
    const int code = strcmp(call[0], "publish") == 0     ? MPI_Publish_name(call[1], MPI_INFO_NULL, call[2])
                     : strcmp(call[0], "unpublish") == 0 ? MPI_Unpublish_name(call[1], MPI_INFO_NULL, call[2])
                                                         : MPI_Lookup_name(call[1], MPI_INFO_NULL, port);
    printf("%s ", *port != '\0' ? port : name_of(code));
    fflush(stdout);
  }
}

/* Prints the name of a port and dies, or calls the port that is given. */
static void dead_port(void) {
  char port[MPI_MAX_PORT_NAME];
  MPI_Comm inter;
  if (words[2] == NULL) {
    MPI_Open_port(MPI_INFO_NULL, port);
    puts(port);
    fflush(stdout);
    if (fork() == 0) { /* It must not keep the port open. */
      close(STDOUT_FILENO);
      sleep(2);
    }
    usleep(200000);
    _exit(0);
  }
  return_errors();
  puts(name_of(MPI_Comm_connect(words[2], MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter)));
}

static int socket_end = -1;

static void join(void) {
  MPI_Comm inter;
  MPI_Comm all;
  char after = 0;
  MPI_Comm_join(socket_end, &inter);
  expect(write(socket_end, "x", 1) == 1 && read(socket_end, &after, 1) == 1 && after == 'x', "the socket afterwards");
  MPI_Intercomm_merge(inter, 0, &all);
  exercise(all);
  printf("%d of %d\n", rank_in(all), size_of(all));
  wait(NULL);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*play)(void);
  } parts[] = {
      {"server", gather_jobs}, {"client", gather_jobs},  {"siblings", siblings}, {"hints", spawn_with_hints},
      {"report", report},      {"survivor", failure},    {"victim", failure},    {"cycles", cycles},
      {"names", names},        {"dead-port", dead_port}, {"join", join},         {"departure", departure},
  };
  words = argv;
  if (argc > 1 && is(1, "join")) {
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    socket_end = ends[fork() == 0];
  }
  for (size_t index = 0; argc > 1 && index < sizeof parts / sizeof parts[0]; ++index) {
    if (is(1, parts[index].name)) {
      MPI_Init(NULL, NULL);
      MPI_Comm_get_parent(&parent);
      rank = rank_in(MPI_COMM_WORLD);
      parts[index].play();
      return MPI_Finalize();
    }
  }
  fputs("there is no such part\n", stderr);
  return EXIT_FAILURE;
}
