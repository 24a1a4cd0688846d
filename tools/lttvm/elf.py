# SPDX-License-Identifier: GPL-2.0
"""What an executable needs in order to run."""

import os
import struct
from dataclasses import dataclass

PT_INTERP = 3


@dataclass(frozen=True)
class Abi:
    machine: int                        # e_machine
    bits: int = 64
    order: str = "little"


@dataclass(frozen=True)
class Executable:
    abi: Abi
    interpreter: str | None             # the dynamic linker


def parse(data: bytes) -> Executable | None:
    """None unless this is an ELF file with all of its headers."""
    if not data.startswith(b"\x7fELF"):
        return None
    wide, big = data[4:5] == b"\2", data[5:6] == b"\2"
    order = ">" if big else "<"
    header = order + ("18xH12xQ14xHH" if wide else "18xH8xI10xHH")
    segment = order + ("I4xQ16xQ" if wide else "II8xI")
    interpreter = None
    try:
        machine, table, step, count = struct.unpack_from(header, data)
        for index in range(count):
            kind, start, size = struct.unpack_from(segment, data,
                                                   table + index * step)
            if kind == PT_INTERP:
                name = data[start:start + size].partition(b"\0")[0]
                interpreter = os.fsdecode(name)
    except (struct.error, OverflowError):
        return None
    return Executable(Abi(machine, 64 if wide else 32,
                          "big" if big else "little"), interpreter)
