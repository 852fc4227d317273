// Reading and writing files.

#include "bindings/files.h"
#include "io/access.h"

using namespace skein;
using namespace skein::bindings;

namespace {

/// Which call an access is, but for whether it blocks.
struct Way {
  io::Direction direction;
  io::Start start;
  bool collective;

  int number() const { return static_cast<int>(start) * 2 + static_cast<int>(direction); }
};

constexpr Way reading(io::Start start, bool collective = false) {
  return {io::Direction::read, start, collective};
}

constexpr Way writing(io::Start start, bool collective = false) {
  return {io::Direction::write, start, collective};
}

struct Elements {
  const void* address;
  MPI_Count count;
  MPI_Datatype type;
  MPI_Offset offset = 0;
};

io::Access access_of(io::File& file, Way way, const Elements& data) {
  const Datatype* type = &Datatype::builtin(Builtin::byte);
  io::Outcome outcome;
  outcome.attempt([&] {
    type = &type_for(data.count, data.type);
    check_buffer(data.address, data.count, *type);
    non_negative(data.offset, "offset");
  });
  return {file, way.direction, way.start, data.offset, data.address, data.count, *type, outcome};
}

int access_now(MPI_File fh, Way way, Elements data, MPI_Status* status, Call call = __builtin_FUNCTION()) {
  const auto body = [&](io::File& file) {
    abi::StatusOut result(status);
    result.bytes = access_of(file, way, data).run(way.collective);
  };
  return on_file(fh, body, call);
}

int access_later(MPI_File fh, Way way, Elements data, MPI_Request* request, Call call = __builtin_FUNCTION()) {
  const auto body = [&](io::File& file) {
    out(request, "request") = null_handle<Request>();
    io::Access access = access_of(file, way, data);
    const io::Outcome outcome = access.outcome();
    Request& made = io::Access::prepare(std::move(access), way.collective);
    made.start();
    if (outcome.error()) {
      made.free();  // It still tells the other ranks.
      outcome.check();
    }
    *request = handle_of(made);
  };
  return on_file(fh, body, call);
}

/// The first half of a split collective does all the work, as the standard allows.
int begin_split(MPI_File fh, Way way, Elements data, Call call = __builtin_FUNCTION()) {
  const auto body = [&](io::File& file) {
    if (file.split) {
      fail(Errc::io, "another split collective on \"{}\" has not been ended", file.storage().path());
    }
    file.split = {way.number(), access_of(file, way, data).run(true)};
  };
  return on_file(fh, body, call);
}

int end_split(MPI_File fh, Way way, MPI_Status* status, Call call = __builtin_FUNCTION()) {
  const auto body = [&](io::File& file) {
    if (!file.split || file.split->first != way.number()) {
      fail(Errc::io, "no split collective of this kind has been begun on \"{}\"", file.storage().path());
    }
    abi::StatusOut result(status);
    result.bytes = std::exchange(file.split, std::nullopt)->second;
  };
  return on_file(fh, body, call);
}

}  // namespace

int PMPI_File_read_at_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count, MPI_Datatype datatype,
                        MPI_Status* status) {
  return access_now(fh, reading(io::Start::offset), {buf, count, datatype, offset}, status);
}
SKEIN_EXPORT(MPI_File_read_at_c);

int PMPI_File_read_at(MPI_File fh, MPI_Offset offset, void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_read_at_c(fh, offset, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_read_at);

int PMPI_File_write_at_c(MPI_File fh, MPI_Offset offset, const void* buf, MPI_Count count, MPI_Datatype datatype,
                         MPI_Status* status) {
  return access_now(fh, writing(io::Start::offset), {buf, count, datatype, offset}, status);
}
SKEIN_EXPORT(MPI_File_write_at_c);

int PMPI_File_write_at(MPI_File fh, MPI_Offset offset, const void* buf, int count, MPI_Datatype datatype,
                       MPI_Status* status) {
  return PMPI_File_write_at_c(fh, offset, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_write_at);

int PMPI_File_iread_at_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count, MPI_Datatype datatype,
                         MPI_Request* request) {
  return access_later(fh, reading(io::Start::offset), {buf, count, datatype, offset}, request);
}
SKEIN_EXPORT(MPI_File_iread_at_c);

int PMPI_File_iread_at(MPI_File fh, MPI_Offset offset, void* buf, int count, MPI_Datatype datatype,
                       MPI_Request* request) {
  return PMPI_File_iread_at_c(fh, offset, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iread_at);

int PMPI_File_iwrite_at_c(MPI_File fh, MPI_Offset offset, const void* buf, MPI_Count count, MPI_Datatype datatype,
                          MPI_Request* request) {
  return access_later(fh, writing(io::Start::offset), {buf, count, datatype, offset}, request);
}
SKEIN_EXPORT(MPI_File_iwrite_at_c);

int PMPI_File_iwrite_at(MPI_File fh, MPI_Offset offset, const void* buf, int count, MPI_Datatype datatype,
                        MPI_Request* request) {
  return PMPI_File_iwrite_at_c(fh, offset, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iwrite_at);

int PMPI_File_read_at_all_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count, MPI_Datatype datatype,
                            MPI_Status* status) {
  return access_now(fh, reading(io::Start::offset, true), {buf, count, datatype, offset}, status);
}
SKEIN_EXPORT(MPI_File_read_at_all_c);

int PMPI_File_read_at_all(MPI_File fh, MPI_Offset offset, void* buf, int count, MPI_Datatype datatype,
                          MPI_Status* status) {
  return PMPI_File_read_at_all_c(fh, offset, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_read_at_all);

int PMPI_File_write_at_all_c(MPI_File fh, MPI_Offset offset, const void* buf, MPI_Count count, MPI_Datatype datatype,
                             MPI_Status* status) {
  return access_now(fh, writing(io::Start::offset, true), {buf, count, datatype, offset}, status);
}
SKEIN_EXPORT(MPI_File_write_at_all_c);

int PMPI_File_write_at_all(MPI_File fh, MPI_Offset offset, const void* buf, int count, MPI_Datatype datatype,
                           MPI_Status* status) {
  return PMPI_File_write_at_all_c(fh, offset, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_write_at_all);

int PMPI_File_iread_at_all_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count, MPI_Datatype datatype,
                             MPI_Request* request) {
  return access_later(fh, reading(io::Start::offset, true), {buf, count, datatype, offset}, request);
}
SKEIN_EXPORT(MPI_File_iread_at_all_c);

int PMPI_File_iread_at_all(MPI_File fh, MPI_Offset offset, void* buf, int count, MPI_Datatype datatype,
                           MPI_Request* request) {
  return PMPI_File_iread_at_all_c(fh, offset, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iread_at_all);

int PMPI_File_iwrite_at_all_c(MPI_File fh, MPI_Offset offset, const void* buf, MPI_Count count, MPI_Datatype datatype,
                              MPI_Request* request) {
  return access_later(fh, writing(io::Start::offset, true), {buf, count, datatype, offset}, request);
}
SKEIN_EXPORT(MPI_File_iwrite_at_all_c);

int PMPI_File_iwrite_at_all(MPI_File fh, MPI_Offset offset, const void* buf, int count, MPI_Datatype datatype,
                            MPI_Request* request) {
  return PMPI_File_iwrite_at_all_c(fh, offset, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iwrite_at_all);

int PMPI_File_read_at_all_begin_c(MPI_File fh, MPI_Offset offset, void* buf, MPI_Count count, MPI_Datatype datatype) {
  return begin_split(fh, reading(io::Start::offset, true), {buf, count, datatype, offset});
}
SKEIN_EXPORT(MPI_File_read_at_all_begin_c);

int PMPI_File_read_at_all_begin(MPI_File fh, MPI_Offset offset, void* buf, int count, MPI_Datatype datatype) {
  return PMPI_File_read_at_all_begin_c(fh, offset, buf, count, datatype);
}
SKEIN_EXPORT(MPI_File_read_at_all_begin);

int PMPI_File_read_at_all_end(MPI_File fh, void* /*buf*/, MPI_Status* status) {
  return end_split(fh, reading(io::Start::offset, true), status);
}
SKEIN_EXPORT(MPI_File_read_at_all_end);

int PMPI_File_write_at_all_begin_c(MPI_File fh, MPI_Offset offset, const void* buf, MPI_Count count,
                                   MPI_Datatype datatype) {
  return begin_split(fh, writing(io::Start::offset, true), {buf, count, datatype, offset});
}
SKEIN_EXPORT(MPI_File_write_at_all_begin_c);

int PMPI_File_write_at_all_begin(MPI_File fh, MPI_Offset offset, const void* buf, int count, MPI_Datatype datatype) {
  return PMPI_File_write_at_all_begin_c(fh, offset, buf, count, datatype);
}
SKEIN_EXPORT(MPI_File_write_at_all_begin);

int PMPI_File_write_at_all_end(MPI_File fh, const void* /*buf*/, MPI_Status* status) {
  return end_split(fh, writing(io::Start::offset, true), status);
}
SKEIN_EXPORT(MPI_File_write_at_all_end);

int PMPI_File_read_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Status* status) {
  return access_now(fh, reading(io::Start::own), {buf, count, datatype}, status);
}
SKEIN_EXPORT(MPI_File_read_c);

int PMPI_File_read(MPI_File fh, void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_read_c(fh, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_read);

int PMPI_File_write_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Status* status) {
  return access_now(fh, writing(io::Start::own), {buf, count, datatype}, status);
}
SKEIN_EXPORT(MPI_File_write_c);

int PMPI_File_write(MPI_File fh, const void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_write_c(fh, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_write);

int PMPI_File_iread_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Request* request) {
  return access_later(fh, reading(io::Start::own), {buf, count, datatype}, request);
}
SKEIN_EXPORT(MPI_File_iread_c);

int PMPI_File_iread(MPI_File fh, void* buf, int count, MPI_Datatype datatype, MPI_Request* request) {
  return PMPI_File_iread_c(fh, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iread);

int PMPI_File_iwrite_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Request* request) {
  return access_later(fh, writing(io::Start::own), {buf, count, datatype}, request);
}
SKEIN_EXPORT(MPI_File_iwrite_c);

int PMPI_File_iwrite(MPI_File fh, const void* buf, int count, MPI_Datatype datatype, MPI_Request* request) {
  return PMPI_File_iwrite_c(fh, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iwrite);

int PMPI_File_read_all_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Status* status) {
  return access_now(fh, reading(io::Start::own, true), {buf, count, datatype}, status);
}
SKEIN_EXPORT(MPI_File_read_all_c);

int PMPI_File_read_all(MPI_File fh, void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_read_all_c(fh, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_read_all);

int PMPI_File_write_all_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Status* status) {
  return access_now(fh, writing(io::Start::own, true), {buf, count, datatype}, status);
}
SKEIN_EXPORT(MPI_File_write_all_c);

int PMPI_File_write_all(MPI_File fh, const void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_write_all_c(fh, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_write_all);

int PMPI_File_iread_all_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Request* request) {
  return access_later(fh, reading(io::Start::own, true), {buf, count, datatype}, request);
}
SKEIN_EXPORT(MPI_File_iread_all_c);

int PMPI_File_iread_all(MPI_File fh, void* buf, int count, MPI_Datatype datatype, MPI_Request* request) {
  return PMPI_File_iread_all_c(fh, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iread_all);

int PMPI_File_iwrite_all_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Request* request) {
  return access_later(fh, writing(io::Start::own, true), {buf, count, datatype}, request);
}
SKEIN_EXPORT(MPI_File_iwrite_all_c);

int PMPI_File_iwrite_all(MPI_File fh, const void* buf, int count, MPI_Datatype datatype, MPI_Request* request) {
  return PMPI_File_iwrite_all_c(fh, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iwrite_all);

int PMPI_File_read_all_begin_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype) {
  return begin_split(fh, reading(io::Start::own, true), {buf, count, datatype});
}
SKEIN_EXPORT(MPI_File_read_all_begin_c);

int PMPI_File_read_all_begin(MPI_File fh, void* buf, int count, MPI_Datatype datatype) {
  return PMPI_File_read_all_begin_c(fh, buf, count, datatype);
}
SKEIN_EXPORT(MPI_File_read_all_begin);

int PMPI_File_read_all_end(MPI_File fh, void* /*buf*/, MPI_Status* status) {
  return end_split(fh, reading(io::Start::own, true), status);
}
SKEIN_EXPORT(MPI_File_read_all_end);

int PMPI_File_write_all_begin_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype) {
  return begin_split(fh, writing(io::Start::own, true), {buf, count, datatype});
}
SKEIN_EXPORT(MPI_File_write_all_begin_c);

int PMPI_File_write_all_begin(MPI_File fh, const void* buf, int count, MPI_Datatype datatype) {
  return PMPI_File_write_all_begin_c(fh, buf, count, datatype);
}
SKEIN_EXPORT(MPI_File_write_all_begin);

int PMPI_File_write_all_end(MPI_File fh, const void* /*buf*/, MPI_Status* status) {
  return end_split(fh, writing(io::Start::own, true), status);
}
SKEIN_EXPORT(MPI_File_write_all_end);

int PMPI_File_read_shared_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Status* status) {
  return access_now(fh, reading(io::Start::shared), {buf, count, datatype}, status);
}
SKEIN_EXPORT(MPI_File_read_shared_c);

int PMPI_File_read_shared(MPI_File fh, void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_read_shared_c(fh, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_read_shared);

int PMPI_File_write_shared_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Status* status) {
  return access_now(fh, writing(io::Start::shared), {buf, count, datatype}, status);
}
SKEIN_EXPORT(MPI_File_write_shared_c);

int PMPI_File_write_shared(MPI_File fh, const void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_write_shared_c(fh, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_write_shared);

int PMPI_File_iread_shared_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Request* request) {
  return access_later(fh, reading(io::Start::shared), {buf, count, datatype}, request);
}
SKEIN_EXPORT(MPI_File_iread_shared_c);

int PMPI_File_iread_shared(MPI_File fh, void* buf, int count, MPI_Datatype datatype, MPI_Request* request) {
  return PMPI_File_iread_shared_c(fh, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iread_shared);

int PMPI_File_iwrite_shared_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype,
                              MPI_Request* request) {
  return access_later(fh, writing(io::Start::shared), {buf, count, datatype}, request);
}
SKEIN_EXPORT(MPI_File_iwrite_shared_c);

int PMPI_File_iwrite_shared(MPI_File fh, const void* buf, int count, MPI_Datatype datatype, MPI_Request* request) {
  return PMPI_File_iwrite_shared_c(fh, buf, count, datatype, request);
}
SKEIN_EXPORT(MPI_File_iwrite_shared);

int PMPI_File_read_ordered_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Status* status) {
  return access_now(fh, reading(io::Start::ordered, true), {buf, count, datatype}, status);
}
SKEIN_EXPORT(MPI_File_read_ordered_c);

int PMPI_File_read_ordered(MPI_File fh, void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_read_ordered_c(fh, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_read_ordered);

int PMPI_File_write_ordered_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype,
                              MPI_Status* status) {
  return access_now(fh, writing(io::Start::ordered, true), {buf, count, datatype}, status);
}
SKEIN_EXPORT(MPI_File_write_ordered_c);

int PMPI_File_write_ordered(MPI_File fh, const void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  return PMPI_File_write_ordered_c(fh, buf, count, datatype, status);
}
SKEIN_EXPORT(MPI_File_write_ordered);

int PMPI_File_read_ordered_begin_c(MPI_File fh, void* buf, MPI_Count count, MPI_Datatype datatype) {
  return begin_split(fh, reading(io::Start::ordered, true), {buf, count, datatype});
}
SKEIN_EXPORT(MPI_File_read_ordered_begin_c);

int PMPI_File_read_ordered_begin(MPI_File fh, void* buf, int count, MPI_Datatype datatype) {
  return PMPI_File_read_ordered_begin_c(fh, buf, count, datatype);
}
SKEIN_EXPORT(MPI_File_read_ordered_begin);

int PMPI_File_read_ordered_end(MPI_File fh, void* /*buf*/, MPI_Status* status) {
  return end_split(fh, reading(io::Start::ordered, true), status);
}
SKEIN_EXPORT(MPI_File_read_ordered_end);

int PMPI_File_write_ordered_begin_c(MPI_File fh, const void* buf, MPI_Count count, MPI_Datatype datatype) {
  return begin_split(fh, writing(io::Start::ordered, true), {buf, count, datatype});
}
SKEIN_EXPORT(MPI_File_write_ordered_begin_c);

int PMPI_File_write_ordered_begin(MPI_File fh, const void* buf, int count, MPI_Datatype datatype) {
  return PMPI_File_write_ordered_begin_c(fh, buf, count, datatype);
}
SKEIN_EXPORT(MPI_File_write_ordered_begin);

int PMPI_File_write_ordered_end(MPI_File fh, const void* /*buf*/, MPI_Status* status) {
  return end_split(fh, writing(io::Start::ordered, true), status);
}
SKEIN_EXPORT(MPI_File_write_ordered_end);
