# SPDX-License-Identifier: GPL-2.0
"""The initramfs, made for each boot: it carries the command to run."""

import os
import shlex
import stat
from pathlib import Path, PurePosixPath

from . import host
from .errors import Failure
from .kernel import Kernel
from .options import Options

SCRIPTS = Path(__file__).parent / "guest"

# They name sockets, directories and users that the guest does not have.
HOST_ONLY = ("DBUS_", "DISPLAY", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "OLDPWD",
             "SSH_", "SUDO_", "TMPDIR", "WAYLAND_", "XDG_RUNTIME_DIR")


def environment(cwd: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith(HOST_ONLY)}
    return kept | {
        "PATH": ":".join([str(host.BUILD / "bin"), *host.search_path()]),
        "PWD": str(cwd),
        "USER": "root",
        "LOGNAME": "root",
        # /lib/modules is the host's, and read-only.
        "MODPROBE_OPTIONS": "--dirname /run/lttvm",
    }


def settings(options: Options, cwd: Path, end_mark: str) -> bytes:
    """Shell code for the guest's scripts: variables, and env's arguments."""
    variables = {"cwd": str(cwd), "checkout": str(host.TOP),
                 "end_mark": end_mark}
    # The host's shell looks the command up; busybox would prefer its applets.
    words = [*(f"{name}={value}" for name, value in environment(cwd).items()),
             "/bin/sh", "-c", 'exec "$@"', "lttvm", *options.command]
    lines = [f"{name}={shlex.quote(value)}"
             for name, value in variables.items()]
    return os.fsencode("\n".join([*lines, f"set -- {shlex.join(words)}\n"]))


def read_busybox(path: str) -> bytes:
    advice = "'make deps' installs busybox-static"
    try:
        busybox = Path(path).read_bytes()
    except FileNotFoundError:
        raise Failure(f"{path} is missing; {advice}") from None
    # The name of a program's interpreter follows its ELF headers.
    if b"/ld-linux" in busybox[:4096]:
        raise Failure(f"{path} is dynamically linked; {advice}")
    return busybox


def cpio_entry(name: str, mode: int, data: bytes = b"") -> bytes:
    """One member in the "newc" format, owned by root."""
    path = name.encode() + b"\0"
    fields = (0, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(path), 0)
    head = b"070701" + b"".join(b"%08x" % field for field in fields) + path
    return b"".join(part + bytes(-len(part) % 4) for part in (head, data))


def cpio(files: dict[str, bytes]) -> bytes:
    directories = {str(parent) for name in files
                   for parent in PurePosixPath(name).parents[:-1]}
    return b"".join([
        *(cpio_entry(name, stat.S_IFDIR | 0o755)
          for name in sorted(directories)),
        *(cpio_entry(name, stat.S_IFREG | 0o755, data)
          for name, data in files.items()),
        cpio_entry("TRAILER!!!", 0)])


def build(options: Options, kernel: Kernel, cwd: Path, end_mark: str) -> bytes:
    # /lttvm becomes /run/lttvm once the host's root is in place.
    kept = kernel.module_tree() | {
        "busybox": read_busybox(options.machine.busybox),
        "run": (SCRIPTS / "run").read_bytes(),
        "settings": settings(options, cwd, end_mark),
    }
    return cpio({"init": (SCRIPTS / "init").read_bytes()}
                | {f"lttvm/{name}": data for name, data in kept.items()})
