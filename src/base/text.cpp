// The one copy of fmt's implementation. A fixed separator keeps C++ locales, and their start-up cost, out of it.
#define FMT_HEADER_ONLY 1
#define FMT_STATIC_THOUSANDS_SEPARATOR ','
#include "base/text.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstdlib>

#include "base/posix.h"

namespace skein {

std::string vtext(fmt::string_view format, fmt::format_args args) {
  return fmt::vformat(format, args);
}

std::vector<std::string> split(std::string_view whole, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : whole) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string_view trimmed(std::string_view words) {
  words.remove_prefix(std::min(words.size(), words.find_first_not_of(" \t\r\n")));
  return words.substr(0, words.find_last_not_of(" \t\r\n") + 1);
}

std::optional<std::string> read_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string contents;
  std::array<char, 4096> block;
  ssize_t size = -1;
  while (file && (size = ::read(file.get(), block.data(), block.size())) > 0) {
    contents.append(block.data(), size);
  }
  return size == 0 ? std::optional(std::move(contents)) : std::nullopt;
}

std::optional<int> to_integer(std::string_view digits) {
  int value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

}  // namespace skein
