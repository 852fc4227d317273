#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skein {

std::string vtext(fmt::string_view format, fmt::format_args args);

/// `fmt::format`, with the formatter compiled once and linked in statically.
template <class... Args>
std::string text(fmt::format_string<const Args&...> format, const Args&... args) {
  return vtext(format, fmt::make_format_args(args...));
}

/// The parts of `whole` between separators, empty ones included.
std::vector<std::string> split(std::string_view whole, char separator);

/// Without the white space at its ends.
std::string_view trimmed(std::string_view words);

/// The value of a text that holds one decimal integer and nothing else.
std::optional<int> to_integer(std::string_view digits);

/// The value of an environment variable, which is empty if it is not set.
std::string variable(const char* name);

/// All of a file, or nothing, with the reason in `errno`.
std::optional<std::string> read_file(const std::string& path);

}  // namespace skein
