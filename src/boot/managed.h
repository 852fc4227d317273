#pragma once

#include <array>

#include "base/posix.h"
#include "boot/manager.h"

namespace skein::boot {

/// The manager of the job that another launcher started this process in, or null if it is alone. Throws if that
/// launcher started several processes and offers none, since each would run as a job of its own and nobody would
/// notice.
Manager* find_manager();

/// Does, with all the other ranks, what Skein's launcher would have done. Returns the job table and the shared memory.
std::array<Descriptor, 2> assemble_job(Manager& manager);

/// Says whether this process's exit would be a failure of the job.
void set_active(bool active);

}  // namespace skein::boot
