#include <csignal>

#include "three_hosts.h"

namespace skein::launcher {
namespace {

using Ssh = ThreeHosts;

TEST_F(Ssh, UnevenRanksFormOneJobOnTheNetworkThatAllShare) {
  EXPECT_EQ(sorted(output_of("mpirun -H a,b:3,c:2 $RANK cards where")),
            "0 a 0 10.7.0.1,1 b 1 10.7.0.2,2 b 1 10.7.0.2,3 b 1 10.7.0.2,4 c 2 10.7.0.3,5 c 2 10.7.0.3,");
  EXPECT_EQ(sorted(output_of("mpirun -H b,a $RANK where")), "0 b 0 10.8.0.2,1 a 1 10.8.0.1,");
  EXPECT_EQ(sorted(output_of("mpirun -H b,c $RANK where")), "0 b 0 10.7.0.2,1 c 1 10.7.0.3,");
}

TEST_F(Ssh, AnOptionChoosesAnotherNetwork) {
  for (const char* option :
       {"-iface eth1", "--mca btl_tcp_if_include 10.9.0.0/16", "--mca btl_tcp_if_exclude pair0,eth0"}) {
    EXPECT_EQ(sorted(output_of(text("mpirun {} -H a,b $RANK where", option))), "0 a 0 10.9.0.1,1 b 1 10.9.0.2,");
  }
  const Outcome outcome = run("mpirun -iface pair0 -H a,c $API");
  EXPECT_NE(outcome.status, 0);
  EXPECT_NE(outcome.err.find("rank 1 on c: MPI_Init"), std::string::npos) << outcome.err;
  EXPECT_NE(outcome.err.find("SKEIN_INTERFACE is \"pair0\", which matches no"), std::string::npos) << outcome.err;
}

TEST_F(Ssh, TheCInterfaceWorksAcrossHosts) {
  output_of("mpirun -H a,b:2,c $API");
}

TEST_F(Ssh, WordsArriveIntactFromAnyInstallation) {
  write("show", R"(printf '<%s>' "$PWD" "$WORD" "$@")");
  const std::string word = "a 'b' \"c\" $HOME `id` \\ ; \n*";
  write("word", word);
  EXPECT_EQ(output_of("top=\"$PWD/it's \\$a dir!\"; mkdir -p \"$top/bin\"; cp $(command -v mpirun) \"$top/bin\"\n"
                      "ln -s " BUILD_FOLDER "/lib \"$top\"; export WORD=$(cat word); cd \"$top\"\n"
                      "bin/mpirun -H b sh ../show \"$WORD\" ''"),
            text("<{0}/it's $a dir!><{1}><{1}><>", folder().string(), word));
}

TEST_F(Ssh, RanksHaveTheUsersFileMaskAndLimits) {
  EXPECT_EQ(output_of("umask 027; ulimit -Ss 4321; mpirun -H b sh -c 'umask; ulimit -Ss'"), "0027\n4321\n");
}

TEST_F(Ssh, StreamsAndSignalsPassThroughEveryLevelOfTheTree) {
  output_of(
      "head -c 3000000 /dev/urandom >input; export SKEIN_FAN_OUT=1\n"
      "mpirun --stdin 1 -H b,c sh -c 'test $PMI_RANK = 0 || tee /dev/stderr' <input >out 2>err\n"
      "cmp input out; cmp input err");
  const pid_t mpirun = start("SKEIN_FAN_OUT=1 exec mpirun -H b,c $RANK signals");
  await_lines(2);
  ::kill(mpirun, SIGINT);
  await_lines(4);
  ::kill(mpirun, SIGTERM);
  const Outcome outcome = finish();
  EXPECT_EQ(sorted(outcome.out), "rank 0 got 15,rank 0 got 2,rank 1 got 15,rank 1 got 2,ready,ready,");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Ssh, ASlowReaderHoldsUpARemoteRank) {
  EXPECT_EQ(output_of("mpirun -H b sh -c 'head -c 30000000 /dev/zero; touch done' | { sleep 1.5; ls; wc -c; }"),
            "30000000\n");
}

TEST_F(Ssh, RanksSpawnOntoOtherHosts) {
  EXPECT_EQ(sorted(output_of("mpirun -H b $RANK spawn=1,$RANK,where spawn=2,$RANK,cards,where,parent,host:c:2")),
            "0 b 0 ,0 c 0 ,1 c 0 ,<the port>,<the port>,the program ended,the program ended,");
  EXPECT_TRUE(output_of("$RANK spawn=1,true,host:nowhere").starts_with("cannot start Skein on nowhere: "));
}

}  // namespace
}  // namespace skein::launcher
