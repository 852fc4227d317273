// Handles as integers. In the standard ABI and in MPICH's that is the handle itself; in Open MPI's it is the index that
// Fortran uses.

#include "bindings/guard.h"

using namespace skein;
using namespace skein::bindings;

namespace {

/// An integer as wide as a handle.
template <class T>
using Bits = std::conditional_t<sizeof(abi::Handle<T>) == sizeof(int), int, std::intptr_t>;

template <class T>
int to_integer(abi::Handle<T> handle) {
  constexpr abi::Kind kind = abi::Traits<T>::kind;
  const std::uint64_t slot = abi::slot_of<T>(handle);
  if constexpr (abi::family != abi::Family::openmpi) {
    return static_cast<int>(std::bit_cast<Bits<T>>(handle));
  } else if (slot < abi::predefined_slots(kind)) {
    return abi::predefined[abi::tables<kind>.row[slot]].openmpi_fortran;
  }
  return slot < slot_limit ? static_cast<int>(abi::number_of(kind, slot)) : -1;
}

template <class T>
abi::Handle<T> from_integer(int value) {
  constexpr abi::Kind kind = abi::Traits<T>::kind;
  if constexpr (abi::family != abi::Family::openmpi) {
    return std::bit_cast<abi::Handle<T>>(Bits<T>{value});
  }
  for (const abi::Predefined& each :
       std::span(abi::predefined).first(value < first_dynamic ? abi::predefined.size() : 0)) {
    if (each.kind == kind && each.openmpi_fortran == value) {
      return abi::handle_at<T>(each.slot);
    }
  }
  const Slot slot = static_cast<Slot>(value) ^ abi::number_of(kind, 0);
  return abi::handle_at<T>(slot < slot_limit ? slot : 0);
}

}  // namespace

int PMPI_Comm_toint(MPI_Comm comm) {
  return to_integer<Comm>(comm);
}
SKEIN_EXPORT(MPI_Comm_toint);

MPI_Comm PMPI_Comm_fromint(int comm) {
  return from_integer<Comm>(comm);
}
SKEIN_EXPORT(MPI_Comm_fromint);

int PMPI_Errhandler_toint(MPI_Errhandler errhandler) {
  return to_integer<Errhandler>(errhandler);
}
SKEIN_EXPORT(MPI_Errhandler_toint);

MPI_Errhandler PMPI_Errhandler_fromint(int errhandler) {
  return from_integer<Errhandler>(errhandler);
}
SKEIN_EXPORT(MPI_Errhandler_fromint);

int PMPI_File_toint(MPI_File file) {
  return to_integer<io::File>(file);
}
SKEIN_EXPORT(MPI_File_toint);

MPI_File PMPI_File_fromint(int file) {
  return from_integer<io::File>(file);
}
SKEIN_EXPORT(MPI_File_fromint);

int PMPI_Group_toint(MPI_Group group) {
  return to_integer<Group>(group);
}
SKEIN_EXPORT(MPI_Group_toint);

MPI_Group PMPI_Group_fromint(int group) {
  return from_integer<Group>(group);
}
SKEIN_EXPORT(MPI_Group_fromint);

int PMPI_Info_toint(MPI_Info info) {
  return to_integer<Info>(info);
}
SKEIN_EXPORT(MPI_Info_toint);

MPI_Info PMPI_Info_fromint(int info) {
  return from_integer<Info>(info);
}
SKEIN_EXPORT(MPI_Info_fromint);

int PMPI_Message_toint(MPI_Message message) {
  return to_integer<p2p::Message>(message);
}
SKEIN_EXPORT(MPI_Message_toint);

MPI_Message PMPI_Message_fromint(int message) {
  return from_integer<p2p::Message>(message);
}
SKEIN_EXPORT(MPI_Message_fromint);

int PMPI_Op_toint(MPI_Op op) {
  return to_integer<Op>(op);
}
SKEIN_EXPORT(MPI_Op_toint);

MPI_Op PMPI_Op_fromint(int op) {
  return from_integer<Op>(op);
}
SKEIN_EXPORT(MPI_Op_fromint);

int PMPI_Request_toint(MPI_Request request) {
  return to_integer<Request>(request);
}
SKEIN_EXPORT(MPI_Request_toint);

MPI_Request PMPI_Request_fromint(int request) {
  return from_integer<Request>(request);
}
SKEIN_EXPORT(MPI_Request_fromint);

int PMPI_Session_toint(MPI_Session session) {
  return to_integer<Session>(session);
}
SKEIN_EXPORT(MPI_Session_toint);

MPI_Session PMPI_Session_fromint(int session) {
  return from_integer<Session>(session);
}
SKEIN_EXPORT(MPI_Session_fromint);

int PMPI_Type_toint(MPI_Datatype datatype) {
  return to_integer<Datatype>(datatype);
}
SKEIN_EXPORT(MPI_Type_toint);

MPI_Datatype PMPI_Type_fromint(int datatype) {
  return from_integer<Datatype>(datatype);
}
SKEIN_EXPORT(MPI_Type_fromint);

int PMPI_Win_toint(MPI_Win win) {
  return to_integer<Window>(win);
}
SKEIN_EXPORT(MPI_Win_toint);

MPI_Win PMPI_Win_fromint(int win) {
  return from_integer<Window>(win);
}
SKEIN_EXPORT(MPI_Win_fromint);

// The other two ABIs have functions for what `<skein/compat.h>` supplies to the standard one.
#if !defined(SKEIN_ABI_STANDARD)

#define SKEIN_EXPORT_CONVERSIONS(kind)                       \
  SKEIN_WEAK_ALIAS(MPI_##kind##_c2f, PMPI_##kind##_toint);   \
  SKEIN_ALIAS(PMPI_##kind##_c2f, PMPI_##kind##_toint);       \
  SKEIN_WEAK_ALIAS(MPI_##kind##_f2c, PMPI_##kind##_fromint); \
  SKEIN_ALIAS(PMPI_##kind##_f2c, PMPI_##kind##_fromint)

SKEIN_EXPORT_CONVERSIONS(Comm);
SKEIN_EXPORT_CONVERSIONS(Errhandler);
SKEIN_EXPORT_CONVERSIONS(File);
SKEIN_EXPORT_CONVERSIONS(Group);
SKEIN_EXPORT_CONVERSIONS(Info);
SKEIN_EXPORT_CONVERSIONS(Message);
SKEIN_EXPORT_CONVERSIONS(Op);
SKEIN_EXPORT_CONVERSIONS(Request);
SKEIN_EXPORT_CONVERSIONS(Session);
SKEIN_EXPORT_CONVERSIONS(Type);
SKEIN_EXPORT_CONVERSIONS(Win);

// A status has the same layout in both languages.
extern "C" [[gnu::visibility("default")]] int PMPI_Status_c2f(const MPI_Status* c_status, int* f_status) {
  return at_any_time([&] { std::memcpy(&out(f_status, "f_status"), &fields_of(c_status), sizeof(MPI_Status)); });
}
SKEIN_EXPORT(MPI_Status_c2f);

extern "C" [[gnu::visibility("default")]] int PMPI_Status_f2c(const int* f_status, MPI_Status* c_status) {
  return at_any_time([&] { std::memcpy(&fields_of(c_status), &out(f_status, "f_status"), sizeof(MPI_Status)); });
}
SKEIN_EXPORT(MPI_Status_f2c);

#endif
