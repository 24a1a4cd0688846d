# SPDX-License-Identifier: GPL-2.0
"""Where things are on the host, and how programs are started there."""

import ctypes
import os
import shutil
import signal
from pathlib import Path

from .errors import Failure

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / "build"
SYSTEM_PATH = ["/usr/sbin", "/usr/bin", "/sbin", "/bin"]

PR_SET_PDEATHSIG = 1


def cache_dir() -> Path:
    """The directory that scripts/kernel-tree.sh uses too."""
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("LTT_CACHE") or Path(base, "ltt"))


def search_path() -> list[str]:
    """The caller's PATH, completed with the directories on root's."""
    return list(dict.fromkeys(os.get_exec_path() + SYSTEM_PATH))


def program(name: str) -> str:
    path = shutil.which(name, path=":".join(search_path()))
    if not path:
        raise Failure(f"{name} is not installed; 'make deps' installs it")
    return path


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
