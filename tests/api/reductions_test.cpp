// The predefined operations on each type that allows them, and the program's own operations.

#include <algorithm>
#include <complex>
#include <cstdint>

#include "api/checks.h"

namespace checks::reductions {
namespace {

/// Tries lengths that leave a vector unit with nothing, with no rest and with a rest.
template <class T>
void expect_result(std::initializer_list<MPI_Datatype> types, MPI_Op op, T left, T right, T result,
                   int line = __builtin_LINE()) {
  T in[132];
  T inout[132];
  for (MPI_Datatype type : types) {
    for (const int count : {1, 64, 131}) {
      std::fill_n(in, count + 1, left);
      std::fill_n(inout, count + 1, right);
      succeeds(MPI_Reduce_local(in, inout, count, type, op), __FILE__, line);
      EXPECT_TRUE(std::count(inout, inout + count, result) == count && inout[count] == right)
          << "line " << line << ": " << count << " of " << sizeof(T) << " bytes";
    }
  }
}

/// The standard has the logical operations for the integers of C alone.
template <class T>
void expect_integer(std::initializer_list<MPI_Datatype> types, bool logical = true) {
  const auto top = static_cast<T>(std::uint64_t{1} << (8 * sizeof(T) - 1));
  expect_result<T>(types, MPI_MIN, 1, top, std::is_signed_v<T> ? top : 1);
  expect_result<T>(types, MPI_MAX, top, 1, std::is_signed_v<T> ? 1 : top);
  expect_result<T>(types, MPI_SUM, 12, 10, 22);
  expect_result<T>(types, MPI_PROD, 12, 10, 120);
  expect_result<T>(types, MPI_BAND, 12, 10, 8);
  expect_result<T>(types, MPI_BOR, 12, 10, 14);
  expect_result<T>(types, MPI_BXOR, 12, 10, 6);
  if (logical) {
    expect_result<T>(types, MPI_LAND, top, 2, 1);
    expect_result<T>(types, MPI_LAND, 0, 2, 0);
    expect_result<T>(types, MPI_LOR, top, 0, 1);
    expect_result<T>(types, MPI_LXOR, top, 2, 0);
    expect_result<T>(types, MPI_LXOR, 0, 2, 1);
  }
}

TEST(Reductions, IntegersKeepTheirWidthAndSign) {
  expect_integer<std::int8_t>({MPI_INT8_T, MPI_SIGNED_CHAR});
  expect_integer<std::int16_t>({MPI_INT16_T, MPI_SHORT});
  expect_integer<std::int32_t>({MPI_INT32_T, MPI_INT});
  expect_integer<std::int64_t>({MPI_INT64_T, MPI_LONG, MPI_LONG_LONG});
  expect_integer<std::uint8_t>({MPI_UINT8_T, MPI_UNSIGNED_CHAR});
  expect_integer<std::uint16_t>({MPI_UINT16_T, MPI_UNSIGNED_SHORT});
  expect_integer<std::uint32_t>({MPI_UINT32_T, MPI_UNSIGNED});
  expect_integer<std::uint64_t>({MPI_UINT64_T, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG});
  expect_integer<std::int8_t>({MPI_INTEGER1}, false);
  expect_integer<std::int16_t>({MPI_INTEGER2}, false);
  expect_integer<std::int32_t>({MPI_INTEGER4, MPI_INTEGER}, false);
  expect_integer<std::int64_t>({MPI_INTEGER8, MPI_AINT, MPI_OFFSET, MPI_COUNT}, false);
}

TEST(Reductions, UnsignedSumsWrapRatherThanSaturate) {
  expect_result<std::uint8_t>({MPI_UINT8_T, MPI_UNSIGNED_CHAR}, MPI_SUM, 200, 200, 144);
  expect_result<std::uint16_t>({MPI_UINT16_T, MPI_UNSIGNED_SHORT}, MPI_SUM, 40000, 40000, 14464);
  for (const int count : {1, 1000, 70001}) {
    std::vector<std::uint8_t> sums(count, 200);
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), count, MPI_UINT8_T, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(std::count(sums.begin(), sums.end(), 200 * world_size() % 256), count);
  }
}

template <class T>
void expect_floating(std::initializer_list<MPI_Datatype> reals, std::initializer_list<MPI_Datatype> complexes) {
  expect_result<T>(reals, MPI_SUM, 1.5, -4, -2.5);
  expect_result<T>(reals, MPI_PROD, 1.5, -4, -6);
  expect_result<T>(reals, MPI_MIN, -4, -1.5, -4);
  expect_result<T>(reals, MPI_MAX, -1.5, -4, -1.5);
  expect_result<std::complex<T>>(complexes, MPI_SUM, {1, 2}, {3, -5}, {4, -3});
  expect_result<std::complex<T>>(complexes, MPI_PROD, {1, 2}, {3, -5}, {13, 1});
}

TEST(Reductions, RealAndComplexTypesDoArithmetic) {
  expect_floating<float>({MPI_FLOAT, MPI_REAL, MPI_REAL4},
                         {MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8});
  expect_floating<double>({MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8},
                          {MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16});
  expect_floating<long double>({MPI_LONG_DOUBLE}, {MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX});
}

TEST(Reductions, BytesCharactersAndBooleansHaveTheirOperations) {
  expect_result<char>({MPI_BYTE}, MPI_BXOR, 12, 10, 6);
  expect_result<char>({MPI_CHAR}, MPI_SUM, 12, 10, 22);
  expect_result({MPI_C_BOOL, MPI_CXX_BOOL}, MPI_LAND, false, true, false);
  expect_result({MPI_C_BOOL, MPI_CXX_BOOL}, MPI_LOR, true, false, true);
  expect_result({MPI_C_BOOL, MPI_CXX_BOOL}, MPI_LXOR, true, true, false);
  expect_result({MPI_LOGICAL}, MPI_LOR, 1, 0, 1);
}

template <class Value, class Index = int>
void expect_located(std::initializer_list<MPI_Datatype> types) {
  using Pair = std::pair<Value, Index>;
  expect_result<Pair>(types, MPI_MINLOC, {-2, 9}, {3, 4}, {-2, 9});
  expect_result<Pair>(types, MPI_MAXLOC, {-2, 1}, {3, 4}, {3, 4});
  expect_result<Pair>(types, MPI_MINLOC, {3, 9}, {3, 4}, {3, 4});
  expect_result<Pair>(types, MPI_MAXLOC, {3, 1}, {3, 4}, {3, 1});
  std::vector<Pair> best(5, Pair(world_rank() / 2, world_rank()));
  MPI_Allreduce(MPI_IN_PLACE, best.data(), best.size(), *types.begin(), MPI_MAXLOC, MPI_COMM_WORLD);
  EXPECT_TRUE(best.back() == Pair((world_size() - 1) / 2, (world_size() - 1) / 2 * 2));
}

TEST(Reductions, TiesOfLocatedValuesGoToTheLowestIndex) {
  expect_located<short>({MPI_SHORT_INT});
  expect_located<int>({MPI_2INT, MPI_2INTEGER});
  expect_located<long>({MPI_LONG_INT});
  expect_located<float>({MPI_FLOAT_INT});
  expect_located<double>({MPI_DOUBLE_INT});
  expect_located<long double>({MPI_LONG_DOUBLE_INT});
  expect_located<float, float>({MPI_2REAL});
  expect_located<double, double>({MPI_2DOUBLE_PRECISION});
}

template <class Count>
void append_digit(void* in, void* inout, Count* count, MPI_Datatype* type) {
  EXPECT_EQ(*type, MPI_INT);
  for (Count index = 0; index < *count; ++index) {
    static_cast<int*>(inout)[index] += 10 * static_cast<int*>(in)[index];
  }
}

TEST(Reductions, AProgramsOperationGetsItsOperandsInOrder) {
  for (const int commutes : {0, 5}) {
    auto op = ask<MPI_Op>(MPI_Op_create, &append_digit<int>, commutes);
    EXPECT_EQ(ask(MPI_Op_commutative, op), commutes != 0);
    expect_result({MPI_INT}, op, 1, 2, 12);
    MPI_Op stale = op;
    succeeds(MPI_Op_free(&op));
    EXPECT_EQ(op, MPI_OP_NULL);
    EXPECT_TRUE(refused(MPI_Op_free(&stale), MPI_ERR_OP, "freed"));
  }
  EXPECT_EQ(ask(MPI_Op_commutative, MPI_MAXLOC), 1);
#if MPI_VERSION >= 4
  auto op = ask<MPI_Op>(MPI_Op_create_c, &append_digit<MPI_Count>, 0);
  const int left = 3;
  int right = 4;
  succeeds(MPI_Reduce_local_c(&left, &right, 1, MPI_INT, op) | MPI_Op_free(&op));
  EXPECT_EQ(right, 34);
#endif
}

TEST(Reductions, SenselessOperationsAreNamed) {
  double in[4] = {};
  double out[4] = {};
  EXPECT_TRUE(refused(MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_BAND, MPI_COMM_WORLD), MPI_ERR_OP, "MPI_DOUBLE"));
  EXPECT_TRUE(refused(MPI_Reduce_local(in, out, 1, MPI_C_DOUBLE_COMPLEX, MPI_MAX), MPI_ERR_OP, "MPI_MAX"));
  EXPECT_TRUE(refused(MPI_Reduce_local(in, out, 1, MPI_INT, MPI_MINLOC), MPI_ERR_OP, "MPI_MINLOC"));
  EXPECT_TRUE(refused(MPI_Reduce_local(in, out, 1, MPI_DOUBLE_INT, MPI_SUM), MPI_ERR_OP, "MPI_SUM"));
  EXPECT_TRUE(refused(MPI_Reduce_local(in, out, 1, MPI_INT, MPI_REPLACE), MPI_ERR_OP, "MPI_REPLACE"));
  EXPECT_TRUE(refused(MPI_Reduce_local(in, out, 1, MPI_INT, MPI_NO_OP), MPI_ERR_OP, "MPI_NO_OP"));
  EXPECT_TRUE(refused(MPI_Reduce_local(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER, "MPI_IN_PLACE"));
  MPI_Op op = MPI_SUM;
  EXPECT_TRUE(refused(MPI_Op_free(&op), MPI_ERR_OP, "MPI_SUM"));
  EXPECT_TRUE(refused(MPI_Op_create(nullptr, 1, &op), MPI_ERR_ARG, "null"));
}

TEST(Reductions, AProgramsOperationMayUseItsInputAsScratch) {
  const auto add = [](void* in, void* inout, int* /*count*/, MPI_Datatype* /*type*/) {
    *static_cast<int*>(inout) = *static_cast<int*>(in) += *static_cast<int*>(inout);
  };
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(add, 1, &op);
  for (int call = 0; call < 30; ++call) {
    int one = 1;
    int sum = 0;
    MPI_Allreduce(&one, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
    EXPECT_EQ(sum, world_size());
  }
  MPI_Op_free(&op);
}

}  // namespace
}  // namespace checks::reductions
