#pragma once

// Checks that turn C arguments into the core's values. Each throws the standard's error class, and names the value.

#include <climits>
#include <span>
#include <string_view>

#include "bindings/abi/constants.h"
#include "bindings/abi/handles.h"
#include "bindings/abi/status.h"

namespace skein::bindings {

using attr::Errhandler;
using attr::Info;
using engine::Request;
using rma::Window;
using runtime::Session;

/// What attributes and error handlers call each kind of object that has them.
template <class T>
inline constexpr attr::Owner owner_kind = attr::Owner::comm;
template <>
inline constexpr attr::Owner owner_kind<Datatype> = attr::Owner::datatype;
template <>
inline constexpr attr::Owner owner_kind<Window> = attr::Owner::window;
template <>
inline constexpr attr::Owner owner_kind<io::File> = attr::Owner::file;
template <>
inline constexpr attr::Owner owner_kind<Session> = attr::Owner::session;

[[noreturn, gnu::cold, gnu::noinline]] void fail_handle(abi::Kind kind, Errc code, std::uint64_t slot);

template <class T>
T& object_at(std::uint64_t slot) {
  T* object = T::find(slot);
  if (object == nullptr) [[unlikely]] {
    fail_handle(abi::Traits<T>::kind, abi::Traits<T>::invalid, slot);
  }
  return *object;
}

template <class T>
T& object_of(abi::Handle<T> handle) {
  return object_at<T>(abi::slot_of<T>(handle));
}

template <class T>
bool is_null(abi::Handle<T> handle) {
  return abi::slot_of<T>(handle) == 0;
}

template <class T>
abi::Handle<T> null_handle() {
  return abi::handle_at<T>(0);
}

/// Gives the program a handle, which it must free, to `object`; or the null handle.
template <class T>
abi::Handle<std::remove_const_t<T>> give(const Ref<T>& object) {
  return abi::handle_at<std::remove_const_t<T>>(object ? object->open_handle() : 0);
}

inline MPI_Request handle_of(const Request& request) {
  return abi::handle_at<Request>(request.slot());
}

/// What a pointer that must not be null points to.
template <class T>
T& out(T* pointer, const char* name, Errc code = Errc::arg) {
  if (pointer == nullptr) [[unlikely]] {
    fail(code, "{} is a null pointer", name);
  }
  return *pointer;
}

/// Gives the program the communicator that `make` returns. The handle is null if that fails.
template <class Make>
void give_new(MPI_Comm* handle, Make make) {
  out(handle, "the new communicator") = null_handle<Comm>();
  *handle = give(make());
}

/// A status that the call reads or changes, which cannot be `MPI_STATUS_IGNORE`.
template <class Status>
Status& fields_of(Status* status) {
  return out(abi::ignored(status) ? nullptr : status, "status");
}

/// Takes a handle back from the program, and sets it to null.
template <class T>
void take_back(abi::Handle<T>& handle) {
  object_of<T>(handle).close_handle();
  handle = null_handle<T>();
}

template <class Integer>
Integer non_negative(Integer value, const char* name, Errc code = Errc::arg) {
  if (value < 0) [[unlikely]] {
    fail(code, "{} is {}, but must not be negative", name, value);
  }
  return value;
}

/// An array of `length` entries, which may be null if there are none.
template <class T>
std::span<T> array_of(T* entries, std::int64_t length, const char* name, Errc negative = Errc::arg) {
  if (length < 0) [[unlikely]] {
    fail(negative, "the length of {} is {}, but must not be negative", name, length);
  }
  return {length > 0 ? &out(entries, name) : entries, static_cast<std::size_t>(length)};
}

/// Stores `value`, or `MPI_UNDEFINED` if it does not fit.
template <class Integer>
void store_or_undefined(Integer& to, std::int64_t value) {
  to = std::in_range<Integer>(value) ? static_cast<Integer>(value) : undefined;
}

inline std::string_view string_of(const char* string, const char* name, Errc code = Errc::arg) {
  return &out(string, name, code);
}

/// The name of an object, without trailing spaces, and cut to what the ABI has room for.
inline std::string_view name_of(const char* string, const char* name) {
  const std::string_view whole = string_of(string, name).substr(0, abi::max_object_name - 1);
  return whole.substr(0, whole.find_last_not_of(' ') + 1);
}

/// Copies as much of `value` as fits in `room` bytes with a terminator, and returns how much that was.
int copy_string(std::string_view value, char* to, std::size_t room);

/// The type behind `handle`, which must be committed.
inline const Datatype& committed_type(MPI_Datatype handle) {
  const Datatype& type = object_of<Datatype>(handle);
  if (!type.committed()) [[unlikely]] {
    fail(Errc::type, "the datatype has not been committed");
  }
  return type;
}

/// The type of `count` elements. If there are none it may be the null handle, as MPICH allows.
inline const Datatype& type_for(std::int64_t count, MPI_Datatype handle) {
  return count == 0 && is_null<Datatype>(handle) ? Datatype::builtin(Builtin::byte) : committed_type(handle);
}

[[noreturn, gnu::cold, gnu::noinline]] void fail_count(std::int64_t count, const Datatype& type);
[[gnu::cold, gnu::noinline]] void check_unusual_buffer(const void* address, std::int64_t count, const Datatype& type);

/// Checks that there can be `count` elements of `type`, and gives their size.
inline std::int64_t check_count(std::int64_t count, const Datatype& type) {
  std::int64_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow(count, type.extent(), &bytes) ||
      __builtin_mul_overflow(count, type.size(), &bytes)) [[unlikely]] {
    fail_count(count, type);
  }
  return bytes;
}

/// Checks that they can be at `address`.
inline void check_buffer(const void* address, std::int64_t count, const Datatype& type) {
  // The special addresses of every ABI lie between -2 and 4.
  if (const std::int64_t bytes = check_count(count, type);
      reinterpret_cast<std::uintptr_t>(address) + 2 <= 6 && bytes != 0) [[unlikely]] {
    check_unusual_buffer(address, count, type);
  }
}

inline Buffer buffer_of(const void* address, std::int64_t count, const Datatype& type) {
  check_buffer(address, count, type);
  return type.buffer(address, count);
}

inline Buffer buffer_of(const void* address, std::int64_t count, MPI_Datatype type) {
  return buffer_of(address, count, type_for(count, type));
}

/// An operation other than the two that are only for one-sided calls.
inline const Op& reducing_op(MPI_Op handle) {
  const Op& op = object_of<Op>(handle);
  if (op.slot() == static_cast<Slot>(BuiltinOp::replace) || op.slot() == static_cast<Slot>(BuiltinOp::no_op))
      [[unlikely]] {
    fail(Errc::op, "{} is only for one-sided calls", op.name());
  }
  return op;
}

/// A rank below `size`.
inline int rank_below(int size, int rank, const char* name, Errc code = Errc::rank) {
  if (static_cast<unsigned>(rank) >= static_cast<unsigned>(size)) [[unlikely]] {
    fail(code, "{} is {}, but the ranks are 0 to {}", name, rank, size - 1);
  }
  return rank;
}

inline int destination_of(const Comm& comm, int rank, const char* name = "the destination") {
  return rank == abi::proc_null ? proc_null : rank_below(comm.peers().size(), rank, name);
}

inline int source_of(const Comm& comm, int rank) {
  return rank == abi::any_source ? any_source : destination_of(comm, rank, "the source");
}

inline int tag_of(int tag) {
  return non_negative(tag, "the tag", Errc::tag);
}

inline int tag_or_any(int tag) {
  return tag == abi::any_tag ? any_tag : tag_of(tag);
}

inline p2p::Outgoing outgoing(const Comm& comm, const void* address, std::int64_t count, MPI_Datatype type, int dest,
                              int tag, bool synchronous = false) {
  return {buffer_of(address, count, type), destination_of(comm, dest), tag_of(tag), synchronous};
}

inline p2p::Incoming incoming(const Comm& comm, void* address, std::int64_t count, MPI_Datatype type, int source,
                              int tag) {
  return {buffer_of(address, count, type), source_of(comm, source), tag_or_any(tag)};
}

/// Starts a request that has just been made, and gives its handle.
inline MPI_Request started(Request& request) {
  request.start();
  return handle_of(request);
}

/// The handle of an operation that is over already.
inline MPI_Request completed_request() {
  return abi::handle_at<Request>(Request::completed_slot);
}

inline Comm& intra(Comm& comm) {
  if (comm.inter()) [[unlikely]] {
    fail(Errc::comm, "the communicator is an intercommunicator");
  }
  return comm;
}

inline Comm& inter(Comm& comm) {
  if (!comm.inter()) {
    fail(Errc::comm, "the communicator is not an intercommunicator");
  }
  return comm;
}

/// `MPI_INFO_ENV` is made when it is first used.
Info& info_of(MPI_Info handle);
/// The same, or an empty object for `MPI_INFO_NULL`.
const Info& hints_of(MPI_Info handle);

/// A handler that can be set on objects of this kind.
Errhandler& handler_for(attr::Owner kind, MPI_Errhandler handle);

/// Deletes the attributes of a communicator whose handle is about to be freed.
inline void ready_to_free(Comm& comm) {
  if (comm.predefined()) {
    fail(Errc::comm, "a predefined communicator cannot be freed");
  }
  comm.attributes.clear(comm.slot());
}

inline dpm::Self& the_self() {
  return runtime::Process::current()->self();
}

inline engine::Engine& the_engine() {
  return runtime::Process::current()->engine();
}

}  // namespace skein::bindings
