#pragma once

#include <algorithm>
#include <functional>

#include "comm/construct.h"
#include "comm/exchange.h"

namespace skein::dpm {

/// An error that every rank concerned throws at the same point.
struct SharedError : Error {
  using Error::Error;
};

/// Runs `work` on `root` alone. If it throws, all ranks do.
void at_root(Comm& comm, int root, const std::function<void()>& work);

/// Two groups that have no communicator in common yet, but whose leaders can swap bytes.
class Talks {
 public:
  /// `open` runs on `leader`, which is then introduced to the other.
  Talks(Comm& local, int leader, std::uint64_t own_job, const std::function<comm::Swap()>& open);

  /// Whether both groups belong to one job.
  bool within_job() const { return own_.job != 0 && own_.job == other_.job; }
  const comm::Swap& swap() const { return swap_; }
  /// Random, and the same on both sides.
  std::uint64_t secret() const { return own_.random ^ other_.random; }

  // The members of both groups are numbered together.
  int size() const { return own_.size + other_.size; }
  int first_local() const { return own_.random < other_.random ? 0 : other_.size; }
  int first_remote() const { return own_.random < other_.random ? own_.size : 0; }
  int own() const { return first_local() + local_.rank(); }

  /// What `contribute` gives on every member. If it throws on one, all throw.
  template <class Contribute>
  auto everyone(Contribute contribute) {
    struct Entry {
      Errc code;
      decltype(contribute()) value;
    };
    Entry own_entry{};
    std::string reason = "another process could not join";
    try {
      own_entry.value = contribute();
    } catch (const SharedError&) {
      throw;
    } catch (const Error& error) {
      own_entry.code = error.code();
      reason = error.what();
    }
    std::vector<Entry> entries(size());
    comm::gather(local_, own_entry, &entries[first_local()], leader_);
    at_root(local_, leader_, [&] {
      swap_(bytes_of(&entries[first_local()], own_.size), bytes_of(&entries[first_remote()], other_.size));
    });
    comm::bcast(local_, entries.data(), entries.size(), leader_);
    std::vector<decltype(contribute())> values;
    values.reserve(entries.size());
    for (const Entry& entry : entries) {
      if (entry.code != Errc::success) {
        throw SharedError(entry.code, reason);
      }
      values.push_back(entry.value);
    }
    return values;
  }

 private:
  struct Introduction {
    std::array<char, 24> version;
    std::uint64_t random;
    std::uint64_t job;  // Zero if the group has several.
    std::int32_t size;
    std::int32_t unused;
  };

  Comm& local_;
  int leader_;
  comm::Swap swap_;
  Introduction own_{};
  Introduction other_{};
};

}  // namespace skein::dpm
