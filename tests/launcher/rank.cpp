// Joins a job, and takes the steps that its arguments name. "2:exit=3" is a step for rank 2 alone.

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "base/text.h"
#include "boot/host.h"
#include "boot/job.h"

namespace {

using skein::boot::Job;

/// Counts arrivals in shared memory, so it works only if that started as zeros and is the same for all.
void barrier(const Job& job) {
  static int passed = 0;
  const skein::Mapping memory = job.map_shared(4096 * (job.rank() + 1));
  auto& arrivals = *reinterpret_cast<std::atomic<int>*>(memory.data());
  const int goal = ++passed * job.size();
  if (arrivals++ >= goal) {
    job.abort(99, "the shared memory has been used before");
  }
  while (arrivals < goal) {
    ::usleep(500);
  }
}

/// Every rank gets every card, which also shows that all have the same id and secret.
void check_cards(Job& job) {
  const auto card_of = [&](int rank) {
    return std::to_string(job.id() ^ job.secret()) + std::string(200, '\0') + std::to_string(rank);
  };
  job.publish(card_of(job.rank()));
  for (int rank = 0; rank < job.size(); ++rank) {
    if (job.lookup(rank) != card_of(rank)) {
      job.abort(97, "a card is wrong");
    }
  }
}

/// Says which signals arrive, until SIGTERM does.
void report_signals(const Job& job) {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGHUP}) {
    ::sigaddset(&signals, signal);
  }
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::printf("ready\n");
  for (int signal = 0; signal != SIGTERM && ::sigwait(&signals, &signal) == 0;) {
    std::printf("rank %d got %d\n", job.rank(), signal);
  }
}

/// `request` is "RANKS,PROGRAM,STEP...", where "key:value" sets a field instead of adding an argument.
skein::Descriptor spawn(const Job& job, const std::string& request) {
  const std::vector<std::string> words = skein::split(request, ',');
  skein::boot::Spawn::Program program{std::stoi(words[0])};
  const std::map<std::string, std::string*> fields = {
      {"wdir", &program.directory}, {"host", &program.hosts}, {"file", &program.host_file}, {"path", &program.path}};
  for (const std::string& word : std::span(words).subspan(1)) {
    const std::string key = word.substr(0, word.find(':'));
    if (fields.contains(key)) {
      *fields.at(key) = word.substr(key.size() + 1);
    } else if (key == "env") {
      program.environment.push_back(word.substr(4));
    } else {
      program.command.push_back(word);
    }
  }
  return job.spawn({{program}, "the port"});
}

std::string outcome_of(const skein::Descriptor& spawned) {
  std::string line;
  for (char letter = 0; ::read(spawned.get(), &letter, 1) == 1;) {
    line += letter;
  }
  return line;
}

void take_step(Job& job, const std::string& step, const std::string& value) {
  const int number = std::atoi(value.c_str());
  if (step == "hello") {
    std::printf("%d of %d\n", job.rank(), job.size());
  } else if (step == "id") {
    std::printf("%llu\n", static_cast<unsigned long long>(job.id()));
  } else if (step == "cpus") {
    std::printf("%d %s\n", job.cpus(), job.crowded() ? "crowded" : "roomy");
  } else if (step == "program") {
    std::printf("%d: %d of size %d, %s\n", job.rank(), job.program(), job.program_size(), job.command().back().c_str());
  } else if (step == "place") {
    const skein::Place place = job.places()[job.rank()];
    std::printf("%d: %d %d %d\n", job.rank(), place.node, place.numa, place.cache);
  } else if (step == "where") {
    std::printf("%d %s %d %s\n", job.rank(), skein::boot::host_name().c_str(), job.places()[job.rank()].node,
                job.interface().c_str());
  } else if (step == "cards") {
    check_cards(job);
  } else if (step == "spawn") {
    std::printf("%s", outcome_of(spawn(job, value)).c_str());
  } else if (step == "launch") {
    spawn(job, value);
  } else if (step == "cycles") {
    for (int cycle = 0; cycle < number; ++cycle) {
      outcome_of(spawn(job, "1," + job.command()[0]));
    }
  } else if (step == "parent") {
    std::printf("<%s>\n", job.parent_port().c_str());
  } else if (step == "pid") {
    std::printf("%d\n", ::getpid());
  } else if (step == "print") {
    std::printf("%s", value.c_str());
  } else if (step == "lines") {
    for (int line = 0; line < number; ++line) {
      const std::string filler(line % 500 == 0 ? 9000 : line % 90, 'a' + job.rank());
      std::fprintf(line % 7 == 0 && job.rank() % 2 == 1 ? stderr : stdout, "%d %d %s.\n", job.rank(), line,
                   filler.c_str());
    }
  } else if (step == "barrier") {
    barrier(job);
  } else if (step == "signals") {
    report_signals(job);
  } else if (step == "ignore") {
    ::signal(number, SIG_IGN);
  } else if (step == "system" && std::system(value.c_str()) != 0) {
    job.abort(98, "the command failed");
  } else if (step == "fork" && ::fork() == 0) {
    ::_exit(0);
  } else if (step == "leave") {
    job.leave();
  } else if (step == "resume") {
    job.resume();
  } else if (step == "exit") {
    ::_exit(number);
  } else if (step == "raise") {
    ::raise(number);
  } else if (step == "abort") {
    job.abort(number, "gave up");
  } else if (step == "hang") {
    ::pause();
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    Job job = Job::join();
    for (int i = 1; i < argc; ++i) {
      char* step = nullptr;
      const long rank = std::strtol(argv[i], &step, 10);
      if (step == argv[i] || rank == job.rank()) {
        const std::string words = step == argv[i] ? step : step + 1;
        take_step(job, words.substr(0, words.find('=')), words.substr(words.find('=') + 1));
      }
    }
    job.leave();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
