#include <chrono>
#include <csignal>

#include "three_hosts.h"

namespace skein::launcher {
namespace {

class Faults : public ThreeHosts {
 protected:
  /// Starts a job whose ranks wait, and returns the process of the daemon on c.
  pid_t start_waiting(const std::string& settings) {
    mpirun_ = start(settings + " exec mpirun -H a,b,c sh -c 'echo $PPID >$(hostname); exec $RANK cards pid hang'");
    ranks_ = await_lines(3);
    return std::stoi(read("c"));
  }

  pid_t mpirun_ = 0;
  std::vector<std::string> ranks_;
};

TEST_F(Faults, AHostThatCannotTakePartIsNamedWithTheCause) {
  expect_refusal("mpirun -H a,b,nowhere echo started", "on nowhere: ssh: Could not resolve hostname");
  expect_refusal("mpirun -H a,b,nobody@c echo started", "on nobody@c: nobody@c: Permission denied");
  expect_refusal("mpirun --prefix /absent -H a,b echo started", "/absent/bin/mpirun: No such file");
  output_of("mkdir -p only/sub; cp /bin/echo only; on c mount -t tmpfs none only");
  expect_refusal("mpirun -H a,b,c only/echo started", "on c: cannot run \"only/echo\": No such file", 127);
  expect_refusal("cd only/sub; mpirun -H a,b,c echo started", "on c: cannot run in the directory");
  EXPECT_EQ(output_of("cd only/sub; mpirun -wdir / -H c pwd; cd ../..; on c umount only"), "/\n");
}

TEST_F(Faults, AFirewallIsNamedAndARangeOfPortsGetsThrough) {
  output_of(
      "nft 'add table inet wall; add chain inet wall in { type filter hook input priority 0; };"
      "add rule inet wall in tcp flags == syn tcp dport != 50000-50009 reject with tcp reset'");
  expect_refusal("mpirun -H a,b echo started", "on b: cannot reach the job's first node at 172.17.0.1, ");
  write("site", "SKEIN_PORTS=50000-50009\n");
  const Outcome outcome =
      run("SKEIN_SETTINGS_FILE=$PWD/site mpirun -H a:2,b $API --gtest_filter='Collectives.Floating*'");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  output_of("nft delete table inet wall");
}

TEST_F(Faults, HostsThatShareNoNetworkAreNamed) {
  output_of(
      "nft 'add table inet wall; add chain inet wall in { type filter hook input priority 0; };"
      "add rule inet wall in tcp flags == syn ip saddr { 10.7.0.2, 10.9.0.2 } reject with tcp reset'");
  expect_refusal("mpirun -H a,b,c echo started", "c reaches this node on no network that b can use too");
  output_of("nft delete table inet wall");
}

TEST_F(Faults, ARemoteShellThatNeverEndsIsGivenUp) {
  write("shell", "#!/bin/sh\nssh \"$@\"; exec sleep 600");
  const Outcome outcome = run("chmod +x shell; SKEIN_LINK_TIMEOUT=1 mpirun -launcher-exec ./shell -H b echo done");
  EXPECT_EQ(outcome.out, "done\n");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.err.find("the remote shell on b has not answered"), std::string::npos) << outcome.err;
}

TEST_F(Faults, ADeadDaemonEndsTheJob) {
  for (const char* settings : {"", "SKEIN_FAN_OUT=1"}) {
    start_waiting(settings);
    const auto began = std::chrono::steady_clock::now();
    ::kill(std::stoi(read("b")), SIGKILL);
    const Outcome outcome = finish();
    EXPECT_LT(std::chrono::steady_clock::now() - began, std::chrono::seconds(2));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.err, "mpirun: lost the daemon on b, and its ranks with it\n");
    expect_gone(ranks_);
  }
}

TEST_F(Faults, NothingOutlivesAKilledMpirun) {
  start_waiting("SKEIN_FAN_OUT=1");
  ::kill(mpirun_, SIGKILL);
  finish();
  expect_gone(ranks_);
}

TEST_F(Faults, ASuspendedNodeIsNotDeadButASilentOneIs) {
  const pid_t daemon = start_waiting("SKEIN_LINK_TIMEOUT=4");
  ::kill(daemon, SIGSTOP);
  ::sleep(6);
  ::kill(daemon, SIGCONT);
  EXPECT_EQ(read(".err"), "");
  // The ranks use this network, though b has a better one to a.
  ASSERT_EQ(std::system("on b ip link set eth0 down"), 0);
  const Outcome outcome = finish();
  expect_gone(ranks_);
  ASSERT_EQ(std::system("on b ip link set eth0 up; ip neighbour flush all"), 0);
  EXPECT_EQ(outcome.status, 1);
  const std::vector<std::string> lines = lines_of(outcome.err);
  ASSERT_EQ(lines.size(), 2) << outcome.err;
  EXPECT_TRUE(lines[0].starts_with("mpirun: warning: b has not answered for")) << lines[0];
  EXPECT_TRUE(lines[1].ends_with("so the job ends (SKEIN_LINK_TIMEOUT)")) << lines[1];
}

}  // namespace
}  // namespace skein::launcher
