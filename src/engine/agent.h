#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace skein::engine {

class Engine;

/// A thread that makes progress while the program computes, for windows whose targets must not hold up their origins.
///
/// It looks in every few milliseconds, and takes over only if no other thread has made progress since, until one does.
/// Of what progress calls, it runs only the joins that are `for_agent`, and so none of the program's functions.
class Agent {
 public:
  explicit Agent(Engine& engine) : engine_(engine) {}
  ~Agent() { stop(); }

  /// It works while it has been engaged more often than dismissed. The first time makes the library `threaded`.
  void engage();
  void dismiss() { --clients_; }
  /// Ends the thread.
  void stop();

  /// Whether the caller is that thread.
  static bool is_caller() { return is_caller_; }

 private:
  void run();

  static inline thread_local bool is_caller_ = false;
  Engine& engine_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<int> clients_ = 0;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace skein::engine
