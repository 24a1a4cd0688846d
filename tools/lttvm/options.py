# SPDX-License-Identifier: GPL-2.0
"""The command line."""

import argparse
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from .errors import Failure
from .machines import MACHINES, Machine, find

MIN_MEMORY_MIB = 128


@dataclass(frozen=True)
class Options:
    machine: Machine
    version: str
    flavour: str
    lttng: bool
    cpus: int
    memory_mib: int
    icount: bool
    tty: bool
    timeout: float | None
    append: list[str]
    vmcore: Path | None
    command: list[str]

    @property
    def stock(self) -> bool:
        return self.flavour == "stock"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse's status 2 could be mistaken for the command's.
        raise Failure(f"{message} (see lttvm --help)")


def cpu_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of CPUs")
    return int(text)


def mebibytes(text: str) -> int:
    match = re.fullmatch(r"(\d+)(?:([kmg])(?:i?b)?)?", text.lower())
    if not match:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a size such as 512M or 2G")
    mib = (int(match[1]) << 10 * "kmg".index(match[2] or "m")) // 1024
    if mib < MIN_MEMORY_MIB:
        raise argparse.ArgumentTypeError(
            f"{text} is too little; the guest needs {MIN_MEMORY_MIB}M")
    return mib


def seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"'{text}' is not a positive number of seconds")


def make_parser() -> Parser:
    parser = Parser(
        prog="lttvm", usage="lttvm [OPTION...] -- CMD [ARG...]",
        allow_abbrev=False,
        description="Boot the patched kernel, or one of Debian's own, in "
        "QEMU and run CMD there as root, with the tracer loaded. The host's "
        "files are read-only, except for the current directory. A guest of "
        "another architecture has only that directory, lttctl and busybox.",
        epilog="The exit status is CMD's, or 124 after a timeout, or 125 if "
        "lttvm or the guest's kernel failed.")
    add = parser.add_argument
    add("--arch", metavar="A", default="x86_64",
        help=f"architecture: {', '.join(MACHINES)} (default: %(default)s)")
    add("--kernel", metavar="V", default="6.12",
        help="kernel version: 6.12; also 7.3 or 6.1 on x86_64 and arm64, and 7.2 on x86_64; "
        "with --stock, 6.12, or 6.1 or 7.3 on x86_64 (default: %(default)s)")
    flavour = parser.add_mutually_exclusive_group().add_argument
    flavour("--stock", dest="flavour", action="store_const", const="stock",
            help="boot Debian's own kernel, with the tracer built as a "
            "module for it (x86_64 and arm64)")
    flavour("--debug", dest="flavour", action="store_const", const="debug",
            help="boot the kernel with lockdep, KASAN and UBSAN")
    flavour("--rt", dest="flavour", action="store_const", const="rt",
            help="boot that kernel with PREEMPT_RT (not 6.1)")
    flavour("--debian-config", dest="flavour", action="store_const", const="debian",
            help="boot a patched kernel with Debian's configuration, less its drivers")
    flavour("--unpatched", dest="flavour", action="store_const",
            const="vanilla", help="boot the kernel without the tracer")
    add("--lttng", action="store_true",
        help="load LTTng with ltt's events, and start its session daemon "
        "(6.1 and 6.12 on x86_64 only)")
    add("--cpus", metavar="N", type=cpu_count,
        help="number of CPUs (default: 2, or 1 with --icount)")
    add("--memory", metavar="SIZE", type=mebibytes, default="1G",
        help="memory (default: %(default)s)")
    add("--icount", action="store_true",
        help="make each instruction take one nanosecond of guest time")
    add("-t", "--tty", action="store_true",
        help="give CMD a terminal that is joined to yours, as a shell or "
        "'ltt top' needs (x86_64 only)")
    add("--timeout", metavar="S", type=seconds,
        help="fail if booting and CMD take longer than S seconds")
    add("--append", metavar="ARGS", action="append", default=[],
        help="add to the kernel's command line")
    add("--vmcore", metavar="FILE", type=Path,
        help="on a panic, save the guest's memory as an ELF file")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser


def check_kernel(machine: Machine, name: str, version: str,
                 stock: bool) -> None:
    """`name` is the architecture as the user wrote it."""
    if stock and not machine.stock_kernels:
        raise Failure(
            f"--stock is not supported on {name}; choose from: "
            + ", ".join(other.arch for other in MACHINES.values()
                        if other.stock_kernels))
    offered = machine.stock_kernels if stock else machine.kernels
    if version in offered:
        return
    raise Failure(f"{'stock ' if stock else ''}kernel '{version}' is not "
                  f"supported on {name}; choose from: "
                  + ", ".join(offered))


def check_lttng(machine: Machine, version: str, flavour: str | None) -> None:
    if flavour == "stock":
        raise Failure("--lttng needs ltt's tracepoints, which a stock kernel "
                      "lacks")
    if machine.foreign:
        raise Failure(f"--lttng: the {machine.arch} guest cannot run LTTng's "
                      "programs")
    if version not in ("6.1", "6.12"):
        raise Failure("--lttng needs --kernel 6.1 or 6.12: Debian has no "
                      f"lttng-modules for Linux {version}")
    if flavour in ("rt", "debian"):
        raise Failure("--lttng: the bridge is not built for the kernel of --rt or --debian-config")
    if flavour == "vanilla":
        raise Failure("--lttng needs ltt's tracepoints, which the unpatched "
                      "kernel lacks")


def parse(argv: list[str]) -> Options:
    parser = make_parser()
    args = parser.parse_args(argv)

    machine = find(args.arch)
    if not machine:
        raise Failure(f"architecture '{args.arch}' is not supported; "
                      f"choose from: {', '.join(MACHINES)}")
    check_kernel(machine, args.arch, args.kernel, args.flavour == "stock")
    if args.flavour == "rt" and args.kernel == "6.1":
        raise Failure("--rt needs --kernel 6.12 or later: Linux 6.1 has no PREEMPT_RT")
    if args.lttng:
        check_lttng(machine, args.kernel, args.flavour)
    if args.tty and machine.foreign:
        raise Failure(f"--tty: the {machine.arch} guest has no program that "
                      "can make a terminal")
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        parser.error("no command to run")
    if args.vmcore and (args.vmcore.is_dir()
                        or not args.vmcore.parent.is_dir()):
        raise Failure(f"--vmcore: {args.vmcore} does not name a file in an "
                      "existing directory")

    return Options(
        machine=machine, version=args.kernel,
        flavour=args.flavour or "default", lttng=args.lttng,
        cpus=args.cpus or (1 if args.icount else 2),
        memory_mib=args.memory + -args.memory % machine.memory_unit_mib,
        icount=args.icount, timeout=args.timeout, append=args.append,
        tty=args.tty, vmcore=args.vmcore, command=command)
