# SPDX-License-Identifier: GPL-2.0
"""What the tests of events expect of each architecture's kernel.

abi          the label of the native one
directory    under the kernel's arch/
kernel_text  where its code may be
sigpending   the number of that thread flag
getppid      the number of that syscall
trap_offset  from an illegal instruction to the ip of its trap
busy_rows    rows of /proc/interrupts that IPIs and the timer must raise
timer        what lttreport calls the timer's interrupt
"""

from types import SimpleNamespace as Port

from harness import target

UPPER_HALF = range(1 << 63, 1 << 64)

port = {
    "x86_64": Port(
        abi="x86_64", directory="x86", kernel_text=UPPER_HALF,
        sigpending=1 if target.version >= (7, 2) else 2,
        getppid=110, busy_rows=["LOC", "CAL", "RES"], timer="interrupt",
        trap_offset=0),
    "arm64": Port(
        abi="arm64", directory="arm64", kernel_text=UPPER_HALF, sigpending=0,
        getppid=173, busy_rows=["IPI0", "IPI1"], timer="irq arch_timer",
        trap_offset=0),
    "arm": Port(
        abi="arm", directory="arm", kernel_text=range(0xbf000000, 1 << 32),
        sigpending=0, getppid=64, busy_rows=["IPI2", "IPI3"],
        timer="irq arch_timer", trap_offset=2),
    "riscv64": Port(
        abi="riscv64", directory="riscv", kernel_text=UPPER_HALF, sigpending=2,
        getppid=173, busy_rows=["IPI0", "IPI1"], timer="irq riscv-timer",
        trap_offset=0),
    # Its kernel has an address space of its own.
    "s390x": Port(
        abi="s390x", directory="s390", kernel_text=range(1, 1 << 64),
        sigpending=1, getppid=64, busy_rows=["CLK", "EXT"], timer="interrupt",
        trap_offset=2),
    "ppc64le": Port(
        abi="ppc64", directory="powerpc", kernel_text=UPPER_HALF, sigpending=1,
        getppid=64, busy_rows=["LOC"], timer="interrupt",
        trap_offset=0),
}[target.arch]

# The ends of a workload's names, one for each ABI that the kernel runs.
SUFFIXES = ["", "32"] if target.compat else [""]


def strace_log(path):
    """Debian's strace for riscv64 has no name for a call that its libc makes."""
    text = path.read_text()
    if target.arch == "riscv64":
        return text.replace("syscall_0x102(", "riscv_hwprobe(")
    return text
