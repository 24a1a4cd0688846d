# SPDX-License-Identifier: GPL-2.0
"""What stands in for the host's files in a guest of another architecture."""

import os
import re
from pathlib import Path

from . import elf, host
from .errors import CANNOT_RUN, Failure
from .kernel import Kernel
from .machines import MACHINES, Machine

# Busybox's applets are in each of these.
PROGRAM_DIRS = ("/usr/bin", "/bin", "/usr/sbin", "/sbin")

ETC = {
    "passwd": b"root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
    "group": b"root:x:0:\nnogroup:x:65534:\n",
    "hostname": b"lttvm\n",
    "hosts": b"127.0.0.1 localhost lttvm\n::1 localhost\n",
}


def offer(machine: Machine) -> str:
    return (f"the {machine.arch} guest runs only lttctl, busybox's commands "
            f"and static {machine.arch} programs")


def busybox(machine: Machine, kernel: Kernel) -> Path:
    if host.INSTALLED:
        return kernel.directory / "busybox"
    root = host.run_step(
        [str(host.TOP / "scripts/fetch-package"), machine.arch,
         "busybox-static"], f"could not fetch busybox for {machine.arch}")
    return Path(root.removesuffix("\n"), "bin/busybox")


def lttctl(machine: Machine, kernel: Kernel) -> Path:
    if host.INSTALLED:
        return kernel.directory / "lttctl"
    if host.may_build():
        host.run_step(["make", "-s", "-C", str(host.TOP / "tools/lttctl"),
                       f"ARCH={machine.arch}"],
                      f"could not build lttctl for {machine.arch}")
    path = host.BUILD / machine.arch / "bin/lttctl"
    if not path.exists():
        raise Failure(f"{path} is missing; 'make tools ARCH={machine.arch}' "
                      "builds it")
    return path


def obstacle(data: bytes, machine: Machine, cwd: Path) -> str | None:
    """Why this file would not run. The guest's shell gives no useful reason:
    it reads another machine's code as a script."""
    if script := re.match(rb"#![ \t]*(\S+)", data):
        path = Path(os.fsdecode(script[1]))
        if (path.name in ("sh", "ash", "awk", "sed", "env", "busybox")
                or (cwd / path).is_relative_to(cwd)):
            return None
        return f"is a script for {path}"
    program = elf.parse(data)
    if not program:
        return None
    if program.abi not in machine.abis:
        return "is a program for " + next(
            (other.arch for other in MACHINES.values()
             if program.abi == other.abis[0]), "another architecture")
    if (program.interpreter
            and not (cwd / program.interpreter).is_relative_to(cwd)):
        return "is dynamically linked"
    return None


def command_files(name: str, machine: Machine, cwd: Path) -> dict[str, bytes]:
    """Check a command that is given by its path, and bring it along if it
    lies outside the current directory."""
    path = Path(os.path.normpath(cwd / name))
    shared = path.is_relative_to(cwd)
    if ("/" not in name or not path.is_file() or not os.access(path, os.R_OK)
            or str(path.parent) in PROGRAM_DIRS and not shared):
        return {}
    data = path.read_bytes()
    if reason := obstacle(data, machine, cwd):
        raise Failure(f"{name} {reason}; {offer(machine)}", CANNOT_RUN)
    if shared or not os.access(path, os.X_OK):
        return {}
    return {str(path).lstrip("/"): data}


def root(command: list[str], machine: Machine, kernel: Kernel,
         cwd: Path) -> dict[str, bytes]:
    """The files of the guest's root, less busybox."""
    return (command_files(command[0], machine, cwd)
            | {f"etc/{name}": data for name, data in ETC.items()}
            | {"usr/bin/lttctl": lttctl(machine, kernel).read_bytes()})
