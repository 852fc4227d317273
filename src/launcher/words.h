#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace skein::launcher {

using Words = std::vector<std::string>;

/// Splits at blanks outside quotes, up to a `#`. Nothing is expanded.
Words words_of(std::string_view line);

/// Gives `take` the words of each line that has some. An error gains the name of the file and the number of the line.
void for_each_line(const std::string& path, const std::function<void(const Words&)>& take);

/// The whole number in `digits`, or an error that calls it `what`.
int number(std::string_view digits, std::string_view what, int least = 1);

/// A null-terminated array for `exec` or `getopt`, which points into `words`.
std::vector<char*> pointers_to(const Words& words);

}  // namespace skein::launcher
