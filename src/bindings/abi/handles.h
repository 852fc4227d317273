#pragma once

// How each ABI codes handles. Beneath all three is one number, an object's kind and its slot, so a null, freed or
// wrong-kind handle finds nothing.
//
//   ABI        Predefined                            Made by the program
//   standard   the kind's null handle plus the slot  the number
//   MPICH      as in `predefined.def`                the number, with the top two bits set
//   Open MPI   the address of an object holding it   twice the number, plus one
//
// MPICH's files are pointers: null, or the number.

#include <array>
#include <bit>
#include <type_traits>

#include "attr/errhandler.h"
#include "attr/info.h"
#include "bindings/abi/types.h"
#include "comm/comm.h"
#include "datatype/op.h"
#include "io/file.h"
#include "p2p/probe.h"
#include "rma/window.h"
#include "runtime/session.h"

namespace skein::abi {

/// Numbered as in MPICH's handles.
enum class Kind : std::uint32_t {
  comm = 1,
  group,
  datatype,
  file,
  errhandler,
  op,
  info,
  window,
  key,
  message,
  request,
  session = 14
};

template <class HandleType, Kind K, std::uint32_t StandardNull, Errc Invalid>
struct TraitsOf {
  using Handle = HandleType;
  static constexpr Kind kind = K;
  static constexpr std::uint32_t standard_null = StandardNull;
  static constexpr Errc invalid = Invalid;
};

template <class T>
struct Traits;
// clang-format off
template <> struct Traits<Op> : TraitsOf<MPI_Op, Kind::op, 0x20, Errc::op> {};
template <> struct Traits<Comm> : TraitsOf<MPI_Comm, Kind::comm, 0x100, Errc::comm> {};
template <> struct Traits<Group> : TraitsOf<MPI_Group, Kind::group, 0x108, Errc::group> {};
template <> struct Traits<rma::Window> : TraitsOf<MPI_Win, Kind::window, 0x110, Errc::win> {};
template <> struct Traits<io::File> : TraitsOf<MPI_File, Kind::file, 0x118, Errc::file> {};
template <> struct Traits<runtime::Session> : TraitsOf<MPI_Session, Kind::session, 0x120, Errc::session> {};
template <> struct Traits<p2p::Message> : TraitsOf<MPI_Message, Kind::message, 0x128, Errc::request> {};
template <> struct Traits<attr::Info> : TraitsOf<MPI_Info, Kind::info, 0x130, Errc::info> {};
template <> struct Traits<attr::Errhandler> : TraitsOf<MPI_Errhandler, Kind::errhandler, 0x140, Errc::errhandler> {};
template <> struct Traits<engine::Request> : TraitsOf<MPI_Request, Kind::request, 0x180, Errc::request> {};
template <> struct Traits<Datatype> : TraitsOf<MPI_Datatype, Kind::datatype, 0x200, Errc::type> {};
// clang-format on

template <class T>
using Handle = typename Traits<T>::Handle;

constexpr std::uint32_t number_of(Kind kind, Slot slot) {
  return static_cast<std::uint32_t>(kind) * slot_limit + slot;
}

/// The slots below this have predefined handles.
constexpr Slot predefined_slots(Kind kind) {
  return kind == Kind::datatype ? 256 : kind == Kind::op ? 32 : kind == Kind::request ? 1 : 8;
}

struct Predefined {
  Kind kind;
  Slot slot;
  std::uint32_t mpich;
  int openmpi_fortran;
};

inline constexpr auto predefined = std::to_array<Predefined>({
#define SKEIN_PREDEFINED(kind, slot, mpich, openmpi, fortran) {Kind::kind, static_cast<Slot>(slot), mpich, fortran},
#include "bindings/abi/predefined.def"
#undef SKEIN_PREDEFINED
});

/// Tells the predefined MPICH handles of one kind apart.
constexpr std::uint8_t mpich_index(std::uint32_t handle) {
  return (handle & 0x7f) | (handle >> 24 & 0x80);
}

/// For one kind, where each slot is in `predefined`; and the slot at each `mpich_index`, with its handle.
template <Kind K>
inline constexpr auto tables = [] {
  struct {
    std::array<std::uint8_t, predefined_slots(K)> row{};
    std::array<std::uint8_t, 256> mpich_slot{};
    std::array<std::uint32_t, predefined_slots(K)> mpich{};
  } made;
  for (std::size_t row = 0; row < predefined.size(); ++row) {
    if (const Predefined& each = predefined[row]; each.kind == K) {
      made.row[each.slot] = row;
      made.mpich[each.slot] = each.mpich;
      made.mpich_slot[mpich_index(each.mpich)] |= each.slot;
    }
  }
  return made;
}();

/// The addresses of Open MPI's exported objects, in the order of `predefined`.
extern const std::array<const void*, predefined.size()> openmpi_objects;

inline constexpr std::uint32_t mpich_dynamic = 0xc0000000;

/// The slot that a handle names: zero if it is null, and out of range if it is no handle of this kind.
template <class T>
inline std::uint64_t slot_of(Handle<T> handle) {
  constexpr Kind kind = Traits<T>::kind;
  if constexpr (std::is_integral_v<Handle<T>>) {
    const auto bits = static_cast<std::uint32_t>(handle);
    if (bits >= mpich_dynamic) {
      return bits ^ mpich_dynamic ^ number_of(kind, 0);
    }
    const Slot slot = tables<kind>.mpich_slot[mpich_index(bits)];
    return tables<kind>.mpich[slot] == bits ? slot : bits == tables<kind>.mpich[0] ? 0 : slot_limit;
  } else {
    const auto bits = reinterpret_cast<std::uintptr_t>(handle);
    if constexpr (family == Family::standard) {
      const std::uint64_t slot = bits - Traits<T>::standard_null;
      return slot < predefined_slots(kind) ? slot : bits ^ number_of(kind, 0);
    } else if constexpr (family == Family::mpich) {
      return bits == 0 ? 0 : bits ^ number_of(kind, 0);
    } else {
      const bool is_object = bits % 2 == 0 && bits >= 4096;
      return (is_object ? *reinterpret_cast<const std::uint32_t*>(bits) : bits / 2) ^ number_of(kind, 0);
    }
  }
}

template <class T>
inline Handle<T> handle_at(Slot slot) {
  constexpr Kind kind = Traits<T>::kind;
  const bool fixed = slot < predefined_slots(kind);
  const std::uint32_t number = number_of(kind, slot);
  if constexpr (std::is_integral_v<Handle<T>>) {
    return static_cast<int>(fixed ? tables<kind>.mpich[slot] : mpich_dynamic | number);
  } else if constexpr (family == Family::standard) {
    return reinterpret_cast<Handle<T>>(std::uintptr_t{fixed ? Traits<T>::standard_null + slot : number});
  } else if constexpr (family == Family::mpich) {
    return reinterpret_cast<Handle<T>>(std::uintptr_t{fixed ? 0 : number});
  } else {
    return fixed ? openmpi_objects[tables<kind>.row[slot]]
                 : reinterpret_cast<Handle<T>>(std::uintptr_t{number} * 2 + 1);
  }
}

}  // namespace skein::abi
