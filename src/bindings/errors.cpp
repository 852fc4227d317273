// Error handlers, classes, codes and strings.

#include "bindings/files.h"
#include "runtime/error_codes.h"
#include "runtime/world.h"

using namespace skein;
using namespace skein::bindings;

namespace {

using runtime::AddedErrors;

template <class Function>
void create_handler(attr::Owner kind, Function* function, MPI_Errhandler* errhandler) {
  MPI_Errhandler& handle = out(errhandler, "errhandler");
  handle = give(make<Errhandler>(kind, reinterpret_cast<void (*)()>(&out(function, "the function"))));
}

void get_handler(const attr::HandlerCell& cell, MPI_Errhandler* errhandler) {
  MPI_Errhandler& handle = out(errhandler, "errhandler");
  handle = give(cell.get());
}

/// A predefined class, or a code that the program has added.
Errc code_in_use(int code) {
  if (!abi::from_abi<Errc>(code) && code != abi::last_error_code &&
      !(code > abi::last_error_code && AddedErrors::instance().has(abi::error_from_abi(code)))) {
    fail(Errc::arg, "{} is not an error code", code);
  }
  return abi::error_from_abi(code);
}

std::string error_text(int code) {
  const Errc core = abi::error_from_abi(code);
  const auto known = runtime::describe(core);
  if (!known) {
    return AddedErrors::instance().has(core) ? AddedErrors::instance().text_of(core) : "";
  }
  const std::string detail = core == Errc::success ? "" : last_message(code);
  return text("{}: {}{}", known->name, known->meaning, detail.empty() ? detail : text(" (last in {})", detail));
}

attr::HandlerCell& handler_of(MPI_File file) {
  return is_null<io::File>(file) ? io::File::default_handler() : object_of<io::File>(file).errhandler;
}

void raise_for_program(int code, Blame blame, Call call) {
  raise(code, text("the program raised \"{}\"", error_text(code)), call, blame);
}

/// Runs a change to the added codes, and keeps `MPI_LASTUSEDCODE` true.
template <class Change>
int change_codes(Change change, Call call = __builtin_FUNCTION()) {
  const auto body = [&] {
    change(AddedErrors::instance());
    std::atomic_ref(last_used_code).store(abi::error_to_abi(AddedErrors::instance().last()));
  };
  return at_any_time(body, {}, call);
}

}  // namespace

int PMPI_Comm_create_errhandler(MPI_Comm_errhandler_function* function, MPI_Errhandler* errhandler) {
  return guarded([&] { create_handler(attr::Owner::comm, function, errhandler); });
}
SKEIN_EXPORT(MPI_Comm_create_errhandler);

int PMPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler errhandler) {
  return on_comm(comm, [&](Comm& on) {
    on.errhandler.set(&handler_for(attr::Owner::comm, errhandler));
    runtime::World::handler_set_on(on);
  });
}
SKEIN_EXPORT(MPI_Comm_set_errhandler);

int PMPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler* errhandler) {
  return on_comm(comm, [&](const Comm& on) { get_handler(on.errhandler, errhandler); });
}
SKEIN_EXPORT(MPI_Comm_get_errhandler);

int PMPI_Comm_call_errhandler(MPI_Comm comm, int errorcode) {
  const Call call = __func__;
  return on_comm(comm, [&](const Comm& on) { raise_for_program(errorcode, Blame::on<Comm>(on.slot()), call); });
}
SKEIN_EXPORT(MPI_Comm_call_errhandler);

int PMPI_Win_create_errhandler(MPI_Win_errhandler_function* function, MPI_Errhandler* errhandler) {
  return guarded([&] { create_handler(attr::Owner::window, function, errhandler); });
}
SKEIN_EXPORT(MPI_Win_create_errhandler);

int PMPI_Win_set_errhandler(MPI_Win win, MPI_Errhandler errhandler) {
  return on_window(win, [&](Window& on) { on.errhandler.set(&handler_for(attr::Owner::window, errhandler)); });
}
SKEIN_EXPORT(MPI_Win_set_errhandler);

int PMPI_Win_get_errhandler(MPI_Win win, MPI_Errhandler* errhandler) {
  return on_window(win, [&](const Window& on) { get_handler(on.errhandler, errhandler); });
}
SKEIN_EXPORT(MPI_Win_get_errhandler);

int PMPI_Win_call_errhandler(MPI_Win win, int errorcode) {
  const Call call = __func__;
  return on_window(win, [&](const Window& on) { raise_for_program(errorcode, Blame::on<Window>(on.slot()), call); });
}
SKEIN_EXPORT(MPI_Win_call_errhandler);

int PMPI_File_create_errhandler(MPI_File_errhandler_function* function, MPI_Errhandler* errhandler) {
  return guarded([&] { create_handler(attr::Owner::file, function, errhandler); });
}
SKEIN_EXPORT(MPI_File_create_errhandler);

int PMPI_File_set_errhandler(MPI_File file, MPI_Errhandler errhandler) {
  return blaming_file(file, [&] { handler_of(file).set(&handler_for(attr::Owner::file, errhandler)); });
}
SKEIN_EXPORT(MPI_File_set_errhandler);

int PMPI_File_get_errhandler(MPI_File file, MPI_Errhandler* errhandler) {
  return blaming_file(file, [&] { get_handler(handler_of(file), errhandler); });
}
SKEIN_EXPORT(MPI_File_get_errhandler);

int PMPI_File_call_errhandler(MPI_File fh, int errorcode) {
  const Call call = __func__;
  return blaming_file(fh, [&] {
    handler_of(fh);
    raise_for_program(errorcode, Blame::on<io::File>(abi::slot_of<io::File>(fh)), call);
  });
}
SKEIN_EXPORT(MPI_File_call_errhandler);

int PMPI_Session_create_errhandler(MPI_Session_errhandler_function* function, MPI_Errhandler* errhandler) {
  return at_any_time([&] { create_handler(attr::Owner::session, function, errhandler); });
}
SKEIN_EXPORT(MPI_Session_create_errhandler);

int PMPI_Session_set_errhandler(MPI_Session session, MPI_Errhandler errhandler) {
  return on_session(session, [&](Session& on) { on.errhandler.set(&handler_for(attr::Owner::session, errhandler)); });
}
SKEIN_EXPORT(MPI_Session_set_errhandler);

int PMPI_Session_get_errhandler(MPI_Session session, MPI_Errhandler* errhandler) {
  return on_session(session, [&](const Session& on) { get_handler(on.errhandler, errhandler); });
}
SKEIN_EXPORT(MPI_Session_get_errhandler);

int PMPI_Session_call_errhandler(MPI_Session session, int errorcode) {
  const Call call = __func__;
  return on_session(session,
                    [&](const Session& on) { raise_for_program(errorcode, Blame::on<Session>(on.slot()), call); });
}
SKEIN_EXPORT(MPI_Session_call_errhandler);

int PMPI_Errhandler_free(MPI_Errhandler* errhandler) {
  return at_any_time([&] {
    runtime::prepare();
    take_back<Errhandler>(out(errhandler, "errhandler"));
  });
}
SKEIN_EXPORT(MPI_Errhandler_free);

int PMPI_Error_class(int errorcode, int* errorclass) {
  return at_any_time([&] {
    const Errc code = code_in_use(errorcode);
    out(errorclass, "errorclass") =
        abi::error_to_abi(runtime::describe(code) ? code : AddedErrors::instance().class_of(code));
  });
}
SKEIN_EXPORT(MPI_Error_class);

int PMPI_Error_string(int errorcode, char* string, int* resultlen) {
  return at_any_time([&] {
    code_in_use(errorcode);
    int& length = out(resultlen, "resultlen");
    length = copy_string(error_text(errorcode), &out(string, "string"), abi::max_error_string);
  });
}
SKEIN_EXPORT(MPI_Error_string);

int PMPI_Add_error_class(int* errorclass) {
  return change_codes([&](AddedErrors& added) {
    int& result = out(errorclass, "errorclass");
    result = abi::error_to_abi(added.add(std::nullopt));
  });
}
SKEIN_EXPORT(MPI_Add_error_class);

int PMPI_Add_error_code(int errorclass, int* errorcode) {
  return change_codes([&](AddedErrors& added) {
    int& result = out(errorcode, "errorcode");
    result = abi::error_to_abi(added.add(code_in_use(errorclass)));
  });
}
SKEIN_EXPORT(MPI_Add_error_code);

int PMPI_Add_error_string(int errorcode, const char* string) {
  return change_codes([&](AddedErrors& added) {
    const std::string_view given = string_of(string, "string");
    if (given.size() > abi::max_error_string) {
      fail(Errc::arg, "the string has {} characters, but the limit is {}", given.size(), abi::max_error_string);
    }
    added.set_text(code_in_use(errorcode), std::string(given));
  });
}
SKEIN_EXPORT(MPI_Add_error_string);

int PMPI_Remove_error_class(int errorclass) {
  return change_codes([&](AddedErrors& added) { added.remove(code_in_use(errorclass), true); });
}
SKEIN_EXPORT(MPI_Remove_error_class);

int PMPI_Remove_error_code(int errorcode) {
  return change_codes([&](AddedErrors& added) { added.remove(code_in_use(errorcode), false); });
}
SKEIN_EXPORT(MPI_Remove_error_code);

int PMPI_Remove_error_string(int errorcode) {
  return change_codes([&](AddedErrors& added) { added.set_text(code_in_use(errorcode), std::nullopt); });
}
SKEIN_EXPORT(MPI_Remove_error_string);
