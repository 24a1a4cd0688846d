# SPDX-License-Identifier: GPL-2.0
"""The tracer built as programs for the host, by tests/host."""

from .host import TOP, run_host

PROGRAMS = TOP / "build/host"


def make(*arguments):
    """Under a lock, since several runs can share a checkout."""
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    run_host("flock", PROGRAMS, "make", "-C", TOP / "tests/host",
             *arguments).check()
