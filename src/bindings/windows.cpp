// Making windows, asking about them, and their epochs.

#include "bindings/guard.h"
#include "group/algebra.h"

using namespace skein;
using namespace skein::bindings;

namespace {

using rma::Flavour;

/// `baseptr` is where an allocating call stores the base.
int make_window(Flavour flavour, void* base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
                void* baseptr, MPI_Win* win, Call call = __builtin_FUNCTION()) {
  const auto body = [&](Comm& on) {
    out(win, "win") = null_handle<Window>();
    void*& allocated = flavour == Flavour::allocated || flavour == Flavour::shared
                           ? out(static_cast<void**>(baseptr), "baseptr")
                           : base;
    // A window at MPI_BOTTOM is meaningful only if it reaches memory that can exist.
    if (flavour == Flavour::created && base == nullptr && size > 0 && size <= 65536) {
      fail(Errc::base, "base is a null pointer, but the size is {}", size);
    }
    if (disp_unit <= 0) {
      fail(Errc::disp, "disp_unit is {}, but must be positive", disp_unit);
    }
    const Ref<Window> made =
        make<Window>(intra(on), flavour, base, non_negative(size, "size", Errc::size), disp_unit, hints_of(info));
    *win = give(made);
    made->comm().owner = {attr::Owner::window, made->slot()};
    made->attribute_values = {0, abi::to_abi(flavour), abi::window_unified};
    store_or_undefined(made->attribute_values[0], disp_unit);
    allocated = made->part(on.rank()).base;
  };
  return on_comm(comm, body, call);
}

/// Whether `assertion` has `bit`. It must have none that the standard does not define.
bool asserts(int assertion, int bit) {
  if ((assertion & ~abi::window_assertions) != 0) [[unlikely]] {
    fail(Errc::assertion, "the assertion is {}, which is no combination of MPI_MODE_ values for windows", assertion);
  }
  return (assertion & bit) != 0;
}

std::vector<int> ranks_in(const Window& window, MPI_Group handle) {
  const Group& group = object_of<Group>(handle);
  const RankIndex rank_of(window.comm().group());
  std::vector<int> ranks(group.size());
  for (int member = 0; member < group.size(); ++member) {
    ranks[member] = rank_of(group.process(member));
    if (ranks[member] == undefined) {
      fail(Errc::group, "member {} of the group has no part in the window", member);
    }
  }
  return ranks;
}

/// The frame of a call that concerns one target, and does nothing for `MPI_PROC_NULL`.
template <class Body>
int on_target(MPI_Win win, int rank, Body body, Call call = __builtin_FUNCTION()) {
  const auto checked = [&](Window& on) {
    if (rank != abi::proc_null) {
      rank_below(on.size(), rank, "rank");
      body(on);
    }
  };
  return on_window(win, checked, call);
}

template <class Unit>
int query_part(MPI_Win win, int rank, MPI_Aint* size, Unit* disp_unit, void* baseptr,
               Call call = __builtin_FUNCTION()) {
  const auto body = [&](const Window& on) {
    if (on.flavour() == Flavour::dynamic) {
      fail(Errc::rma_flavor, "the window is dynamic");
    }
    const auto usable = [&](int each) { return on.can_address(each) && on.part(each).size > 0; };
    int found = rank == abi::proc_null ? 0 : rank_below(on.size(), rank, "rank");
    while (rank == abi::proc_null && found + 1 < on.size() && !usable(found)) {
      ++found;
    }
    out(size, "size") = usable(found) ? on.part(found).size : 0;
    store_or_undefined(out(disp_unit, "disp_unit"), on.part(found).unit);
    out(static_cast<void**>(baseptr), "baseptr") = on.part(found).base;
  };
  return on_window(win, body, call);
}

}  // namespace

int PMPI_Win_create_c(void* base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm, MPI_Win* win) {
  return make_window(Flavour::created, base, size, disp_unit, info, comm, nullptr, win);
}
SKEIN_EXPORT(MPI_Win_create_c);

int PMPI_Win_create(void* base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, MPI_Win* win) {
  return PMPI_Win_create_c(base, size, disp_unit, info, comm, win);
}
SKEIN_EXPORT(MPI_Win_create);

int PMPI_Win_allocate_c(MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm, void* baseptr, MPI_Win* win) {
  return make_window(Flavour::allocated, nullptr, size, disp_unit, info, comm, baseptr, win);
}
SKEIN_EXPORT(MPI_Win_allocate_c);

int PMPI_Win_allocate(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void* baseptr, MPI_Win* win) {
  return PMPI_Win_allocate_c(size, disp_unit, info, comm, baseptr, win);
}
SKEIN_EXPORT(MPI_Win_allocate);

int PMPI_Win_allocate_shared_c(MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm, void* baseptr,
                               MPI_Win* win) {
  return make_window(Flavour::shared, nullptr, size, disp_unit, info, comm, baseptr, win);
}
SKEIN_EXPORT(MPI_Win_allocate_shared_c);

int PMPI_Win_allocate_shared(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void* baseptr, MPI_Win* win) {
  return PMPI_Win_allocate_shared_c(size, disp_unit, info, comm, baseptr, win);
}
SKEIN_EXPORT(MPI_Win_allocate_shared);

int PMPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win* win) {
  return make_window(Flavour::dynamic, nullptr, 0, 1, info, comm, nullptr, win);
}
SKEIN_EXPORT(MPI_Win_create_dynamic);

int PMPI_Win_attach(MPI_Win win, void* base, MPI_Aint size) {
  return on_window(win, [&](Window& on) {
    on.regions().attach(reinterpret_cast<std::uintptr_t>(base), non_negative(size, "size", Errc::size));
  });
}
SKEIN_EXPORT(MPI_Win_attach);

int PMPI_Win_detach(MPI_Win win, const void* base) {
  return on_window(win, [&](Window& on) { on.regions().detach(reinterpret_cast<std::uintptr_t>(base)); });
}
SKEIN_EXPORT(MPI_Win_detach);

int PMPI_Win_free(MPI_Win* win) {
  if (win == nullptr) {
    return guarded([&] { out(win, "win"); });
  }
  return on_window(*win, [&](Window& on) {
    on.require_no_epoch();
    on.attributes.clear(on.slot());
    on.close();
    take_back<Window>(*win);
  });
}
SKEIN_EXPORT(MPI_Win_free);

int PMPI_Win_shared_query_c(MPI_Win win, int rank, MPI_Aint* size, MPI_Aint* disp_unit, void* baseptr) {
  return query_part(win, rank, size, disp_unit, baseptr);
}
SKEIN_EXPORT(MPI_Win_shared_query_c);

int PMPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint* size, int* disp_unit, void* baseptr) {
  return query_part(win, rank, size, disp_unit, baseptr);
}
SKEIN_EXPORT(MPI_Win_shared_query);

int PMPI_Win_get_group(MPI_Win win, MPI_Group* group) {
  return on_window(win, [&](const Window& on) {
    MPI_Group& handle = out(group, "group");
    handle = give(Ref(&on.comm().group()));
  });
}
SKEIN_EXPORT(MPI_Win_get_group);

int PMPI_Win_set_info(MPI_Win win, MPI_Info info) {
  return on_window(win, [&](Window& on) { on.set_hints(hints_of(info)); });
}
SKEIN_EXPORT(MPI_Win_set_info);

int PMPI_Win_get_info(MPI_Win win, MPI_Info* info_used) {
  return on_window(win, [&](const Window& on) {
    MPI_Info& handle = out(info_used, "info_used");
    handle = give(make<Info>(on.hints()));
  });
}
SKEIN_EXPORT(MPI_Win_get_info);

int PMPI_Win_set_name(MPI_Win win, const char* win_name) {
  return on_window(win, [&](const Window& on) { on.comm().set_name(name_of(win_name, "win_name")); });
}
SKEIN_EXPORT(MPI_Win_set_name);

int PMPI_Win_get_name(MPI_Win win, char* win_name, int* resultlen) {
  const auto store = [&](std::string_view name) {
    int& length = out(resultlen, "resultlen");
    length = copy_string(name, &out(win_name, "win_name"), abi::max_object_name);
  };
  return is_null<Window>(win) ? guarded([&] { store("MPI_WIN_NULL"); })
                              : on_window(win, [&](const Window& on) { store(on.comm().name()); });
}
SKEIN_EXPORT(MPI_Win_get_name);

int PMPI_Win_fence(int assertion, MPI_Win win) {
  return on_window(win, [&](Window& on) { on.fence(!asserts(assertion, abi::mode_no_succeed)); });
}
SKEIN_EXPORT(MPI_Win_fence);

int PMPI_Win_post(MPI_Group group, int assertion, MPI_Win win) {
  return on_window(win, [&](Window& on) { on.post(ranks_in(on, group), asserts(assertion, abi::mode_no_check)); });
}
SKEIN_EXPORT(MPI_Win_post);

int PMPI_Win_start(MPI_Group group, int assertion, MPI_Win win) {
  return on_window(win, [&](Window& on) { on.start(ranks_in(on, group), asserts(assertion, abi::mode_no_check)); });
}
SKEIN_EXPORT(MPI_Win_start);

int PMPI_Win_complete(MPI_Win win) {
  return on_window(win, [&](Window& on) { on.complete(); });
}
SKEIN_EXPORT(MPI_Win_complete);

int PMPI_Win_wait(MPI_Win win) {
  return on_window(win, [&](Window& on) { on.wait(true); });
}
SKEIN_EXPORT(MPI_Win_wait);

int PMPI_Win_test(MPI_Win win, int* flag) {
  return on_window(win, [&](Window& on) {
    int& over = out(flag, "flag");
    over = on.wait(false);
  });
}
SKEIN_EXPORT(MPI_Win_test);

int PMPI_Win_lock(int lock_type, int rank, int assertion, MPI_Win win) {
  return on_window(win, [&](Window& on) {
    if (lock_type != abi::lock_exclusive && lock_type != abi::lock_shared) {
      fail(Errc::locktype, "lock_type is {}, which is no MPI_LOCK_ value", lock_type);
    }
    on.lock(destination_of(on.comm(), rank, "rank"), lock_type == abi::lock_exclusive,
            asserts(assertion, abi::mode_no_check));
  });
}
SKEIN_EXPORT(MPI_Win_lock);

int PMPI_Win_unlock(int rank, MPI_Win win) {
  return on_window(win, [&](Window& on) { on.unlock(destination_of(on.comm(), rank, "rank")); });
}
SKEIN_EXPORT(MPI_Win_unlock);

int PMPI_Win_lock_all(int assertion, MPI_Win win) {
  return on_window(win, [&](Window& on) { on.lock_all(asserts(assertion, abi::mode_no_check)); });
}
SKEIN_EXPORT(MPI_Win_lock_all);

int PMPI_Win_unlock_all(MPI_Win win) {
  return on_window(win, [&](Window& on) { on.unlock_all(); });
}
SKEIN_EXPORT(MPI_Win_unlock_all);

[[gnu::flatten]] int PMPI_Win_flush(int rank, MPI_Win win) {
  return on_target(win, rank, [&](Window& on) { on.flush(rank, true); });
}
SKEIN_EXPORT(MPI_Win_flush);

int PMPI_Win_flush_local(int rank, MPI_Win win) {
  return on_target(win, rank, [&](Window& on) { on.flush(rank, false); });
}
SKEIN_EXPORT(MPI_Win_flush_local);

int PMPI_Win_flush_all(MPI_Win win) {
  return on_window(win, [&](Window& on) { on.flush(any_source, true); });
}
SKEIN_EXPORT(MPI_Win_flush_all);

int PMPI_Win_flush_local_all(MPI_Win win) {
  return on_window(win, [&](Window& on) { on.flush(any_source, false); });
}
SKEIN_EXPORT(MPI_Win_flush_local_all);

int PMPI_Win_sync(MPI_Win win) {
  return on_window(win, [&](Window& on) { on.sync(); });
}
SKEIN_EXPORT(MPI_Win_sync);
