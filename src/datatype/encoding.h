#pragma once

#include <string>
#include <string_view>

#include "datatype/layout.h"

namespace skein {

/// A layout as bytes, from which another process of the same job can rebuild it. Shared nodes are written once.
std::string encode(const Layout& layout);
Layout decode(std::string_view bytes);

}  // namespace skein
