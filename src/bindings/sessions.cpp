#include "bindings/guard.h"

using namespace skein;
using namespace skein::bindings;

int PMPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session* session) {
  const auto body = [&] {
    MPI_Session& handle = out(session, "session");
    handle = null_handle<Session>();
    Errhandler& handler = handler_for(attr::Owner::session, errhandler);
    handle = give(make<Session>(&handler, hints_of(info)));
  };
  return at_any_time(body, Blame::given<Session>(errhandler));
}
SKEIN_EXPORT(MPI_Session_init);

int PMPI_Session_finalize(MPI_Session* session) {
  if (session == nullptr) {
    return at_any_time([&] { out(session, "session"); });
  }
  return on_session(*session, [&](Session& on) {
    on.finalize();
    take_back<Session>(*session);
  });
}
SKEIN_EXPORT(MPI_Session_finalize);

int PMPI_Session_get_info(MPI_Session session, MPI_Info* info_used) {
  return on_session(session, [&](const Session& /*on*/) {
    MPI_Info& handle = out(info_used, "info_used");
    handle = give(Session::describe());
  });
}
SKEIN_EXPORT(MPI_Session_get_info);

int PMPI_Session_get_num_psets(MPI_Session session, MPI_Info info, int* npset_names) {
  return on_session(session, [&](const Session& /*on*/) {
    hints_of(info);
    out(npset_names, "npset_names") = Session::process_sets.size();
  });
}
SKEIN_EXPORT(MPI_Session_get_num_psets);

int PMPI_Session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int* pset_len, char* pset_name) {
  return on_session(session, [&](const Session& /*on*/) {
    hints_of(info);
    if (n < 0 || n >= std::ssize(Session::process_sets)) {
      fail(Errc::arg, "n is {}, but there are {} process sets", n, Session::process_sets.size());
    }
    if (const int room = non_negative(out(pset_len, "pset_len"), "pset_len"); room > 0) {
      copy_string(Session::process_sets[n], &out(pset_name, "pset_name"), room);
    }
    *pset_len = static_cast<int>(Session::process_sets[n].size()) + 1;
  });
}
SKEIN_EXPORT(MPI_Session_get_nth_pset);

int PMPI_Session_get_pset_info(MPI_Session session, const char* pset_name, MPI_Info* info) {
  return on_session(session, [&](Session& on) {
    MPI_Info& handle = out(info, "info");
    const int size = on.group_of(string_of(pset_name, "pset_name"))->size();
    handle = give(make<Info>(Info::Pairs{{"mpi_size", std::to_string(size)}}));
  });
}
SKEIN_EXPORT(MPI_Session_get_pset_info);

int PMPI_Group_from_session_pset(MPI_Session session, const char* pset_name, MPI_Group* newgroup) {
  return on_session(session, [&](Session& on) {
    MPI_Group& handle = out(newgroup, "newgroup");
    handle = null_handle<Group>();
    handle = give(on.group_of(string_of(pset_name, "pset_name")));
  });
}
SKEIN_EXPORT(MPI_Group_from_session_pset);
