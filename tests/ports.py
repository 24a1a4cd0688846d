# SPDX-License-Identifier: GPL-2.0
"""What the tests of events expect of each architecture's kernel."""

from collections import namedtuple

from harness import target

Port = namedtuple("Port", [
    "abi",              # the label of the native one
    "directory",        # under the kernel's arch/
    "kernel_text",      # where its code may be
    "sigpending",       # the number of that thread flag
    "getppid",          # and of that syscall
    "busy_rows",        # in /proc/interrupts: IPIs, and the timer if named
])
UPPER_HALF = range(1 << 63, 1 << 64)

port = {
    "x86_64": Port("x86_64", "x86", UPPER_HALF, 2, 110, ["LOC", "CAL", "RES"]),
    "arm64": Port("arm64", "arm64", UPPER_HALF, 0, 173, ["IPI0", "IPI1"]),
    "arm": Port("arm", "arm", range(0xbf000000, 1 << 32), 0, 64,
                ["IPI2", "IPI3"]),
    "riscv64": Port("riscv64", "riscv", UPPER_HALF, 2, 173, ["IPI0", "IPI1"]),
    # The kernel has an address space of its own.
    "s390x": Port("s390x", "s390", range(1, 1 << 64), 1, 64, ["CLK", "EXT"]),
    "ppc64le": Port("ppc64", "powerpc", UPPER_HALF, 1, 64, ["LOC"]),
}[target.arch]

# A workload's name for each ABI that the kernel runs programs of.
SUFFIXES = ["", "32"] if target.compat else [""]
