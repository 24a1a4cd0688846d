# SPDX-License-Identifier: GPL-2.0
"""A window that is read through an index has the answers of a reading of every event."""

import os
import random
import shutil

import pytest

from forge import RUNNING, SLEEPING, Forge
from harness import read_trace, run_host, target
from reports import report, text, windows
from simulation import Simulation
from test_report_properties import ltt_trace

WITH_FILES = ["log", "files", "procs", "stalls"]
WITHOUT_FILES = ["time", "syscalls", "info"]


def indexes(trace):
    return {path.name: (path.stat().st_ino, path.stat().st_ctime_ns)
            for path in trace.glob("**/.index*")}


def assert_windows_agree(inside, trace, dice, commands, count):
    made = None
    for window in windows(trace, dice, count):
        for command in dice.sample(commands, len(commands)):
            whole = run_host(inside, command, "--json", *window, trace).check()
            assert run_host(inside, "indexed", command, "--json", *window, trace) == whole, window
        made = made or indexes(trace)
    assert len(made) == 2 and indexes(trace) == made


@pytest.mark.parametrize("drop", [None, "events", "stretches"])
@pytest.mark.parametrize("stock", [False, True])
def test_a_random_machine(inside, scratch, drop, stock):
    dice = random.Random(f"{drop} {stock}")
    trace = ltt_trace(Simulation(dice, 12_000, stock=stock), dice, scratch / "trace", drop)
    assert_windows_agree(inside, trace, dice, ["log", "time", "syscalls", "stalls"], 10)


def test_a_real_trace_in_chunks(inside, busy, scratch):
    trace = shutil.copytree(busy, scratch / "trace", ignore=shutil.ignore_patterns(".index*"))
    assert_windows_agree(inside, trace, random.Random(1), WITH_FILES + WITHOUT_FILES, 10)


# One shell opens and closes files that another renames, deletes and links meanwhile.
CHURN = """
    here=$PWD
    rm -rf /tmp/churn /tmp/t; mkdir -p /tmp/churn/d; cd /tmp/churn
    for i in 1 2 3 4 5 6 7 8; do echo line >d/$i; done
    lttctl start -o /tmp/t --subbufs 32 {options}
    (until [ -e done ]; do
        for i in 1 2 3 4 5 6 7 8; do
            {{ read line; echo >>log; read line; }} <d/$i
        done 2>/dev/null 5<d
    done; :) &
    for round in 1 2 3 4 5 6; do
        ln d/1 link; cat link >/dev/null; rm link d/2; echo new >d/2
        mv d e; ls -l e | wc >>log; mv e d
    done
    : >done; wait $!; lttctl stop; cp -r /tmp/t "$here/t"
"""


@pytest.mark.parametrize("options", [
    "", "--context tid" + " --compress" * target.sees_host, "--flight"])
def test_files_that_change_while_others_have_them_open(inside, guest, scratch, options):
    guest.check("set +e;" + CHURN.format(options=options))
    assert_windows_agree(inside, scratch / "t", random.Random(2), WITH_FILES + WITHOUT_FILES, 8)


@pytest.mark.parametrize("waking, window", [
    (5_000_000, ("--begin=2000us", "--end=2100us")),
    (3_000_000, ("--begin=4900us", "--end=5100us"))], ids=["after", "before"])
def test_an_interrupt_outside_the_window_is_named_as_the_waker(inside, scratch, waking, window):
    forge = Forge()
    sleeper, busy = forge.packet(0, 0, 6_000_000, tid=5), forge.packet(1, 0, 6_000_000, tid=7)
    sleeper.enter(10, "read").switch(1_000_000, 5, SLEEPING, 0)
    sleeper.wake(5_000_500, 5).switch(5_000_600, 0, RUNNING, 5).leave(5_000_700)
    for time in range(0, 6_000_000, 500):
        if time == waking:
            busy.add(time, "kernel_irq_entry").add(time + 1, "irq_handler_entry", name="disk")
            busy.add(time + 2, "sched_waking", tid=5, waker_tid=0)
            busy.add(time + 3, "irq_handler_exit").add(time + 4, "kernel_irq_exit")
        busy.enter(time + 10, "getppid").leave(time + 20)
    trace = forge.write(scratch / "trace")
    for _ in "making the index", "using it":
        stalls = run_host(inside, "indexed", "stalls", "--pid=5", *window, trace).check()
        assert "irq disk" in stalls.stdout and indexes(trace)


def calls(directory, count):
    forge = Forge()
    for first in range(0, count, 10_000):
        last = min(first + 10_000, count)
        packet = forge.packet(0, 100 * first, 100 * last, tid=7)
        for number in range(first, last):
            packet.enter(100 * number, "getppid").leave(100 * number + 10, number)
    return forge.write(directory)


WINDOW = "--begin=5000000ns", "--end=5000950ns"


@pytest.fixture(scope="module")
def large_original(scratch_root):
    return calls(scratch_root / "large", 60_000)


@pytest.fixture
def large(large_original, scratch):
    """A trace with an index."""
    trace = shutil.copytree(large_original, scratch / "large")
    assert_log_is_right(trace)
    assert list(indexes(trace)) == [".index-files"]
    return trace


def assert_log_is_right(trace):
    log = report("log", trace, *WINDOW)
    assert [line["ret"] for line in log["log"]] == list(range(50_000, 50_010))
    return log


def test_an_index_is_private_and_disturbs_no_reader(large):
    assert (large / ".index-files").stat().st_mode & 0o077 == 0
    assert len(read_trace(large)) == 120_000
    assert report("info", large)["notes"] == []


def test_only_a_window_of_a_large_trace_makes_one(large_original, scratch):
    small = calls(scratch / "small", 1000)
    text("log", small, "--begin=500ns")
    text("syscalls", large_original)
    assert indexes(small) == indexes(large_original) == {}


@pytest.mark.parametrize("harm", ["empty", "cut", "altered", "fifo"])
def test_a_damaged_index_is_made_again(large, harm):
    index = large / ".index-files"
    sound = index.read_bytes()
    middle = len(sound) // 2
    index.unlink()
    if harm == "fifo":
        os.mkfifo(index)
    else:
        index.write_bytes({"empty": b"", "cut": sound[:middle], "altered":
                           sound[:middle] + bytes([sound[middle] ^ 1]) + sound[middle + 1:]}[harm])
    assert_log_is_right(large)
    assert index.is_file() and index.read_bytes() == sound


def test_a_trace_that_is_damaged_later_is_not_read_through_its_index(large):
    stream = large / "cpu0"
    times = stream.stat().st_atime_ns, stream.stat().st_mtime_ns
    with stream.open("r+b") as file:
        file.seek(5000)
        file.write(b"\xfe" * 40)
    os.utime(stream, ns=times)
    for _ in range(2):
        assert "is damaged" in " ".join(assert_log_is_right(large)["notes"])


def test_a_limit_on_the_size_of_files_costs_only_the_index(large):
    (large / ".index-files").unlink()
    result = run_host("sh", "-c", 'ulimit -f 1; lttreport log "$@"', "sh", *WINDOW, large).check()
    assert result.stdout.count("getppid") == 10 and indexes(large) == {}
