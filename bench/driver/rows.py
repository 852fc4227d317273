"""What is measured, and the targets."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    family: str
    program: str
    case: str
    size: int
    title: str
    target: float  # The least ratio to the best peer, or with `absolute` the most that the value may be.
    absolute: bool = False
    unit: str = "ns"
    ranks: int = 2
    threads: int = 1
    milliseconds: int = 30  # The time sampled in each round.

    @property
    def name(self) -> str:
        return f"{self.family}/{self.case}/{self.size}" + (f"@{self.ranks}" if self.ranks != 2 else "")


@dataclass(frozen=True)
class Family:
    rounds: int = 3
    in_mean: bool = True
    own_job: bool = False  # Each row needs a job that has done nothing else.


# The program that is timed from outside, and has no cases.
STARTUP = "startup"
# The family whose ranks talk through TCP on loopback, instead of shared memory.
TCP = "tcp"
# The family for which peers need their network, even on one machine.
DYNAMIC = "dynamic"

FAMILIES = {
    "p2p": Family(),
    "match": Family(rounds=2),
    "bulk": Family(),
    "datatype": Family(),
    "barrier": Family(rounds=2),
    "coll": Family(),
    "nonblocking": Family(rounds=2),
    "neighbor": Family(rounds=2),
    "comm": Family(rounds=2),
    "query": Family(rounds=2),
    "rma": Family(rounds=2),
    "file": Family(rounds=2),
    "threads": Family(rounds=2),
    "crowd": Family(),
    "dynamic": Family(rounds=1, in_mean=False, own_job=True),
    TCP: Family(),
    "startup": Family(rounds=2, in_mean=False, own_job=True),
    "footprint": Family(rounds=1, in_mean=False, own_job=True),
}


def rows(family: str, function: str, title: str, sizes: list[int], target: float, **options: Any) -> list[Row]:
    """One row for each size, which fills the braces in the title. `function` is PROGRAM.CASE."""
    program, case = function.split(".")
    return [Row(family, program, case, size, title.format(f"{size:,}"), target, **options) for size in sizes]


ROWS = [
    *rows("p2p", "p2p.pingpong", "Ping-pong, {} B, one way", [8, 100, 256], 1.2),
    *rows("p2p", "p2p.sendrecv", "Sendrecv, {} B", [8, 100], 1.3),
    *rows("p2p", "p2p.window", "Window of 64, {} B, each", [8, 20], 2.5),
    *rows("p2p", "p2p.window", "Window of 64, {} B, each", [256, 400], 2),
    *rows("match", "match.posted", "Among {} posted, each", [2048, 5000], 20, milliseconds=80),
    *rows("match", "match.unexpected", "Among {} unexpected, each", [2048, 5000], 20, milliseconds=80),
    *rows("bulk", "p2p.fresh", "Fresh ping-pong, {} B", [3000, 4096], 1.3),
    *rows("bulk", "p2p.fresh", "Fresh ping-pong, {} B", [24_000, 32_768], 1.1),
    *rows("bulk", "p2p.fresh", "Fresh ping-pong, {} B", [50_000, 200_000, 1 << 20], 1),
    *rows("bulk", "p2p.stream", "Fresh window of 8, {} B, each", [65_536, 600_000], 1),
    *rows("bulk", "p2p.exchange", "Fresh Sendrecv, {} B", [65_536, 600_000], 1),
    *rows("bulk", "p2p.fresh", "Fresh ping-pong, {} B", [3_000_000], 1.5, milliseconds=50),
    *rows("bulk", "p2p.pingpong", "Ping-pong, {} B", [4 << 20], 1.5, milliseconds=50),
    *rows("bulk", "p2p.fresh", "Fresh ping-pong, {} B", [24_000_000], 1.8, milliseconds=60),
    *rows("bulk", "p2p.pingpong", "Ping-pong, {} B", [32 << 20], 1.8, milliseconds=60),
    *rows("datatype", "datatype.vector", "Strided vector, {} B", [512, 1000], 1.5),
    *rows("datatype", "datatype.vector", "Strided vector, {} B", [65_536, 240_000], 2),
    *rows("datatype", "datatype.face_rows", "Face in rows, cube of {}", [90], 2),
    *rows("datatype", "datatype.face_points", "Face in points, cube of {}", [64, 90], 2),
    *rows("datatype", "datatype.structs", "{} indexed structs of 32 B", [1024, 5000], 3),
    *rows("barrier", "barrier.barrier", "Barrier", [1], 1.4),
    *rows("barrier", "barrier.barrier_init", "Persistent barrier", [1], 1.4),
    *rows("coll", "coll.allreduce", "Allreduce, {} B", [8, 40], 1.3),
    *rows("coll", "coll.bcast", "Bcast, {} B", [8, 100], 1.3),
    *rows("coll", "coll.alltoall", "Alltoall, {} B", [8, 100], 1.3),
    *rows("coll", "coll.allreduce", "Allreduce, {} B", [6000, 131_072, 3_000_000], 1.5),
    *rows("coll", "coll.allgather", "Allgather, {} B", [3000, 4096], 1.2),
    *rows("coll", "coll.bcast", "Bcast, {} B", [131_072, 600_000], 1),
    *rows("coll", "coll.alltoall", "Alltoall, {} B", [131_072, 600_000], 1),
    *rows("nonblocking", "nonblocking.iallreduce", "Iallreduce, {} B", [8, 40], 1.8),
    *rows("nonblocking", "nonblocking.allreduce_init", "Persistent allreduce, {} B", [8, 40], 1.5),
    *rows("neighbor", "neighbor.alltoall", "Neighbor_alltoall, {} B", [8, 800], 2),
    *rows("neighbor", "neighbor.allgather", "Neighbor_allgather, {} B", [100], 2),
    *rows("comm", "comm.dup", "Comm_dup and free", [1], 10),
    *rows("comm", "comm.cart_create", "Cart_create and free, {}-D", [2, 3], 8),
    *rows("comm", "comm.split", "Comm_split into {} and free", [1, 2], 4),
    *rows("query", "query.cart_get", "Cart_get, {}-D", [2, 3], 1),
    *rows("query", "query.get_attr", "Comm_get_attr among {}", [1, 5], 1),
    *rows("query", "query.group_excl", "Group_excl and free", [1], 1.5),
    *rows("rma", "rma.put_allocated", "Put and fence, allocated, {} B", [8], 2),
    *rows("rma", "rma.put_created", "Put and fence, created, {} B", [8], 2),
    *rows("rma", "rma.put_allocated", "Put and fence, allocated, {} B", [200_000], 1),
    *rows("rma", "rma.put_created", "Put and fence, created, {} B", [200_000], 1),
    *rows("rma", "rma.fetch_created", "Fetch_and_op and flush, created", [1], 1.5),
    *rows("rma", "rma.fetch_allocated", "Fetch_and_op and flush, allocated", [1], 3),
    *rows("rma", "rma.accumulate", "Lock, accumulate, unlock, {} B", [800, 24_000], 1),
    *rows("rma", "rma.allocate", "Win_allocate and free, {} B", [4096, 1_000_000], 2),
    *rows("file", "file.write_all", "File_write_all of 32 MB in blocks of {} B", [64, 300], 2, milliseconds=200),
    *rows("file", "file.write_all", "File_write_all of 32 MB in blocks of {} B", [100_000, 1 << 20], 1,
          milliseconds=200),
    *rows("threads", "threads.one_thread", "1 thread, {} B, each", [8, 20], 2),
    *rows("threads", "threads.three_threads", "3 threads, {} B, each", [8, 20], 2, threads=3, milliseconds=400),
    *rows("crowd", "barrier.barrier", "12 ranks: barrier", [1], 2, ranks=12, milliseconds=100),
    *rows("crowd", "coll.allreduce", "12 ranks: allreduce, {} B", [8, 40], 2, ranks=12, milliseconds=100),
    *rows("crowd", "coll.bcast", "12 ranks: bcast, {} B", [8, 100], 2, ranks=12, milliseconds=100),
    *rows("crowd", "coll.alltoall", "12 ranks: alltoall, {} B", [8, 100], 2, ranks=12, milliseconds=100),
    *rows("crowd", "coll.allreduce", "12 ranks: allreduce, {} B", [65_536, 200_000], 1.3, ranks=12, milliseconds=100),
    *rows("crowd", "p2p.sendrecv", "12 ranks: ring, {} B", [8, 1000], 1.5, ranks=12, milliseconds=100),
    *rows("crowd", "comm.split", "12 ranks: Comm_split into {} and free", [2, 3], 5, ranks=12, milliseconds=100),
    *rows("dynamic", "dynamic.spawn", "Spawn {} and disconnect", [1], 10, ranks=1, milliseconds=300),
    *rows("dynamic", "dynamic.connect", "Connect {} and disconnect", [1], 10, ranks=1, milliseconds=100),
    *rows("dynamic", "dynamic.spawn", "3 ranks: spawn {} and disconnect", [4], 10, ranks=3, milliseconds=300),
    *rows("dynamic", "dynamic.connect", "3 ranks: connect {} and disconnect", [4], 10, ranks=3, milliseconds=100),
    *rows(TCP, "p2p.pingpong", "TCP: ping-pong, {} B, one way", [8, 1000, 24_000], 1),
    *rows(TCP, "p2p.fresh", "TCP: fresh ping-pong, {} B", [100_000, 1 << 20, 12_000_000], 1, milliseconds=50),
    *rows(TCP, "p2p.stream", "TCP: fresh window of 8, {} B, each", [600_000], 1, milliseconds=50),
    *rows(TCP, "p2p.window", "TCP: window of 64, {} B, each", [8, 20], 10),
    *rows(TCP, "coll.allreduce", "TCP: allreduce, {} B", [8, 40], 1.2),
    *rows("startup", "startup.launch", "mpirun to exit, 2 ranks", [1], 10),
    *rows("startup", "startup.launch", "mpirun to exit, 12 ranks", [1], 20, ranks=12),
    *rows("startup", "startup.launch", "mpirun to exit, 48 ranks", [1], 20, ranks=48),
    *rows("footprint", "footprint.pss", "PSS of a rank, 2 ranks", [8], 2, unit="B"),
    *rows("footprint", "footprint.pss", "PSS of a rank, 16 ranks", [8], 2, unit="B", ranks=16),
    *rows("footprint", "footprint.idle", "CPU in a wait of {} ms", [3000], 2, absolute=True, unit="%"),
    *rows("footprint", "footprint.wake", "Waking after {} ms", [150], 100e3, absolute=True),
    *rows("footprint", "footprint.flood", "Receiver's peak in a flood of {} B", [1000], 256e6, absolute=True, unit="B"),
]


def select(filters: list[str]) -> list[Row]:
    """The rows whose names hold any filter as whole parts; a family's name stands for that family alone."""
    def matches(row: Row, text: str) -> bool:
        if text in FAMILIES:
            return row.family == text
        return any(f"/{text}/" in f"/{name}/" for name in (row.name, row.name.partition("@")[0]))

    for text in filters:
        if not any(matches(row, text) for row in ROWS):
            raise SystemExit(f"no row matches '{text}'; --list shows the names")
    return [row for row in ROWS if not filters or any(matches(row, text) for text in filters)]
