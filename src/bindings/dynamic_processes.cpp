// Spawning, ports and published names. What only the root looks at is checked there, and fails on every rank.

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>

#include "bindings/guard.h"
#include "comm/exchange.h"
#include "dpm/spawn.h"
#include "dpm/unite.h"
#include "runtime/world.h"

using namespace skein;
using namespace skein::bindings;

namespace {

/// A port's name is often read from a file or a terminal, with a line end.
std::string port_of(const char* port_name) {
  return std::string(trimmed(string_of(port_name, "port_name")));
}

void store_port(const std::string& name, char* port_name) {
  if (name.size() >= abi::max_port_name) {
    fail(Errc::port, "the port's name has {} characters, but MPI_MAX_PORT_NAME is {}", name.size(), abi::max_port_name);
  }
  copy_string(name, port_name, abi::max_port_name);
}

Clock::time_point deadline_of(MPI_Info info) {
  const std::optional<std::string> given = hints_of(info).get("timeout");
  if (!given) {
    return dpm::never;
  }
  char* end = nullptr;
  const double seconds = std::strtod(given->c_str(), &end);
  if (end == given->c_str() || !trimmed(end).empty() || !(seconds >= 0)) {
    fail(Errc::info_value, "timeout is {:?}, but must be a number of seconds", *given);
  }
  const std::chrono::duration<double> time(std::min(seconds, 1e9));
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
}

/// The frame of a call that joins `comm` to other processes.
template <class Body>
int joining(MPI_Comm comm, int root, MPI_Comm* newcomm, Body body, Call call = __builtin_FUNCTION()) {
  if (newcomm != nullptr) {
    *newcomm = null_handle<Comm>();
  }
  const auto checked = [&](Comm& on) {
    const bool valid = newcomm != nullptr && root >= 0 && root < on.size();
    if (!comm::everyone(intra(on), valid)) {
      rank_below(on.size(), root, "the root", Errc::arg);
      out(newcomm, "the new communicator");
      fail(Errc::arg, "another rank has passed an invalid root, or a null pointer for the new communicator");
    }
    *newcomm = give(body(on));
  };
  return on_comm(comm, checked, call);
}

dpm::Command command_of(const char* command, char** argv, int maxprocs, MPI_Info info) {
  dpm::Command result{{std::string(string_of(command, "the command"))}, non_negative(maxprocs, "maxprocs")};
  for (; argv != nullptr && *argv != nullptr; ++argv) {
    result.words.emplace_back(*argv);
  }
  result.hints = hints_of(info).pairs();
  return result;
}

int spawn(MPI_Comm comm, int root, MPI_Comm* intercomm, int* errcodes,
          const std::function<std::vector<dpm::Command>()>& describe, Call call = __builtin_FUNCTION()) {
  const auto body = [&](Comm& on) {
    std::vector<Errc> codes;
    const auto store = [&] {
      std::transform(codes.begin(), errcodes != nullptr ? codes.end() : codes.begin(), errcodes, abi::error_to_abi);
    };
    try {
      Ref<Comm> children = dpm::spawn(the_self(), on, root, describe, codes);
      store();
      return children;
    } catch (const Error&) {
      store();
      throw;
    }
  };
  return joining(comm, root, intercomm, body, call);
}

}  // namespace

int PMPI_Open_port(MPI_Info info, char* port_name) {
  return guarded([&] {
    hints_of(info);
    out(port_name, "port_name");
    store_port(the_self().open_port(), port_name);
  });
}
SKEIN_EXPORT(MPI_Open_port);

int PMPI_Close_port(const char* port_name) {
  return guarded([&] { the_self().close_port(port_of(port_name)); });
}
SKEIN_EXPORT(MPI_Close_port);

int PMPI_Comm_accept(const char* port_name, MPI_Info info, int root, MPI_Comm comm, MPI_Comm* newcomm) {
  return joining(comm, root, newcomm, [&](Comm& on) {
    return dpm::unite(the_self(), on, root, [&] {
      const Clock::time_point deadline = deadline_of(info);
      return the_self().talk_over(the_self().port(port_of(port_name))->accept(on.channel(), deadline));
    });
  });
}
SKEIN_EXPORT(MPI_Comm_accept);

int PMPI_Comm_connect(const char* port_name, MPI_Info info, int root, MPI_Comm comm, MPI_Comm* newcomm) {
  return joining(comm, root, newcomm, [&](Comm& on) {
    return dpm::unite(the_self(), on, root, [&] {
      const std::string name = port_of(port_name);
      return the_self().talk_over(dpm::Port::call(on.channel(), name, deadline_of(info)));
    });
  });
}
SKEIN_EXPORT(MPI_Comm_connect);

int PMPI_Comm_join(int fd, MPI_Comm* intercomm) {
  return guarded([&] {
    give_new(intercomm, [&] {
      if (struct stat status{}; ::fstat(fd, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        fail(Errc::arg, "fd is {}, which is no socket", fd);
      }
      const Ref<Comm> alone = comm::create_among(the_engine().channel(), *Group::range(the_engine().rank(), 1),
                                                 {the_engine().random()}, runtime::World::handler_for_orphans());
      return dpm::unite(the_self(), *alone, 0,
                        [&] { return the_self().talk_over(Descriptor(::fcntl(fd, F_DUPFD_CLOEXEC, 0))); });
    });
  });
}
SKEIN_EXPORT(MPI_Comm_join);

int PMPI_Comm_disconnect(MPI_Comm* comm) {
  if (comm == nullptr) {
    return guarded([&] { out(comm, "comm"); });
  }
  Ref<Comm> kept;  // Its handler takes the error if another job has failed, but the handle is freed even then.
  const int code = on_comm(*comm, [&](Comm& on) {
    ready_to_free(on);
    kept = &on;
    dpm::part(on);
  });
  if (kept && Comm::find(kept->slot()) != nullptr) {
    take_back<Comm>(*comm);
    kept = {};
    the_engine().drop_unused();
  }
  return code;
}
SKEIN_EXPORT(MPI_Comm_disconnect);

int PMPI_Comm_spawn(const char* command, char* argv[], int maxprocs, MPI_Info info, int root, MPI_Comm comm,
                    MPI_Comm* intercomm, int array_of_errcodes[]) {
  return spawn(comm, root, intercomm, array_of_errcodes,
               [&] { return std::vector{command_of(command, argv, maxprocs, info)}; });
}
SKEIN_EXPORT(MPI_Comm_spawn);

int PMPI_Comm_spawn_multiple(int count, char* array_of_commands[], char** array_of_argv[],
                             const int array_of_maxprocs[], const MPI_Info array_of_info[], int root, MPI_Comm comm,
                             MPI_Comm* intercomm, int array_of_errcodes[]) {
  return spawn(comm, root, intercomm, array_of_errcodes, [&] {
    const auto names = array_of(array_of_commands, count, "array_of_commands");
    const auto maxprocs = array_of(array_of_maxprocs, count, "array_of_maxprocs");
    const auto infos = array_of(array_of_info, count, "array_of_info");
    std::vector<dpm::Command> commands;
    for (int index = 0; index < count; ++index) {
      char** argv = array_of_argv != nullptr ? array_of_argv[index] : nullptr;
      commands.push_back(command_of(names[index], argv, maxprocs[index], infos[index]));
    }
    return commands;
  });
}
SKEIN_EXPORT(MPI_Comm_spawn_multiple);

int PMPI_Comm_get_parent(MPI_Comm* parent) {
  return guarded([&] { out(parent, "parent") = abi::handle_at<Comm>(runtime::World::parent()); });
}
SKEIN_EXPORT(MPI_Comm_get_parent);

int PMPI_Publish_name(const char* service_name, MPI_Info info, const char* port_name) {
  return guarded([&] {
    hints_of(info);
    the_self().names.publish(string_of(service_name, "service_name"), port_of(port_name));
  });
}
SKEIN_EXPORT(MPI_Publish_name);

int PMPI_Unpublish_name(const char* service_name, MPI_Info info, const char* port_name) {
  return guarded([&] {
    hints_of(info);
    the_self().names.unpublish(string_of(service_name, "service_name"), port_of(port_name));
  });
}
SKEIN_EXPORT(MPI_Unpublish_name);

int PMPI_Lookup_name(const char* service_name, MPI_Info info, char* port_name) {
  return guarded([&] {
    hints_of(info);
    out(port_name, "port_name");
    store_port(the_self().names.lookup(string_of(service_name, "service_name")), port_name);
  });
}
SKEIN_EXPORT(MPI_Lookup_name);
