// Attributes of communicators, datatypes and windows.

#include "bindings/guard.h"

using namespace skein;
using namespace skein::bindings;

namespace {

using attr::Key;

template <class T>
using CopyFunction = int(abi::Handle<T>, int, void*, void*, void*, int*);
template <class T>
using DeleteFunction = int(abi::Handle<T>, int, void*, void*);

int keyval_of(const Key& key) {
  return static_cast<int>(abi::number_of(abi::Kind::key, key.slot()));
}

/// In the standard ABI the predefined functions are the numbers 0, which does nothing, and 1, which copies.
template <class T>
Errc call_copy(const Key& key, Slot owner, void* value, std::optional<void*>& copy) {
  void* result = value;
  auto flag = static_cast<int>(reinterpret_cast<std::uintptr_t>(key.copy_function) == 1);
  int code = 0;
  if (key.copy_function != nullptr && flag == 0) {
    code = reinterpret_cast<CopyFunction<T>*>(key.copy_function)(abi::handle_at<T>(owner), keyval_of(key), key.state,
                                                                 value, &result, &flag);
  }
  copy = flag != 0 ? std::optional(result) : std::nullopt;
  return abi::error_from_abi(code);
}

template <class T>
Errc call_delete(const Key& key, Slot owner, void* value) {
  auto* function = reinterpret_cast<DeleteFunction<T>*>(key.delete_function);
  return abi::error_from_abi(function != nullptr ? function(abi::handle_at<T>(owner), keyval_of(key), value, key.state)
                                                 : 0);
}

template <class T>
void create_key(CopyFunction<T>* copy, DeleteFunction<T>* erase, int* keyval, void* state) {
  int& handle = out(keyval, "keyval");
  const Ref<Key> key = make<Key>(owner_kind<T>, reinterpret_cast<Key::Function>(copy),
                                 reinterpret_cast<Key::Function>(erase), state, call_copy<T>, call_delete<T>);
  key->open_handle();
  handle = keyval_of(*key);
}

/// Where the value of a predefined attribute is, or null if the key is not one of those. Programs read them on any
/// communicator, so all have them.
const int* predefined_attribute(int keyval) {
  static constexpr int tag_bound = INT_MAX;
  static constexpr int host = abi::proc_null;
  static constexpr int io = abi::any_source;
  static constexpr std::array<int, 2> clocks_agree = {1, 0};  // Only the ranks of one node read one clock.
  switch (keyval) {
    case abi::key_tag_ub:
      return &tag_bound;
    case abi::key_host:
      return &host;
    case abi::key_io:
      return &io;
    case abi::key_wtime_is_global:
      return &clocks_agree[runtime::Process::current()->spans_machines ? 1 : 0];
    case abi::key_appnum:
      return &runtime::Process::current()->program;
    case abi::key_universe_size:
      return &runtime::Process::current()->universe_size;
    case abi::key_last_used_code:
      return &last_used_code;
    default:
      return nullptr;
  }
}

std::optional<void*> predefined_attribute(const Comm& /*comm*/, int keyval) {
  const int* place = predefined_attribute(keyval);
  return place != nullptr ? std::optional<void*>(const_cast<int*>(place)) : std::nullopt;
}

std::optional<void*> predefined_attribute(const Datatype& /*type*/, int /*keyval*/) {
  return std::nullopt;
}

std::optional<void*> predefined_attribute(const Window& window, int keyval) {
  const Window::Part& own = window.part(window.comm().rank());
  constexpr std::array keys = {abi::key_window_unit, abi::key_window_flavour, abi::key_window_model};
  if (const auto* key = std::find(keys.begin(), keys.end(), keyval); key != keys.end()) {
    return const_cast<int*>(&window.attribute_values[key - keys.begin()]);
  }
  return keyval == abi::key_window_base   ? std::optional<void*>(own.base)
         : keyval == abi::key_window_size ? std::optional<void*>(const_cast<std::int64_t*>(&own.size))
                                          : std::nullopt;
}

template <class T>
Key& key_of(int keyval) {
  Key* key = Key::find(static_cast<std::uint32_t>(keyval) ^ abi::number_of(abi::Kind::key, 0));
  if (key == nullptr || key->kind != owner_kind<T>) [[unlikely]] {
    fail(Errc::keyval, "the attribute key {} {}", keyval,
         keyval == abi::invalid_key                ? "is MPI_KEYVAL_INVALID"
         : key != nullptr                          ? "was made for another kind of object"
         : predefined_attribute(keyval) != nullptr ? "is predefined"
                                                   : "is not valid, or has been freed");
  }
  return *key;
}

template <class T>
void free_key(int* keyval) {
  Key& key = key_of<T>(out(keyval, "keyval"));
  *keyval = abi::invalid_key;
  if (!std::exchange(key.freed, true)) {
    key.close_handle();
  }
}

template <class T>
void get_attribute(const T& owner, int keyval, void* value, int* flag) {
  void*& result = out(static_cast<void**>(value), "attribute_val");
  int& found = out(flag, "flag");
  const std::optional<void*> fixed = predefined_attribute(owner, keyval);
  const std::optional<void*> stored = fixed ? fixed : owner.attributes.get(key_of<T>(keyval));
  found = stored.has_value();
  if (stored) {
    result = *stored;
  }
}

template <class T>
void set_attribute(T& owner, int keyval, void* value) {
  owner.attributes.set(owner.slot(), key_of<T>(keyval), value);
}

template <class T>
void delete_attribute(T& owner, int keyval) {
  owner.attributes.erase(owner.slot(), key_of<T>(keyval));
}

}  // namespace

int PMPI_Comm_create_keyval(MPI_Comm_copy_attr_function* copy_fn, MPI_Comm_delete_attr_function* delete_fn, int* keyval,
                            void* extra_state) {
  return guarded([&] { create_key<Comm>(copy_fn, delete_fn, keyval, extra_state); });
}
SKEIN_EXPORT(MPI_Comm_create_keyval);

int PMPI_Comm_free_keyval(int* keyval) {
  return guarded([&] { free_key<Comm>(keyval); });
}
SKEIN_EXPORT(MPI_Comm_free_keyval);

int PMPI_Comm_set_attr(MPI_Comm comm, int keyval, void* attribute_val) {
  return on_comm(comm, [&](Comm& on) { set_attribute(on, keyval, attribute_val); });
}
SKEIN_EXPORT(MPI_Comm_set_attr);

[[gnu::flatten]] int PMPI_Comm_get_attr(MPI_Comm comm, int keyval, void* attribute_val, int* flag) {
  return on_comm(comm, [&](const Comm& on) { get_attribute(on, keyval, attribute_val, flag); });
}
SKEIN_EXPORT(MPI_Comm_get_attr);

int PMPI_Comm_delete_attr(MPI_Comm comm, int keyval) {
  return on_comm(comm, [&](Comm& on) { delete_attribute(on, keyval); });
}
SKEIN_EXPORT(MPI_Comm_delete_attr);

int PMPI_Type_create_keyval(MPI_Type_copy_attr_function* copy_fn, MPI_Type_delete_attr_function* delete_fn, int* keyval,
                            void* extra_state) {
  return guarded([&] { create_key<Datatype>(copy_fn, delete_fn, keyval, extra_state); });
}
SKEIN_EXPORT(MPI_Type_create_keyval);

int PMPI_Type_free_keyval(int* keyval) {
  return guarded([&] { free_key<Datatype>(keyval); });
}
SKEIN_EXPORT(MPI_Type_free_keyval);

int PMPI_Type_set_attr(MPI_Datatype datatype, int keyval, void* attribute_val) {
  return guarded([&] { set_attribute(object_of<Datatype>(datatype), keyval, attribute_val); });
}
SKEIN_EXPORT(MPI_Type_set_attr);

int PMPI_Type_get_attr(MPI_Datatype datatype, int keyval, void* attribute_val, int* flag) {
  return guarded([&] { get_attribute(object_of<Datatype>(datatype), keyval, attribute_val, flag); });
}
SKEIN_EXPORT(MPI_Type_get_attr);

int PMPI_Type_delete_attr(MPI_Datatype datatype, int keyval) {
  return guarded([&] { delete_attribute(object_of<Datatype>(datatype), keyval); });
}
SKEIN_EXPORT(MPI_Type_delete_attr);

int PMPI_Win_create_keyval(MPI_Win_copy_attr_function* copy_fn, MPI_Win_delete_attr_function* delete_fn, int* keyval,
                           void* extra_state) {
  return guarded([&] { create_key<Window>(copy_fn, delete_fn, keyval, extra_state); });
}
SKEIN_EXPORT(MPI_Win_create_keyval);

int PMPI_Win_free_keyval(int* keyval) {
  return guarded([&] { free_key<Window>(keyval); });
}
SKEIN_EXPORT(MPI_Win_free_keyval);

int PMPI_Win_set_attr(MPI_Win win, int keyval, void* attribute_val) {
  return on_window(win, [&](Window& on) { set_attribute(on, keyval, attribute_val); });
}
SKEIN_EXPORT(MPI_Win_set_attr);

int PMPI_Win_get_attr(MPI_Win win, int keyval, void* attribute_val, int* flag) {
  return on_window(win, [&](const Window& on) { get_attribute(on, keyval, attribute_val, flag); });
}
SKEIN_EXPORT(MPI_Win_get_attr);

int PMPI_Win_delete_attr(MPI_Win win, int keyval) {
  return on_window(win, [&](Window& on) { delete_attribute(on, keyval); });
}
SKEIN_EXPORT(MPI_Win_delete_attr);

// The names that MPI-1 gave the calls for communicators.

int PMPI_Keyval_create(MPI_Copy_function* copy_fn, MPI_Delete_function* delete_fn, int* keyval, void* extra_state) {
  return guarded([&] { create_key<Comm>(copy_fn, delete_fn, keyval, extra_state); });
}
SKEIN_EXPORT(MPI_Keyval_create);

int PMPI_Keyval_free(int* keyval) {
  return guarded([&] { free_key<Comm>(keyval); });
}
SKEIN_EXPORT(MPI_Keyval_free);

int PMPI_Attr_put(MPI_Comm comm, int keyval, void* attribute_val) {
  return on_comm(comm, [&](Comm& on) { set_attribute(on, keyval, attribute_val); });
}
SKEIN_EXPORT(MPI_Attr_put);

int PMPI_Attr_get(MPI_Comm comm, int keyval, void* attribute_val, int* flag) {
  return on_comm(comm, [&](const Comm& on) { get_attribute(on, keyval, attribute_val, flag); });
}
SKEIN_EXPORT(MPI_Attr_get);

int PMPI_Attr_delete(MPI_Comm comm, int keyval) {
  return on_comm(comm, [&](Comm& on) { delete_attribute(on, keyval); });
}
SKEIN_EXPORT(MPI_Attr_delete);
