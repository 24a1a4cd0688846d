# SPDX-License-Identifier: GPL-2.0
"""The workloads, whose code is in workloads.c, and how much of each is done."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

OPERATIONS = Path("/usr/share/dbench/client.txt")
# The list begins by filling its directory.
WARM_UP = 1000
CROWD = 3000


@cache
def operations() -> list[bytes]:
    return OPERATIONS.read_bytes().splitlines(keepends=True)


@cache
def ranked_operations() -> list[int]:
    """Their numbers, by kind and then by the bytes that they move."""
    def rank(number: int) -> tuple[bytes, int]:
        kind, *fields = operations()[number].split()
        return kind, int(fields[3]) if kind in (b"ReadX", b"WriteX") else 0
    return sorted(range(len(operations())), key=rank)


@dataclass(frozen=True)
class Work:
    name: str
    program: str
    rounds: int
    # The least that a round consists of: syscalls, and other events of ltt's default set.
    calls: int = 0
    others: int = 0
    idle_threads: int = 0

    @property
    def uniform(self) -> bool:
        """Whether all rounds are alike, so that a slow tracer can be given fewer."""
        return self.program not in ("tbench", "dbench")

    def files(self, rounds: int) -> dict[str, bytes]:
        if self.uniform:
            return {}
        lines = operations()
        if self.program == "dbench":
            return {"warm-up": b"".join(lines[:WARM_UP]),
                    "batch": b"".join(lines[WARM_UP:WARM_UP + rounds])}
        # tbench's operations do not depend on each other, so it takes a sample of the whole,
        # in which each kind and size has its share.
        ranked = ranked_operations()
        sample = sorted(ranked[(2 * n + 1) * len(ranked) // (2 * rounds)] for n in range(rounds))
        batch = [lines[number] for number in sample]
        return {"warm-up": b"".join(batch[::10]), "batch": b"".join(batch)}


GETPPID = Work("getppid", "getppid", 100_000, calls=1)
OPEN = Work("open+close", "open", 10_000, calls=2, others=3)
FILES = Work("files", "files", 10_000, calls=2, others=3)
SECCOMP = Work("seccomp", "seccomp", 100_000, calls=1)
EXEC = Work("exec", "exec", 200, calls=4, others=6)
URING = Work("io_uring", "uring", 10_000, calls=1, others=1)
REDIS = Work("redis", "redis", 2000, calls=5, others=6)
READ = Work("read", "read", 50_000, calls=1, others=1)
SWITCH = Work("switch", "switch", 10_000, calls=1, others=1)
TBENCH = Work("tbench", "tbench", 1500, calls=6, others=12)
DBENCH = Work("dbench", "dbench", 2000, calls=3, others=2)
CROWDED = Work("tbench+idle", "tbench", 1500, calls=6, others=12, idle_threads=CROWD)
# For the cost of starting and stopping.
IDLE = Work("idle", "nothing", 1, idle_threads=CROWD)

WORKS = {work.name: work for work in (GETPPID, SECCOMP, OPEN, FILES, READ, SWITCH, EXEC, URING,
                                      REDIS, TBENCH, DBENCH, CROWDED, IDLE)}
# Beyond this, the list of operations runs out.
SCALE_MAX = 100


def no_work(idle_threads: int) -> Work:
    return Work("nothing", "nothing", 0, idle_threads=idle_threads)
