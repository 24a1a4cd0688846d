# SPDX-License-Identifier: GPL-2.0
"""The initramfs, made for each boot: it carries the command to run."""

import os
import shlex
import stat
from pathlib import Path, PurePosixPath

from . import elf, foreign, host
from .errors import FAILED, Failure
from .kernel import Kernel
from .machines import Machine
from .options import Options

SCRIPTS = Path(__file__).parent / "guest"

# They name sockets, directories and users that the guest does not have.
HOST_ONLY = ("DBUS_", "DISPLAY", "OLDPWD", "SSH_", "SUDO_", "TMPDIR",
             "WAYLAND_", "XDG_RUNTIME_DIR", *host.MAKE_VARIABLES)


def environment(machine: Machine, cwd: Path) -> dict[str, str]:
    path = (foreign.PROGRAM_DIRS if machine.foreign
            else (str(host.BIN), *host.search_path()))
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith(HOST_ONLY)}
    return kept | {
        "PATH": ":".join(path),
        "PWD": str(cwd),
        "USER": "root",
        "LOGNAME": "root",
        # /lib/modules is the host's, and read-only.
        "MODPROBE_OPTIONS": "--dirname /run/lttvm",
    }


def lttng_environment(programs: Path, path: str, cwd: Path) -> dict[str, str]:
    return {
        "PATH": f"{programs}:{path}",
        "LTTNG_SESSIOND_PATH": str(programs / "lttng-sessiond"),
        "LTTNG_CONSUMERD64_BIN": str(programs / "lttng-consumerd"),
        "LTTNG_EXTRA_KMOD_PROBES": "ltt",
        # Where it keeps its current session and, by default, its traces.
        "LTTNG_HOME": str(cwd),
    }


def settings(options: Options, kernel: Kernel, cwd: Path,
             end_mark: str) -> bytes:
    """Shell code for the guest's scripts: variables, and env's arguments."""
    machine = options.machine
    variables = {"cwd": str(cwd), "tools": str(host.TOP), "end_mark": end_mark,
                 "modules": " ".join(kernel.boot_modules()),
                 "foreign": "yes" if machine.foreign else "",
                 "tty": "yes" if options.tty else "",
                 "lttng": "yes" if kernel.lttng else ""}
    # The host's shell looks the command up; busybox would prefer its applets.
    start = 'exec "$@"'
    if machine.foreign:
        start = ('command -v -- "$1" >/dev/null || { echo "lttvm: $1: not '
                 f'found; {foreign.offer(machine)}" >&2; exit 127; }}; '
                 + start)
    env = environment(machine, cwd)
    if kernel.lttng:
        env |= lttng_environment(kernel.lttng / "bin", env["PATH"], cwd)
        start = f"sh /run/lttvm/lttng || exit {FAILED}; {start}"
    words = [*(f"{name}={value}" for name, value in env.items()),
             "/bin/sh", "-c", start, "lttvm", *options.command]
    lines = [f"{name}={shlex.quote(value)}"
             for name, value in variables.items()]
    return os.fsencode("\n".join([*lines, f"set -- {shlex.join(words)}\n"]))


def read_busybox(machine: Machine, kernel: Kernel) -> bytes:
    if machine.foreign:
        return foreign.busybox(machine, kernel).read_bytes()
    path = "/bin/busybox"
    advice = "lttvm needs Debian's package busybox-static"
    try:
        busybox = Path(path).read_bytes()
    except FileNotFoundError:
        raise Failure(f"{path} is missing; {advice}") from None
    program = elf.parse(busybox)
    if not program or program.interpreter:
        raise Failure(f"{path} is not statically linked; {advice}")
    return busybox


def cpio_entry(name: str, mode: int, data: bytes = b"") -> bytes:
    """One member in the "newc" format, owned by root."""
    path = os.fsencode(name) + b"\0"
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
    machine = options.machine
    root = (foreign.root(options.command, machine, kernel, cwd)
            if machine.foreign else {})
    # /lttvm becomes /run/lttvm once the guest's root is in place.
    kept = kernel.module_tree() | {
        "busybox": read_busybox(machine, kernel),
        "run": (SCRIPTS / "run").read_bytes(),
        "lttng": (SCRIPTS / "lttng").read_bytes(),
        "terminal": (SCRIPTS / "terminal").read_bytes(),
        "settings": settings(options, kernel, cwd, end_mark),
    }
    return cpio({"init": (SCRIPTS / "init").read_bytes()}
                | {f"lttvm/{name}": data for name, data in kept.items()}
                | {f"foreign/{name}": data for name, data in root.items()})
