#include "dpm/unforked.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include <mutex>
#include <set>

namespace skein::dpm {
namespace {

constinit std::mutex listing;
constinit std::set<int>* listed = nullptr;

/// The numbers stay taken, since their owners are in the child too.
void replace_in_child() {
  const Descriptor nothing(::eventfd(0, EFD_CLOEXEC));
  for (const int descriptor : *listed) {
    ::dup3(nothing.get(), descriptor, O_CLOEXEC);
  }
  listing.unlock();
}

}  // namespace

Unforked::Unforked(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  if (descriptor_) {
    [[maybe_unused]] static const int registered = [] {
      listed = new std::set<int>;
      return ::pthread_atfork([] { listing.lock(); }, [] { listing.unlock(); }, replace_in_child);
    }();
    const std::lock_guard locked(listing);
    listed->insert(get());
  }
}

Unforked::~Unforked() {
  if (descriptor_) {
    const std::lock_guard locked(listing);
    listed->erase(get());
  }
}

}  // namespace skein::dpm
