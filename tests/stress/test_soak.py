# SPDX-License-Identifier: GPL-2.0
"""stress-ng runs throughout, while rounds of sessions come and go."""

import random
import shutil
import time
from collections import Counter

import pytest

from debug_kernel import LIFE_SECONDS, DebugGuest, DebugMachine
from harness.recording import status
from rounds import CPUS, Round

# Files, sockets, processes, signals, memory and io_uring, with their options.
STRESSORS = {
    "open": "--open-max 200", "rename": "", "hdd": "--hdd-bytes 4m", "dup": "",
    "sock": "", "udp": "", "fork": "", "exec": "--exec-max 2", "pthread": "--pthread-max 8",
    "sigq": "", "sigsegv": "", "mmap": "--mmap-bytes 8m", "fault": "", "io-uring": "",
}

# A copy in memory, since each exec would otherwise ask the host for it. perf samples
# by NMI if there is a PMU, and falls back on a timer.
LOAD = f"""
    mkdir /tmp/load; cp $(which stress-ng) /tmp/load; chmod 777 /tmp/load; cd /tmp/load
    perf record -e cycles -F 50 --synth=no --no-buildid --no-bpf-event -o /dev/null -- \\
        nice -n 19 setpriv --reuid 1 --regid 1 --clear-groups \\
        sh -c 'echo $$ >pid; exec ./stress-ng "$@"' - --timeout 0 --metrics-brief \\
        {" ".join(f"--{name} 1 {options}" for name, options in STRESSORS.items())} \\
        >log 2>&1 &
    until grep -qs dispatching log; do kill -0 $! || {{ cat log; exit 1; }}; sleep 1; done"""

END_OF_LOAD = """
    cd /tmp/load; kill -INT $(cat pid)
    while [ -e /proc/$(cat pid) ]; do sleep 1; done; cat log"""


def operations(log):
    """What each stressor got done, from stress-ng's first table."""
    table = log.partition("miscellaneous metrics")[0]
    rows = [line.split()[3:5] for line in table.splitlines() if "metrc:" in line]
    return {name: int(count) for name, count in rows if name in STRESSORS}


@pytest.fixture(params=["debug", pytest.param("rt", marks=pytest.mark.long)])
def guest(request, scratch, kmemleak):
    machine = DebugMachine(scratch, [f"--{request.param}", "--cpus", CPUS, "--memory", "768M"],
                           kmemleak)
    request.addfinalizer(machine.stop)
    return DebugGuest(machine, scratch)


def soak(guest, scratch, seed, seconds, record_property):
    chance = random.Random(seed)
    totals = Counter()

    has_pmu = not guest.run("ls -d /sys/bus/event_source/devices/cpu*").status
    record_property("perf", "samples by NMI" if has_pmu else "no PMU, so samples by timer")
    guest.check(LOAD)

    began = time.monotonic()
    while not totals or time.monotonic() < began + seconds:
        totals["rounds"] += 1
        directory = scratch / f"round-{totals['rounds']}"
        directory.mkdir()
        plan = Round(chance, directory)
        guest.check(plan.script())
        totals += plan.check()
        shutil.rmtree(directory)
    record_property("seconds", round(time.monotonic() - began))
    for name, count in totals.items():
        record_property(name, count)

    log = guest.check(END_OF_LOAD).stdout
    done = operations(log)
    record_property("stress-ng", ", ".join(f"{count} {name}" for name, count in done.items()))
    assert " successful run completed" in log and set(done) == set(STRESSORS), log
    # The slowest need a minute for one operation.
    assert all(done.values()) or seconds < 600, log


def test_soak(guest, scratch, seed, seconds, record_property):
    soak(guest, scratch, seed, seconds, record_property)
    guest.assert_clean()


@pytest.mark.long
def test_fast_soak(boot, scratch, seed, seconds, record_property):
    """For races, which take many rounds: no checkers, and no waiting for patched code.

    The kernel patches a tracepoint's sites only for its first two probes, so two
    sessions that record next to nothing hold those places.
    """
    guest = boot("--cpus", CPUS, "--memory", "768M", "--timeout", LIFE_SECONDS)
    guest.check("""for name in first second; do
        lttctl start $name -o /tmp/$name --flight --events '*' --uid 54321; done""")
    soak(guest, scratch, seed, seconds / 3, record_property)
    guest.check("lttctl stop first; lttctl stop second")
    assert status(guest)["memory_used"] == 0
