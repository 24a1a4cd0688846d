# SPDX-License-Identifier: GPL-2.0
"""One real trace, which several modules read."""

from types import SimpleNamespace

import pytest

from harness import Guest


@pytest.fixture(scope="session")
def errands(machine, scratch_root):
    """A run of programs/errands.c: its trace, and the numbers it printed.

    It works in /tmp/errands. A cat is blocked on a FIFO there throughout.
    """
    directory = scratch_root / "errands"
    directory.mkdir()
    guest = Guest(machine, directory)
    printed = guest.check("""
        here=$PWD
        rm -rf /tmp/errands; mkdir /tmp/errands; cd /tmp/errands
        mkfifo fifo
        $(which cat) <>fifo &
        echo cat $!
        until grep -q '^[0-9]* 0x0 ' /proc/$!/syscall; do sleep 0.1; done
        lttctl record -o "$here/trace" -- errands
    """).stdout
    guest.reset()
    numbers = {name: int(number)
               for name, number in map(str.split, printed.splitlines())}
    return SimpleNamespace(trace=directory / "trace", **numbers)
