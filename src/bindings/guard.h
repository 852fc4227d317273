#pragma once

// The frame of every binding. It runs the body, and turns an exception into a call of the right error handler.
// `Call` defaults to the name of the calling function, so a helper that several calls share takes one and passes it on.

#include <exception>

#include "bindings/arguments.h"

namespace skein::bindings {

using Call = const char*;

/// Whose error handler takes an error. If the handle is not valid, the default one does.
struct Blame {
  attr::Owner kind = attr::Owner::comm;
  bool is_handler = false;
  std::uint64_t slot = 0;

  /// That of the object in `slot`.
  template <class T>
  static Blame on(std::uint64_t slot) {
    return {owner_kind<T>, false, slot};
  }
  /// The one that was passed to a call that makes such an object.
  template <class T>
  static Blame given(MPI_Errhandler handler) {
    return {owner_kind<T>, true, abi::slot_of<Errhandler>(handler)};
  }
};

/// Runs the handler, and gives the code for the call to return.
[[gnu::cold, gnu::noinline]] int raise(const std::exception& error, Call call, Blame blame);
/// The same for a code, in this ABI's numbering, that the program raises.
void raise(int code, std::string_view message, Call call, Blame blame);

/// The value of `MPI_LASTUSEDCODE`.
inline int last_used_code = abi::last_error_code;

/// The message of the last error that this thread met, if it had this class.
std::string last_message(int error_class);

[[noreturn, gnu::cold, gnu::noinline]] void fail_unusable();

inline void require_usable() {
  if (!runtime::usable.load(std::memory_order_relaxed)) [[unlikely]] {
    fail_unusable();
  }
}

/// For the calls that the standard allows before MPI is initialized and after it is finalized.
template <class Body>
int at_any_time(Body body, Blame blame = {}, Call call = __builtin_FUNCTION()) {
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    return raise(error, call, blame);
  }
}

template <class Body>
int guarded(Body body, Call call = __builtin_FUNCTION()) {
  return at_any_time(
      [&] {
        require_usable();
        body();
      },
      {}, call);
}

/// Runs `body` on the object behind `handle`, whose handler takes any error.
template <class T, class Body>
int on_object(abi::Handle<T> handle, Body body, Call call) {
  const std::uint64_t slot = abi::slot_of<T>(handle);
  return at_any_time(
      [&] {
        require_usable();
        body(object_at<T>(slot));
      },
      Blame::on<T>(slot), call);
}

template <class Body>
int on_comm(MPI_Comm handle, Body body, Call call = __builtin_FUNCTION()) {
  return on_object<Comm>(handle, body, call);
}

template <class Body>
int on_window(MPI_Win handle, Body body, Call call = __builtin_FUNCTION()) {
  return on_object<Window>(handle, body, call);
}

/// The frame of a call that makes a communicator from another.
template <class Construct>
int construct(MPI_Comm parent, MPI_Comm* newcomm, Construct body, Call call = __builtin_FUNCTION()) {
  return on_comm(
      parent, [&](Comm& on) { give_new(newcomm, [&] { return body(on); }); }, call);
}

template <class Body>
int on_session(MPI_Session handle, Body body, Call call = __builtin_FUNCTION()) {
  const std::uint64_t slot = abi::slot_of<runtime::Session>(handle);
  return at_any_time([&] { body(object_at<runtime::Session>(slot)); }, Blame::on<Session>(slot), call);
}

/// Within a guard, sends the errors of `body` to the handler of the request's communicator.
template <class Body>
void on_behalf_of(const Request& request, Body body) {
  try {
    body();
  } catch (const Error& error) {
    throw engine::RequestError(error, request.context());
  }
}

}  // namespace skein::bindings
