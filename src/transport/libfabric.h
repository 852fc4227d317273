#pragma once

#include <rdma/fabric.h>

#include <memory>
#include <string>
#include <string_view>

namespace skein::transport {

struct FreeInfo {
  void operator()(fi_info* info) const;
};
/// A provider on one interface, with its modes and limits.
using Provider = std::unique_ptr<fi_info, FreeInfo>;

struct CloseObject {
  template <class Object>
  void operator()(Object* object) const {
    fi_close(&object->fid);
  }
};
template <class Object>
using Owned = std::unique_ptr<Object, CloseObject>;

/// The few functions that libfabric exports; all others are reached through its objects. The library is loaded on first
/// use, since that can take longer than all the rest of a job's start, and it stays.
struct Libfabric {
  decltype(&fi_version) version;
  decltype(&fi_getinfo) getinfo;
  decltype(&fi_dupinfo) dupinfo;
  decltype(&fi_freeinfo) freeinfo;
  decltype(&fi_fabric) fabric;
  decltype(&fi_strerror) strerror;

  static const Libfabric& get();
};

/// The best provider that takes messages of `least_size`, or the one that is `wanted` if that is not empty.
/// `interface` is an IP address, which TCP must use and others prefer; it may be empty. Throws if there is none.
Provider choose_provider(const std::string& wanted, const std::string& interface, std::size_t least_size);

/// The provider's name as of libfabric 1.18, which made `net` the new `tcp`.
std::string_view name_of(const fi_info& provider);
inline bool is_tcp(std::string_view name) {
  return name.starts_with("tcp") || name.starts_with("net");
}

}  // namespace skein::transport
