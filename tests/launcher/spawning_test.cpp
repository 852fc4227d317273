#include <csignal>

#include "base/text.h"
#include "sandbox.h"

namespace skein::launcher {
namespace {

using Spawning = Sandbox;

/// With a launcher, and without.
constexpr const char* parents[] = {"mpirun -n 1 $RANK", "$RANK"};

TEST_F(Spawning, ChildrenFormAJobThatKnowsItsParentsPort) {
  for (const std::string parent : parents) {
    EXPECT_EQ(sorted(output_of(parent + " parent spawn=2,$RANK,barrier,cards,hello,parent | cat")),
              "0 of 2,1 of 2,<>,<the port>,<the port>,the program ended,");
    EXPECT_EQ(output_of(parent + " spawn=1,printenv | { grep -c 'the port' || true; }"), "0\n");
  }
}

TEST_F(Spawning, ChildrenStartWhereAndHowTheCallerSays) {
  write("show", "#!/bin/sh\necho $PWD $A $B $PMI_RANK $(ls /proc/self/fd) >>$TOP/shown");
  output_of("chmod +x show; mkdir bin sub; mv show bin");
  for (const std::string parent : {"mpirun -n 2 env A=a $RANK 1:", "A=a 7<&0 $RANK 0:"}) {
    output_of("export TOP=$PWD; rm -f shown; " + parent + "spawn=1,show,path:bin,wdir:sub,env:B=b");
    EXPECT_TRUE(read("shown").starts_with(folder().string() + "/sub a b 0 0 1 2 3")) << read("shown");
    EXPECT_EQ(read("shown").find(" 7", folder().string().size()), std::string::npos);
  }
}

TEST_F(Spawning, AJobThatCannotStartTellsOnlyItsCallerWhy) {
  const std::pair<const char*, const char*> cases[] = {
      {"2,./absent", "cannot run \"./absent\": No such file"},
      {"1,true,wdir:absent", "directory \"absent\""},
      {"1,true,host:a/b", "not a host name"},
      {"1,true,file:absent", "cannot read \"absent\""},
      {"0,true", "at least one rank"},
      {"2000000000,true", "ulimit"},
      {"2,true", "ended without calling MPI_Init"},
      {"2,false", "exited with status 1"},
  };
  for (const std::string parent : parents) {
    for (const auto& [request, cause] : cases) {
      const Outcome outcome = run(parent + " spawn=" + request);
      EXPECT_EQ(outcome.status, 0) << request;
      EXPECT_EQ(outcome.err, "");
      EXPECT_EQ(lines_of(outcome.out).size(), 1) << outcome.out;
      EXPECT_NE(outcome.out.find(cause), std::string::npos) << outcome.out;
    }
  }
}

TEST_F(Spawning, EachJobOutlivesTheOthersFailureAndMpirunWaitsForBoth) {
  const Outcome child_fails = run("mpirun -n 1 $RANK spawn=1,$RANK,exit=5 hello");
  EXPECT_EQ(child_fails.status, 5);
  EXPECT_EQ(child_fails.err, "skein: spawned" + about(0, "exited with status 5").substr(6));
  EXPECT_TRUE(child_fails.out.ends_with("0 of 1\n"));
  const Outcome parent_fails =
      run("mpirun -n 2 $RANK 0:launch=1,$RANK,'system=touch up; sleep 1.3,hello' "
          "'0:system=until test -e up; do sleep 0.01; done' 0:exit=3 hang");
  EXPECT_EQ(parent_fails.status, 3);
  EXPECT_EQ(parent_fails.out, "0 of 1\n");
}

TEST_F(Spawning, ChildrensOutputIsLabelledAndSavedUnderTheirOwnNumber) {
  const std::string line = output_of("mpirun -n 1 -l --output-filename saved -wdir / $RANK launch=1,echo,word");
  const std::string job = line.substr(1, line.find(',') - 1);
  EXPECT_EQ(line, text("[{},0] word\n", job));
  EXPECT_EQ(read(text("saved/{}/rank.0/stdout", job)), "word\n");
}

TEST_F(Spawning, SignalsReachChildren) {
  const pid_t mpirun = start("exec mpirun -n 1 $RANK launch=1,$RANK,signals");
  await_lines(1);
  ::kill(mpirun, SIGUSR1);
  await_lines(2);
  ::kill(mpirun, SIGTERM);
  EXPECT_EQ(finish().out, "ready\nrank 0 got 10\nrank 0 got 15\n");
}

TEST_F(Spawning, NoChildOutlivesAKilledMpirunOrTheTimeLimit) {
  write("middle", "#!/bin/sh\nexec $RANK launch=2,$RANK,ignore=15,pid,hang pid hang");
  const pid_t mpirun = start("chmod +x middle; exec mpirun -n 1 $RANK launch=1,./middle hang");
  const std::vector<std::string> pids = await_lines(3);
  ::kill(mpirun, SIGKILL);
  expect_gone(pids);
  finish();
  const Outcome outcome = run("mpirun -n 1 --timeout 1 $RANK launch=1,$RANK,ignore=15,pid,hang");
  EXPECT_EQ(outcome.status, 110);
  expect_gone(lines_of(outcome.out));
}

TEST_F(Spawning, ChildrenHaveTheLaunchersCpusAndCountItsRanks) {
  const std::string mask = "grep,Cpus_allowed_list,/proc/self/status";
  const std::string cpus = lines_of(output_of("nproc"))[0];
  EXPECT_EQ(output_of("mpirun -n 1 --bind-to hwthread $RANK spawn=1," + mask + " | grep Cpus"),
            output_of("grep Cpus_allowed_list /proc/self/status"));
  EXPECT_EQ(output_of(text("mpirun -n {} $RANK 0:spawn=1,$RANK,cpus barrier | grep -c crowded", cpus)), "1\n");
}

TEST_F(Spawning, CyclesLeaveNoDescriptorOrProcess) {
  write("count", "sleep 0.3; echo $(ls /proc/$1/fd | wc -l) $(cat /proc/$1/task/*/children | wc -w)");
  const std::vector<std::string> counts =
      lines_of(output_of("c='system=sh count $(cut -d\" \" -f4 /proc/$PPID/stat); sh count $PPID'\n"
                         "mpirun -n 1 $RANK \"$c\" cycles=50 \"$c\""));
  ASSERT_EQ(counts.size(), 4);
  EXPECT_EQ(counts[0], counts[2]);
  EXPECT_EQ(counts[1], counts[3]);
}

}  // namespace
}  // namespace skein::launcher
