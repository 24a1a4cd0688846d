# SPDX-License-Identifier: GPL-2.0
"""Several threads drain the buffers of a machine with many CPUs."""

import json

import pytest

from harness import read_trace, run_host, target
from harness.recording import SHELL, counting, numbers

TAG = "x" * 100
MARKS = 600


def record_on_each(guest, cpus, options):
    """The daemon is held up, so that every CPU has packets at once. Returns its threads."""
    return int(guest.check(SHELL + f"""
        lttctl start -o /tmp/t -e ltt_mark --subbuf-size 16k --subbufs 8 {options} >&2
        pid=$(daemon_of); kill -STOP $pid
        for cpu in $(seq 0 {cpus - 1}); do produce -c $cpu {TAG}$cpu {MARKS} >&2; done
        kill -CONT $pid; lttctl pause >&2; ls /proc/$pid/task | wc -l
        lttctl stop >&2; cp -R /tmp/t t""", timeout=900).stdout)


def assert_whole(directory, cpus):
    info = json.loads(run_host("lttreport", "info", "--json", directory).check().stdout)
    assert (info["events"], info["complete"], info["notes"]) == (cpus * MARKS, True, [])
    plain = directory.with_name("plain")
    run_host("lttreport", "export", "--format", "ctf", directory, "-o", plain).check()
    trace = read_trace(plain)
    for cpu in range(cpus):
        assert numbers(trace, f"{TAG}{cpu}") == counting(1, MARKS)


@pytest.fixture(scope="module")
def eight(module_boot):
    return module_boot("--cpus", "8")


@target.needs(int(target.config["NR_CPUS"]) >= 8 and target.sees_host, "cannot have eight CPUs")
@pytest.mark.parametrize("options", ["", "--compress", "--rotate-size 64k"])
def test_two_threads_drain_eight_cpus(eight, module_scratch, options):
    name = f"t{len(options)}"
    eight.check("rm -rf /tmp/t")
    assert record_on_each(eight, 8, options) == 2
    (module_scratch / name).mkdir()
    assert_whole((module_scratch / "t").rename(module_scratch / name / "t"), 8)


@target.needs(target.stock and target.arch == "x86_64", "cannot have 64 CPUs")
def test_sixteen_drain_sixty_four(boot, scratch):
    guest = boot("--cpus", "64", "--memory", "2G")
    assert record_on_each(guest, 64, "") == 16
    assert_whole(scratch / "t", 64)
