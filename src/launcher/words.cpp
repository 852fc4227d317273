#include "launcher/words.h"

#include <cctype>
#include <climits>

#include "base/error.h"

namespace skein::launcher {

Words words_of(std::string_view line) {
  Words words;
  bool in_word = false;
  for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
    if (std::isspace(static_cast<unsigned char>(line[at])) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) {
      words.emplace_back();
      in_word = true;
    }
    if (line[at] == '"' || line[at] == '\'') {
      const std::size_t end = line.find(line[at], at + 1);
      if (end == std::string_view::npos) {
        fail(Errc::arg, "the quote {} is not closed", line[at]);
      }
      words.back() += line.substr(at + 1, end - at - 1);
      at = end;
    } else {
      words.back() += line[at];
    }
  }
  return words;
}

void for_each_line(const std::string& path, const std::function<void(const Words&)>& take) {
  const std::string failure = text("cannot read {:?}", path);
  const std::optional<std::string> contents = read_file(path);
  if (!contents) {
    fail_system(failure);
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  int line_number = 0;
  for (const std::string& line : split(*contents, '\n')) {
    ++line_number;
    try {
      if (line.find('\0') != std::string::npos || line.find_first_not_of('\r', line.find('\r')) != std::string::npos) {
        fail(Errc::arg, "this is not UTF-8 text with LF or CRLF line ends");
      }
      const Words words = words_of(line.substr(line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
      if (!words.empty()) {
        take(words);
      }
    } catch (const Error& error) {
      fail(error.code(), "{}:{}: {}", path, line_number, error.what());
    }
  }
}

int number(std::string_view digits, std::string_view what, int least) {
  const std::optional<int> value = to_integer(digits);
  if (!value || *value < least) {
    fail(Errc::arg, "{} is {:?}, but must be a whole number from {} to {}", what, digits, least, INT_MAX);
  }
  return *value;
}

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace skein::launcher
