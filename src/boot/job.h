#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/posix.h"
#include "boot/line.h"
#include "boot/manager.h"
#include "boot/spawn.h"
#include "boot/table.h"

namespace skein::boot {

/// This process's place in its job, and its line to whoever started the job.
///
/// The process holds its rank for as long as this object lives, after `leave` too. Meanwhile an MPI program that it
/// starts is a job of its own.
class Job {
 public:
  /// Claims the rank that the launcher gave this process, or makes a job of one rank if there is no launcher.
  /// It waits for the other ranks only under another launcher, and throws if that one offers no way to find them.
  static Job join();

  int rank() const { return rank_; }
  int size() const { return table_.size(); }
  /// Where each rank runs.
  std::span<const Place> places() const { return table_.places(); }
  /// Which of the programs on the launcher's command line this is, from zero.
  int program() const { return manager_ != nullptr ? manager_->program : table_.program_of(rank_); }
  /// How many ranks run this program.
  int program_size() const { return table_.program(table_.program_of(rank_)).ranks; }
  /// This program and its arguments, as the launcher was given them. Empty if there is no launcher.
  std::vector<std::string> command() const { return table_.program(table_.program_of(rank_)).command; }
  /// Random, and the same on every rank.
  std::uint64_t id() const { return table_.facts().id + round_; }
  /// Likewise, but known to no other job.
  std::uint64_t secret() const { return table_.facts().secret + round_; }
  /// How many ranks the job's hosts have room for.
  int slots() const { return table_.facts().slots; }
  /// How many CPUs the job may use on this node.
  int cpus() const { return table_.facts().cpus; }
  /// Whether any node's ranks outnumber the CPUs that they may use.
  bool crowded() const { return table_.facts().crowded != 0; }
  /// The IP address at which the job's other nodes reach this one. Empty in a job of one node.
  std::string interface() const { return table_.interface(); }
  /// The port of the job that spawned this one. Empty if none did.
  std::string parent_port() const { return table_.parent_port(); }

  /// Tells the job's other ranks how to reach this one. Under another launcher, it waits for them to do the same.
  void publish(std::string_view card);
  /// Waits until a rank has published its card. Any thread may call it.
  std::string lookup(int rank) const;

  /// Starts another job, and returns at once. The descriptor becomes readable if that job cannot start or has ended,
  /// and gives the reason in one line. Closing it does not disturb the job.
  Descriptor spawn(const Spawn& spawn) const { return request_job(spawn, launcher_); }

  /// Maps the memory that the node's ranks share. It starts as zeros, and takes up space only where it is touched.
  /// Ranks that ask for different sizes share the front of it.
  Mapping map_shared(std::size_t bytes) const { return map_memory(shared_, bytes); }
  const Descriptor& shared_memory() const { return shared_; }

  /// Lets the job's other ranks read this one's memory, where Yama would allow that only to its ancestors.
  void open_memory_to_job() const;

  /// Records that this rank has finalized, so that its exit stops no other.
  void leave();
  /// Undoes `leave`, for a process that starts another MPI session.
  void resume();

  /// Ends the whole job with exit status `code`. `reason` is printed once, after the name of this rank and its host.
  [[noreturn]] void abort(int code, std::string_view reason) const;

 private:
  Job(int rank, std::int64_t round, Line line, const Descriptor& table, Descriptor shared);
  static Job alone();
  static Job under(Manager& manager);

  int rank_;
  std::int64_t round_;
  std::string launcher_;  ///< Its address.
  std::string card_;
  Line line_;
  Manager* manager_ = nullptr;  ///< Under another launcher, in place of the line.
  Table table_;
  Descriptor shared_;
};

}  // namespace skein::boot
