#include "transport/endpoint.h"

#include <netinet/in.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "base/signals.h"

namespace skein::transport {
namespace {

/// How an endpoint is published. Each field ends in at least one zero.
struct Card {
  std::array<char, 64> fabric;
  std::array<char, 65> host;
  std::array<char, FI_NAME_MAX + 1> address;

  static Card from(std::string_view bytes) {
    Card card{};
    bytes.copy(reinterpret_cast<char*>(&card), sizeof card);
    card.fabric.back() = card.host.back() = card.address.back() = 0;
    return card;
  }
};

/// Gives libfabric a place for a new object, and hands that to its owner afterwards.
template <class Object>
struct Into {
  explicit Into(Owned<Object>& to) : owner(to) {}
  ~Into() { owner.reset(object); }
  operator Object**() { return &object; }

  Owned<Object>& owner;
  Object* object = nullptr;
};

void* descriptor_of(const Operation& operation) {
  return operation.region != nullptr ? fi_mr_desc(operation.region.get()) : nullptr;
}

}  // namespace

Endpoint::Endpoint(const Settings& settings, const std::string& interface, std::size_t least_size) {
  const BlockedSignals blocked;  // Providers start threads.
  provider_ = choose_provider(settings.provider, interface, least_size);
  over_tcp_ = is_tcp(name_of(*provider_));
  check(Libfabric::get().fabric(provider_->fabric_attr, Into(fabric_), nullptr), "open its fabric");
  check(fi_domain(fabric_.get(), provider_.get(), Into(domain_), nullptr), "open its device");
  fi_av_attr table{.type = FI_AV_TABLE};
  check(fi_av_open(domain_.get(), &table, Into(addresses_), nullptr), "open a table of addresses");
  open_queue();
  listen(over_tcp() ? settings.ports : PortRange{});
}

void Endpoint::open_queue() {
  fi_cq_attr kind{.format = FI_CQ_FORMAT_MSG, .wait_obj = FI_WAIT_FD};
  // The `fi_trywait` of `net` does nothing, so its descriptor would stay ready. A wait set of our own can be cleared.
  if (provider_->fabric_attr->prov_name == std::string_view("net")) {
    fi_wait_attr set{.wait_obj = FI_WAIT_FD};
    check(fabric_->ops->wait_open(fabric_.get(), &set, Into(wait_set_)), "open a wait set");
    kind.wait_obj = FI_WAIT_SET;
    kind.wait_set = wait_set_.get();
  }
  if (fi_cq_open(domain_.get(), &kind, Into(queue_), nullptr) != 0) {
    kind.wait_obj = FI_WAIT_NONE;
    check(fi_cq_open(domain_.get(), &kind, Into(queue_), nullptr), "open a completion queue");
  }
  if (kind.wait_obj == FI_WAIT_NONE || fi_control(&queue_->fid, FI_GETWAIT, &descriptor_) != 0) {
    descriptor_ = -1;
  }
}

int Endpoint::open_endpoint() {
  int result = fi_endpoint(domain_.get(), provider_.get(), Into(endpoint_), nullptr);
  result = result != 0 ? result : fi_ep_bind(endpoint_.get(), &addresses_->fid, 0);
  result = result != 0 ? result : fi_ep_bind(endpoint_.get(), &queue_->fid, FI_TRANSMIT | FI_RECV);
  return result != 0 ? result : fi_enable(endpoint_.get());
}

void Endpoint::listen(PortRange ports) {
  if (ports.last == 0) {
    return check(open_endpoint(), "open an endpoint");
  }
  // Ranks start at different ports, so that few have to try twice.
  const int count = ports.last - ports.first + 1;
  int result = -FI_EADDRINUSE;
  for (int tried = 0; tried < count && result != 0; ++tried) {
    static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
    static_cast<sockaddr_in*>(provider_->src_addr)->sin_port = htons(ports.first + (getpid() + tried) % count);
    result = open_endpoint();
  }
  check(result,
        text("listen on any port of SKEIN_PORTS={}-{}, which needs one for each rank", ports.first, ports.last));
}

std::string Endpoint::card() const {
  Card card{};
  const std::string fabric =
      text("{}{}", name_of(*provider_), provider_->addr_format == FI_SOCKADDR_IN6 ? " on IPv6" : "");
  fabric.copy(card.fabric.data(), card.fabric.size() - 1);
  gethostname(card.host.data(), card.host.size() - 1);
  std::size_t length = FI_NAME_MAX;
  check(fi_getname(&endpoint_->fid, card.address.data(), &length), "tell its address");
  return {reinterpret_cast<const char*>(&card), sizeof card};
}

fi_addr_t Endpoint::address_of(std::string_view card) {
  const Card own = Card::from(this->card());
  const Card other = Card::from(card);
  if (own.fabric != other.fabric) {
    fail(Errc::other,
         "no common fabric: {} uses {}, but {} uses {}; set SKEIN_PROVIDER to one that both have, such as tcp",
         own.host.data(), own.fabric.data(), other.host.data(), other.fabric.data());
  }
  fi_addr_t address = FI_ADDR_NOTAVAIL;
  alignas(std::max_align_t) const auto aligned = other.address;
  if (const int count = fi_av_insert(addresses_.get(), aligned.data(), 1, &address, 0, nullptr); count != 1) {
    fail_to("use the address of " + host_on(card), count < 0 ? -count : FI_EADDRNOTAVAIL);
  }
  return address;
}

std::string Endpoint::host_on(std::string_view card) {
  return Card::from(card).host.data();
}

SocketAddress Endpoint::listener_on(std::string_view card) {
  SocketAddress listener;
  std::memcpy(&listener.storage, Card::from(card).address.data(), sizeof(sockaddr_in6));
  return listener;
}

void Endpoint::enroll(Operation& operation, bool to_send) {
  const int mode = provider_->domain_attr->mr_mode;
  if ((mode & FI_MR_LOCAL) == 0) {
    return;
  }
  const std::string action = text("register {} bytes of memory", operation.length);
  check(fi_mr_reg(domain_.get(), operation.data, operation.length, to_send ? FI_SEND : FI_RECV, 0,
                  ++keys_ & 0xffff'ffff, 0, Into(operation.region), nullptr),
        action);
  if ((mode & FI_MR_ENDPOINT) != 0) {
    check(fi_mr_bind(operation.region.get(), &endpoint_->fid, 0), action);
    check(fi_mr_enable(operation.region.get()), action);
  }
}

/// A provider ignores or refuses the bits above its format's highest.
std::uint64_t Endpoint::wire_tag(const Operation& operation) const {
  const std::uint64_t format = provider_->ep_attr->mem_tag_format;
  return operation.tag.value_or(0) & ~std::uint64_t{0} >> (format != 0 ? std::countl_zero(format) : 16);
}

int Endpoint::send(Operation& operation, fi_addr_t to, bool confirmed) {
  fi_context2* context = &operation;
  void* region = descriptor_of(operation);
  if (operation.tag) {
    return -fi_tsend(endpoint_.get(), operation.data, operation.length, region, to, wire_tag(operation), context);
  }
  if (!confirmed) {
    return -fi_send(endpoint_.get(), operation.data, operation.length, region, to, context);
  }
  const iovec bytes{operation.data, operation.length};
  const fi_msg message{.msg_iov = &bytes, .desc = &region, .iov_count = 1, .addr = to, .context = context};
  return -fi_sendmsg(endpoint_.get(), &message, FI_COMPLETION | FI_DELIVERY_COMPLETE);
}

int Endpoint::receive(Operation& operation) {
  fi_context2* context = &operation;
  void* region = descriptor_of(operation);
  return operation.tag ? -fi_trecv(endpoint_.get(), operation.data, operation.length, region, FI_ADDR_UNSPEC,
                                   wire_tag(operation), 0, context)
                       : -fi_recv(endpoint_.get(), operation.data, operation.length, region, FI_ADDR_UNSPEC, context);
}

void Endpoint::read(const std::function<void(Operation&, std::size_t, int)>& ended) {
  const auto report = [&](void* context, std::size_t length, int error) {
    if (context != nullptr) {  // Some errors belong to no operation.
      ended(*static_cast<Operation*>(static_cast<fi_context2*>(context)), length, error);
    }
  };
  std::array<fi_cq_msg_entry, 32> entries;
  const ssize_t count = fi_cq_read(queue_.get(), entries.data(), entries.size());
  for (ssize_t index = 0; index < count; ++index) {
    report(entries[index].op_context, entries[index].len, 0);
  }
  if (fi_cq_err_entry failure{}; count == -FI_EAVAIL && fi_cq_readerr(queue_.get(), &failure, 0) == 1) {
    report(failure.op_context, 0, failure.err != 0 ? std::abs(failure.err) : FI_EOTHER);
  } else if (count < 0 && count != -FI_EAGAIN && count != -FI_EAVAIL && count != -FI_EINTR) {
    fail_to("read its completion queue", -count);
  }
}

bool Endpoint::may_wait() {
  if (wait_set_ != nullptr) {
    return wait_set_->ops->wait(wait_set_.get(), 0) != 0;
  }
  fid* queue = &queue_->fid;
  const int result = descriptor_ >= 0 ? fi_trywait(fabric_.get(), &queue, 1) : 0;
  if (result != 0 && result != -FI_EAGAIN) {
    descriptor_ = -1;
  }
  return result != -FI_EAGAIN;
}

bool Endpoint::shut() {
  if (fid_ep* endpoint = endpoint_.release(); endpoint != nullptr && fi_close(&endpoint->fid) == -FI_EBUSY) {
    endpoint_.reset(endpoint);
  }
  return endpoint_ == nullptr;
}

void Endpoint::check(int result, std::string_view action) const {
  if (result != 0) {
    fail_to(action, -result);
  }
}

void Endpoint::fail_to(std::string_view action, int error) const {
  rlimit locked{};
  getrlimit(RLIMIT_MEMLOCK, &locked);
  const bool pins = !over_tcp() && (error == FI_ENOMEM || error == FI_EPERM);
  const std::string advice =
      pins && locked.rlim_cur != RLIM_INFINITY
          ? text(
                ". It locks memory, and the memlock limit is only {} KiB: raise that with `ulimit -l unlimited`, in "
                "/etc/security/limits.conf or, for a daemon, with LimitMEMLOCK=infinity",
                locked.rlim_cur / 1024)
          : "";
  fail(error == FI_ENOMEM ? Errc::no_mem : Errc::other, "libfabric's provider {} cannot {}: {}{}", name_of(*provider_),
       action, Libfabric::get().strerror(error), advice);
}

}  // namespace skein::transport
