# SPDX-License-Identifier: GPL-2.0
"""The build's outputs, and running them on the host."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BIN = TOP / "build/bin"

# The lttvm options that select each kernel.
FLAVOURS = {"default": [], "debug": ["--debug"], "rt": ["--rt"], "debian": ["--debian-config"],
            "vanilla": ["--unpatched"], "stock": ["--stock"]}

# The same for every developer. "make test" has built the kernel already.
ENVIRONMENT = {
    name: value for name, value in os.environ.items()
    if name in ("HOME", "LTT_CACHE", "XDG_CACHE_HOME")
} | {
    "PATH": f"{BIN}:/usr/sbin:/usr/bin:/sbin:/bin",
    "LC_ALL": "C",
    "LTT_NO_BUILD": "1",
}


@dataclass(frozen=True)
class Result:
    """How a command ended. os.fsencode() gives an output's exact bytes."""

    status: int
    stdout: str
    stderr: str

    def check(self):
        __tracebackhide__ = True
        if self.status:
            raise AssertionError(f"exit status {self.status}\n"
                                 f"stdout:\n{self.stdout[-4000:]}\n"
                                 f"stderr:\n{self.stderr[-4000:]}")
        return self


def run_host(*command, stdin=b"", cwd=None, env=None, timeout=600):
    done = subprocess.run(
        [str(word) for word in command], input=stdin, cwd=cwd,
        env=ENVIRONMENT | (env or {}), capture_output=True, timeout=timeout,
        check=False)
    return Result(done.returncode, os.fsdecode(done.stdout),
                  os.fsdecode(done.stderr))


def debian_package(name, suite=None):
    """The directory in which that package is unpacked. It is not installed."""
    fetched = run_host(TOP / "scripts/fetch-package", *(["--from", suite] if suite else []),
                       "x86_64", name).check()
    return Path(fetched.stdout.removesuffix("\n"))
