#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace skein::boot {

/// Another launcher's service to the processes that it starts: it tells each its rank, and keeps values for them.
class Manager {
 public:
  /// Speaks the first version of PMI, as Slurm's pmi2 plug-in and MPICH's Hydra do, on a descriptor.
  static std::unique_ptr<Manager> pmi(int descriptor);
  /// Goes through the PMIx library, which it loads.
  static std::unique_ptr<Manager> pmix();

  Manager() = default;
  Manager(const Manager&) = delete;
  Manager& operator=(const Manager&) = delete;
  virtual ~Manager() = default;

  /// The others can get it after the next `fence`, which waits for all ranks.
  void put(std::string_view name, std::string_view bytes);
  virtual void fence() = 0;
  /// What rank `from` has put. Any thread may call it.
  std::string get(int from, std::string_view name);

  /// Without this, the manager takes the process's exit for a failure.
  virtual void finalize() = 0;
  virtual void abort(int status) = 0;

  int rank = 0;
  int program = 0;
  std::vector<int> nodes;  ///< A number for each rank's.

 private:
  virtual void put_word(const std::string& key, const std::string& word) = 0;
  virtual std::string get_word(int from, const std::string& key) = 0;

  std::mutex getting_;
};

}  // namespace skein::boot
