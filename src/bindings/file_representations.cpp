// Data representations of the program's own, and the shape that a datatype takes in any representation.

#include "bindings/files.h"
#include "datatype/derive.h"

using namespace skein;
using namespace skein::bindings;

namespace {

/// Gives back the arguments of a datatype's constructor, in order.
class Replay {
 public:
  explicit Replay(const Arguments& arguments) : all_(arguments) {}

  int integer() { return all_.integers[integers_++]; }
  std::int64_t count() { return all_.large_counts.empty() ? integer() : address(); }
  std::int64_t address() { return (all_.large_counts.empty() ? all_.addresses : all_.large_counts)[wide_++]; }
  std::int64_t offset(Combiner kind) {
    return derive::counts_bytes(kind) || kind == Combiner::structure ? address() : count();
  }
  derive::Order order() { return integer() == abi::order_c ? derive::Order::c : derive::Order::fortran; }

  std::vector<Block> blocks(Combiner kind) {
    std::vector<Block> blocks(count());
    const bool alike = kind == Combiner::indexed_block || kind == Combiner::hindexed_block;
    const std::int64_t length = alike ? count() : 0;
    fill(blocks, &Block::length, [&] { return alike ? length : count(); });
    fill(blocks, &Block::displacement, [&] { return offset(kind); });
    return blocks;
  }

  Ref<Datatype> subarray(const Datatype& old) {
    std::vector<derive::Slice> slices(integer());
    for (const auto member : {&derive::Slice::size, &derive::Slice::subsize, &derive::Slice::start}) {
      fill(slices, member, [&] { return count(); });
    }
    return derive::subarray(slices, order(), old);
  }

  Ref<Datatype> darray(const Datatype& old) {
    const std::array<int, 2> size_and_rank{integer(), integer()};
    std::vector<derive::Share> shares(integer());
    fill(shares, &derive::Share::size, [&] { return count(); });
    fill(shares, &derive::Share::distribution, [&] {
      using enum derive::Distribution;
      const int given = integer();
      return given == abi::distribute_none ? none : given == abi::distribute_block ? block : cyclic;
    });
    fill(shares, &derive::Share::argument, [&] {
      const int argument = integer();
      return argument == abi::distribute_default ? std::nullopt : std::optional(argument);
    });
    fill(shares, &derive::Share::processes, [&] { return integer(); });
    return derive::darray(size_and_rank[0], size_and_rank[1], shares, order(), old);
  }

 private:
  static void fill(auto& entries, auto member, auto next) {
    for (auto& entry : entries) {
      entry.*member = next();
    }
  }

  const Arguments& all_;
  std::size_t integers_ = 0;
  std::size_t wide_ = 0;
};

/// Calls one of the program's functions with a handle to `type`, which the program may have freed.
void call_with_type(const Datatype& type, const char* which, const std::function<int(MPI_Datatype)>& function) {
  const int code = function(abi::handle_at<Datatype>(type.open_handle()));
  type.close_handle();
  if (code != 0) {
    fail(Errc::conversion, "the representation's {} function returned {}", which, code);
  }
}

template <class Count>
using Conversion = int(void*, MPI_Datatype, Count, void*, MPI_Offset, void*);

template <class Count>
io::Representation::Convert converter_of(Conversion<Count>* function, void* state) {
  if (function == nullptr) {
    return {};
  }
  return [=](void* address, const Datatype& type, std::int64_t first, std::int64_t count, std::byte* stored) {
    if (!std::in_range<Count>(count)) {
      fail(Errc::value_too_large, "one element has {} values, which takes MPI_Register_datarep_c", count);
    }
    call_with_type(type, "conversion",
                   [&](MPI_Datatype it) { return function(address, it, count, stored, first, state); });
  };
}

template <class Count>
int register_representation(const char* datarep, Conversion<Count>* read, Conversion<Count>* write,
                            MPI_Datarep_extent_function* measure, void* state, Call call = __builtin_FUNCTION()) {
  const auto extent = [=](const Datatype& basic) {
    MPI_Aint bytes = 0;
    call_with_type(basic, "extent", [&](MPI_Datatype it) { return measure(it, &bytes, state); });
    if (bytes <= 0) {
      fail(bytes == undefined ? Errc::value_too_large : Errc::conversion,
           "the representation gives {} an extent of {}, but that must be positive", basic.name(), bytes);
    }
    return bytes;
  };
  const auto body = [&] {
    const std::string name(string_of(datarep, "datarep"));
    if (name.empty() || name.size() >= abi::max_datarep_string) {
      fail(Errc::arg, "datarep has {} characters, but must have 1 to {}", name.size(), abi::max_datarep_string - 1);
    }
    out(measure, "dtype_file_extent_fn");
    io::Representation::add({name, extent, converter_of(read, state), converter_of(write, state)});
  };
  return blaming_file(null_handle<io::File>(), body, call);
}

}  // namespace

Ref<const Datatype> bindings::stored_form(const Datatype& type, const io::Representation& representation) {
  const Combiner kind = type.combiner();
  if (!representation.extent || (kind == Combiner::named && type.size() == 0)) {
    return &type;
  }
  if (kind == Combiner::named) {
    return derive::contiguous(representation.size_of(type), Datatype::builtin(Builtin::byte));
  }
  std::vector<Ref<const Datatype>> kept;
  std::vector<const Datatype*> parts;
  for (const Datatype::Member& member : type.members()) {
    parts.push_back(kept.emplace_back(stored_form(*member.type, representation)).get());
  }
  if (kind == Combiner::dup || (kind >= Combiner::f90_real && kind <= Combiner::f90_integer)) {
    return kept[0];
  }
  Replay replay(*type.arguments());
  switch (kind) {
    case Combiner::contiguous:
      return derive::contiguous(replay.count(), *parts[0]);
    case Combiner::vector:
    case Combiner::hvector: {
      const std::array numbers{replay.count(), replay.count(), replay.offset(kind)};
      return derive::vector(kind, numbers[0], numbers[1], numbers[2], *parts[0]);
    }
    case Combiner::resized: {
      const std::int64_t lb = replay.address();
      return derive::resized(*parts[0], lb, replay.address());
    }
    case Combiner::structure:
      return derive::structure(replay.blocks(kind), parts);
    case Combiner::subarray:
      return replay.subarray(*parts[0]);
    case Combiner::darray:
      return replay.darray(*parts[0]);
    default:
      return derive::indexed(kind, replay.blocks(kind), *parts[0]);
  }
}

int PMPI_Register_datarep(const char* datarep, MPI_Datarep_conversion_function* read_conversion_fn,
                          MPI_Datarep_conversion_function* write_conversion_fn,
                          MPI_Datarep_extent_function* dtype_file_extent_fn, void* extra_state) {
  return register_representation(datarep, read_conversion_fn, write_conversion_fn, dtype_file_extent_fn, extra_state);
}
SKEIN_EXPORT(MPI_Register_datarep);

int PMPI_Register_datarep_c(const char* datarep, MPI_Datarep_conversion_function_c* read_conversion_fn,
                            MPI_Datarep_conversion_function_c* write_conversion_fn,
                            MPI_Datarep_extent_function* dtype_file_extent_fn, void* extra_state) {
  return register_representation(datarep, read_conversion_fn, write_conversion_fn, dtype_file_extent_fn, extra_state);
}
SKEIN_EXPORT(MPI_Register_datarep_c);

int PMPI_File_get_type_extent_c(MPI_File fh, MPI_Datatype datatype, MPI_Count* extent) {
  return on_file(fh, [&](const io::File& file) {
    out(extent, "extent") = stored_form(object_of<Datatype>(datatype), *file.view().given().representation)->extent();
  });
}
SKEIN_EXPORT(MPI_File_get_type_extent_c);

int PMPI_File_get_type_extent(MPI_File fh, MPI_Datatype datatype, MPI_Aint* extent) {
  return PMPI_File_get_type_extent_c(fh, datatype, extent);
}
SKEIN_EXPORT(MPI_File_get_type_extent);
