// The predefined datatypes, handles as integers, and the calls that MPI-3.0 removed.

#include "api/checks.h"

namespace checks::handles {
namespace {

struct Predefined {
  MPI_Datatype type;
  std::string name;
  int size;
};

std::vector<Predefined> predefined_types() {
  // clang-format off
#define SIZED(type, size) {type, #type, size}
  return {
      SIZED(MPI_CHAR, 1), SIZED(MPI_SIGNED_CHAR, 1), SIZED(MPI_UNSIGNED_CHAR, 1), SIZED(MPI_BYTE, 1),
      SIZED(MPI_PACKED, 1), SIZED(MPI_WCHAR, 4), SIZED(MPI_SHORT, 2), SIZED(MPI_UNSIGNED_SHORT, 2), SIZED(MPI_INT, 4),
      SIZED(MPI_UNSIGNED, 4), SIZED(MPI_LONG, 8), SIZED(MPI_UNSIGNED_LONG, 8), SIZED(MPI_UNSIGNED_LONG_LONG, 8),
      SIZED(MPI_FLOAT, 4), SIZED(MPI_DOUBLE, 8), SIZED(MPI_LONG_DOUBLE, 16), SIZED(MPI_INT8_T, 1),
      SIZED(MPI_INT16_T, 2), SIZED(MPI_INT32_T, 4), SIZED(MPI_INT64_T, 8), SIZED(MPI_UINT8_T, 1),
      SIZED(MPI_UINT16_T, 2), SIZED(MPI_UINT32_T, 4), SIZED(MPI_UINT64_T, 8), SIZED(MPI_AINT, 8), SIZED(MPI_OFFSET, 8),
      SIZED(MPI_COUNT, 8), SIZED(MPI_C_BOOL, 1), SIZED(MPI_CXX_BOOL, 1), SIZED(MPI_C_DOUBLE_COMPLEX, 16),
      SIZED(MPI_C_LONG_DOUBLE_COMPLEX, 32), SIZED(MPI_CXX_FLOAT_COMPLEX, 8), SIZED(MPI_CXX_DOUBLE_COMPLEX, 16),
      SIZED(MPI_CXX_LONG_DOUBLE_COMPLEX, 32), SIZED(MPI_FLOAT_INT, 8), SIZED(MPI_DOUBLE_INT, 12),
      SIZED(MPI_LONG_INT, 12), SIZED(MPI_2INT, 8), SIZED(MPI_SHORT_INT, 6), SIZED(MPI_LONG_DOUBLE_INT, 20),
      SIZED(MPI_2REAL, 8), SIZED(MPI_2DOUBLE_PRECISION, 16), SIZED(MPI_2INTEGER, 8), SIZED(MPI_CHARACTER, 1),
      SIZED(MPI_LOGICAL, 4), SIZED(MPI_INTEGER, 4), SIZED(MPI_REAL, 4), SIZED(MPI_DOUBLE_PRECISION, 8),
      SIZED(MPI_COMPLEX, 8), SIZED(MPI_DOUBLE_COMPLEX, 16), SIZED(MPI_INTEGER1, 1), SIZED(MPI_INTEGER2, 2),
      SIZED(MPI_INTEGER4, 4), SIZED(MPI_INTEGER8, 8), SIZED(MPI_REAL4, 4), SIZED(MPI_REAL8, 8), SIZED(MPI_REAL16, 16),
      SIZED(MPI_COMPLEX8, 8), SIZED(MPI_COMPLEX16, 16), SIZED(MPI_COMPLEX32, 32),
#if !defined(MPICH)
      SIZED(MPI_LOGICAL1, 1), SIZED(MPI_LOGICAL2, 2), SIZED(MPI_LOGICAL4, 4), SIZED(MPI_LOGICAL8, 8),
#endif
#if defined(SKEIN_MPI)
      SIZED(MPI_LOGICAL16, 16), SIZED(MPI_INTEGER16, 16), SIZED(MPI_REAL2, 2), SIZED(MPI_COMPLEX4, 4),
#endif
#if defined(OPEN_MPI)
      SIZED(MPI_2COMPLEX, 16), SIZED(MPI_2DOUBLE_COMPLEX, 32),
#else
      SIZED(MPI_LB, 0), SIZED(MPI_UB, 0),
#endif
  };
#undef SIZED
  // clang-format on
}

std::string name_of(MPI_Datatype type) {
  char name[MPI_MAX_OBJECT_NAME] = "";
  ask(MPI_Type_get_name, type, +name);
  return name;
}

TEST(Handles, EveryPredefinedDatatypeHasItsNameAndSize) {
  for (const auto& [type, name, size] : predefined_types()) {
    EXPECT_EQ(name_of(type), name);
    EXPECT_EQ(ask(MPI_Type_size, type), size) << name;
  }
  // A type with a synonym may go by either name.
  for (MPI_Datatype type : {MPI_LONG_LONG, MPI_LONG_LONG_INT, MPI_C_COMPLEX, MPI_C_FLOAT_COMPLEX}) {
    const std::string name = name_of(type);
    EXPECT_TRUE(type == MPI_LONG_LONG ? name == "MPI_LONG_LONG" || name == "MPI_LONG_LONG_INT"
                                      : name == "MPI_C_COMPLEX" || name == "MPI_C_FLOAT_COMPLEX")
        << name;
    EXPECT_EQ(ask(MPI_Type_size, type), 8);
  }
}

#if defined(OPEN_MPI)
TEST(Handles, PairsOfComplexNumbersTravelButHaveNoOrder) {
  for (const auto& [pair, member] : {std::pair{MPI_2COMPLEX, MPI_COMPLEX}, {MPI_2DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX}}) {
    const Ints sent = sequence(0, 3 * ask(MPI_Type_size, pair) / 4);
    Ints got(sent.size());
    MPI_Status status{};
    succeeds(MPI_Sendrecv(sent.data(), 3, pair, 0, 0, got.data(), 6, member, 0, 0, MPI_COMM_SELF, &status));
    EXPECT_EQ(got, sent);
    EXPECT_EQ(ask(MPI_Get_elements, &status, pair), 6);
    EXPECT_TRUE(refused(MPI_Reduce_local(sent.data(), got.data(), 3, pair, MPI_MAXLOC), MPI_ERR_OP, name_of(pair)));
  }
}
#endif

#if defined(SKEIN_MPI)
TEST(Handles, NoPairHoldsAComplexValueAndItsIndex) {
  EXPECT_EQ(ask<MPI_Datatype>(MPI_Type_get_value_index, MPI_COMPLEX, MPI_COMPLEX), MPI_DATATYPE_NULL);
}

/// Both spellings of a conversion give one integer for each handle, which leads back to it.
template <class Handle>
void expect_round_trips(int (*to_int)(Handle), Handle (*from_int)(int), MPI_Fint (*c2f)(Handle),
                        Handle (*f2c)(MPI_Fint), MPI_Fint (*profiled_c2f)(Handle), Handle (*profiled_f2c)(MPI_Fint),
                        std::initializer_list<Handle> handles) {
  for (Handle handle : handles) {
    const int number = to_int(handle);
    EXPECT_TRUE(c2f(handle) == number && profiled_c2f(handle) == number) << number;
    EXPECT_TRUE(from_int(number) == handle && f2c(number) == handle && profiled_f2c(number) == handle) << number;
  }
}

TEST(Handles, EveryKindSurvivesATripThroughAnInteger) {
#define CONVERSIONS(Kind) \
  MPI_##Kind##_toint, MPI_##Kind##_fromint, MPI_##Kind##_c2f, MPI_##Kind##_f2c, PMPI_##Kind##_c2f, PMPI_##Kind##_f2c
  const Comm comm(MPI_Comm_dup, MPI_COMM_SELF);
  auto type = ask<MPI_Datatype>(MPI_Type_dup, MPI_INT);
  MPI_User_function* nothing = [](void* /*in*/, void* /*inout*/, int* /*count*/, MPI_Datatype* /*type*/) {};
  auto op = ask<MPI_Op>(MPI_Op_create, nothing, 1);
  auto request = ask<MPI_Request>(MPI_Barrier_init, comm, MPI_INFO_NULL);
  expect_round_trips(CONVERSIONS(Comm), {MPI_COMM_NULL, MPI_COMM_WORLD, comm.handle});
  expect_round_trips(CONVERSIONS(Errhandler), {MPI_ERRHANDLER_NULL, MPI_ERRORS_RETURN});
  expect_round_trips(CONVERSIONS(File), {MPI_FILE_NULL});
  expect_round_trips(CONVERSIONS(Group), {MPI_GROUP_NULL, MPI_GROUP_EMPTY, group_of({0}).handle});
  expect_round_trips(CONVERSIONS(Info), {MPI_INFO_NULL, MPI_INFO_ENV, Info(MPI_Info_create).handle});
  expect_round_trips(CONVERSIONS(Message), {MPI_MESSAGE_NULL, MPI_MESSAGE_NO_PROC});
  expect_round_trips(CONVERSIONS(Op), {MPI_OP_NULL, MPI_SUM, op});
  expect_round_trips(CONVERSIONS(Request), {MPI_REQUEST_NULL, request});
  expect_round_trips(CONVERSIONS(Session), {MPI_SESSION_NULL});
  expect_round_trips(CONVERSIONS(Win), {MPI_WIN_NULL});
  expect_round_trips(CONVERSIONS(Type), {MPI_DATATYPE_NULL, MPI_INT, type});
#undef CONVERSIONS
  EXPECT_EQ(MPI_Comm_toint(MPI_COMM_WORLD), 0x101);
  succeeds(MPI_Type_free(&type) | MPI_Op_free(&op) | MPI_Request_free(&request));
}

TEST(Handles, AStatusSurvivesATripThroughFortran) {
  Ints data(6);
  MPI_Status status{};
  MPI_Sendrecv(&data[0], 3, MPI_INT, next_rank(), 8, &data[3], 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
               &status);
  status.MPI_ERROR = MPI_ERR_IO;
  MPI_Fint fortran[MPI_F_STATUS_SIZE];
  succeeds(MPI_Status_c2f(&status, fortran));
  EXPECT_EQ((Ints{fortran[MPI_F_SOURCE], fortran[MPI_F_TAG], fortran[MPI_F_ERROR]}),
            (Ints{previous_rank(), 8, MPI_ERR_IO}));
  const auto back = ask<MPI_Status>(MPI_Status_f2c, +fortran);
  EXPECT_EQ((Ints{back.MPI_SOURCE, back.MPI_TAG, ask(MPI_Get_count, &back, MPI_INT)}), (Ints{previous_rank(), 8, 3}));
  EXPECT_EQ(MPI_Status_c2f(MPI_STATUS_IGNORE, fortran), MPI_ERR_ARG);
  EXPECT_EQ(MPI_Status_f2c(MPI_F_STATUS_IGNORE, &status), MPI_ERR_ARG);
}

TEST(Handles, TheDatatypeCallsOfMpi1StillWork) {
  using Bounds = std::vector<MPI_Aint>;
  const auto bounds_of = [](MPI_Datatype type) {
    Bounds bounds = {ask<MPI_Aint>(MPI_Type_lb, type), ask<MPI_Aint>(MPI_Type_ub, type),
                     ask<MPI_Aint>(MPI_Type_extent, type), ask(MPI_Type_size, type)};
    MPI_Type_free(&type);
    return bounds;
  };
  const int lengths[] = {1, 2, 1};
  const MPI_Aint places[] = {-8, 4, 40};
  const MPI_Datatype types[] = {MPI_LB, MPI_INT, MPI_UB};
  EXPECT_EQ(bounds_of(ask<MPI_Datatype>(MPI_Type_hvector, 3, 2, 20, MPI_INT)), (Bounds{0, 48, 48, 24}));
  EXPECT_EQ(bounds_of(ask<MPI_Datatype>(MPI_Type_hindexed, 3, lengths, places, MPI_INT)), (Bounds{-8, 44, 52, 16}));
  EXPECT_EQ(bounds_of(ask<MPI_Datatype>(MPI_Type_struct, 3, lengths, places, types)), (Bounds{-8, 40, 48, 8}));
  EXPECT_EQ(ask<MPI_Aint>(MPI_Address, &lengths[2]) - ask<MPI_Aint>(MPI_Get_address, lengths), 8);
}
#endif

}  // namespace
}  // namespace checks::handles
