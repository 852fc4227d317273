#pragma once

// The constants of the three ABIs: always the standard's, then MPICH's, then Open MPI's. The core uses the standard's.

#include <algorithm>
#include <array>
#include <climits>
#include <optional>

#include "base/constants.h"
#include "base/error.h"
#include "bindings/abi/types.h"
#include "comm/comm.h"
#include "datatype/datatype.h"
#include "group/algebra.h"
#include "io/file.h"
#include "rma/window.h"
#include "runtime/process.h"

namespace skein::abi {

inline constexpr int any_source = pick(-1, -2, -1);
inline constexpr int any_tag = pick(-2, -1, -1);
inline constexpr int proc_null = pick(-3, -1, -2);
inline constexpr int root = pick(-4, -3, -4);

// Special addresses.
inline constexpr std::intptr_t in_place = pick(1, -1, 1);
inline constexpr std::intptr_t status_ignore = pick(0, 1, 0);
inline constexpr std::intptr_t buffer_automatic = pick(2, -2, 4);

// The sizes of string buffers.
inline constexpr int max_error_string = pick(512, 512, 256);
inline constexpr int max_library_version = pick(8192, 8192, 256);
inline constexpr int max_processor_name = pick(256, 128, 256);
inline constexpr int max_object_name = pick(128, 128, 64);
inline constexpr int max_port_name = pick(1024, 256, 1024);
inline constexpr int max_info_value = pick(1024, 1024, 256);
inline constexpr int max_datarep_string = 128;
inline constexpr int max_string_tag = pick(1024, 256, 1024);

// Without the terminator, which only MPICH's MPI_MAX_INFO_KEY leaves out.
inline constexpr int longest_info_key = pick(255, 255, 35);

inline constexpr int last_error_code = pick(16383, 0x3fffffff, 92);
inline constexpr int invalid_key = pick(0, 0x24000000, -1);

inline constexpr int displacement_current = pick(-1, -54278278, -54278278);

inline constexpr int order_c = pick(12, 56, 0);
inline constexpr int order_fortran = pick(15, 57, 1);
inline constexpr int distribute_none = pick(16, 123, 2);
inline constexpr int distribute_block = pick(17, 121, 0);
inline constexpr int distribute_cyclic = pick(18, 122, 1);
inline constexpr int distribute_default = pick(19, -49767, -1);
inline constexpr int typeclass_logical = pick(191, INT_MIN, INT_MIN);
inline constexpr int typeclass_integer = pick(192, 2, 1);
inline constexpr int typeclass_real = pick(193, 1, 2);
inline constexpr int typeclass_complex = pick(194, 3, 3);

inline constexpr int split_shared = pick(221, 1, 0);
inline constexpr int split_unguided = pick(222, 3, 12);
inline constexpr int split_guided = pick(223, 2, 13);
inline constexpr int split_resource = pick(224, 4, 14);

inline constexpr int lock_exclusive = pick(301, 234, 1);
inline constexpr int lock_shared = pick(302, 235, 2);
inline constexpr int window_unified = pick(321, 2, 0);
inline constexpr int mode_no_check = pick(1024, 1024, 1);
inline constexpr int mode_no_succeed = 16 * mode_no_check;
/// The five lie side by side, in an order that differs but for those two.
inline constexpr int window_assertions = 31 * mode_no_check;

// The keys of predefined attributes.
inline constexpr int key_tag_ub = pick(501, 0x64400001, 0);
inline constexpr int key_io = pick(502, 0x64400005, 2);
inline constexpr int key_host = pick(503, 0x64400003, 1);
inline constexpr int key_wtime_is_global = pick(504, 0x64400007, 3);
inline constexpr int key_appnum = pick(505, 0x6440000d, 4);
inline constexpr int key_last_used_code = pick(506, 0x6440000b, 5);
inline constexpr int key_universe_size = pick(507, 0x64400009, 6);
inline constexpr int key_window_base = pick(601, 0x66000001, 7);
inline constexpr int key_window_unit = pick(602, 0x66000005, 9);
inline constexpr int key_window_size = pick(603, 0x66000003, 8);
inline constexpr int key_window_flavour = pick(604, 0x66000007, 10);
inline constexpr int key_window_model = pick(605, 0x66000009, 11);

/// A value of one of the core's enumerations, and what the other two ABIs call it.
template <class Core>
struct Row {
  Core core;
  int mpich;
  int openmpi;

  constexpr int here() const { return pick(static_cast<int>(core), mpich, openmpi); }
};

template <class Core>
inline constexpr std::array<Row<Core>, 0> rows{};

// clang-format off
template <>
inline constexpr auto rows<runtime::ThreadLevel> = std::to_array<Row<runtime::ThreadLevel>>({
    {runtime::ThreadLevel::single, 0, 0},
    {runtime::ThreadLevel::funneled, 1, 1},
    {runtime::ThreadLevel::serialized, 2, 2},
    {runtime::ThreadLevel::multiple, 3, 3},
});

template <>
inline constexpr auto rows<Likeness> = std::to_array<Row<Likeness>>({
    {Likeness::identical, 0, 0},
    {Likeness::congruent, 1, 1},
    {Likeness::similar, 2, 2},
    {Likeness::unequal, 3, 3},
});

template <>
inline constexpr auto rows<Topology::Kind> = std::to_array<Row<Topology::Kind>>({
    {Topology::Kind::cartesian, 2, 1},
    {Topology::Kind::graph, 1, 2},
    {Topology::Kind::distributed_graph, 3, 3},
});

template <>
inline constexpr auto rows<rma::Flavour> = std::to_array<Row<rma::Flavour>>({
    {rma::Flavour::created, 1, 1},
    {rma::Flavour::allocated, 2, 2},
    {rma::Flavour::dynamic, 3, 3},
    {rma::Flavour::shared, 4, 4},
});

template <>
inline constexpr auto rows<Combiner> = std::to_array<Row<Combiner>>({
    {Combiner::named, 1, 0},
    {Combiner::dup, 2, 1},
    {Combiner::contiguous, 3, 2},
    {Combiner::vector, 4, 3},
    {Combiner::hvector, 6, 5},
    {Combiner::indexed, 7, 6},
    {Combiner::hindexed, 9, 8},
    {Combiner::indexed_block, 10, 9},
    {Combiner::hindexed_block, 19, 18},
    {Combiner::structure, 12, 11},
    {Combiner::subarray, 13, 12},
    {Combiner::darray, 14, 13},
    {Combiner::f90_real, 15, 14},
    {Combiner::f90_complex, 16, 15},
    {Combiner::f90_integer, 17, 16},
    {Combiner::resized, 18, 17},
});

template <>
inline constexpr auto rows<io::Mode::Flag> = std::to_array<Row<io::Mode::Flag>>({
    {io::Mode::append, 128, 128},
    {io::Mode::create, 1, 1},
    {io::Mode::delete_on_close, 16, 16},
    {io::Mode::exclusive, 64, 64},
    {io::Mode::read_only, 2, 2},
    {io::Mode::read_write, 8, 8},
    {io::Mode::sequential, 256, 256},
    {io::Mode::unique_open, 32, 32},
    {io::Mode::write_only, 4, 4},
});

template <>
inline constexpr auto rows<io::Whence> = std::to_array<Row<io::Whence>>({
    {io::Whence::start, 600, 600},
    {io::Whence::current, 602, 602},
    {io::Whence::end, 604, 604},
});

// Open MPI has no class for the last two, and gives the nearest.
template <>
inline constexpr auto rows<Errc> = std::to_array<Row<Errc>>({
    {Errc::success, 0, 0},
    {Errc::buffer, 1, 1},
    {Errc::count, 2, 2},
    {Errc::type, 3, 3},
    {Errc::tag, 4, 4},
    {Errc::comm, 5, 5},
    {Errc::rank, 6, 6},
    {Errc::request, 19, 7},
    {Errc::root, 7, 8},
    {Errc::group, 8, 9},
    {Errc::op, 9, 10},
    {Errc::topology, 10, 11},
    {Errc::dims, 11, 12},
    {Errc::arg, 12, 13},
    {Errc::unknown, 13, 14},
    {Errc::truncate, 14, 15},
    {Errc::other, 15, 16},
    {Errc::intern, 16, 17},
    {Errc::pending, 18, 19},
    {Errc::in_status, 17, 18},
    {Errc::access, 20, 20},
    {Errc::amode, 21, 21},
    {Errc::assertion, 53, 22},
    {Errc::bad_file, 22, 23},
    {Errc::base, 46, 24},
    {Errc::conversion, 23, 25},
    {Errc::disp, 52, 26},
    {Errc::dup_datarep, 24, 27},
    {Errc::file_exists, 25, 28},
    {Errc::file_in_use, 26, 29},
    {Errc::file, 27, 30},
    {Errc::info_key, 29, 31},
    {Errc::info_nokey, 31, 32},
    {Errc::info_value, 30, 33},
    {Errc::info, 28, 34},
    {Errc::io, 32, 35},
    {Errc::keyval, 48, 36},
    {Errc::locktype, 47, 37},
    {Errc::name, 33, 38},
    {Errc::no_mem, 34, 39},
    {Errc::not_same, 35, 40},
    {Errc::no_space, 36, 41},
    {Errc::no_such_file, 37, 42},
    {Errc::port, 38, 43},
    {Errc::quota, 39, 44},
    {Errc::read_only, 40, 45},
    {Errc::rma_attach, 56, 69},
    {Errc::rma_conflict, 49, 46},
    {Errc::rma_range, 55, 68},
    {Errc::rma_shared, 57, 71},
    {Errc::rma_sync, 50, 47},
    {Errc::service, 41, 48},
    {Errc::size, 51, 49},
    {Errc::spawn, 42, 50},
    {Errc::unsupported_datarep, 43, 51},
    {Errc::unsupported_operation, 44, 52},
    {Errc::win, 45, 53},
    {Errc::rma_flavor, 58, 70},
    {Errc::proc_aborted, 76, 74},
    {Errc::value_too_large, 77, 79},
    {Errc::session, 75, 78},
    {Errc::errhandler, 80, 13},
    {Errc::abi, 81, 16},
});
// clang-format on

template <class Core>
constexpr int to_abi(Core value) {
  const auto row = std::find_if(rows<Core>.begin(), rows<Core>.end(), [&](auto each) { return each.core == value; });
  return row != rows<Core>.end() ? row->here() : static_cast<int>(value);
}

template <class Core>
constexpr std::optional<Core> from_abi(int value) {
  const auto row = std::find_if(rows<Core>.begin(), rows<Core>.end(), [&](auto each) { return each.here() == value; });
  return row != rows<Core>.end() ? std::optional(row->core) : std::nullopt;
}

/// The codes that a program adds lie above the last predefined one, in every ABI.
constexpr int error_to_abi(Errc code) {
  const int added = static_cast<int>(code) - static_cast<int>(Errc::last_code);
  return added >= 0 ? last_error_code + added : to_abi(code);
}

/// A number that is no error code becomes `Errc::other`.
constexpr Errc error_from_abi(int code) {
  const bool added = code >= last_error_code && code - last_error_code < 1 << 29;
  return added ? static_cast<Errc>(static_cast<int>(Errc::last_code) + (code - last_error_code))
               : from_abi<Errc>(code).value_or(Errc::other);
}

constexpr int rank_to_abi(int rank) {
  return rank == skein::proc_null ? proc_null : rank == skein::any_source ? any_source : rank;
}

constexpr int tag_to_abi(int tag) {
  return tag == skein::any_tag ? any_tag : tag;
}

inline bool is(const void* address, std::intptr_t special) {
  return reinterpret_cast<std::intptr_t>(address) == special;
}

}  // namespace skein::abi
