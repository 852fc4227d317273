# What the scripts share. Sourcing it moves to the top of the repository.

cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build pkgconf libfmt-dev libhwloc-dev libevent-dev libfabric-dev)
# The tests compile against the other MPIs' headers, and run programs that Debian built for them.
peer_packages=(libopenmpi-dev libmpich-dev netpipe-openmpi netpipe-mpich2)
# They also compile mpi.h with Clang, and start ranks through the tools after it.
test_packages=("${build_packages[@]}" "${peer_packages[@]}" libgtest-dev clang gdb valgrind python3 mount)
# Test hosts in namespaces, with ssh and Slurm between them.
test_packages+=(iproute2 nftables procps openssh-server munge slurmctld slurmd slurm-client libpmix2 libpmix-dev)
lint_packages=("${test_packages[@]}" clang-format clang-tidy flake8 mypy)

# require PACKAGE...
# Installs those of the Debian packages that are missing.
require() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. These packages, or their like, are needed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

# build PRESET [CMAKE_OPTION...]
build() {
  cmake --preset "$@"
  cmake --build --preset "$1" --parallel "$(nproc)"
}
