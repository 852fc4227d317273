/* What existing programs use and the standard ABI leaves out, as inline forms of standard calls.
 * <mpi.h> includes this file, unless SKEIN_NO_COMPAT is defined. */
#if !defined(SKEIN_COMPAT_H) && !defined(SKEIN_NO_COMPAT)
#define SKEIN_COMPAT_H

/* C89 has no inline, but every compiler that Skein supports has this spelling. */
#define SKEIN_INLINE static __inline__ __attribute__((__unused__))

/* clang-format off */

/* Fortran's handles and statuses */

typedef int MPI_Fint;

#define MPI_F_STATUS_IGNORE   ((MPI_Fint*)0)
#define MPI_F_STATUSES_IGNORE ((MPI_Fint*)0)

#define SKEIN_CONVERSIONS(type, name)                                                          \
  SKEIN_INLINE MPI_Fint MPI_##name##_c2f(type handle) { return MPI_##name##_toint(handle); }   \
  SKEIN_INLINE MPI_Fint PMPI_##name##_c2f(type handle) { return PMPI_##name##_toint(handle); } \
  SKEIN_INLINE type MPI_##name##_f2c(MPI_Fint number) { return MPI_##name##_fromint(number); }   \
  SKEIN_INLINE type PMPI_##name##_f2c(MPI_Fint number) { return PMPI_##name##_fromint(number); }

SKEIN_CONVERSIONS(MPI_Comm, Comm)
SKEIN_CONVERSIONS(MPI_Errhandler, Errhandler)
SKEIN_CONVERSIONS(MPI_File, File)
SKEIN_CONVERSIONS(MPI_Group, Group)
SKEIN_CONVERSIONS(MPI_Info, Info)
SKEIN_CONVERSIONS(MPI_Message, Message)
SKEIN_CONVERSIONS(MPI_Op, Op)
SKEIN_CONVERSIONS(MPI_Request, Request)
SKEIN_CONVERSIONS(MPI_Session, Session)
SKEIN_CONVERSIONS(MPI_Win, Win)
SKEIN_CONVERSIONS(MPI_Datatype, Type)

/* clang-format on */

/* A status has the same layout in both languages. */
SKEIN_INLINE int MPI_Status_c2f(const MPI_Status* c_status, MPI_Fint* f_status) {
  if (!c_status || !f_status) {
    return MPI_ERR_ARG;
  }
  __builtin_memcpy(f_status, c_status, sizeof *c_status);
  return MPI_SUCCESS;
}

SKEIN_INLINE int MPI_Status_f2c(const MPI_Fint* f_status, MPI_Status* c_status) {
  if (!c_status || !f_status) {
    return MPI_ERR_ARG;
  }
  __builtin_memcpy(c_status, f_status, sizeof *c_status);
  return MPI_SUCCESS;
}

/* ROMIO's names for the requests of files, from before they were like any other. */

typedef MPI_Request MPIO_Request;
#define MPIO_Test MPI_Test
#define MPIO_Wait MPI_Wait

/* What MPI-3.0 removed. The two markers are Skein's own values, so a program that uses them runs on no other MPI. */

#define MPI_LB ((MPI_Datatype)0x2fe)
#define MPI_UB ((MPI_Datatype)0x2ff)

/* No type has these combiners. */
#define MPI_COMBINER_HVECTOR_INTEGER 181
#define MPI_COMBINER_HINDEXED_INTEGER 182
#define MPI_COMBINER_STRUCT_INTEGER 183

typedef MPI_Comm_errhandler_function MPI_Handler_function;

SKEIN_INLINE int MPI_Address(const void* location, MPI_Aint* address) {
  return MPI_Get_address(location, address);
}

SKEIN_INLINE int MPI_Type_hvector(int count, int length, MPI_Aint stride, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return MPI_Type_create_hvector(count, length, stride, oldtype, newtype);
}

SKEIN_INLINE int MPI_Type_hindexed(int count, const int lengths[], const MPI_Aint displacements[], MPI_Datatype oldtype,
                                   MPI_Datatype* newtype) {
  return MPI_Type_create_hindexed(count, lengths, displacements, oldtype, newtype);
}

SKEIN_INLINE int MPI_Type_struct(int count, const int lengths[], const MPI_Aint displacements[],
                                 const MPI_Datatype types[], MPI_Datatype* newtype) {
  return MPI_Type_create_struct(count, lengths, displacements, types, newtype);
}

SKEIN_INLINE int MPI_Type_extent(MPI_Datatype datatype, MPI_Aint* extent) {
  MPI_Aint lb;
  return MPI_Type_get_extent(datatype, &lb, extent);
}

SKEIN_INLINE int MPI_Type_lb(MPI_Datatype datatype, MPI_Aint* lb) {
  MPI_Aint extent;
  return MPI_Type_get_extent(datatype, lb, &extent);
}

SKEIN_INLINE int MPI_Type_ub(MPI_Datatype datatype, MPI_Aint* ub) {
  MPI_Aint lb;
  const int result = MPI_Type_get_extent(datatype, &lb, ub);
  if (result == MPI_SUCCESS) {
    *ub += lb;
  }
  return result;
}

SKEIN_INLINE int MPI_Errhandler_create(MPI_Handler_function* function, MPI_Errhandler* errhandler) {
  return MPI_Comm_create_errhandler(function, errhandler);
}

SKEIN_INLINE int MPI_Errhandler_set(MPI_Comm comm, MPI_Errhandler errhandler) {
  return MPI_Comm_set_errhandler(comm, errhandler);
}

SKEIN_INLINE int MPI_Errhandler_get(MPI_Comm comm, MPI_Errhandler* errhandler) {
  return MPI_Comm_get_errhandler(comm, errhandler);
}

#endif
