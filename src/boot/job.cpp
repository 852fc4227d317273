#include "boot/job.h"

#include <sys/prctl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "boot/host.h"
#include "boot/managed.h"

namespace skein::boot {
namespace {

[[noreturn]] void abort_without_line(Manager* manager, int rank, int status, std::string_view reason) {
  std::fputs(text("skein: rank {} on {}: {}\n", rank, host_name(), reason).c_str(), stderr);
  std::fflush(stderr);
  if (manager != nullptr) {
    manager->abort(status);
  }
  ::_exit(status);
}

}  // namespace

Job::Job(int rank, std::int64_t round, Line line, const Descriptor& table, Descriptor shared)
    : rank_(rank), round_(round), line_(std::move(line)), table_(table), shared_(std::move(shared)) {
  // Ranks that wait by yielding need an even spread, which the kernel is slow to reach but keeps while loads are even.
  if (crowded()) {
    visit_cpu(std::ranges::count(places().first(rank), places()[rank].node, &Place::node));
  }
}

Job Job::alone() {
  const int cpus = usable_cpus();
  const Table::Contents contents{{random_id(), random_id(), cpus, 0, cpus}, {{1}}, {Place()}};
  return {0, 0, Line(), Table::write(contents), make_memory("skein")};
}

Job Job::under(Manager& manager) {
  try {
    auto [table, shared] = assemble_job(manager);
    Job job(manager.rank, 0, Line(), table, std::move(shared));
    job.manager_ = &manager;
    return job;
  } catch (const Error& error) {  // The other ranks wait for this one.
    abort_without_line(&manager, manager.rank, 1, error.what());
  }
}

Job Job::join() {
  const char* address = std::getenv(address_variable);
  if (address == nullptr) {
    Manager* manager = find_manager();
    return manager != nullptr ? under(*manager) : alone();
  }
  const char* rank_text = std::getenv(rank_variable);
  const std::optional<int> rank = to_integer(rank_text == nullptr ? "" : rank_text);
  if (!rank) {
    fail(Errc::other, "{} is set, but {} holds no rank", address_variable, rank_variable);
  }
  Line line = Line::call(address);
  line.send(Message::Kind::claim, *rank);
  std::optional<Message> answer = line.receive();
  if (!answer) {
    fail(Errc::other, "mpirun refused rank {}: it has no such rank, or is of another version of Skein", *rank);
  }
  if (answer->kind == Message::Kind::taken) {
    return alone();
  }
  if (answer->descriptors.size() != 2) {
    fail(Errc::other, "cannot receive the job's shared memory: too many open files");
  }
  Job job(*rank, answer->value, std::move(line), answer->descriptors[0], std::move(answer->descriptors[1]));
  job.launcher_ = address;
  return job;
}

void Job::publish(std::string_view card) {
  card_ = card;
  if (line_) {
    line_.send(Message::Kind::card, 0, card);
  } else if (manager_ != nullptr) {
    manager_->put("card", card);
    manager_->fence();
  }
}

// With a line for each question, threads need no lock and cannot hold each other up.
std::string Job::lookup(int rank) const {
  if (!line_) {
    return manager_ != nullptr ? manager_->get(rank, "card") : card_;
  }
  const Line line = Line::call(launcher_);
  line.send(Message::Kind::lookup, card_key(round_, rank));
  std::optional<Message> answer = line.receive();
  if (!answer) {
    fail(Errc::other, "mpirun has not told how to reach rank {}", rank);
  }
  return std::move(answer->text);
}

void Job::open_memory_to_job() const {
  if (line_ || manager_ != nullptr) {
    // It covers the launcher's descendants. Without Yama it fails harmlessly.
    ::prctl(PR_SET_PTRACER, line_ ? line_.peer() : ::getppid());
  }
}

void Job::leave() {
  if (line_) {
    line_.send(Message::Kind::leave);
  }
  set_active(false);
}

void Job::resume() {
  if (line_) {
    line_.send(Message::Kind::resume);
  }
  set_active(true);
}

void Job::abort(int code, std::string_view reason) const {
  // Only the low byte of a status reaches the shell, where a failure must not turn into success.
  const int status = code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;
  std::fflush(nullptr);
  if (!line_ || !line_.send(Message::Kind::abort, status, reason)) {
    abort_without_line(manager_, rank_, status, reason);
  }
  ::_exit(status);
}

}  // namespace skein::boot
