"""Finds MPI libraries, and knows how each one compiles and launches at its best."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import sandbox

Environment = dict[str, str]

CC = os.environ.get("CC", "cc")


@dataclass(frozen=True)
class Library:
    name: str
    compiler: list[str]
    launcher: Path
    is_peer: bool = True
    link_flags: list[str] = field(default_factory=list)
    environment: Environment = field(default_factory=dict)
    when_fitting: Environment = field(default_factory=dict)
    when_crowded: Environment = field(default_factory=dict)
    when_threads_crowd: Environment | None = None  # The ranks fit, but not their threads. Default: as when crowded.
    over_tcp: Environment = field(default_factory=dict)
    when_spawning: Environment = field(default_factory=dict)

    def settings(self, ranks: int, threads: int) -> Environment:
        cores = len(os.sched_getaffinity(0))
        if ranks * threads <= cores:
            return self.environment | self.when_fitting
        if ranks <= cores and self.when_threads_crowd is not None:
            return self.environment | self.when_threads_crowd
        return self.environment | self.when_crowded


def open_mpi(version: str, mpicc: Path, mpirun: Path) -> Library:
    # Version 5 otherwise spends a second of each job on probing networks.
    transports = {} if int(version.split(".")[0]) < 5 else {"OMPI_MCA_btl": "self,sm"}
    return Library(
        f"Open MPI {version}", [str(mpicc)], mpirun,
        environment={"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"} | transports,
        when_crowded={
            "OMPI_MCA_mpi_yield_when_idle": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "OMPI_MCA_hwloc_base_binding_policy": "none",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
            "PRTE_MCA_hwloc_default_binding_policy": "none",
        },
        when_spawning={
            "OMPI_MCA_btl": "self,tcp," + ("sm" if transports else "vader"),
            "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        },
        when_threads_crowd={"OMPI_MCA_mpi_yield_when_idle": "1"},
        over_tcp={"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"})


def mpich(version: str, mpicc: Path, mpirun: Path) -> Library:
    return Library(
        f"MPICH {version}", [str(mpicc)], mpirun, when_fitting={"HYDRA_BINDING": "core"},
        when_spawning={"MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp"} if int(version.split(".")[0]) >= 5 else {},
        over_tcp={"MPIR_CVAR_NOLOCAL": "1", "UCX_TLS": "self,tcp", "FI_PROVIDER": "tcp"})


def intel_mpi(version: str, mpicc: Path, mpirun: Path) -> Library:
    prefix = mpirun.parent.parent
    library = Library(
        f"Intel MPI {version}", [str(mpicc)], mpirun,
        environment={"I_MPI_ROOT": str(prefix), "I_MPI_FABRICS": "shm"},
        when_crowded={"I_MPI_PIN": "0", "I_MPI_SPIN_COUNT": "1", "I_MPI_THREAD_YIELD": "2"},
        when_spawning={"I_MPI_FABRICS": "shm:ofi", "FI_PROVIDER": "tcp", "I_MPI_SPAWN": "on"},
        over_tcp={"I_MPI_FABRICS": "ofi", "FI_PROVIDER": "tcp", "I_MPI_COLL_INTRANODE": "pt2pt"})
    if mpicc.exists():
        return library
    # The runtime alone has no header, but it keeps MPICH's binary interface.
    shown = sandbox.run([str(on_path("mpicc.mpich")), "-show"], {}).output
    includes = [word for word in shlex.split(shown) if word.startswith("-I")]
    return replace(library, compiler=[CC, *includes], link_flags=[str(prefix / "lib/libmpi.so.12")])


VERSION_PATTERNS = {
    r"\((?:Open MPI|OpenRTE)\) (\S+)": open_mpi,
    r"Intel.* Version (\S+)": intel_mpi,
    r"HYDRA build details:\s+Version:\s+(\S+)": mpich,
}


def on_path(program: str) -> Path:
    found = shutil.which(program)
    if found is None:
        raise SystemExit(f"{program} is not on PATH")
    return Path(found)


def identify(mpicc: Path, mpirun: Path) -> Library:
    # Intel's mpirun is a script that looks for the real launcher on PATH.
    path = {"PATH": f"{mpirun.parent}:{os.environ['PATH']}"}
    banner = sandbox.run([str(mpirun), "--version"], path).output
    for pattern, describe in VERSION_PATTERNS.items():
        if match := re.search(pattern, banner):
            library = describe(match[1], mpicc, mpirun)
            return replace(library, environment=library.environment | path)
    raise SystemExit(f"{mpirun} is not from Open MPI, MPICH or Intel MPI:\n{banner}")


def peer_at(prefix: Path) -> Library:
    library = identify(prefix / "bin/mpicc", prefix / "bin/mpirun")
    return replace(library, link_flags=[*library.link_flags, f"-Wl,-rpath,{prefix / 'lib'}"])


def peers(prefixes: list[Path]) -> list[Library]:
    """Debian's libraries, where they are installed, and those under the prefixes."""
    debian = [abi for abi in ("openmpi", "mpich") if shutil.which(f"mpicc.{abi}")]
    found = [identify(on_path(f"mpicc.{abi}"), on_path(f"mpirun.{abi}")) for abi in debian]
    return with_distinct_names(found + [peer_at(prefix) for prefix in prefixes])


def skeins(prefixes: list[Path], abi: str | None) -> list[Library]:
    """Builds of Skein, which get no tuning. With `abi`, they run programs compiled for that Debian library."""
    found = []
    for prefix in prefixes:
        if not (prefix / "bin/mpirun").exists():
            raise SystemExit(f"{prefix} has no bin/mpirun: build Skein, or give --skein PREFIX or --no-skein")
        mpicc = on_path(f"mpicc.{abi}") if abi else prefix / "bin/mpicc"
        name = f"Skein ({abi} ABI)" if abi else "Skein"
        found.append(Library(name, [str(mpicc)], prefix / "bin/mpirun", is_peer=False,
                             over_tcp={"SKEIN_TRANSPORT": "ofi", "SKEIN_PROVIDER": "tcp"}))
    return with_distinct_names(found)


def with_distinct_names(libraries: list[Library]) -> list[Library]:
    """Numbers the second and later libraries of one name."""
    named = []
    for at, library in enumerate(libraries):
        earlier = sum(other.name == library.name for other in libraries[:at])
        named.append(replace(library, name=f"{library.name} #{earlier + 1}") if earlier else library)
    return named
