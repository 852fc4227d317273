#include "launcher/options.h"

#include <getopt.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace skein::launcher {
namespace {

constexpr const char* help = R"(Usage: mpirun [options] program [arguments] [: [options] program [arguments]]...

  mpirun -n 4 ./solver input.dat              four ranks
  mpirun ./solver                             a rank for each core
  mpirun -n 1 ./master : -n 8 ./worker        two programs in one job
  mpirun -H a:8,b:8 ./solver                  eight ranks on each of two machines
  mpirun --map-by numa:PE=4 ./hybrid          four cores for each rank, spread over the NUMA nodes
  mpirun -n 4 -l --timeout 60 ./test          each line marked with its rank, and a minute at most

For one program:
  -n, -np, -c N                 how many ranks
  -x NAME[=VALUE], -env NAME VALUE
                                set a variable; ranks inherit all the others
  -wdir FOLDER                  where to run
  -H, --host HOST[:N],...       hosts and their slots; others are reached by ssh

For the job:
  --app, -configfile FILE       read the programs from a file, one to a line
  --hostfile, -f FILE           read lines of HOST, HOST:N or HOST slots=N
  -N, -npernode, -ppn N         ranks on each node
  -launcher-exec COMMAND        reach other hosts with this instead of ssh
  -iface NAME                   use this network between hosts; by default, the best that all can reach
  -genv NAME VALUE              set a variable for every program
  --timeout SECONDS             end the job after that long; MPIEXEC_TIMEOUT does the same

Placement (LEVEL is hwthread, core, l1cache, l2cache, l3cache, numa, package or node):
  --map-by [ppr:N:]LEVEL[:PE=N] deal ranks to each LEVEL in turn, or N to each; PE gives a rank N cores
  --bind-to LEVEL|none          what a rank may run on; by default, an even share of the cores
  --rank-by LEVEL               number the ranks along the cores, or across a wider LEVEL
  --cpu-set LIST                use only these cores, as in 0-3,8
  --use-hwthread-cpus           count hardware threads as cores
  --report-bindings             draw where each rank runs

Input and output:
  -l, -prepend-rank             start each line with [rank]
  --tag-output                  start each line with [1,rank]<stream>:
  --timestamp-output            start each line with the time
  --output-filename FOLDER      also save the output, in FOLDER/1/rank.N/stdout and stderr
  --stdin RANK|none             who reads standard input; rank 0 by default

Options take one dash or two. --oversubscribe, --allow-run-as-root and --mca KEY VALUE are accepted and never needed.
The exit status is that of the first rank to fail.
)";

/// What an option acts on.
struct Use {
  Plan& plan;
  Program& program;
  std::string& program_file;
  std::string& rank_file;
  std::string name;
  Words values;
};

std::string assignment(const std::string& name, const std::string& value) {
  if (name.empty() || name.find('=') != std::string::npos) {
    fail(Errc::arg, "{:?} is not the name of a variable", name);
  }
  return name + '=' + value;
}

void export_variable(Use& use) {
  const std::string& word = use.values[0];
  const std::size_t sign = word.find('=');
  if (sign != std::string::npos) {
    use.program.environment.push_back(assignment(word.substr(0, sign), word.substr(sign + 1)));
  }
}

void choose_input(Use& use) {
  use.plan.input_rank.reset();
  if (use.values[0] != "none") {
    use.plan.input_rank = number(use.values[0], "the rank that reads standard input", 0);
  }
}

void append(std::vector<Host>& hosts, const std::vector<Host>& more) {
  hosts.insert(hosts.end(), more.begin(), more.end());
}

/// MPICH gives a host with no count one slot, where Open MPI gives it one for each core.
void read_mpich_hosts(Use& use) {
  const std::vector<Host> hosts = read_host_file(use.values[0]);
  append(use.plan.hosts, hosts.size() > 1 ? with_a_slot_each(hosts) : hosts);
}

/// Lines are as in "rank 0=host slot=1:0-2".
void read_rank_file(Plan& plan, const std::string& path) {
  std::map<int, Host> hosts;
  for_each_line(path, [&](const Words& words) {
    const Words seat = split(words.size() == 3 ? words[1] : "", '=');
    if (words[0] != "rank" || seat.size() != 2 || !words[2].starts_with("slot=")) {
      fail(Errc::arg, "a line is rank N=HOST slot=CORES, or slot=PACKAGE:CORES");
    }
    const int rank = number(seat[0], "the rank", 0);
    if (!hosts.emplace(rank, parse_host_list(seat[1])[0]).second) {
      fail(Errc::arg, "rank {} has a line already", rank);
    }
    plan.placement.pin(rank, words[2].substr(5));
  });
  if (hosts.empty() || hosts.rbegin()->first >= hosts.size()) {
    fail(Errc::arg, "{:?} must have a line for each rank, from 0", path);
  }
  plan.hosts.clear();
  for (const auto& [rank, host] : hosts) {
    plan.hosts.push_back(host);
  }
}

void map_by(Use& use) {
  constexpr std::string_view rank_file = "rankfile:file=";
  if (::strncasecmp(use.values[0].c_str(), rank_file.data(), rank_file.size()) == 0) {
    use.rank_file = use.values[0].substr(rank_file.size());
  } else {
    use.plan.placement.map_by(use.values[0]);
  }
}

/// Ranks inherit the setting, and so do the jobs that they spawn.
void set(const char* setting, const std::string& value) {
  ::setenv(setting, value.c_str(), 1);
}

void take_parameter(Use& use) {
  const std::string& key = use.values[0];
  const std::string& value = use.values[1];
  if (key == "plm_rsh_agent" || key == "plm_ssh_agent" || key == "orte_rsh_agent") {
    set("SKEIN_REMOTE_SHELL", split(value, ':')[0]);  // Others to fall back on may follow.
  } else if (key == "btl_tcp_if_include" || key == "btl_tcp_if_exclude") {
    set("SKEIN_INTERFACE", (key.ends_with("exclude") ? "^" : "") + value);
  } else if (key.ends_with("sh_no_tree_spawn") && value != "0" && value != "false") {
    set("SKEIN_FAN_OUT", "1000000");
  }
}

void choose_launcher(Use& use) {
  if ((use.values[0] == "ssh" || use.values[0] == "rsh") && variable("SKEIN_REMOTE_SHELL").empty()) {
    set("SKEIN_REMOTE_SHELL", use.values[0]);
  }
}

void ignore(Use& /*use*/) {}

struct Option {
  const char* names;
  int values;
  void (*apply)(Use&);
};

constexpr Option options[] = {
    {"n np c", 1, [](Use& u) { u.program.ranks = number(u.values[0], "the rank count"); }},
    {"N npernode ppn perhost", 1, [](Use& u) { u.plan.ranks_per_node = number(u.values[0], u.name); }},
    {"app configfile", 1, [](Use& u) { u.program_file = u.values[0]; }},
    {"H host", 1, [](Use& u) { append(u.program.hosts, parse_host_list(u.values[0])); }},
    {"hosts", 1, [](Use& u) { append(u.plan.hosts, parse_host_list(u.values[0])); }},
    {"hostfile machinefile default-hostfile", 1, [](Use& u) { append(u.plan.hosts, read_host_file(u.values[0])); }},
    {"f", 1, read_mpich_hosts},
    {"rankfile rf", 1, [](Use& u) { u.rank_file = u.values[0]; }},
    {"launcher-exec bootstrap-exec", 1, [](Use& u) { set("SKEIN_REMOTE_SHELL", u.values[0]); }},
    {"launcher bootstrap", 1, choose_launcher},
    {"iface", 1, [](Use& u) { set("SKEIN_INTERFACE", u.values[0]); }},
    {"prefix", 1, [](Use& u) { u.plan.prefix = u.values[0]; }},
    {"mca gmca prtemca pmixmca", 2, take_parameter},
    {"map-by", 1, map_by},
    {"bynode rr", 0, [](Use& u) { u.plan.placement.map_by("node"); }},
    {"npersocket", 1, [](Use& u) { u.plan.placement.map_by(text("ppr:{}:package", u.values[0])); }},
    {"rank-by", 1, [](Use& u) { u.plan.placement.rank_by(u.values[0]); }},
    {"bind-to", 1, [](Use& u) { u.plan.placement.bind_to(u.values[0]); }},
    {"cpu-set cpu-list", 1, [](Use& u) { u.plan.placement.cpu_set(u.values[0]); }},
    {"cpus-per-rank cpus-per-proc", 1, [](Use& u) { u.plan.placement.cpus_per_rank(number(u.values[0], u.name)); }},
    {"use-hwthread-cpus", 0, [](Use& u) { u.plan.placement.use_hwthread_cpus(); }},
    {"report-bindings display-map print-rank-map", 0, [](Use& u) { u.plan.report_bindings = true; }},
    {"x", 1, export_variable},
    {"env", 2, [](Use& u) { u.program.environment.push_back(assignment(u.values[0], u.values[1])); }},
    {"genv", 2, [](Use& u) { u.plan.environment.push_back(assignment(u.values[0], u.values[1])); }},
    {"wdir wd", 1, [](Use& u) { u.program.directory = u.values[0]; }},
    {"gwdir", 1, [](Use& u) { u.plan.directory = u.values[0]; }},
    {"l prepend-rank", 0, [](Use& u) { u.plan.output.tag = OutputStyle::Tag::rank; }},
    {"tag-output", 0, [](Use& u) { u.plan.output.tag = OutputStyle::Tag::rank_and_stream; }},
    {"timestamp-output", 0, [](Use& u) { u.plan.output.timestamps = true; }},
    {"output-filename", 1, [](Use& u) { u.plan.output.folder = u.values[0]; }},
    {"stdin", 1, choose_input},
    {"timeout", 1, [](Use& u) { u.plan.timeout_seconds = number(u.values[0], "the time limit in seconds", 0); }},
    {"h help", 0, [](Use& u) { u.plan.answer = help; }},
    {"V version", 0, [](Use& u) { u.plan.answer = "mpirun (Skein) " SKEIN_VERSION "\n"; }},
    // These ask for what is so anyway, or for fewer variables than ranks always get.
    {"oversubscribe allow-run-as-root byslot genvall envall genvnone envnone q quiet", 0, ignore},
    {"genvlist envlist", 1, ignore},
};

/// Levenshtein's distance.
int edits_between(std::string_view from, std::string_view to) {
  std::vector<int> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    int diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      diagonal =
          std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

class Parser {
 public:
  explicit Parser(Plan& plan) : plan_(plan) {
    for (const Option& known : options) {
      for (const std::string& name : split(known.names, ' ')) {
        names_.push_back(name);
        meanings_.push_back(&known);
      }
    }
    for (std::size_t i = 0; i < names_.size(); ++i) {
      table_.push_back({names_[i].c_str(), meanings_[i]->values > 0 ? required_argument : no_argument});
    }
    table_.emplace_back();
  }

  /// Adds the programs between the colons of `words`. Each starts as a copy of `defaults`.
  void add_programs(const Words& words, const Program& defaults, bool from_file) {
    for (auto first = words.begin(); plan_.answer.empty();) {
      const auto colon = std::find(first, words.end(), ":");
      add_program({first, colon}, defaults, from_file);
      if (colon == words.end()) {
        break;
      }
      first = colon + 1;
    }
  }

  std::string rank_file;  ///< It is read last, since it outranks any list of hosts.

 private:
  void add_program(Words words, Program program, bool from_file) {
    std::string file;
    words.insert(words.begin(), "mpirun");
    const std::vector<char*> argv = pointers_to(words);
    optind = 0;
    for (int at = 1, index = 0, outcome = 0; outcome != -1; at = optind) {
      outcome = ::getopt_long_only(words.size(), argv.data(), "+:", table_.data(), &index);
      if (outcome != -1) {
        Use use{plan_, program, file, rank_file, words[at].substr(0, words[at].find('='))};
        apply(use, outcome, words);
      }
    }
    program.command.assign(words.begin() + optind, words.end());
    if (!file.empty() && (from_file || !program.command.empty())) {
      fail(Errc::arg, "a file of programs is named on the command line only, and in place of a program");
    }
    if (!file.empty()) {
      for_each_line(file, [&](const Words& line) { add_programs(line, program, true); });
    } else if (!program.command.empty()) {
      plan_.programs.push_back(std::move(program));
    } else if (plan_.answer.empty() && !from_file) {
      fail(Errc::arg, "no program to run; try mpirun --help");
    }
  }

  void apply(Use& use, int outcome, const Words& words) const {
    // An abbreviation is refused, as it may well be an option of another launcher that means something else.
    const std::string name = use.name.substr(use.name.starts_with("--") ? 2 : 1);
    const auto distance = [&](const std::string& known) {
      return known.starts_with(name) && known != name ? 1 : edits_between(name, known);
    };
    const auto known = std::ranges::find(names_, name);
    if (known == names_.end()) {
      const std::string& nearest = *std::ranges::min_element(names_, {}, distance);
      fail(Errc::arg, "unknown option {:?}; did you mean {}{}?", use.name, nearest.size() > 2 ? "--" : "-", nearest);
    }
    const Option& meaning = *meanings_[known - names_.begin()];
    if (outcome == 0 && meaning.values > 0) {
      use.values.emplace_back(optarg);
    }
    if (outcome == 0 && meaning.values == 2) {
      const std::string first = use.values[0];
      if (const std::size_t sign = first.find('='); sign != std::string::npos) {
        use.values = {first.substr(0, sign), first.substr(sign + 1)};
      } else if (optind < words.size()) {
        use.values.push_back(words[optind++]);
      }
    }
    if (outcome != 0 || use.values.size() != meaning.values) {
      fail(Errc::arg, "{} takes {}", use.name, std::array{"no value", "a value", "a name and a value"}[meaning.values]);
    }
    meaning.apply(use);
  }

  Plan& plan_;
  Words names_;
  std::vector<const Option*> meanings_;
  std::vector<option> table_;
};

}  // namespace

Plan parse_arguments(const Words& arguments) {
  Plan plan;
  // MPICH takes -1 for no limit.
  if (const char* limit = std::getenv("MPIEXEC_TIMEOUT"); limit != nullptr && *limit != '\0') {
    plan.timeout_seconds = std::max(0, number(limit, "MPIEXEC_TIMEOUT", -1));
  }
  Parser parser(plan);
  parser.add_programs(arguments, {}, false);
  if (!parser.rank_file.empty()) {
    read_rank_file(plan, parser.rank_file);
    std::ranges::for_each(plan.programs, [](Program& program) { program.hosts.clear(); });
  }
  // Under another `mpirun`, the allocation is that one's to use.
  if (plan.hosts.empty() && plan.answer.empty() && variable(boot::address_variable).empty()) {
    plan.hosts = allocated_hosts();
  }
  if (plan.programs.empty() && plan.answer.empty()) {
    fail(Errc::arg, "the file of programs names none");
  }
  return plan;
}

}  // namespace skein::launcher
