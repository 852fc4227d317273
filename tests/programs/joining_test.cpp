#include "programs.h"

namespace skein::programs {
namespace {

/// Runs scripts in which `joiner` is the program of joiner.c, and published names stay in the sandbox.
class Joining : public Sandbox {
 protected:
  static std::string with_joiner(std::string_view script) {
    return text("export SKEIN_NAMES_DIR=\"$PWD\"; cp '{}/tests/bin/programs_joiner' joiner; {}", BUILD_FOLDER, script);
  }
  std::string printed_by(std::string_view script) { return sorted(output_of(with_joiner(script))); }
};

TEST_F(Joining, JobsWithAndWithoutALauncherMeetByName) {
  EXPECT_EQ(printed_by("mpirun -n 2 ./joiner server 1 & mpirun -n 3 ./joiner client 0; wait $!"),
            "0 of 5,2 of 5,open,");
  EXPECT_EQ(printed_by("./joiner server 1 & ./joiner client 0; wait $!"), "0 of 2,1 of 2,open,");
}

TEST_F(Joining, FurtherConnectsBringThreeJobsTogether) {
  EXPECT_EQ(printed_by(R"(
      mkfifo progress
      mpirun -n 2 ./joiner server 2 > progress &
      mpirun -n 2 ./joiner client 1 &
      { read first; read second; ./joiner client 0; cat; } < progress
      wait)"),
            "0 of 5,2 of 5,4 of 5,");
}

TEST_F(Joining, SpawnedJobsMeetThroughTheirParent) {
  EXPECT_EQ(printed_by("mpirun -n 2 ./joiner siblings parent"), "5 and 3,");
  EXPECT_EQ(printed_by("./joiner siblings parent | cat"), "4 and 2,");
}

TEST_F(Joining, JoinTurnsASocketIntoAnIntercommunicator) {
  EXPECT_EQ(printed_by("./joiner join"), "0 of 2,1 of 2,");
}

TEST_F(Joining, SpawnPassesArgumentsAndNumbersItsPrograms) {
  EXPECT_EQ(printed_by("mpirun -n 2 ./joiner hints ./joiner"),
            "0/3 app 0 [two words],1/3 app 0 [two words],2/3 app 1 [],"
            "success: success success success,success: success success success,");
}

TEST_F(Joining, SpawnFollowsItsHints) {
  EXPECT_EQ(
      printed_by("mkdir -p inner tools; cp joiner tools/tool; mpirun -n 1 ./joiner hints tool path \"$PWD/tools\" "
                 "wdir inner soft 9:1:-4,0 appnum 7 env GIFT=! host localhost arch any "
                 "mpi_initial_errhandler mpi_errors_return"),
      "0/2 app 7 [two words] inner! returns,1/2 app 1 [],success: success spawn success,");
}

TEST_F(Joining, SpawnThatCannotStartFailsOnEveryRankAndSaysWhy) {
  const std::pair<const char*, const char*> cases[] = {
      {"./missing", "missing"}, {"./joiner wdir nowhere", "nowhere"}, {"true", "MPI_Init"}};
  for (const auto& [details, cause] : cases) {
    const Outcome outcome = run(with_joiner(text("mpirun -n 2 ./joiner hints {}", details)));
    const std::vector<std::string> lines = lines_of(outcome.out);
    ASSERT_EQ(lines.size(), 2) << outcome.out << outcome.err;
    EXPECT_EQ(lines[0], lines[1]);
    EXPECT_TRUE(lines[0].starts_with("spawn: spawn spawn spawn: ") && lines[0].find(cause) != std::string::npos)
        << lines[0];
    EXPECT_EQ(outcome.status, 0) << details << outcome.err;
  }
}

TEST_F(Joining, SurvivorOfAConnectedJobGetsAnErrorAndGoesOn) {
  for (const char* call : {"receive", "send", "probe", "test", "barrier", "accept", "arrived", "disconnect"}) {
    EXPECT_EQ(printed_by(text("mpirun -n 2 ./joiner victim {0} 2> ignored & mpirun -n 2 ./joiner survivor {0}", call)),
              "error,error,")
        << call;
  }
}

TEST_F(Joining, SurvivorIsEndedWithTheCauseByDefault) {
  expect_refusal(with_joiner("mpirun -n 1 ./joiner victim fatal 2> ignored & mpirun -n 2 ./joiner survivor fatal"),
                 "MPI_Comm_disconnect: a process of a connected job has ended (MPI_ERR_PROC_ABORTED)", 58);
}

TEST_F(Joining, FailureAfterADisconnectHarmsNobody) {
  EXPECT_EQ(printed_by("mpirun -n 3 ./joiner victim after 2> ignored & mpirun -n 3 ./joiner survivor after"),
            "unharmed,unharmed,unharmed,");
}

TEST_F(Joining, ProcessThatHasLeftFailsOnlyTheWaitsThatNeedIt) {
  EXPECT_EQ(
      printed_by("for how in finalize free one-dies; do ./joiner departure $how 2> ignored | sed \"s/^/$how: /\" & "
                 "done; wait"),
      "finalize: success success success error,free: success success success error,one-dies: error error error error,");
}

TEST_F(Joining, PortOfAProcessThatDiesIsAnErrorThenAndLater) {
  EXPECT_EQ(
      printed_by("./joiner dead-port | { read port; for turn in 1 2; do mpirun -n 2 ./joiner dead-port $port; done; }"),
      "port,port,port,port,");
}

TEST_F(Joining, NamesAreTakenOnceAndGoWithTheirPublisher) {
  EXPECT_EQ(output_of(with_joiner("./joiner names lookup ../a - publish ../a p publish ../a q lookup ../a - "
                                  "unpublish ../a q unpublish ../a p unpublish ../a p lookup ../a - publish b p; "
                                  "ls -A skein-names-*")),
            "name success service p service success service name success ");
  EXPECT_EQ(output_of(with_joiner("./joiner names publish a p publish b q die; ls skein-names-* | wc -l; "
                                  "./joiner names lookup a -; ls -A skein-names-*; stat -c %a skein-names-*")),
            "success success 2\nname 700\n");
  EXPECT_EQ(output_of(with_joiner("chmod 777 skein-names-*; ./joiner names publish a p")), "service ");
}

TEST_F(Joining, SpawnAndDisconnectCyclesLeakNothing) {
  const std::string clean = "0 descriptors, 0 mappings, flat, no child,";
  EXPECT_EQ(printed_by(text("mpirun -n 1 ./joiner cycles {}", CYCLES)), clean);
  EXPECT_EQ(printed_by("./joiner cycles 30 | cat"), clean);
}

/// These need programs that are not sanitized.
using JoiningAsUsersDo = Joining;

TEST_F(JoiningAsUsersDo, TheExamplesMeet) {
  EXPECT_EQ(printed_by(text(R"(
      for name in server client; do mpicc '{}'/examples/$name.c -o $name; done
      ./server 2 | {{ read line; mpirun -n 4 ./client; ./client; cat; }})",
                            SOURCE_FOLDER)),
            "served a client of 1 ranks,served a client of 4 ranks,the server says 1,the server says 30,");
}

TEST_F(JoiningAsUsersDo, ProgramsOfDifferentAbisMeetAndSpawnOneAnother) {
  const Outcome built = run(text(R"(
      for mpi in mpich ompi-c; do cc '{}/tests/programs/joiner.c' $(pkg-config --cflags --libs $mpi) -o $mpi || exit 1; done)",
                                 SOURCE_FOLDER));
  if (built.status != 0) {
    GTEST_SKIP() << "MPICH or Open MPI is not installed";
  }
  EXPECT_EQ(printed_by("mpirun -n 2 ./mpich server 1 & mpirun -n 1 ./ompi-c client 0; wait $!"), "0 of 3,2 of 3,open,");
  EXPECT_EQ(printed_by("mpirun -n 1 ./ompi-c hints ./mpich"),
            "0/3 app 0 [two words],1/3 app 0 [two words],2/3 app 1 [],success: success success success,");
}

}  // namespace
}  // namespace skein::programs
