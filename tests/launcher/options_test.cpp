#include "base/text.h"
#include "boot/host.h"
#include "sandbox.h"

namespace skein::launcher {
namespace {

using Options = Sandbox;

TEST_F(Options, BothFamiliesCountRanks) {
  write("hosts", "localhost slots=3\n");
  for (const char* options :
       {"-n 3", "-np 3", "--np=3", "-c 3", "-N 3", "-npernode 3", "-ppn 3", "--map-by ppr:3:node",
        "-H localhost:2,127.0.0.1", "-hosts localhost:3", "--hostfile hosts", "-machinefile hosts", "-f hosts",
        "-host localhost -n 3",
        "--oversubscribe --allow-run-as-root --mca btl self,vader -launcher fork -genvall -iface lo -n 3"}) {
    EXPECT_EQ(sorted(run(text("mpiexec {} $RANK hello", options)).out), "0 of 3,1 of 3,2 of 3,") << options;
  }
}

TEST_F(Options, SeveralProgramsFormOneJob) {
  const std::string expected = "0: 0 of size 1, a b,1: 1 of size 2, -n,2: 1 of size 2, -n,";
  write("programs", "# Two programs\r\n-n 1 ./rank barrier program 'a b'\r\n\r\n-np 2 ./rank barrier program -n");
  EXPECT_EQ(sorted(run("mpirun -n 1 $RANK barrier program 'a b' : -n 2 $RANK barrier program -n").out), expected);
  EXPECT_EQ(sorted(run("ln -s $RANK rank; mpirun --app programs").out), expected);
  EXPECT_EQ(sorted(run("mpirun -configfile programs").out), expected);
}

TEST_F(Options, ArgumentsArriveAsTheyWereGiven) {
  EXPECT_EQ(run("mpirun -n 1 printf '<%s>' '' 'a  b' '$HOME' '{}' --help").out, "<><a  b><$HOME><{}><--help>");
}

TEST_F(Options, VariablesAreSetForOneProgramOrAll) {
  const Outcome outcome =
      run("show='echo $A,$B,$C,$D'; D=d mpirun -genv A a -genv B=b -x C=x=y -x D -n 1 sh -c \"$show\" : "
          "-env A 'p q' -n 1 sh -c \"$show\"");
  EXPECT_EQ(sorted(outcome.out), "a,b,x=y,d,p q,b,,d,");
}

TEST_F(Options, WrapperScriptsFindTheirRank) {
  const Outcome outcome =
      run("mpirun -n 2 sh -c 'echo $OMPI_COMM_WORLD_RANK$OMPI_COMM_WORLD_LOCAL_RANK$PMI_RANK$MPI_LOCALRANKID "
          "$OMPI_COMM_WORLD_SIZE$OMPI_COMM_WORLD_LOCAL_SIZE$PMI_SIZE$MPI_LOCALNRANKS'");
  EXPECT_EQ(sorted(outcome.out), "0000 2222,1111 2222,");
}

TEST_F(Options, EachProgramHasItsDirectory) {
  const Outcome outcome = run("mkdir sub; mpirun -n 1 -wdir sub printenv PWD : -n 1 -wdir / pwd");
  EXPECT_EQ(sorted(outcome.out), text("/,{}/sub,", folder().string()));
}

TEST_F(Options, ImpossibleRequestsAreRefusedInOneLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"-n 0", "rank count is \"0\""},
      {"-n -1", "rank count is \"-1\""},
      {"-n abc", "rank count is \"abc\""},
      {"-n 99999999999", "rank count is"},
      {"-n 2000000000", "ulimit"},
      {"--bind-to shelf", "unknown placement \"shelf\""},
      {"--map-by core:fast", "modifier \"fast\""},
      {"--map-by ppr:2", "lacks a count or a level"},
      {"--map-by ppr:2:node -n 3", "3 ranks do not fit"},
      {"--map-by node:PE=9000", "cannot have 9000 CPUs"},
      {"--cpu-set 9000", "CPU 9000"},
      {"-wdir absent", "\"absent\": No such file"},
      {"-wdir /dev/null", "Not a directory"},
      {"-n 2 --stdin 2", "rank 2"},
      {"--timeout soon", "\"soon\""},
      {"-H -oX", "not a host name"},
      {"-H localhost,", "not a host name"},
      {"--hostfile absent", "cannot read \"absent\""},
      {"--hostfle x", "did you mean --hostfile?"},
      {"--report", "did you mean --report-bindings?"},
      {"--tag-output=yes", "takes no value"},
      {"-x =1", "not the name of a variable"},
      {"-n 1 :", "no program"},
  };
  for (const auto& [options, cause] : cases) {
    expect_refusal(text("mpirun {} echo started", options), cause);
  }
  expect_refusal("mpirun", "no program");
  expect_refusal("mpirun -n", "-n takes a value");
  expect_refusal("mpirun -genv A", "a name and a value");
  expect_refusal("MPIEXEC_TIMEOUT=soon mpirun true", "MPIEXEC_TIMEOUT");
  expect_refusal("ulimit -n 100; mpirun -n 50 echo started", "ulimit -n");
  expect_refusal("ulimit -Su 5000; exec mpirun -n 5000 echo started", "ulimit -u");
  expect_refusal("echo --app loop >loop; mpirun --app loop", "loop:1: ");
}

TEST_F(Options, HelpStartsWithExamplesAndFitsTwoScreens) {
  const std::vector<std::string> help = lines_of(run("mpirun --help").out);
  ASSERT_GT(help.size(), 3);
  EXPECT_TRUE(help[2].starts_with("  mpirun -n 4"));
  EXPECT_LE(help.size(), 48);
  EXPECT_TRUE(run("mpiexec --version").out.starts_with("mpirun (Skein) "));
}

using HostFile = Sandbox;

TEST_F(HostFile, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& contents : std::vector<std::string>{
           "localhost:3", "localhost:3 ifhn=localhost", "localhost slots=3\r\n", "\xef\xbb\xbflocalhost:3\n",
           "\tLOCALHOST\tslots=3 max_slots=8 \n", "# Ours\n\nlocalhost:3 # Bob's\n\n", "localhost\nlocalhost\n::1\n",
           boot::host_name() + ":2\n127.0.0.1\n"}) {
    write("hosts", contents);
    EXPECT_EQ(sorted(run("mpirun -f hosts $RANK hello").out), "0 of 3,1 of 3,2 of 3,") << contents;
  }
}

TEST_F(HostFile, AnythingElseIsAnErrorWithItsLine) {
  for (const char* line : {"localhost 4", "localhost:0", "localhost:", "localhost slots=x", "localhost:2 slots=2",
                           "localhost,localhost", "slots=2", "localhost\rlocalhost", "'localhost"}) {
    write("hosts", text("localhost\n\n{}\n", line));
    expect_refusal("mpirun -f hosts echo started", "hosts:3: ");
  }
  write("hosts", "# Nothing\n");
  expect_refusal("mpirun -f hosts echo started", "names no host");
}

}  // namespace
}  // namespace skein::launcher
