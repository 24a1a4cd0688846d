# SPDX-License-Identifier: GPL-2.0
"""Where things are on the host, and how programs are started there."""

import ctypes
import os
import shutil
import signal
import subprocess
from pathlib import Path

from .errors import Failure

# This is TOP/tools/lttvm in a checkout, and TOP/lib/ltt/lttvm once installed.
PACKAGE = Path(__file__).resolve().parent
INSTALLED = PACKAGE.parent.name != "tools"
TOP = PACKAGE.parents[2 if INSTALLED else 1]
BUILD = PACKAGE.parent if INSTALLED else TOP / "build"
BIN = (TOP if INSTALLED else BUILD) / "bin"
TARGETS = (BUILD if INSTALLED else TOP) / "arch"

MAKE_VARIABLES = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")
SYSTEM_PATH = ["/usr/sbin", "/usr/bin", "/sbin", "/bin"]

PR_SET_PDEATHSIG = 1


def cache_dir() -> Path:
    """The directory that scripts/kernel-tree.sh uses too."""
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("LTT_CACHE") or Path(base, "ltt"))


def search_path() -> list[str]:
    """The caller's PATH, completed with the directories on root's."""
    return list(dict.fromkeys(os.get_exec_path() + SYSTEM_PATH))


def program(name: str, package: str) -> str:
    path = shutil.which(name, path=":".join(search_path()))
    if not path:
        raise Failure(f"{name} is not installed; it is in Debian's "
                      f"package {package}")
    return path


def may_build() -> bool:
    return not INSTALLED and os.environ.get("LTT_NO_BUILD") != "1"


def run_step(command: list[str], failure: str) -> str:
    """Run a part of the build, and return what it printed. Standard input
    and output belong to the guest's command."""
    step = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False,
        env={name: value for name, value in os.environ.items()
             if name not in MAKE_VARIABLES})
    if step.returncode:
        raise Failure(failure)
    return os.fsdecode(step.stdout)


def die_with_parent() -> None:
    """A preexec_fn: not even SIGKILL of lttvm may leave a guest running."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def working_directory() -> Path:
    try:
        cwd = Path.cwd()
    except FileNotFoundError:
        raise Failure("the current directory no longer exists") from None
    kernel_owned = any(map(cwd.is_relative_to, ("/proc", "/sys", "/dev")))
    if (str(cwd) in ("/", "/run")
            or kernel_owned and not cwd.is_relative_to("/dev/shm")):
        raise Failure(f"cannot share {cwd} as the current directory: the "
                      "guest has its own; run lttvm from another one")
    return cwd
