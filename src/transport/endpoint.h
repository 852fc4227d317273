#pragma once

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#include <functional>
#include <optional>
#include <span>

#include "base/settings.h"
#include "base/socket.h"
#include "transport/libfabric.h"

namespace skein::transport {

/// A send or a receive. From when it is posted until it ends, it stays where it is and belongs to the provider.
struct Operation : fi_context2 {
  std::byte* data = nullptr;
  std::size_t length = 0;
  /// With one, it matches only its like.
  std::optional<std::uint64_t> tag;
  Owned<fid_mr> region;
};

/// One libfabric endpoint for reliable messages, which may overtake each other. It obeys the provider's modes, and is
/// for one thread at a time. Posting and reading give libfabric's error numbers; everything else throws.
class Endpoint {
 public:
  Endpoint(const Settings& settings, const std::string& interface, std::size_t least_size);

  bool over_tcp() const { return over_tcp_; }
  std::size_t longest_message() const { return provider_->ep_attr->max_msg_size; }
  int most_receives() const { return static_cast<int>(std::min<std::size_t>(provider_->rx_attr->size, 1 << 20)); }

  /// How to reach this endpoint.
  std::string card() const;
  /// Throws if the card is from another kind of fabric. The connection is made by the first send.
  fi_addr_t address_of(std::string_view card);
  static std::string host_on(std::string_view card);
  /// Only for a card of TCP.
  static SocketAddress listener_on(std::string_view card);

  /// Registers the operation's memory, if the provider needs that.
  void enroll(Operation& operation, bool to_send);

  /// A send that is to be `confirmed` ends only once its receiver has it. These return zero or an error, of which
  /// `FI_EAGAIN` means to `read` and try again.
  int send(Operation& operation, fi_addr_t to, bool confirmed);
  int receive(Operation& operation);
  /// The operation still has to end, probably with an error.
  void cancel(Operation& operation) { fi_cancel(&endpoint_->fid, static_cast<fi_context2*>(&operation)); }

  /// Makes progress, and reports operations that have ended: how much a receive took, and zero or an error.
  void read(const std::function<void(Operation&, std::size_t length, int error)>& ended);

  /// What becomes ready when there is something to `read`, or -1 if the provider has no such thing.
  int descriptor() const { return descriptor_; }
  /// To be called before each wait for that. Returns false if there is something already.
  bool may_wait();

  /// Takes back all operations, without ending them. Returns false if the provider wants their regions closed first.
  bool shut();

  /// Throws an error that says what a user can do about it.
  [[noreturn]] void fail_to(std::string_view action, int error) const;

 private:
  void check(int result, std::string_view action) const;
  void open_queue();
  int open_endpoint();
  void listen(PortRange ports);
  std::uint64_t wire_tag(const Operation& operation) const;

  Provider provider_;
  Owned<fid_fabric> fabric_;
  Owned<fid_domain> domain_;
  Owned<fid_av> addresses_;
  Owned<fid_wait> wait_set_;
  Owned<fid_cq> queue_;
  Owned<fid_ep> endpoint_;
  bool over_tcp_;
  int descriptor_ = -1;
  std::uint64_t keys_ = 0;
};

}  // namespace skein::transport
