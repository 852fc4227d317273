#include "bindings/guard.h"
#include "comm/construct.h"
#include "comm/exchange.h"
#include "dpm/unite.h"
#include "runtime/hardware.h"

using namespace skein;
using namespace skein::bindings;

namespace {

/// The frame of a constructor that has groups for a parent, and so is given an error handler.
template <class Construct>
int construct_from_groups(const char* tag, MPI_Info info, MPI_Errhandler errhandler, MPI_Comm* newcomm, Construct body,
                          Call call = __builtin_FUNCTION()) {
  const auto make_comm = [&] {
    const std::string_view name = string_of(tag, "stringtag");
    if (name.size() >= abi::max_string_tag) {
      fail(Errc::arg, "stringtag has {} characters, but the limit is {}", name.size(), abi::max_string_tag - 1);
    }
    const Info& hints = hints_of(info);
    const engine::ContextId occasion =
        engine::ContextId{std::hash<std::string_view>{}(name)}.derive(engine::ContextId::named);
    Ref<Comm> made = body(occasion, &handler_for(attr::Owner::comm, errhandler));
    if (made) {
      made->hints.update(hints);
    }
    return made;
  };
  const auto guard = [&] {
    require_usable();
    give_new(newcomm, make_comm);
  };
  return at_any_time(guard, Blame::given<Comm>(errhandler), call);
}

Ref<Comm> duplicate(Comm& comm, MPI_Info info) {
  const Info& hints = hints_of(info);
  Ref<Comm> copy = comm::duplicate(comm);
  copy->hints.update(hints);
  return copy;
}

Group& subgroup_of(const Comm& comm, MPI_Group handle) {
  auto& group = object_of<Group>(handle);
  if (const int strangers = &group == &comm.group() ? 0 : subtract(group, comm.group())->size(); strangers > 0) {
    fail(Errc::group, "the group has {} members that are not in the communicator", strangers);
  }
  return group;
}

Ref<Comm> split_by_type(Comm& comm, int type, int key, MPI_Info handle) {
  const Info& info = hints_of(handle);
  // The types take different steps, which a rank that stays out cannot know.
  if (!comm.inter() && !comm::everyone(comm, type != undefined)) {
    const Ref<Comm> rest = comm::split(comm, type != undefined ? 0 : undefined, 0);
    return rest ? split_by_type(*rest, type, key, handle) : rest;
  }
  if (type == abi::split_unguided) {
    const auto [made, resource] = runtime::split_by_next_level(comm, key);
    if (made && !is_null<Info>(handle)) {
      info_of(handle).set("mpi_hw_resource_type", resource);
    }
    return made;
  }
  std::optional<std::string> resource;
  if (type == abi::split_shared) {
    resource = runtime::shared_memory_resource;
  } else if (type == abi::split_resource && info.get("mpi_pset_name")) {
    resource = info.get("mpi_pset_name");
  } else if (type == abi::split_guided || type == abi::split_resource) {
    resource = info.get("mpi_hw_resource_type");
  } else if (abi::family == abi::Family::openmpi && type > 0 && type < abi::split_unguided) {
    constexpr std::array own_types = {"PU", "Core", "L1Cache", "L2Cache", "L3Cache", "Package", "NUMANode"};
    resource = type <= own_types.size() ? own_types[type - 1] : runtime::shared_memory_resource;
  } else if (type != undefined) {
    fail(Errc::arg, "split_type is {}, which is no MPI_COMM_TYPE", type);
  }
  return runtime::split_by_resource(comm, resource.value_or(""), key);
}

}  // namespace

[[gnu::flatten]] int PMPI_Comm_size(MPI_Comm comm, int* size) {
  return on_comm(comm, [&](const Comm& on) { out(size, "size") = on.size(); });
}
SKEIN_EXPORT(MPI_Comm_size);

[[gnu::flatten]] int PMPI_Comm_rank(MPI_Comm comm, int* rank) {
  return on_comm(comm, [&](const Comm& on) { out(rank, "rank") = on.rank(); });
}
SKEIN_EXPORT(MPI_Comm_rank);

int PMPI_Comm_group(MPI_Comm comm, MPI_Group* group) {
  return on_comm(comm, [&](const Comm& on) {
    MPI_Group& handle = out(group, "group");
    handle = give(Ref(&on.group()));
  });
}
SKEIN_EXPORT(MPI_Comm_group);

int PMPI_Comm_test_inter(MPI_Comm comm, int* flag) {
  return on_comm(comm, [&](const Comm& on) { out(flag, "flag") = on.inter(); });
}
SKEIN_EXPORT(MPI_Comm_test_inter);

int PMPI_Comm_remote_size(MPI_Comm comm, int* size) {
  return on_comm(comm, [&](Comm& on) { out(size, "size") = inter(on).peers().size(); });
}
SKEIN_EXPORT(MPI_Comm_remote_size);

int PMPI_Comm_remote_group(MPI_Comm comm, MPI_Group* group) {
  return on_comm(comm, [&](Comm& on) {
    MPI_Group& handle = out(group, "group");
    handle = give(Ref(&inter(on).peers()));
  });
}
SKEIN_EXPORT(MPI_Comm_remote_group);

int PMPI_Comm_compare(MPI_Comm comm1, MPI_Comm comm2, int* result) {
  return on_comm(
      comm1, [&](const Comm& on) { out(result, "result") = abi::to_abi(comm::compare(on, object_of<Comm>(comm2))); });
}
SKEIN_EXPORT(MPI_Comm_compare);

int PMPI_Comm_dup(MPI_Comm comm, MPI_Comm* newcomm) {
  return construct(comm, newcomm, comm::duplicate);
}
SKEIN_EXPORT(MPI_Comm_dup);

int PMPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm* newcomm) {
  return construct(comm, newcomm, [&](Comm& on) { return duplicate(on, info); });
}
SKEIN_EXPORT(MPI_Comm_dup_with_info);

// Duplicating sends no message, so the nonblocking forms have nothing left to wait for.
int PMPI_Comm_idup(MPI_Comm comm, MPI_Comm* newcomm, MPI_Request* request) {
  return construct(comm, newcomm, [&](Comm& on) {
    out(request, "request") = completed_request();
    return comm::duplicate(on);
  });
}
SKEIN_EXPORT(MPI_Comm_idup);

int PMPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm* newcomm, MPI_Request* request) {
  return construct(comm, newcomm, [&](Comm& on) {
    out(request, "request") = completed_request();
    return duplicate(on, info);
  });
}
SKEIN_EXPORT(MPI_Comm_idup_with_info);

int PMPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* newcomm) {
  return construct(comm, newcomm, [&](Comm& on) { return comm::create(on, subgroup_of(on, group)); });
}
SKEIN_EXPORT(MPI_Comm_create);

int PMPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* newcomm) {
  return construct(comm, newcomm, [&](Comm& on) {
    const engine::ContextId occasion = intra(on).id().derive(engine::ContextId::subgroup, tag_of(tag));
    return comm::create_among(on.first_channel(), subgroup_of(on, group), occasion, on.errhandler.get());
  });
}
SKEIN_EXPORT(MPI_Comm_create_group);

int PMPI_Comm_create_from_group(MPI_Group group, const char* stringtag, MPI_Info info, MPI_Errhandler errhandler,
                                MPI_Comm* newcomm) {
  return construct_from_groups(
      stringtag, info, errhandler, newcomm, [&](engine::ContextId occasion, Errhandler* handler) {
        auto& members = object_of<Group>(group);
        return comm::create_among(*the_engine().channel_for(members), members, occasion, handler);
      });
}
SKEIN_EXPORT(MPI_Comm_create_from_group);

int PMPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* newcomm) {
  return construct(comm, newcomm, [&](Comm& on) {
    return comm::split(on, color == undefined ? color : non_negative(color, "color"), key);
  });
}
SKEIN_EXPORT(MPI_Comm_split);

int PMPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* newcomm) {
  return construct(comm, newcomm, [&](Comm& on) { return split_by_type(on, split_type, key, info); });
}
SKEIN_EXPORT(MPI_Comm_split_type);

int PMPI_Intercomm_create(MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm, int remote_leader, int tag,
                          MPI_Comm* newintercomm) {
  return construct(local_comm, newintercomm, [&](Comm& on) {
    return dpm::unite(the_self(), on, rank_below(intra(on).size(), local_leader, "local_leader"), [&] {
      const Comm& peers = object_of<Comm>(peer_comm);
      const int remote = peers.peers().process(rank_below(peers.peers().size(), remote_leader, "remote_leader"));
      return comm::meet(peers.first_channel(), remote, peers.id().derive(engine::ContextId::bridge, tag_of(tag)));
    });
  });
}
SKEIN_EXPORT(MPI_Intercomm_create);

int PMPI_Intercomm_create_from_groups(MPI_Group local_group, int local_leader, MPI_Group remote_group,
                                      int remote_leader, const char* stringtag, MPI_Info info,
                                      MPI_Errhandler errhandler, MPI_Comm* newintercomm) {
  return construct_from_groups(
      stringtag, info, errhandler, newintercomm, [&](engine::ContextId occasion, Errhandler* handler) {
        auto& local = object_of<Group>(local_group);
        const Group& remote = object_of<Group>(remote_group);
        if (local.size() == 0 || remote.size() == 0) {
          return Ref<Comm>();
        }
        rank_below(local.size(), local_leader, "local_leader");
        const int partner = remote.process(rank_below(remote.size(), remote_leader, "remote_leader"));
        const Ref<Comm> side = comm::create_among(*the_engine().channel_for(local), local, occasion, handler);
        const auto meet = [&] {
          const Ref<Group> leaders = unite(*Group::range(the_engine().rank(), 1), *Group::range(partner, 1));
          return comm::meet(*the_engine().channel_for(*leaders), partner, occasion);
        };
        return side ? dpm::unite(the_self(), *side, local_leader, meet) : side;
      });
}
SKEIN_EXPORT(MPI_Intercomm_create_from_groups);

int PMPI_Intercomm_merge(MPI_Comm intercomm, int high, MPI_Comm* newintracomm) {
  return construct(intercomm, newintracomm, [&](Comm& on) { return comm::merge(inter(on), high != 0); });
}
SKEIN_EXPORT(MPI_Intercomm_merge);

int PMPI_Comm_free(MPI_Comm* comm) {
  if (comm == nullptr) {
    return guarded([&] { out(comm, "comm"); });
  }
  return on_comm(*comm, [&](Comm& on) {
    const bool joined = on.channel().joined();
    ready_to_free(on);
    take_back<Comm>(*comm);
    if (joined) {
      the_engine().drop_unused();
    }
  });
}
SKEIN_EXPORT(MPI_Comm_free);

int PMPI_Comm_set_name(MPI_Comm comm, const char* comm_name) {
  return on_comm(comm, [&](Comm& on) { on.set_name(name_of(comm_name, "comm_name")); });
}
SKEIN_EXPORT(MPI_Comm_set_name);

int PMPI_Comm_get_name(MPI_Comm comm, char* comm_name, int* resultlen) {
  const auto store = [&](std::string_view name) {
    int& length = out(resultlen, "resultlen");
    length = copy_string(name, &out(comm_name, "comm_name"), abi::max_object_name);
  };
  return is_null<Comm>(comm) ? guarded([&] { store("MPI_COMM_NULL"); })
                             : on_comm(comm, [&](const Comm& on) { store(on.name()); });
}
SKEIN_EXPORT(MPI_Comm_get_name);

int PMPI_Comm_set_info(MPI_Comm comm, MPI_Info info) {
  return on_comm(comm, [&](Comm& on) { on.hints.update(hints_of(info)); });
}
SKEIN_EXPORT(MPI_Comm_set_info);

int PMPI_Comm_get_info(MPI_Comm comm, MPI_Info* info_used) {
  return on_comm(comm, [&](const Comm& on) {
    MPI_Info& handle = out(info_used, "info_used");
    Info::Pairs hints = on.hints.describe();
    std::erase_if(hints, [](const auto& hint) { return hint.first.size() > abi::longest_info_key; });
    handle = give(make<Info>(std::move(hints)));
  });
}
SKEIN_EXPORT(MPI_Comm_get_info);
