#include "bindings/arguments.h"

namespace skein::bindings {

void fail_handle(abi::Kind kind, Errc code, std::uint64_t slot) {
  constexpr std::array<std::array<char, 16>, 15> nouns = {{{""},
                                                           {"communicator"},
                                                           {"group"},
                                                           {"datatype"},
                                                           {"file"},
                                                           {"error handler"},
                                                           {"operation"},
                                                           {"info object"},
                                                           {"window"},
                                                           {"attribute key"},
                                                           {"message"},
                                                           {"request"},
                                                           {""},
                                                           {""},
                                                           {"session"}}};
  const char* noun = nouns[static_cast<std::size_t>(kind)].data();
  if (slot == 0) {
    fail(code, "the {} is the null handle", noun);
  }
  if (kind == abi::Kind::comm && slot <= Comm::self_slot) {
    fail(code, "the predefined communicators exist only after MPI_Init");
  }
  fail(code, "the {} {}", noun,
       slot >= first_dynamic && slot < slot_limit ? "has been freed" : "is not a valid handle");
}

int copy_string(std::string_view value, char* to, std::size_t room) {
  const std::size_t length = value.copy(to, room - 1);
  to[length] = '\0';
  return static_cast<int>(length);
}

void fail_count(std::int64_t count, const Datatype& type) {
  non_negative(count, "the count", Errc::count);
  fail(Errc::count, "the count is {}, and that many elements of {} bytes overflow 64 bits", count,
       std::max(type.size(), std::abs(type.extent())));
}

void check_unusual_buffer(const void* address, std::int64_t count, const Datatype& type) {
  if (address != nullptr) {
    fail(Errc::buffer, "the buffer is {}",
         abi::is(address, abi::in_place) ? "MPI_IN_PLACE, which is not allowed here" : "not an address");
  }
  // MPI_BOTTOM is null too, but goes with a type whose displacements are addresses.
  if (type.true_lb() == 0) {
    fail(Errc::buffer, "the buffer is a null pointer, but the count is {}", count);
  }
}

Info& info_of(MPI_Info handle) {
  if (abi::slot_of<Info>(handle) == Info::environment_slot) {
    static auto& environment = make_predefined<Info>(Info::environment_slot, runtime::describe_environment({}));
    return environment;
  }
  return object_of<Info>(handle);
}

const Info& hints_of(MPI_Info handle) {
  static const auto* none = new Info;
  return is_null<Info>(handle) ? *none : info_of(handle);
}

Errhandler& handler_for(attr::Owner kind, MPI_Errhandler handle) {
  runtime::prepare();
  auto& handler = object_of<Errhandler>(handle);
  if (!handler.suits(kind)) {
    fail(Errc::errhandler, "the error handler was made for another kind of object");
  }
  return handler;
}

}  // namespace skein::bindings
