#include "boot/job.h"

#include <sys/prctl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "boot/host.h"

namespace skein::boot {
namespace {

/// Under another launcher, each process would otherwise run as a job of its own, and nobody would notice.
void refuse_other_launchers() {
  // A batch script has none of these: Slurm sets the last one only for the tasks of `srun`.
  for (const char* size_variable : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* size = std::getenv(size_variable)) {
      if (to_integer(size) != 1) {
        fail(Errc::other, "another launcher started this job ({} is {}); use Skein's mpirun", size_variable, size);
      }
      return;
    }
  }
  for (const char* variable : {"PMIX_RANK", "PMI_RANK", "PMI_ID"}) {
    if (std::getenv(variable) != nullptr) {
      fail(Errc::other, "another launcher started this job ({} is set); use Skein's mpirun", variable);
    }
  }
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

Job Job::join() {
  const char* address = std::getenv(address_variable);
  if (address == nullptr) {
    refuse_other_launchers();
    return alone();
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
  }
}

// With a line for each question, threads need no lock and cannot hold each other up.
std::string Job::lookup(int rank) const {
  if (!line_) {
    return card_;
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
  if (line_) {
    ::prctl(PR_SET_PTRACER, line_.peer());  // It covers the launcher's descendants. Without Yama it fails harmlessly.
  }
}

void Job::leave() {
  if (line_) {
    line_.send(Message::Kind::leave);
  }
}

void Job::resume() {
  if (line_) {
    line_.send(Message::Kind::resume);
  }
}

void Job::abort(int code, std::string_view reason) const {
  // Only the low byte of a status reaches the shell, where a failure must not turn into success.
  const int status = code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;
  std::fflush(nullptr);
  if (!line_ || !line_.send(Message::Kind::abort, status, reason)) {
    std::fputs(text("skein: rank {} on {}: {}\n", rank_, host_name(), reason).c_str(), stderr);
    std::fflush(stderr);
  }
  ::_exit(status);
}

}  // namespace skein::boot
