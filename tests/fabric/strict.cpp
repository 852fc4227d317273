// A stand-in for libfabric.so.1. It adds three providers to the real library, which pass for hardware and carry their
// traffic over TCP on loopback. Each demands the modes of its model, with limits so low that tests reach them, and ends
// the process at the first rule of libfabric's manual that is broken. Other providers are passed through untouched.

#include <dlfcn.h>
#include <netinet/in.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace {

struct Model {
  std::string_view name;
  int mr_mode;
  std::uint64_t mode;
  std::size_t address_length;
  int tag_bits;
  std::size_t longest_message;
  std::size_t queue_size;
  bool ordered;
  bool has_descriptor;
};

constexpr int basic = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
constexpr std::array models = {
    Model{"verbs;ofi_rxm", basic, 0, 16, 64, 1 << 20, 64, true, true},
    Model{"efa", basic, FI_CONTEXT2, 32, 64, 1 << 19, 32, false, false},
    // The real one needs no local regions, but then nothing would test that they are bound.
    Model{"cxi", FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_ALLOCATED, 0, 8, 48, 100'000, 6, false, true},
};

const Model* model_of(const fi_fabric_attr* fabric) {
  const char* name = fabric != nullptr && fabric->prov_name != nullptr ? fabric->prov_name : "";
  const auto* found =
      std::find_if(models.begin(), models.end(), [&](const Model& model) { return model.name == name; });
  return found != models.end() ? found : nullptr;
}

void require(bool kept, const char* rule) {
  if (!kept) {
    std::fprintf(stderr, "strict libfabric: broken rule: %s\n", rule);
    std::abort();
  }
}

void* const library = dlopen(REAL_LIBFABRIC, RTLD_LAZY | RTLD_LOCAL);

template <class Function>
Function* real(const char* name) {
  require(library != nullptr, "the real library can be loaded");
  return reinterpret_cast<Function*>(dlsym(library, name));
}

/// The real provider under all the models.
fi_info* carrier() {
  static fi_info* const found = [] {
    fi_info* hints = fi_dupinfo(nullptr);
    hints->caps = FI_MSG | FI_TAGGED;
    hints->ep_attr->type = FI_EP_RDM;
    hints->fabric_attr->prov_name = strdup(fi_version() < FI_VERSION(1, 18) ? "net" : "tcp");
    fi_info* all = nullptr;
    real<decltype(fi_getinfo)>("fi_getinfo")(FI_VERSION(1, 16), "127.0.0.1", nullptr, FI_SOURCE, hints, &all);
    fi_freeinfo(hints);
    require(all != nullptr, "there is TCP on loopback");
    return all;
  }();
  return found;
}

struct Region;

/// An operation that has been posted, and has not ended.
struct Pending {
  bool sending;
  Region* region;
  const void* data;
  std::string sample;
};

/// What the objects of one fabric share.
struct State {
  const Model& model;
  std::atomic<bool> entered = false;
  int objects = 0;
  std::set<Region*> regions;
  std::size_t pinned = 0;
  std::map<void*, Pending> pending;
  /// Sends that the carrier has not been given yet. Like hardware, it reads them after the call has returned.
  std::vector<std::function<ssize_t()>> held;
  std::minstd_rand random;
};

template <class Fid>
struct Wrapped : Fid {
  State* state;
  Fid* inner;
};
struct Region : Wrapped<fid_mr> {
  const char* data;
  std::size_t length;
  std::uint64_t access;
  bool bound;
  bool enabled;
};

/// A call on one of the objects.
template <class Fid>
struct Call {
  explicit Call(void* fid) : self(*static_cast<Wrapped<Fid>*>(static_cast<Fid*>(fid))), state(*self.state) {
    require(!state.entered.exchange(true), "one thread at a time uses a domain");
  }
  ~Call() { state.entered = false; }

  Wrapped<Fid>& self;
  State& state;
  Fid* inner = self.inner;
};

template <class Fid>
int close_wrapped(fid* object) {
  const Call<Fid> call(object);
  --call.state.objects;
  require(!std::is_same_v<Fid, fid_domain> || call.state.objects == 1, "a domain is closed after what is in it");
  require(fi_close(&call.inner->fid) == 0, "an object is closed after what is bound to it");
  delete &call.self;
  return 0;
}

/// Has `open` make the real object, and puts a wrapper with these functions in `place`.
template <class Fid, class Open>
int wrap(State& state, Fid** place, fi_ops& common, decltype(Fid::ops) own, Open open) {
  Fid* inner = nullptr;
  const int result = open(&inner);
  if (result == 0) {
    ++state.objects;
    *place = new Wrapped<Fid>{{}, &state, inner};
    (*place)->fid = {.fclass = inner->fid.fclass, .ops = &common};
    (*place)->ops = own;
  }
  return result;
}

// Memory

int close_region(fid* object) {
  const Call<fid_mr> call(object);
  auto* region = static_cast<Region*>(&call.self);
  for (auto& [context, operation] : call.state.pending) {
    require(operation.region != region || region->bound, "a region outlives its operations");
  }
  call.state.regions.erase(region);
  call.state.pinned -= region->length;
  --call.state.objects;
  delete region;
  return 0;
}

fi_ops region_ops = {
    .close = close_region,
    .bind =
        [](fid* object, fid* to, std::uint64_t /*flags*/) {
          require(to->fclass == FI_CLASS_EP, "a region is bound to an endpoint");
          static_cast<Region&>(Call<fid_mr>(object).self).bound = true;
          return 0;
        },
    .control =
        [](fid* object, int command, void* /*argument*/) {
          auto& region = static_cast<Region&>(Call<fid_mr>(object).self);
          require(command == FI_ENABLE && region.bound, "a region is enabled once it is bound");
          region.enabled = true;
          return 0;
        },
};

int register_region(fid* domain, const void* data, std::size_t length, std::uint64_t access, std::uint64_t /*offset*/,
                    std::uint64_t key, std::uint64_t /*flags*/, fid_mr** place, void* /*context*/) {
  const Call<fid_domain> call(domain);
  State& state = call.state;
  // Only a limit that a test has lowered counts.
  if (rlimit limit{}; getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur < 65536) {
    if (state.pinned + length > limit.rlim_cur) {
      return -FI_ENOMEM;
    }
  }
  const auto clashes = [&](const Region* other) { return other->key == key; };
  require((state.model.mr_mode & FI_MR_PROV_KEY) != 0 ||
              (key >> 32 == 0 && std::none_of(state.regions.begin(), state.regions.end(), clashes)),
          "keys are distinct, and have 32 bits");
  const bool ready = (state.model.mr_mode & FI_MR_ENDPOINT) == 0;
  auto* region = new Region{{{}, &state, nullptr}, static_cast<const char*>(data), length, access, false, ready};
  region->fid = {.fclass = FI_CLASS_MR, .ops = &region_ops};
  region->mem_desc = region;
  region->key = key;
  state.regions.insert(region);
  state.pinned += length;
  ++state.objects;
  *place = region;
  return 0;
}

// Operations

constexpr char scribble = 0x5c;
/// The bits of a tag that the carrier has.
constexpr std::uint64_t carried = ~std::uint64_t{0} >> 1;

std::string sample_of(const void* data, std::size_t length) {
  return {static_cast<const char*>(data), std::min<std::size_t>(length, 8192)};
}

ssize_t post(fid_ep* endpoint, bool sending, const void* data, std::size_t length, void* descriptor, std::uint64_t tag,
             void* context, const std::function<ssize_t(fid_ep*)>& carry) {
  const Call<fid_ep> call(endpoint);
  State& state = call.state;
  auto* region = static_cast<Region*>(descriptor);
  const auto* bytes = static_cast<const char*>(data);
  require(state.regions.contains(region) && region->enabled, "a buffer comes with a region that is enabled");
  require(bytes >= region->data && bytes + length <= region->data + region->length, "a buffer lies in its region");
  require((region->access & (sending ? FI_SEND : FI_RECV)) != 0, "a region allows what is done with it");
  require(length <= state.model.longest_message, "no message is longer than max_msg_size");
  require(state.model.tag_bits == 64 || tag >> state.model.tag_bits == 0, "a tag fits mem_tag_format");
  require(context != nullptr && !state.pending.contains(context), "each operation has a context of its own");
  const auto alike = [&](const auto& other) { return other.second.sending == sending; };
  const std::size_t queued = std::count_if(state.pending.begin(), state.pending.end(), alike);
  if (queued >= state.model.queue_size || state.random() % 16 == 0) {
    return -FI_EAGAIN;
  }
  if (sending) {
    state.held.emplace_back([carry, inner = call.inner] { return carry(inner); });
  } else if (const ssize_t result = carry(call.inner); result != 0) {
    return result;
  }
  if (state.model.mode == FI_CONTEXT2) {
    std::memset(context, scribble, sizeof(fi_context2));
  }
  state.pending[context] = {sending, region, data, sample_of(data, sending ? length : 0)};
  return 0;
}

void end(State& state, void* context) {
  const Pending operation = state.pending.at(context);
  require(operation.sample == sample_of(operation.data, operation.sample.size()), "a send's buffer is left alone");
  require(state.model.mode != FI_CONTEXT2 ||
              sample_of(context, sizeof(fi_context2)) == std::string(sizeof(fi_context2), scribble),
          "a context is left alone");
  state.pending.erase(context);
}

ssize_t read_queue(fid_cq* queue, void* entries, std::size_t room) {
  const Call<fid_cq> call(queue);
  State& state = call.state;
  if (!state.model.ordered) {
    std::shuffle(state.held.begin(), state.held.end(), state.random);
  }
  std::erase_if(state.held, [](const auto& carry) { return carry() != -FI_EAGAIN; });
  const ssize_t count = fi_cq_read(call.inner, entries, room);
  auto* first = static_cast<fi_cq_msg_entry*>(entries);
  std::for_each_n(first, std::max<ssize_t>(count, 0), [&](fi_cq_msg_entry& entry) {
    entry.len = state.pending.at(entry.op_context).sending ? 0 : entry.len;
    end(state, entry.op_context);
  });
  if (!state.model.ordered && count > 0) {
    std::shuffle(first, first + count, state.random);
  }
  return count;
}

fi_ops_msg message_ops = {
    .recv =
        [](fid_ep* endpoint, void* data, std::size_t length, void* region, fi_addr_t from, void* context) {
          return post(endpoint, false, data, length, region, 0, context,
                      [=](fid_ep* inner) { return fi_recv(inner, data, length, nullptr, from, context); });
        },
    .send =
        [](fid_ep* endpoint, const void* data, std::size_t length, void* region, fi_addr_t to, void* context) {
          return post(endpoint, true, data, length, region, 0, context,
                      [=](fid_ep* inner) { return fi_send(inner, data, length, nullptr, to, context); });
        },
    .sendmsg =
        [](fid_ep* endpoint, const fi_msg* message, std::uint64_t flags) {
          require(message->iov_count == 1, "a message has one part");
          const iovec part = *message->msg_iov;
          return post(endpoint, true, part.iov_base, part.iov_len, *message->desc, 0, message->context,
                      [part, flags, to = message->addr, context = message->context](fid_ep* inner) {
                        const fi_msg copy{.msg_iov = &part, .iov_count = 1, .addr = to, .context = context};
                        return fi_sendmsg(inner, &copy, flags);
                      });
        },
};

fi_ops_tagged tagged_ops = {
    .recv =
        [](fid_ep* endpoint, void* data, std::size_t length, void* region, fi_addr_t from, std::uint64_t tag,
           std::uint64_t ignore, void* context) {
          return post(endpoint, false, data, length, region, tag, context, [=](fid_ep* inner) {
            return fi_trecv(inner, data, length, nullptr, from, tag & carried, ignore, context);
          });
        },
    .send =
        [](fid_ep* endpoint, const void* data, std::size_t length, void* region, fi_addr_t to, std::uint64_t tag,
           void* context) {
          return post(endpoint, true, data, length, region, tag, context, [=](fid_ep* inner) {
            return fi_tsend(inner, data, length, nullptr, to, tag & carried, context);
          });
        },
};

// Addresses, which are a port with zeros before it.

fi_ops_cm naming_ops = {
    .getname =
        [](fid* endpoint, void* name, std::size_t* room) {
          const Call<fid_ep> call(endpoint);
          const std::size_t length = call.state.model.address_length;
          if (std::exchange(*room, length) < length) {
            return -FI_ETOOSMALL;
          }
          sockaddr_in address{};
          std::size_t size = sizeof address;
          fi_getname(&call.inner->fid, &address, &size);
          std::memset(name, 0, length);
          std::memcpy(static_cast<char*>(name) + length - 2, &address.sin_port, 2);
          return 0;
        },
};

fi_ops_av table_ops = {
    .insert =
        [](fid_av* table, const void* name, std::size_t count, fi_addr_t* place, std::uint64_t flags, void* context) {
          const Call<fid_av> call(table);
          sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
          std::memcpy(&address.sin_port, static_cast<const char*>(name) + call.state.model.address_length - 2, 2);
          return fi_av_insert(call.inner, &address, count, place, flags, context);
        },
};

// The other objects

fi_ops endpoint_common = {
    .close =
        [](fid* endpoint) {
          State& state = Call<fid_ep>(endpoint).state;
          if (std::any_of(state.regions.begin(), state.regions.end(), [](const Region* each) { return each->bound; })) {
            return -FI_EBUSY;
          }
          state.pending.clear();
          state.held.clear();
          return close_wrapped<fid_ep>(endpoint);
        },
    .bind =
        [](fid* endpoint, fid* other, std::uint64_t flags) {
          fid* inner = other->fclass == FI_CLASS_AV ? &Call<fid_av>(other).inner->fid : &Call<fid_cq>(other).inner->fid;
          return fi_ep_bind(Call<fid_ep>(endpoint).inner, inner, flags);
        },
    .control = [](fid* endpoint, int command,
                  void* argument) { return fi_control(&Call<fid_ep>(endpoint).inner->fid, command, argument); },
};
fi_ops_ep endpoint_ops = {
    .cancel = [](fid* endpoint, void* context) { return fi_cancel(&Call<fid_ep>(endpoint).inner->fid, context); },
};

fi_ops queue_common = {
    .close = close_wrapped<fid_cq>,
    .control = [](fid* queue, int command,
                  void* argument) { return fi_control(&Call<fid_cq>(queue).inner->fid, command, argument); },
};
fi_ops_cq queue_ops = {
    .read = read_queue,
    .readerr =
        [](fid_cq* queue, fi_cq_err_entry* entry, std::uint64_t flags) {
          const Call<fid_cq> call(queue);
          const ssize_t count = fi_cq_readerr(call.inner, entry, flags);
          if (count == 1) {
            end(call.state, entry->op_context);
          }
          return count;
        },
};

fi_ops table_common = {.close = close_wrapped<fid_av>};
fi_ops domain_common = {.close = close_wrapped<fid_domain>};
fi_ops_mr memory_ops = {.reg = register_region};

fi_ops_domain domain_ops = {
    .av_open =
        [](fid_domain* domain, fi_av_attr* kind, fid_av** place, void* context) {
          const Call<fid_domain> call(domain);
          return wrap(call.state, place, table_common, &table_ops,
                      [&](fid_av** inner) { return fi_av_open(call.inner, kind, inner, context); });
        },
    .cq_open =
        [](fid_domain* domain, fi_cq_attr* kind, fid_cq** place, void* context) {
          const Call<fid_domain> call(domain);
          require(kind->format == FI_CQ_FORMAT_MSG, "this layer knows the format of completions");
          if (kind->wait_obj != FI_WAIT_NONE && !call.state.model.has_descriptor) {
            return -FI_ENOSYS;
          }
          return wrap(call.state, place, queue_common, &queue_ops,
                      [&](fid_cq** inner) { return fi_cq_open(call.inner, kind, inner, context); });
        },
    .endpoint =
        [](fid_domain* domain, fi_info* /*info*/, fid_ep** place, void* context) {
          const Call<fid_domain> call(domain);
          const int result = wrap(call.state, place, endpoint_common, &endpoint_ops,
                                  [&](fid_ep** inner) { return fi_endpoint(call.inner, carrier(), inner, context); });
          if (result == 0) {
            (*place)->cm = &naming_ops;
            (*place)->msg = &message_ops;
            (*place)->tagged = &tagged_ops;
          }
          return result;
        },
};

fi_ops fabric_common = {
    .close =
        [](fid* fabric) {
          const State* state = &Call<fid_fabric>(fabric).state;
          require(state->objects == 1, "a fabric is closed last");
          close_wrapped<fid_fabric>(fabric);
          delete state;
          return 0;
        },
};
fi_ops_fabric fabric_ops = {
    .domain =
        [](fid_fabric* fabric, fi_info* /*info*/, fid_domain** place, void* context) {
          const Call<fid_fabric> call(fabric);
          const int result = wrap(call.state, place, domain_common, &domain_ops,
                                  [&](fid_domain** inner) { return fi_domain(call.inner, carrier(), inner, context); });
          if (result == 0) {
            (*place)->mr = &memory_ops;
          }
          return result;
        },
    .trywait =
        [](fid_fabric* fabric, fid** queues, int /*count*/) {
          fid* queue = &Call<fid_cq>(*queues).inner->fid;
          const Call<fid_fabric> call(fabric);
          return call.state.held.empty() ? fi_trywait(call.inner, &queue, 1) : -FI_EAGAIN;
        },
};

}  // namespace

std::uint32_t fi_version() {
  return real<decltype(fi_version)>("fi_version")();
}

const char* fi_strerror(int error) {
  return real<decltype(fi_strerror)>("fi_strerror")(error);
}

fi_info* fi_dupinfo(const fi_info* info) {
  return real<decltype(fi_dupinfo)>("fi_dupinfo")(info);
}

void fi_freeinfo(fi_info* info) {
  real<decltype(fi_freeinfo)>("fi_freeinfo")(info);
}

int fi_getinfo(std::uint32_t version, const char* node, const char* service, std::uint64_t flags, const fi_info* hints,
               fi_info** place) {
  const Model* model = model_of(hints->fabric_attr);
  if (model == nullptr) {
    return real<decltype(fi_getinfo)>("fi_getinfo")(version, node, service, flags, hints, place);
  }
  if ((model->mode & ~hints->mode) != 0 || (model->mr_mode & ~hints->domain_attr->mr_mode) != 0 || node != nullptr ||
      (!model->ordered && hints->tx_attr->msg_order != 0)) {
    return -FI_ENODATA;
  }
  fi_info& info = *(*place = fi_dupinfo(carrier()));
  free(std::exchange(info.fabric_attr->prov_name, strdup(model->name.data())));
  info.mode = model->mode;
  info.addr_format = FI_FORMAT_UNSPEC;
  info.domain_attr->mr_mode = model->mr_mode;
  info.ep_attr->max_msg_size = model->longest_message;
  info.ep_attr->mem_tag_format = 0xaaaa'aaaa'aaaa'aaaa >> (64 - model->tag_bits);
  info.tx_attr->size = info.rx_attr->size = model->queue_size;
  info.tx_attr->iov_limit = info.rx_attr->iov_limit = 1;
  info.tx_attr->inject_size = 0;
  return 0;
}

int fi_fabric(fi_fabric_attr* kind, fid_fabric** place, void* context) {
  const auto open = real<decltype(fi_fabric)>("fi_fabric");
  const Model* model = model_of(kind);
  if (model == nullptr) {
    return open(kind, place, context);
  }
  return wrap(*new State{*model}, place, fabric_common, &fabric_ops,
              [&](fid_fabric** inner) { return open(carrier()->fabric_attr, inner, context); });
}
