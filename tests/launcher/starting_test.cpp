#include <sched.h>

#include <algorithm>

#include "base/text.h"
#include "sandbox.h"

namespace skein::launcher {
namespace {

using Starting = Sandbox;

TEST_F(Starting, ManyMoreRanksThanCoresShareMemory) {
  const Outcome outcome = run("ulimit -Sn 64; mpirun -n 256 $RANK barrier hello");
  std::string expected;
  for (int rank = 0; rank < 256; ++rank) {
    expected += text("{} of 256\n", rank);
  }
  EXPECT_EQ(sorted(outcome.out), sorted(expected));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Starting, RanksKeepTheUsersLimitsAndSignalMask) {
  const std::string show = "sh -c 'ulimit -Sn; exec grep SigBlk /proc/self/status'";
  EXPECT_EQ(run("ulimit -Sn 64; mpirun -n 1 " + show).out, run("ulimit -Sn 64; " + show).out);
}

TEST_F(Starting, UsableCpusAreThoseOfTheMask) {
  const std::string on_one_cpu = text("taskset -c {} ", ::sched_getcpu());
  EXPECT_EQ(run(on_one_cpu + "mpirun $RANK hello cpus").out, "0 of 1\n1 roomy\n");
  EXPECT_EQ(run(on_one_cpu + "mpirun -n 2 $RANK cpus").out, "1 crowded\n1 crowded\n");
  EXPECT_EQ(run(on_one_cpu + "mpirun -n 2 grep -h Cpus_allowed_list /proc/self/status | uniq | wc -l").out, "1\n");
}

TEST_F(Starting, RanksAreBoundWhereTheReportSays) {
  const Outcome outcome =
      run("mpirun -n 2 --report-bindings sh -c 'echo $PMI_RANK $(grep Cpus_allowed_list /proc/self/status | cut -f2)'");
  std::string reported;
  for (const std::string& line : lines_of(outcome.err)) {
    reported += text("{} {}\n", line[5], line.substr(line.rfind(' ') + 1));
  }
  EXPECT_EQ(lines_of(reported).size(), 2);
  EXPECT_EQ(sorted(outcome.out), sorted(reported));
}

TEST_F(Starting, NeedsNoNetworkAndNoDevShm) {
  if (run("unshare -rnm true").status != 0) {
    GTEST_SKIP() << "namespaces are not permitted here";
  }
  const Outcome outcome =
      run("unshare -rnm sh -c 'mount -t tmpfs -o ro none /dev/shm && mpirun -H $(uname -n):2 $RANK barrier hello "
          "\"0:system=cat /proc/net/tcp /proc/net/udp | grep -v local_address >sockets; true\" barrier'");
  EXPECT_EQ(sorted(outcome.out), "0 of 2,1 of 2,") << outcome.err;
  EXPECT_EQ(read("sockets"), "");
}

TEST_F(Starting, OutputGoesThroughPipesWhereThereAreNoTerminals) {
  if (run("unshare -rm true").status != 0) {
    GTEST_SKIP() << "namespaces are not permitted here";
  }
  const Outcome outcome = run(
      "unshare -rm sh -c 'mount -t tmpfs none /dev/pts && mpirun -n 2 sh -c \"test -p /dev/stdout && $RANK hello\"'");
  EXPECT_EQ(sorted(outcome.out), "0 of 2,1 of 2,") << outcome.err;
}

TEST_F(Starting, AProgramWithNoLauncherIsAJobOfOne) {
  EXPECT_EQ(run("$RANK barrier hello").out, "0 of 1\n");
  EXPECT_EQ(run("SLURM_JOB_ID=7 SLURM_NTASKS=8 SLURM_PROCID=0 $RANK hello").out, "0 of 1\n");
  EXPECT_EQ(run("SLURM_STEP_NUM_TASKS=1 $RANK hello").out, "0 of 1\n");
}

TEST_F(Starting, AnotherLauncherIsRefusedUnlessOursIsNearer) {
  for (const std::string variable : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "PMIX_RANK"}) {
    expect_refusal(variable + "=4 $RANK hello", variable);
    EXPECT_EQ(sorted(run(variable + "=4 mpirun -n 2 $RANK hello").out), "0 of 2,1 of 2,");
  }
}

TEST_F(Starting, AProgramThatCannotRunGetsOneLineAndTheShellsStatus) {
  write("data", "plain text");
  expect_refusal("mpirun -n 4 ./absent", "\"./absent\": No such file", 127);
  expect_refusal("mpirun -n 1 echo early : -n 4 absent", "\"absent\": No such file", 127);
  expect_refusal("mpirun -n 4 ./data", "Permission denied", 126);
  expect_refusal("mpirun -n 4 /", "Is a directory", 126);
  expect_refusal("chmod +x data; mpirun -n 1 sleep 600 : -n 4 ./data", "Exec format error", 126);
}

TEST_F(Starting, AProgramInTheCurrentFolderNeedsNoPath) {
  EXPECT_EQ(run("ln -s $RANK here; mpirun -n 1 here hello; mpirun -n 1 -wdir / ./here hello").out, "0 of 1\n0 of 1\n");
}

TEST_F(Starting, AnMpiProgramThatARankStartsIsAJobOfItsOwn) {
  const Outcome outcome = run("mpirun -n 2 $RANK fork 'system=$RANK barrier hello' barrier leave 'system=$RANK hello'");
  EXPECT_EQ(outcome.out, "0 of 1\n0 of 1\n0 of 1\n0 of 1\n");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Starting, ARankCanRunMpirun) {
  const Outcome outcome = run("mpirun -n 2 $RANK '1:system=mpirun -n 3 $RANK barrier hello' barrier");
  EXPECT_EQ(sorted(outcome.out), "0 of 3,1 of 3,2 of 3,");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Starting, JoiningChangesNoVariable) {
  const Outcome outcome =
      run("mpirun -n 1 sh -c 'sh -c env | sort >before; $RANK \"system=env | sort >after\"'; diff before after");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_NE(read("after").find("PMI_RANK=0"), std::string::npos);
}

TEST_F(Starting, AScriptCanRunOneProgramAfterAnother) {
  const Outcome outcome = run("mpirun -n 3 sh -c 'for i in 1 2 3 4; do $RANK id barrier barrier; done'");
  const std::vector<std::string> ids = lines_of(outcome.out);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  ASSERT_EQ(ids.size(), 12);
  for (const std::string& id : ids) {
    EXPECT_EQ(std::ranges::count(ids, id), 3);
  }
}

TEST_F(Starting, RanksGetEachOthersCardsInEveryRound) {
  EXPECT_EQ(sorted(output_of("$RANK cards hello; mpirun -n 2 sh -c '$RANK cards && $RANK cards hello'")),
            "0 of 1,0 of 2,1 of 2,");
}

TEST_F(Starting, RanksKnowTheNumaNodeAndCacheThatTheyAreBoundWithin) {
  const std::string mpirun = "HWLOC_SYNTHETIC='package:2 [numa] l3:2 core:2 pu:1' mpirun ";
  EXPECT_EQ(sorted(output_of(mpirun + "-n 4 $RANK place")), "0: 0 0 0,1: 0 0 1,2: 0 1 2,3: 0 1 3,");
  EXPECT_EQ(sorted(output_of(mpirun + "-n 2 $RANK place")), "0: 0 0 -1,1: 0 1 -1,");
  EXPECT_EQ(output_of(mpirun + "-n 1 $RANK place"), "0: 0 -1 -1\n");
}

class Tool : public Sandbox {
 protected:
  void expect_ranks_join_through(const std::string& tool, const std::string& arguments) {
    if (run("command -v " + tool).status != 0) {
      GTEST_SKIP() << tool << " is not installed";
    }
    const Outcome outcome =
        run(text("ASAN_OPTIONS=detect_leaks=0 mpirun -n 2 {} {} $RANK barrier hello | grep ' of 2'", tool, arguments));
    EXPECT_EQ(sorted(outcome.out), "0 of 2,1 of 2,") << outcome.err;
  }
};

TEST_F(Tool, PythonClosesDescriptors) {
  expect_ranks_join_through("python3", "-c 'import subprocess, sys; subprocess.run(sys.argv[1:], close_fds=True)'");
}

TEST_F(Tool, Gdb) {
  expect_ranks_join_through("gdb", "-q -batch -ex run --args");
}

#ifndef __SANITIZE_ADDRESS__
TEST_F(Tool, Valgrind) {
  expect_ranks_join_through("valgrind", "-q");
}
#endif

TEST_F(Starting, AWrongRankOrAStaleLauncherIsAnError) {
  EXPECT_NE(run("mpirun -n 1 env SKEIN_RANK=5 $RANK").err.find("refused rank 5"), std::string::npos);
  expect_refusal("env $(mpirun -n 1 env | grep -E '^SKEIN_(RANK|LAUNCHER)') $RANK", "cannot reach the mpirun");
}

TEST_F(Starting, AnotherUserCannotJoin) {
  const std::string as_nobody = "setpriv --reuid=65534 ";
  if (run("chmod 755 .; cp $RANK rank; " + as_nobody + "./rank").status != 0) {
    GTEST_SKIP() << "changing user is not permitted here";
  }
  const Outcome outcome = run("mpirun -n 1 " + as_nobody + "./rank hello");
  EXPECT_EQ(outcome.out, "");
  EXPECT_NE(outcome.err.find("belongs to another user"), std::string::npos) << outcome.err;
}

}  // namespace
}  // namespace skein::launcher
