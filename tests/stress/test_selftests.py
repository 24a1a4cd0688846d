# SPDX-License-Identifier: GPL-2.0
"""The kernel's own selftests cannot tell that the tracer is there."""

import re
from collections import Counter

import pytest

from harness import TOP
from harness.recording import summary

BUILD = TOP / "build/selftests"
SUITES = ["seccomp", "ptrace", "syscall_user_dispatch", "x86", "openat2", "exec", "core"]

# A case's verdict, in TAP or in the manner of x86's tests.
TAP = re.compile(r"(ok|not ok) \d+ (.*)")
X86 = re.compile(r"\s*\[(OK|FAIL|SKIP)\]\s*(.*)")
NUMBER = re.compile(r"\b(0x)*[0-9a-f]*\d[0-9a-f]*\b")
STATUSES = {"0": "pass", "4": "skip"}

# QEMU 7.2 takes a far return in user mode for the kernel's own access, and any kernel dies.
NO_SMAP = ["--append", "clearcpuid=smap"]

pytestmark = pytest.mark.long


def verdict(line):
    """As ("pass", "fail" or "skip", name), less the ids and addresses that vary."""
    match = TAP.match(line) or X86.match(line)
    if not match:
        return None
    outcome = ("skip" if "SKIP" in line else
               "pass" if match[1].lower() == "ok" else "fail")
    return outcome, NUMBER.sub("N", match[2])


def run_suite(guest, suite):
    """Each program's cases in order, and last its exit status."""
    programs = re.findall(rf"^{suite}/(.*)", (BUILD / "programs").read_text(), re.MULTILINE)
    # A copy, since many write beside themselves.
    output = guest.check(f"""
        cp -a {BUILD}/tools/testing/selftests/{suite} /tmp; cd /tmp/{suite}
        for program in {" ".join(programs)}; do
            status=0; ./$program >../$program.log 2>&1 || status=$?
            cat ../$program.log; echo "#### $program $status"
        done
        rm -r /tmp/{suite}""", timeout=3600).stdout

    cases = []
    for log, program, status in re.findall(r"(.*?)#### (\S+) (\d+)\n", output, re.DOTALL):
        cases += [(program, *case) for case in map(verdict, log.splitlines()) if case]
        cases.append((program, STATUSES.get(status, "fail"), f"exit status {status}"))
    return cases


@pytest.fixture(scope="module")
def unpatched(module_boot):
    return module_boot("--unpatched", *NO_SMAP)


@pytest.fixture(scope="module")
def guest(module_boot):
    return module_boot(*NO_SMAP)


@pytest.mark.parametrize("suite", SUITES)
def test_the_results_are_those_of_the_unpatched_kernel(unpatched, guest, suite, record_property):
    wanted = run_suite(unpatched, suite)
    counts = Counter(outcome for _, outcome, _ in wanted)
    record_property("unpatched", ", ".join(f"{counts[outcome]} {outcome}"
                                           for outcome in ("pass", "fail", "skip")))
    record_property("failing there", sorted({program for program, outcome, _ in wanted
                                             if outcome == "fail"}))
    assert counts["pass"] > len(wanted) / 2

    assert run_suite(guest, suite) == wanted, "with the tracer idle"

    guest.check(f"lttctl start -o /tmp/{suite}.trace --flight --events '*'")
    traced = run_suite(guest, suite)
    recorded = summary(guest.check(f"lttctl stop; rm -r /tmp/{suite}.trace").stdout)
    record_property("events traced", recorded.events + recorded.overwritten)
    assert traced == wanted, "with every event on"
