#include "dpm/talks.h"

#include "boot/line.h"

namespace skein::dpm {

void at_root(Comm& comm, int root, const std::function<void()>& work) {
  struct {
    Errc code;
    std::uint32_t length;
  } outcome{};
  std::string reason;
  try {
    if (comm.rank() == root) {
      work();
    }
  } catch (const std::exception& error) {
    const auto* own = dynamic_cast<const Error*>(&error);
    reason = error.what();
    outcome = {own != nullptr ? own->code() : Errc::no_mem, static_cast<std::uint32_t>(reason.size())};
  }
  comm::bcast(comm, &outcome, 1, root);
  if (outcome.code != Errc::success) {
    reason.resize(outcome.length);
    comm::bcast(comm, reason.data(), reason.size(), root);
    throw SharedError(outcome.code, reason);
  }
}

Talks::Talks(Comm& local, int leader, std::uint64_t own_job, const std::function<comm::Swap()>& open)
    : local_(local), leader_(leader) {
  std::array<Introduction, 2> both{};
  at_root(local, leader, [&] {
    swap_ = open();
    const bool one_job = local.engine().channel().reaches(local.group());
    both[0] = {{"Skein " SKEIN_VERSION}, boot::random_id(), one_job ? own_job : 0, local.size()};
    swap_(bytes_of(&both[0]), bytes_of(&both[1]));
    if (both[1].version != both[0].version || both[1].size <= 0) {
      fail(Errc::port, "the other side does not run {}", both[0].version.data());
    }
  });
  comm::bcast(local, both.data(), both.size(), leader);
  own_ = both[0];
  other_ = both[1];
}

}  // namespace skein::dpm
