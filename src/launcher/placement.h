#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "launcher/machine.h"

namespace skein::launcher {

/// Decides which CPUs each rank may run on. Memory follows, since Linux puts a page beside the CPU that first touches
/// it.
///
/// Ranks are dealt in turn to the objects of one level (mapping), may be numbered anew (ranking), and within their
/// object take turns at the objects of another level (binding). With no request they share the cores evenly.
class Placement {
 public:
  // Each takes the text of the option of the same name, in either family's spelling.
  void map_by(std::string_view request);
  void rank_by(std::string_view request);
  void bind_to(std::string_view request);
  void cpu_set(std::string_view list);
  /// Gives a rank the cores of a line of a rank file, as in "0,2-3", "1:0-2" or "1:*".
  void pin(int rank, const std::string& cores);
  void cpus_per_rank(int count) { width_ = count; }
  void use_hwthread_cpus() { cpu_ = Level::thread; }

  /// Whether the request, with its ppr, says how many ranks there are.
  bool counts_ranks() const { return per_domain_ > 0; }
  /// The size of a job that names none: a rank for each core, as far as `quota` CPUs can run them.
  int default_ranks(const Machine& machine, int quota) const;
  std::vector<Cpus> place(const Machine& machine, int ranks) const;
  /// What a rank file gives a rank, if there is one.
  std::optional<Cpus> pinned(const Machine& machine, int rank) const;
  /// Whether successive ranks go to successive nodes, instead of filling each node's slots in turn.
  bool alternates_nodes() const { return alternates_; }

  auto fields() { return std::tie(map_, rank_, bind_, cpu_, per_domain_, width_, cpu_set_, pins_, alternates_); }

 private:
  struct Pin {
    int rank;
    int package;  ///< Or -1, if the cores are numbered across the machine.
    std::array<int, 2> cores;
  };
  struct Seat {
    int domain;
    int turn;  ///< How many ranks came to the domain before this one.
  };

  void modify(const std::string& modifier);
  Cpus usable(const Machine& machine) const;
  std::vector<Cpus> share_evenly(const Machine& machine, int ranks) const;
  std::vector<Seat> deal(const Machine& machine, const std::vector<Cpus>& domains, int ranks) const;
  Cpus bind(const Machine& machine, const Cpus& domain, int turn) const;

  std::optional<Level> map_;
  std::optional<Level> rank_;
  std::optional<Level> bind_;
  Level cpu_ = Level::core;  ///< What `width_` and `cpu_set_` count.
  int per_domain_ = 0;
  int width_ = 0;
  std::vector<std::array<int, 2>> cpu_set_;
  std::vector<Pin> pins_;
  bool alternates_ = false;
};

}  // namespace skein::launcher
