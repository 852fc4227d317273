// Puts, gets and accumulates.

#include "bindings/guard.h"

using namespace skein;
using namespace skein::bindings;

namespace {

using rma::Action;

/// The arguments that say where an access lands.
struct TargetArguments {
  int rank;
  MPI_Aint displacement;
  std::int64_t count;
  MPI_Datatype type;
};

/// Those of a buffer on this rank.
struct LocalArguments {
  const void* address;
  std::int64_t count;
  MPI_Datatype type;
};

/// The request forms pass where their request goes, even if that is null.
using RequestOut = std::optional<MPI_Request*>;

rma::Site site_of(const Window& window, const TargetArguments& target) {
  const Datatype& type = type_for(target.count, target.type);
  check_count(target.count, type);
  return {target.rank == abi::proc_null ? proc_null : rank_below(window.size(), target.rank, "target_rank"),
          target.displacement, type, target.count};
}

void require_room(std::size_t bytes, std::size_t room, const char* name) {
  if (bytes > room) [[unlikely]] {
    fail(Errc::truncate, "{} bytes are to be moved, but the {} holds {}", bytes, name, room);
  }
}

void access(Window& window, Action action, const Buffer& origin, const Buffer& result, const rma::Site& site,
            RequestOut request) {
  if (request) {
    out(*request, "request") = null_handle<Request>();
  }
  Request* pending = nullptr;
  if (site.rank != proc_null) {
    const auto room = static_cast<std::size_t>(site.count * site.type.size());
    const std::size_t bytes = action.brings_values() ? origin.size : room;
    require_room(bytes, room, "target");
    require_room(action.fetches ? bytes : 0, result.size, "buffer for the result");
    pending = window.access(action, origin, result, site, bytes, request.has_value());
  }
  if (request) {
    **request = pending != nullptr ? handle_of(*pending) : completed_request();
  }
}

/// A predefined operation that has a meaning for `type`.
Action update_by(MPI_Op handle, const Datatype& type, bool fetches) {
  const Op& op = object_of<Op>(handle);
  const auto id = static_cast<BuiltinOp>(op.slot());
  if (!op.predefined() || (id == BuiltinOp::no_op && !fetches)) [[unlikely]] {
    fail(Errc::op, "{} cannot be used here", op.predefined() ? op.name() : "a user's operation");
  }
  if (id != BuiltinOp::replace && id != BuiltinOp::no_op) {
    const Reducer checked(op, type);
  }
  return {Action::Kind::accumulate, fetches, static_cast<std::uint8_t>(id),
          type.primitive() != nullptr ? type.primitive()->representation : Representation::opaque};
}

int move(MPI_Win win, Action::Kind kind, const LocalArguments& local, const TargetArguments& target,
         RequestOut request = {}, Call call = __builtin_FUNCTION()) {
  const auto body = [&](Window& on) {
    const Buffer buffer = buffer_of(local.address, local.count, local.type);
    access(on, {kind, kind == Action::Kind::get}, buffer, buffer, site_of(on, target), request);
  };
  return on_window(win, body, call);
}

int accumulate(MPI_Win win, const LocalArguments& origin, const std::optional<LocalArguments>& result,
               const TargetArguments& target, MPI_Op op, RequestOut request = {}, Call call = __builtin_FUNCTION()) {
  const auto body = [&](Window& on) {
    const rma::Site site = site_of(on, target);
    const Action action = update_by(op, site.type, result.has_value());
    const auto alike = [&](const LocalArguments& local) {
      const Datatype& type = type_for(local.count, local.type);
      const Primitive* own = type.primitive();
      const Primitive* theirs = site.type.primitive();
      const bool computes = action.brings_values() && action.op != static_cast<std::uint8_t>(BuiltinOp::replace);
      if (computes && own != theirs && theirs != nullptr && local.count > 0 && type.size() > 0 &&
          (own == nullptr || own->representation != theirs->representation)) [[unlikely]] {
        fail(Errc::type, "the target is of {}, but the buffer is of {}", std::string_view(theirs->name),
             std::string_view(own != nullptr ? own->name : "several types"));
      }
      return buffer_of(local.address, local.count, type);
    };
    access(on, action, action.brings_values() ? alike(origin) : Buffer{}, result ? alike(*result) : Buffer{}, site,
           request);
  };
  return on_window(win, body, call);
}

const Datatype& single_value_type(MPI_Datatype handle) {
  const Datatype& type = committed_type(handle);
  if (type.primitive() == nullptr || (!type.predefined() && type.values() != 1)) [[unlikely]] {
    fail(Errc::type, "the datatype must be a predefined one");
  }
  return type;
}

/// Room for two packed values of any predefined type. Copying the operands lets the result replace one.
using PackedPair = std::array<std::byte, 64>;

}  // namespace

[[gnu::flatten]] int PMPI_Put_c(const void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                                int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                MPI_Datatype target_datatype, MPI_Win win) {
  return move(win, Action::Kind::put, {origin_addr, origin_count, origin_datatype},
              {target_rank, target_disp, target_count, target_datatype});
}
SKEIN_EXPORT(MPI_Put_c);

int PMPI_Put(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
             MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win) {
  return PMPI_Put_c(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, target_datatype,
                    win);
}
SKEIN_EXPORT(MPI_Put);

int PMPI_Rput_c(const void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win,
                MPI_Request* request) {
  return move(win, Action::Kind::put, {origin_addr, origin_count, origin_datatype},
              {target_rank, target_disp, target_count, target_datatype}, request);
}
SKEIN_EXPORT(MPI_Rput_c);

int PMPI_Rput(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
              MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win, MPI_Request* request) {
  return PMPI_Rput_c(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,
                     target_datatype, win, request);
}
SKEIN_EXPORT(MPI_Rput);

[[gnu::flatten]] int PMPI_Get_c(void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                                int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                MPI_Datatype target_datatype, MPI_Win win) {
  return move(win, Action::Kind::get, {origin_addr, origin_count, origin_datatype},
              {target_rank, target_disp, target_count, target_datatype});
}
SKEIN_EXPORT(MPI_Get_c);

int PMPI_Get(void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
             int target_count, MPI_Datatype target_datatype, MPI_Win win) {
  return PMPI_Get_c(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count, target_datatype,
                    win);
}
SKEIN_EXPORT(MPI_Get);

int PMPI_Rget_c(void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win,
                MPI_Request* request) {
  return move(win, Action::Kind::get, {origin_addr, origin_count, origin_datatype},
              {target_rank, target_disp, target_count, target_datatype}, request);
}
SKEIN_EXPORT(MPI_Rget_c);

int PMPI_Rget(void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
              int target_count, MPI_Datatype target_datatype, MPI_Win win, MPI_Request* request) {
  return PMPI_Rget_c(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,
                     target_datatype, win, request);
}
SKEIN_EXPORT(MPI_Rget);

int PMPI_Accumulate_c(const void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                      MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                      MPI_Win win) {
  return accumulate(win, {origin_addr, origin_count, origin_datatype}, std::nullopt,
                    {target_rank, target_disp, target_count, target_datatype}, op);
}
SKEIN_EXPORT(MPI_Accumulate_c);

int PMPI_Accumulate(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
  return PMPI_Accumulate_c(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,
                           target_datatype, op, win);
}
SKEIN_EXPORT(MPI_Accumulate);

int PMPI_Raccumulate_c(const void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                       MPI_Win win, MPI_Request* request) {
  return accumulate(win, {origin_addr, origin_count, origin_datatype}, std::nullopt,
                    {target_rank, target_disp, target_count, target_datatype}, op, request);
}
SKEIN_EXPORT(MPI_Raccumulate_c);

int PMPI_Raccumulate(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win,
                     MPI_Request* request) {
  return PMPI_Raccumulate_c(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,
                            target_datatype, op, win, request);
}
SKEIN_EXPORT(MPI_Raccumulate);

int PMPI_Get_accumulate_c(const void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                          void* result_addr, MPI_Count result_count, MPI_Datatype result_datatype, int target_rank,
                          MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                          MPI_Win win) {
  return accumulate(win, {origin_addr, origin_count, origin_datatype},
                    LocalArguments{result_addr, result_count, result_datatype},
                    {target_rank, target_disp, target_count, target_datatype}, op);
}
SKEIN_EXPORT(MPI_Get_accumulate_c);

int PMPI_Get_accumulate(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype, void* result_addr,
                        int result_count, MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
                        int target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
  return PMPI_Get_accumulate_c(origin_addr, origin_count, origin_datatype, result_addr, result_count, result_datatype,
                               target_rank, target_disp, target_count, target_datatype, op, win);
}
SKEIN_EXPORT(MPI_Get_accumulate);

int PMPI_Rget_accumulate_c(const void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                           void* result_addr, MPI_Count result_count, MPI_Datatype result_datatype, int target_rank,
                           MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                           MPI_Win win, MPI_Request* request) {
  return accumulate(win, {origin_addr, origin_count, origin_datatype},
                    LocalArguments{result_addr, result_count, result_datatype},
                    {target_rank, target_disp, target_count, target_datatype}, op, request);
}
SKEIN_EXPORT(MPI_Rget_accumulate_c);

int PMPI_Rget_accumulate(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype, void* result_addr,
                         int result_count, MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
                         int target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request* request) {
  return PMPI_Rget_accumulate_c(origin_addr, origin_count, origin_datatype, result_addr, result_count, result_datatype,
                                target_rank, target_disp, target_count, target_datatype, op, win, request);
}
SKEIN_EXPORT(MPI_Rget_accumulate);

[[gnu::flatten]] int PMPI_Fetch_and_op(const void* origin_addr, void* result_addr, MPI_Datatype datatype,
                                       int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win) {
  return on_window(win, [&](Window& on) {
    const Datatype& type = single_value_type(datatype);
    const Action action = update_by(op, type, true);
    PackedPair operands;
    const Buffer operand{operands.data(), std::min(action.carries(type.size()), operands.size())};
    if (operand.size > 0) {
      buffer_of(origin_addr, 1, type).read(0, operand.data, operand.size);
    }
    access(on, action, operand, buffer_of(result_addr, 1, type), site_of(on, {target_rank, target_disp, 1, datatype}),
           {});
  });
}
SKEIN_EXPORT(MPI_Fetch_and_op);

int PMPI_Compare_and_swap(const void* origin_addr, const void* compare_addr, void* result_addr, MPI_Datatype datatype,
                          int target_rank, MPI_Aint target_disp, MPI_Win win) {
  return on_window(win, [&](Window& on) {
    const Datatype& type = single_value_type(datatype);
    if (type.primitive()->representation >= Representation::f16) {
      fail(Errc::type, "{} is not an integer, logical or byte type", std::string_view(type.primitive()->name));
    }
    PackedPair operands;
    const auto size = std::min<std::size_t>(type.size(), operands.size() / 2);
    buffer_of(origin_addr, 1, type).read(0, operands.data(), size);
    buffer_of(compare_addr, 1, type).read(0, operands.data() + size, size);
    access(on, {Action::Kind::compare_and_swap, true}, {operands.data(), 2 * size}, buffer_of(result_addr, 1, type),
           site_of(on, {target_rank, target_disp, 1, datatype}), {});
  });
}
SKEIN_EXPORT(MPI_Compare_and_swap);
