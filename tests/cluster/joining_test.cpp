#include "three_hosts.h"

namespace skein::launcher {
namespace {

class Joining : public ThreeHosts {
 protected:
  std::string printed_by(const std::string& script) {
    return sorted(
        output_of("export SKEIN_NAMES_DIR=$PWD; cp " BUILD_FOLDER "/tests/bin/programs_joiner joiner\n" + script));
  }
};

TEST_F(Joining, JobsOnOverlappingHostsMeetByName) {
  EXPECT_EQ(printed_by("mpirun -H a,b ./joiner server 1 & mpirun -H c,b:2 ./joiner client 0; wait $!"),
            "0 of 5,2 of 5,open,");
  EXPECT_EQ(printed_by("./joiner server 1 & on c ./joiner client 0; wait $!"), "0 of 2,1 of 2,open,");
}

TEST_F(Joining, RanksSpawnOntoAnotherHost) {
  EXPECT_EQ(printed_by("mpirun -H a,b ./joiner hints ./joiner host c"),
            "0/3 app 0 [two words],1/3 app 0 [two words],2/3 app 1 [],"
            "success: success success success,success: success success success,");
}

TEST_F(Joining, TheSurvivorOfAJobOnAnotherHostGetsAnError) {
  EXPECT_EQ(printed_by("mpirun -H c:2 ./joiner victim barrier 2>ignored & mpirun -H a,b ./joiner survivor barrier"),
            "error,error,");
}

}  // namespace
}  // namespace skein::launcher
