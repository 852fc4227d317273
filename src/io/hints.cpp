#include "io/hints.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace skein::io {
namespace {

constexpr std::array<std::string_view, 3> choices = {"automatic", "enable", "disable"};
constexpr std::array<const char*, 2> buffering_keys = {"romio_cb_read", "romio_cb_write"};
constexpr std::pair<const char*, int Hints::*> numbers[] = {{"cb_buffer_size", &Hints::buffer_size},
                                                            {"cb_nodes", &Hints::aggregators},
                                                            {"striping_unit", &Hints::striping_unit}};

}  // namespace

void Hints::take(const attr::Info& info) {
  const std::string wanted = info.get("collective_buffering").value_or("");
  for (std::size_t way = 0; way < buffering.size(); ++way) {
    const auto* choice = std::find(choices.begin(), choices.end(), info.get(buffering_keys[way]).value_or(""));
    if (choice != choices.end() && (choice != choices.begin() || wanted != "false")) {
      buffering[way] = static_cast<Buffering>(choice - choices.begin());
    } else if (wanted == "true" || wanted == "false") {
      buffering[way] = wanted == "true" ? automatic : disable;
    }
  }
  for (const auto& [key, member] : numbers) {
    if (const int value = to_integer(info.get(key).value_or("")).value_or(0); value > 0) {
      this->*member = value;
    }
  }
  locking = info.get("romio_ds_write") != "disable";
  const std::string octal = info.get("file_perm").value_or("");
  std::from_chars(octal.data(), octal.data() + octal.size(), permissions, 8);
}

attr::Info::Pairs Hints::describe() const {
  attr::Info::Pairs pairs = {{"collective_buffering", buffering == std::array{disable, disable} ? "false" : "true"},
                             {"romio_ds_write", locking ? "automatic" : "disable"}};
  for (std::size_t way = 0; way < buffering.size(); ++way) {
    pairs.emplace_back(buffering_keys[way], choices[buffering[way]]);
  }
  for (const auto& [key, member] : numbers) {
    if (this->*member != 0) {
      pairs.emplace_back(key, text("{}", this->*member));
    }
  }
  return pairs;
}

}  // namespace skein::io
