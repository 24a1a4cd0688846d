# SPDX-License-Identifier: GPL-2.0
"""stress-ng runs throughout, while rounds of sessions come and go."""

import random
import re
import shutil
import time
from collections import Counter

import pytest

from debug_kernel import LIFE_SECONDS, STEP_SECONDS, DebugGuest, DebugMachine
from harness.recording import status
from harness.stock import build_nmi_module
from rounds import CPUS, Round

MACHINE = ["--cpus", CPUS, "--memory", "768M"]

# Files, sockets, processes, signals, memory and io_uring, with their options.
STRESSORS = {
    "open": "--open-max 200", "rename": "", "hdd": "--hdd-bytes 4m", "dup": "",
    "sock": "", "udp": "", "fork": "", "exec": "--exec-max 2", "pthread": "--pthread-max 8",
    "sigq": "", "sigsegv": "", "mmap": "--mmap-bytes 128k", "fault": "", "io-uring": "",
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

# The kernel patches a tracepoint's sites only for its first two probes, and under
# emulation that takes most of a round. So from the second round on, two sessions
# that record next to nothing hold those places.
HOLD = """for name in first second; do
    lttctl start $name -o /tmp/$name --flight --events '*' --uid 54321 --subbuf-size 16k; done"""
RELEASE = "lttctl stop first; lttctl stop second"


def operations(log):
    """What each stressor got done, from stress-ng's table."""
    rows = re.findall(r"metrc: \[\d+\] (\S+) +(\d+)(?: +[\d.]+){5}$", log, re.M)
    return {name: int(count) for name, count in rows}


def soak(guest, scratch, seed, seconds, record_property, load_nmi_module="modprobe ltt_nmi_test"):
    """Returns stress-ng's log."""
    chance = random.Random(seed)
    totals = Counter()

    has_pmu = not guest.run("ls -d /sys/bus/event_source/devices/cpu*").status
    record_property("perf", "samples by NMI" if has_pmu else "no PMU, so samples by timer")
    guest.check(LOAD, STEP_SECONDS)

    began = time.monotonic()
    while not totals or time.monotonic() < began + seconds:
        totals["rounds"] += 1
        if totals["rounds"] == 2:
            guest.check(HOLD, STEP_SECONDS)
        directory = scratch / f"round-{totals['rounds']}"
        directory.mkdir()
        plan = Round(chance, directory, load_nmi_module)
        guest.check(plan.script(), STEP_SECONDS)
        totals += plan.check()
        shutil.rmtree(directory)
    record_property("seconds", round(time.monotonic() - began))
    for name, count in totals.items():
        record_property(name, count)

    log = guest.check(END_OF_LOAD, STEP_SECONDS).stdout
    if totals["rounds"] > 1:
        guest.check(RELEASE)
    record_property("stress-ng", operations(log))
    return log


def assert_load_ran(log, seconds):
    done = operations(log)
    assert " successful run completed" in log and set(done) == set(STRESSORS), log
    # The slowest need a minute for one operation.
    assert all(done.values()) or seconds < 600, log


@pytest.mark.parametrize("kernel", ["debug", pytest.param("rt", marks=pytest.mark.long)])
def test_soak(request, kernel, kmemleak, scratch, seed, seconds, record_property):
    machine = DebugMachine(scratch, [f"--{kernel}", *MACHINE], kmemleak)
    request.addfinalizer(machine.stop)
    guest = DebugGuest(machine, scratch)
    log = soak(guest, scratch, seed, seconds, record_property)
    guest.assert_clean()
    assert_load_ran(log, seconds)


@pytest.mark.long
def test_fast_soak(boot, scratch, seed, seconds, record_property):
    """Races take many rounds, which only a kernel without checkers has time for."""
    guest = boot(*MACHINE, "--timeout", LIFE_SECONDS)
    log = soak(guest, scratch, seed, seconds / 3, record_property)
    assert status(guest)["memory_used"] == 0
    assert_load_ran(log, seconds / 3)


@pytest.mark.long
def test_stock_soak(boot, scratch, seed, seconds, record_property):
    """Debian's newest kernel, where a probe can be preempted and moved to another CPU."""
    kernel = "7.3"
    guest = boot(*MACHINE, "--stock", "--kernel", kernel, "--timeout", LIFE_SECONDS,
                 "--append", "preempt=full rcupdate.rcu_cpu_stall_timeout=120")
    log = soak(guest, scratch, seed, seconds, record_property, build_nmi_module(scratch, kernel))
    assert status(guest)["memory_used"] == 0
    guest.check("rmmod ltt")
    assert_load_ran(log, seconds)
