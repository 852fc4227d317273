# Jobs across the three hosts that the script `hosts` makes, with real sshd and Slurm.

set(SANDBOX_WRAPPER ${CMAKE_CURRENT_SOURCE_DIR}/hosts)
sandbox_tests(cluster Ssh Faults Slurm Joining)
add_dependencies(cluster_tests launcher_rank api_standard programs_joiner)
