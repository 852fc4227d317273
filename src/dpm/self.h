#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "boot/job.h"
#include "comm/construct.h"
#include "dpm/jobs.h"
#include "dpm/names.h"
#include "dpm/port.h"

namespace skein::dpm {

/// All that a process keeps for dealing with other jobs. It opens nothing until the program asks.
class Self {
 public:
  Self(boot::Job& own_job, engine::Engine& own_engine)
      : job(own_job), engine(own_engine), jobs(own_job.id(), own_job.size()), names(own_engine.settings()) {}

  std::string open_port();
  // These throw unless this process has opened the port.
  std::shared_ptr<Port> port(const std::string& name);
  void close_port(const std::string& name);

  /// A way to talk over `socket`, which it keeps.
  comm::Swap talk_over(Descriptor socket);
  /// An IP address at which other nodes have reached this one. Empty if there is none yet.
  std::string interface();

  /// Closes the ports, withdraws the names, and takes leave of the jobs that are still connected.
  void finalize();

  boot::Job& job;
  engine::Engine& engine;
  Jobs jobs;
  Names names;

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Port>> ports_;
  std::string interface_;
};

}  // namespace skein::dpm
