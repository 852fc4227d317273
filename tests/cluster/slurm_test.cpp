#include "three_hosts.h"

namespace skein::launcher {
namespace {

using Slurm = ThreeHosts;

/// Slurm fills the nodes, which have 2, 3 and 2 CPUs.
constexpr const char* whole_cluster =
    "0 a 0 10.7.0.1,1 a 0 10.7.0.1,2 b 1 10.7.0.2,3 b 1 10.7.0.2,4 b 1 10.7.0.2,5 c 2 10.7.0.3,6 c 2 10.7.0.3,";

TEST_F(Slurm, SrunStartsAJobThroughEitherInterface) {
  for (const std::string srun : {"srun --mpi=pmi2", "srun --mpi=pmix"}) {
    EXPECT_EQ(sorted(output_of(srun + " -n 7 $RANK cards where leave resume")), whole_cluster);
    EXPECT_EQ(sorted(output_of(srun + " -N 1 -n 2 $RANK barrier hello")), "0 of 2,1 of 2,");
    output_of(srun + " -N 3 -n 4 -m cyclic $API --gtest_filter='Collectives.Floating*'");
  }
}

TEST_F(Slurm, AFailureUnderSrunEndsTheJob) {
  for (const std::string srun : {"srun --mpi=pmi2", "srun --mpi=pmix"}) {
    const Outcome outcome = run(srun + " -N 2 -n 2 $RANK cards 1:abort=3 hang");
    EXPECT_NE(outcome.status, 0);
    EXPECT_NE(outcome.err.find("skein: rank 1 on b: gave up"), std::string::npos) << outcome.err;
    EXPECT_NE(run(srun + " -K -N 2 -n 2 $RANK cards 1:raise=9 hang").status, 0);
  }
}

TEST_F(Slurm, SrunWithNoInterfaceIsRefusedForSeveralTasks) {
  const Outcome outcome = run("srun --mpi=none -n 2 $RANK hello");
  EXPECT_EQ(outcome.out, "");
  EXPECT_NE(outcome.err.find("--mpi=pmix"), std::string::npos) << outcome.err;
  EXPECT_EQ(output_of("srun --mpi=none -n 1 $RANK hello"), "0 of 1\n");
}

TEST_F(Slurm, AProgramThatARankStartsUnderPmixIsAJobOfItsOwn) {
  EXPECT_EQ(output_of("srun --mpi=pmix -n 2 $RANK '0:system=$RANK hello' cards"), "0 of 1\n");
}

TEST_F(Slurm, MpirunFillsAnAllocationWithoutSsh) {
  write("job",
        "#!/bin/sh\nset -e; mpirun $RANK cards where >ranks; $RANK hello >alone\n"
        "SKEIN_FAN_OUT=1 mpirun --stdin 1 -H b,c sh -c 'test $PMI_RANK = 0 || tee /dev/stderr' <input >out 2>err");
  output_of(
      "head -c 300000 /dev/urandom >input; ln -s /bin/false ssh; chmod +x job\n"
      "PATH=$PWD:$PATH salloc -Q -n 7 ./job; cmp input out; cmp input err");
  EXPECT_EQ(sorted(read("ranks")), whole_cluster);
  EXPECT_EQ(read("alone"), "0 of 1\n");
}

TEST_F(Slurm, RanksSeeTheAllocationAndNotTheDaemonsStep) {
  EXPECT_EQ(sorted(output_of(
                "salloc -Q -n 7 mpirun -H b,c sh -c 'echo $SLURMD_NODENAME $SLURM_NTASKS $SLURM_NNODES$SLURM_PROCID'")),
            "b 7 3,c 7 3,");
}

TEST_F(Slurm, MpichsLauncherStartsAJobToo) {
  if (run("command -v mpiexec.hydra").status != 0) {
    GTEST_SKIP() << "MPICH is not installed";
  }
  EXPECT_EQ(sorted(output_of("mpiexec.hydra -hosts a:2,b:3,c:2 -n 7 $RANK cards where")), whole_cluster);
  EXPECT_EQ(sorted(output_of("mpiexec.hydra -n 3 $RANK barrier hello")), "0 of 3,1 of 3,2 of 3,");
  EXPECT_EQ(run("mpiexec.hydra -n 3 $RANK 1:abort=5 hang").status, 5);
}

}  // namespace
}  // namespace skein::launcher
