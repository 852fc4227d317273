#include "comm/hints.h"

#include <array>
#include <bit>

#include "base/cpu.h"
#include "base/error.h"

namespace skein {
namespace {

constexpr std::array<std::string_view, 5> assertions = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

}  // namespace

std::size_t alignment_in(const attr::Info& info) {
  const std::string asked = info.get("mpi_minimum_memory_alignment").value_or("1");
  const int alignment = to_integer(asked).value_or(0);
  if (alignment <= 0 || !std::has_single_bit(static_cast<unsigned>(alignment))) {
    fail(Errc::info_value, "mpi_minimum_memory_alignment is {}, but must be a power of two, up to 2^30", asked);
  }
  return std::max<std::size_t>(alignment, cpu::line);
}

void Hints::update(const attr::Info& info) {
  for (std::size_t index = 0; index < assertions.size(); ++index) {
    if (const auto value = info.get(assertions[index]); value == "true" || value == "false") {
      asserted_[index] = value == "true";
    }
  }
}

attr::Info::Pairs Hints::describe() const {
  attr::Info::Pairs pairs;
  for (std::size_t index = 0; index < assertions.size(); ++index) {
    pairs.emplace_back(assertions[index], asserted_[index] ? "true" : "false");
  }
  pairs.emplace_back("mpi_memory_alloc_kinds", memory_kinds);
  return pairs;
}

}  // namespace skein
