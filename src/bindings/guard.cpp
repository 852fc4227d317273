#include "bindings/guard.h"

#include <new>

#include "runtime/error_codes.h"
#include "runtime/world.h"

namespace skein::bindings {
namespace {

struct LastError {
  int code;
  std::array<char, 256> message;
};
thread_local LastError last_error;

/// The large-count form of a call is the same procedure, and goes by the same name.
std::string_view procedure_of(std::string_view call) {
  call.remove_prefix(call.starts_with("PMPI") ? 1 : 0);
  call.remove_suffix(call.ends_with("_c") ? 2 : 0);
  return call;
}

/// An error handler, and the object that it is called for.
struct Culprit {
  Ref<Errhandler> handler;
  Slot slot = 0;
  int (*call)(const Culprit&, int code) = nullptr;
};

template <class T>
int call_handler(const Culprit& culprit, int code) {
  abi::Handle<T> handle = abi::handle_at<T>(culprit.slot);
  reinterpret_cast<void (*)(abi::Handle<T>*, int*, ...)>(culprit.handler->function())(&handle, &code);
  return code;
}

template <class T>
Culprit culprit_of(const T* object) {
  return object != nullptr ? Culprit{object->errhandler.get(), object->slot(), call_handler<T>} : Culprit{};
}

template <class T>
Culprit culprit_for(Blame blame) {
  Errhandler* given = Errhandler::find(blame.is_handler ? blame.slot : 0);
  return given != nullptr && given->suits(blame.kind) ? Culprit{given, 0, call_handler<T>}
                                                      : culprit_of(T::find(blame.is_handler ? 0 : blame.slot));
}

Culprit find_culprit(Blame blame) {
  switch (blame.kind) {
    case attr::Owner::window:
      return culprit_for<Window>(blame);
    case attr::Owner::file:
      return io::File::find(blame.slot) != nullptr
                 ? culprit_for<io::File>(blame)
                 : Culprit{io::File::default_handler().get(), 0, call_handler<io::File>};
    case attr::Owner::session:
      return culprit_for<Session>(blame);
    default:
      return culprit_for<Comm>(blame);
  }
}

/// `context` is that of the request that failed, if any. Returns the code, as a program's handler leaves it.
int dispatch(int code, std::string_view message, Call call, Blame blame, const engine::Context* context) {
  const auto* comm = dynamic_cast<const Comm*>(context);
  const auto* file = dynamic_cast<const io::File*>(context);
  const Culprit own = file != nullptr           ? culprit_of(file)
                      : comm == nullptr         ? find_culprit(blame)
                      : comm->owner.second != 0 ? find_culprit({comm->owner.first, false, comm->owner.second})
                                                : culprit_of(comm);
  const Culprit culprit = own.handler ? own : culprit_of(runtime::World::default_for_errors());
  if (culprit.handler && culprit.handler->function() != nullptr) {
    return culprit.call(culprit, code);
  }
  if (!culprit.handler || culprit.handler->slot() != Errhandler::returns) {
    const auto known = runtime::describe(abi::error_from_abi(code));
    runtime::abort(code, text("{}: {} ({})", procedure_of(call), message,
                              known ? std::string(known->name) : text("error code {}", code)));
  }
  return code;
}

}  // namespace

int raise(const std::exception& error, Call call, Blame blame) {
  const auto* own = dynamic_cast<const Error*>(&error);
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
                         dynamic_cast<const std::length_error*>(&error) != nullptr;
  const Errc code = own != nullptr ? own->code() : no_memory ? Errc::no_mem : Errc::other;
  const std::string_view message = no_memory ? "out of memory" : error.what();
  last_error = {abi::error_to_abi(code)};
  text("{}: {}", procedure_of(call), message).copy(last_error.message.data(), last_error.message.size() - 1);
  const auto* of_request = dynamic_cast<const engine::RequestError*>(&error);
  return dispatch(abi::error_to_abi(code), message, call, blame,
                  of_request != nullptr ? of_request->context.get() : nullptr);
}

void raise(int code, std::string_view message, Call call, Blame blame) {
  dispatch(code, message, call, blame, nullptr);
}

std::string last_message(int error_class) {
  return last_error.code == error_class ? last_error.message.data() : "";
}

void fail_unusable() {
  fail(Errc::other, "it was called {}",
       runtime::Process::current() == nullptr ? "before MPI_Init" : "after MPI was finalized");
}

}  // namespace skein::bindings
