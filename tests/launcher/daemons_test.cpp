#include <csignal>

#include "base/text.h"
#include "sandbox.h"

namespace skein::launcher {
namespace {

/// Any name is a host here: the remote shell only changes the host name, in a network that has nothing but loopback.
class Daemons : public Sandbox {
 protected:
  void SetUp() override {
    if (run("unshare -rnu ip link set lo up").status != 0) {
      GTEST_SKIP() << "namespaces are not permitted here";
    }
    write("shell",
          "#!/bin/sh\necho Welcome >&2; echo $1 $(uname -n) >>logins; cd /\n"
          "exec env -i $(env | grep SAN_OPTIONS=) unshare -u sh -c \"hostname $1; $2\"");
    write("mpirun",
          "#!/bin/sh\nexport SKEIN_REMOTE_SHELL=${SKEIN_REMOTE_SHELL:-$PWD/shell}\n"
          "exec unshare -rnu sh -c 'hostname a; ip link set lo up; exec mpirun \"$@\"' - \"$@\"");
    output_of("chmod +x shell mpirun");
  }

  /// The host of each rank.
  std::string hosts_of(const std::string& mpirun) {
    return output_of(mpirun + " sh -c 'echo $PMI_RANK $(uname -n)' | sort -n | cut -d' ' -f2 | tr -d '\\n'");
  }
};

TEST_F(Daemons, RanksFillTheSlotsOfEitherDialect) {
  write("counted", "b slots=2\na:1\nc:3\n");
  write("plain", "a\nb\n");
  write("ranks", "rank 1=a slot=0\nrank 0=c slot=0:0\nrank 2=c slot=0:*\n");
  const std::pair<const char*, const char*> cases[] = {
      {"--hostfile counted", "bbaccc"},
      {"-f counted -n 8", "bbacccbb"},
      {"-f counted --map-by node", "bacbcc"},
      {"-f counted -ppn 2", "bbaacc"},
      {"-f counted --map-by ppr:1:node", "bac"},
      {"-H b,c,b -n 4", "bcbb"},
      {"-f plain -n 3", "aba"},
      {"-hosts b:2,c -n 1 true : -n 2", "bc"},
      {"-H b true : -H c:2", "cc"},
      {"-f plain --rankfile ranks", "cac"},
  };
  for (const auto& [options, hosts] : cases) {
    EXPECT_EQ(hosts_of(text("./mpirun {}", options)), hosts) << options;
  }
  const int cores = std::stoi(output_of("mpirun echo | wc -l"));
  EXPECT_EQ(hosts_of("./mpirun --hostfile plain"), std::string(cores, 'a') + std::string(cores, 'b'));
}

TEST_F(Daemons, AnAllocationGivesTheHosts) {
  EXPECT_EQ(hosts_of("SLURM_JOB_NODELIST='n[08-10,7]x,a' SLURM_TASKS_PER_NODE='1(x3),2,1' ./mpirun"),
            "n08xn09xn10xn7xn7xa");
  EXPECT_EQ(hosts_of("printf 'b\\nb\\nc\\n' >nodes; PBS_NODEFILE=nodes ./mpirun"), "bbc");
  EXPECT_EQ(hosts_of("PBS_NODEFILE=nodes ./mpirun -H d"), "d");
}

TEST_F(Daemons, TheyStartAsATreeAndOnlyWhereThereAreRanks) {
  EXPECT_EQ(output_of("SKEIN_FAN_OUT=2 ./mpirun -H b,c,d,e,f,g,h -n 6 $RANK cards hello 2>&1 | wc -l"), "6\n");
  EXPECT_EQ(sorted(read("logins")), "b a,c b,d b,e a,f e,g e,");
}

TEST_F(Daemons, ScriptsFindTheirRankOnTheNodeAndMayRunSeveralPrograms) {
  EXPECT_EQ(sorted(output_of(
                "./mpirun -l -H b,a,b sh -c '$RANK cards && $RANK cards && echo $MPI_LOCALRANKID$MPI_LOCALNRANKS'")),
            "[0] 02,[1] 01,[2] 12,");
}

TEST_F(Daemons, OneCrowdedNodeMakesTheJobCrowded) {
  EXPECT_EQ(output_of("./mpirun -H a,b:$(($(nproc) + 1)) $RANK 0:cpus | cut -d' ' -f2"), "crowded\n");
}

TEST_F(Daemons, AFailureOnAnyNodeEndsTheJobWithOneMessage) {
  expect_refusal("./mpirun -H a,b,c $RANK 2:exit=3 hang", "skein: rank 2 on c: exited with status 3", 3);
  expect_refusal("./mpirun -H a,b,c $RANK cards abort=4", "gave up", 4);
  expect_refusal("./mpirun -H b,c $RANK cards leave 1:exit=5", "on c: exited with status 5 after MPI_Finalize", 5);
  expect_refusal("./mpirun -H b sh -c 'sleep 0.2; $RANK hang' : -H c true", "on c: exited without calling MPI_Init");
  expect_refusal("./mpirun -H b,c --timeout 1 $RANK hang", "time limit", 110);
}

TEST_F(Daemons, LinesOfDifferentNodesNeverMix) {
  output_of(
      "mpirun -n 4 $RANK lines=3000 2>&1 | sort >one\n"
      "SKEIN_FAN_OUT=1 ./mpirun -H a,b:2,c $RANK lines=3000 2>&1 | sort | cmp - one");
}

TEST_F(Daemons, ControlZStopsEveryNodeUntilItIsContinued) {
  const pid_t mpirun = start("exec ./mpirun -H b $RANK pid hang");
  const pid_t rank = std::stoi(await_lines(1)[0]);
  ::kill(mpirun, SIGTSTP);
  EXPECT_TRUE(eventually([&] { return state_of(rank) == 'T' && state_of(mpirun) == 'T'; }));
  ::kill(mpirun, SIGCONT);
  EXPECT_TRUE(eventually([&] { return state_of(rank) == 'S'; }));
}

TEST_F(Daemons, ASignalEndsAJobThatWaitsOnlyForItsReader) {
  const pid_t mpirun = start("mkfifo full; exec ./mpirun -H b sh -c 'head -c 450000 /dev/zero; echo $$ >pid' 1<>full");
  ASSERT_TRUE(eventually([&] { return !read("pid").empty(); }));
  expect_gone(lines_of(read("pid")));
  ::usleep(200'000);
  ::kill(mpirun, SIGTERM);
  EXPECT_EQ(finish().status, 143);
}

TEST_F(Daemons, ALoginThatHangsCanBeInterrupted) {
  write("stuck", "#!/bin/sh\necho $$; exec sleep 600");
  const pid_t mpirun = start("chmod +x stuck; exec ./mpirun -launcher-exec ./stuck -H a,b echo started");
  const std::vector<std::string> shell = await_lines(1);
  ::kill(mpirun, SIGINT);
  EXPECT_EQ(finish().status, 130);
  expect_gone(shell);
}

TEST_F(Daemons, AnotherVersionOrNoRemoteShellIsNamed) {
  write("old", "#!/bin/sh\nhead -c 32 | sed 's/^[0-9]/9/' | sh -c \"$2\"");
  expect_refusal("chmod +x old; ./mpirun --mca plm_rsh_agent ./old -H b true", "on b: this is Skein 0.");
  expect_refusal("./mpirun -launcher-exec absent -H b true", "on b: cannot run \"absent\"");
}

TEST_F(Daemons, CallersWithoutTheTokensDoNotDisturbTheStart) {
  write("late",
        "#!/bin/bash\nfor i in {1..300}; do exec {idle}<>/dev/tcp/127.0.0.1/50000; done\n"
        "head -c 100 /dev/urandom >/dev/tcp/127.0.0.1/50000; printf abc >&$idle; exec ./shell \"$@\"");
  EXPECT_EQ(output_of("chmod +x late; SKEIN_PORTS=50000-50000 ./mpirun -launcher-exec ./late -H b $RANK hello"),
            "0 of 1\n");
}

}  // namespace
}  // namespace skein::launcher
