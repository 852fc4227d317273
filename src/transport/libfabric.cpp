#include "transport/libfabric.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "base/signals.h"
#include "base/socket.h"

namespace skein::transport {
namespace {

/// Some builds link to libraries that take over signals as they load, and so turn a crash into an exit.
void* load_leaving_signals() {
  constexpr std::array signals = {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGABRT};
  std::array<struct sigaction, signals.size()> actions{};
  const BlockedSignals blocked;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], nullptr, &actions[index]);
  }
  void* library = dlopen(SKEIN_FABRIC_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], &actions[index], nullptr);
  }
  return library;
}

/// What is asked of a provider: reliable messages in any order. Every mode that `Endpoint` can obey is offered.
Provider needs_of(const std::string& name) {
  Provider needs(Libfabric::get().dupinfo(nullptr));
  if (needs == nullptr) {
    throw std::bad_alloc();
  }
  needs->caps = FI_MSG | FI_TAGGED | FI_REMOTE_COMM;
  needs->mode = FI_CONTEXT | FI_CONTEXT2;
  needs->ep_attr->type = FI_EP_RDM;
  needs->domain_attr->threading = FI_THREAD_DOMAIN;
  needs->domain_attr->resource_mgmt = FI_RM_ENABLED;
  needs->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
  needs->fabric_attr->prov_name = strdup(name.c_str());
  return needs;
}

bool is_on(const fi_info& provider, const std::string& interface) {
  SocketAddress address;
  const bool ip = provider.addr_format == FI_SOCKADDR_IN || provider.addr_format == FI_SOCKADDR_IN6;
  if (!ip || provider.src_addr == nullptr) {
    return false;
  }
  std::memcpy(&address.storage, provider.src_addr, std::min(provider.src_addrlen, sizeof address.storage));
  return address.host() == interface;
}

Provider find(const std::string& name, const std::string& interface, std::size_t least_size) {
  const Libfabric& library = Libfabric::get();
  const std::uint32_t version =
      std::min<std::uint32_t>(library.version(), FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION));
  const char* source = is_tcp(name) && !interface.empty() ? interface.c_str() : nullptr;
  fi_info* first = nullptr;
  if (library.getinfo(version, source, nullptr, source != nullptr ? FI_SOURCE : 0, needs_of(name).get(), &first) != 0) {
    return nullptr;
  }
  const Provider all(first);
  const fi_info* best = nullptr;
  for (const fi_info* each = first; each != nullptr; each = each->next) {
    // A name also brings the providers that are layered on it.
    if (name == each->fabric_attr->prov_name && each->ep_attr->max_msg_size >= least_size &&
        (best == nullptr || (is_on(*each, interface) && !is_on(*best, interface)))) {
      best = each;
    }
  }
  return Provider(best != nullptr ? library.dupinfo(best) : nullptr);
}

}  // namespace

void FreeInfo::operator()(fi_info* info) const {
  Libfabric::get().freeinfo(info);
}

const Libfabric& Libfabric::get() {
  static const Libfabric loaded = [] {
    void* library = load_leaving_signals();
    const auto function = [&]<class Function>(Function*& pointer, const char* name) {
      pointer = library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
      if (pointer == nullptr) {
        fail(Errc::other, "ranks on different nodes need libfabric, which cannot be loaded: {}", dlerror());
      }
    };
    Libfabric functions{};
    function(functions.version, "fi_version");
    function(functions.getinfo, "fi_getinfo");
    function(functions.dupinfo, "fi_dupinfo");
    function(functions.freeinfo, "fi_freeinfo");
    function(functions.fabric, "fi_fabric");
    function(functions.strerror, "fi_strerror");
    return functions;
  }();
  return loaded;
}

Provider choose_provider(const std::string& wanted, const std::string& interface, std::size_t least_size) {
  using Names = std::vector<std::string>;
  const Names tcp = {"tcp", "net", "tcp;ofi_rxm"};
  const Names hardware = {"cxi", "efa", "verbs;ofi_rxm", "psm2"};
  Names names = wanted.empty() ? hardware : wanted == "tcp" ? Names{} : Names{wanted, wanted + ";ofi_rxm"};
  if (wanted.empty() || wanted == "tcp") {
    names.insert(names.end(), tcp.begin(), tcp.end());
  }
  for (const std::string& name : names) {
    if (Provider provider = find(name, interface, least_size)) {
      return provider;
    }
  }
  const char* filter = std::getenv("FI_PROVIDER");
  fail(Errc::other, "libfabric has no usable provider{}{}{}; `fi_info -t FI_EP_RDM` lists those that it has",
       wanted.empty() ? "" : text(" for SKEIN_PROVIDER={}", wanted), interface.empty() ? "" : " at " + interface,
       filter == nullptr ? "" : text(" under FI_PROVIDER={}", filter));
}

std::string_view name_of(const fi_info& provider) {
  const std::string_view name = provider.fabric_attr->prov_name;
  return name == "net" ? "tcp" : name;
}

}  // namespace skein::transport
