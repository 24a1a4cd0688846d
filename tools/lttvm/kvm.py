# SPDX-License-Identifier: GPL-2.0
"""Whether KVM works. Under some hypervisors it opens, and guests hang."""

import contextlib
import os
import subprocess
from pathlib import Path

from . import host, qemu
from .options import Options

PROBE_SECONDS = 5


def boots(options: Options, image: Path) -> bool:
    """Does the kernel get as far as finding that it has no root?"""
    command = qemu.base_command(options, image, kvm=True) + [
        "-smp", "2", "-m", "256M", "-serial", "stdio", "-append",
        " ".join([*options.machine.kernel_args, "quiet", "panic=-1"])]
    try:
        console = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True,
            timeout=PROBE_SECONDS, preexec_fn=host.die_with_parent,
            check=False).stdout
    except subprocess.TimeoutExpired:
        return False
    return b"Unable to mount root" in console or b"No working init" in console


def usable(options: Options, image: Path) -> bool:
    system = os.uname()
    if (options.icount or options.machine.foreign
            or not os.access("/dev/kvm", os.R_OK | os.W_OK)):
        return False

    # A home directory may be shared between machines.
    note = host.cache_dir() / f"kvm-{system.nodename}-{system.release}"
    with contextlib.suppress(OSError):
        return note.read_text() == "works\n"

    works = boots(options, image)
    with contextlib.suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text("works\n" if works else "fails\n")
    return works
