#pragma once

#include <string>

namespace skein::launcher {

/// The folder that holds bin, include and lib, found from the path of the running command.
std::string installation();

/// The `mpirun` in there.
inline std::string own_mpirun() {
  return installation() + "/bin/mpirun";
}

}  // namespace skein::launcher
