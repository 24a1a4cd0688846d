# SPDX-License-Identifier: GPL-2.0
"""Real traces and a program, which several modules use."""

from types import SimpleNamespace

import pytest

from harness import TOP, Guest, run_host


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


@pytest.fixture(scope="session")
def build_hot():
    """build_hot(PATH, FLAG...) builds programs/hot.c as Debian would: without frame pointers."""
    def build(path, *flags):
        path.parent.mkdir(parents=True, exist_ok=True)
        run_host("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-DDYNAMIC", *flags, "-o", path,
                 TOP / "tests/programs/hot.c").check()
        return path

    return build


@pytest.fixture(scope="session")
def inside(scratch_root):
    """The program of inside.c."""
    objects = [TOP / "build/obj/lttreport" / source.relative_to(base).with_suffix(".o")
               for base, pattern in [(TOP / "tools/lttreport", "**/*.c"), (TOP, "lib/*.c")]
               for source in base.glob(pattern)]
    flags = run_host("pkg-config", "--cflags", "--libs", "babeltrace2", "glib-2.0", "libzstd",
                     "libdw", "libelf", "sqlite3", "zlib")
    run_host("gcc", "-Wall", "-Werror", "-D_GNU_SOURCE", "-I.", "-Itools/lttreport",
             "-Ikernel/include/uapi", "-Wl,--wrap=main,--wrap=reader_open",
             "-Wl,--wrap=trace_index_limit", "-o",
             scratch_root / "inside", "tests/lttreport/inside.c", *objects,
             *flags.check().stdout.split(), "-liberty", "-lm", cwd=TOP).check()
    return scratch_root / "inside"


@pytest.fixture(scope="session")
def busy(machine, scratch_root):
    """A trace in chunks, in which descriptors and names change while processes come and go."""
    directory = scratch_root / "busy"
    directory.mkdir()
    guest = Guest(machine, directory)
    guest.check("""
        here=$PWD
        rm -rf /tmp/busy /tmp/t; mkdir /tmp/busy; cd /tmp/busy; exec 7>old
        lttctl start -o /tmp/t --rotate-time 100ms --subbufs 32
        sleep 999 7>&- & sleeper=$!
        round=0
        until [ -d /tmp/t/chunk-000012 ] && [ $round -ge 6 ]; do
            mkdir d$round; exec 8>d$round/log; mv d$round e$round
            dd if=/dev/zero bs=1 count=150 status=none >&8; echo >&7
            ls -l /proc/self/fd | cat >&8; rm -f e$((round - 2))/log
            round=$((round + 1))
        done
        kill $sleeper; lttctl stop; cp -r /tmp/t "$here/trace"
    """)
    guest.reset()
    return directory / "trace"
