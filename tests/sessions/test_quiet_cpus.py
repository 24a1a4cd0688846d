# SPDX-License-Identifier: GPL-2.0
"""A streaming session does not interrupt an idle CPU, or one with nohz_full."""

import pytest

from harness import read_trace, target
from harness.checks import EXIT
from harness.recording import SHELL, counting, numbers, summary

pytestmark = target.needs(target.arch == "x86_64", "is built without nohz_full")

IDLE, TICKLESS = 1, 2
ROUNDS = 40
# The kernel sends a few of its own, as when a CPU gets its first thread.
BACKGROUND = ROUNDS // 4


@pytest.fixture(scope="module")
def isolated(module_boot):
    return module_boot("--cpus", "3", "--append",
                       f"isolcpus={IDLE},{TICKLESS} nohz_full={TICKLESS} irqaffinity=0")


def interrupts(text, cpu):
    """Function calls and irq_work on that CPU, between two copies of /proc/interrupts."""
    rows = [line.split() for line in text.splitlines()]
    counts = [[int(row[1 + cpu]) for row in rows if row[:1] == [kind]] for kind in ("CAL:", "IWI:")]
    return sum(after - before for before, after in counts)


@pytest.mark.parametrize("options", ["", "--rotate-time 100ms"], ids=["plain", "rotating"])
def test_flushes_and_status_interrupt_neither(isolated, options):
    result = isolated.check(f"""
        taskset -c {TICKLESS} sh -c 'while :; do :; done' & spinner=$!
        lttctl start -o /tmp/t --flush-interval 20ms {options} >&2
        sleep 0.5; lttctl status >&2
        cat /proc/interrupts
        for _ in $(seq {ROUNDS}); do lttctl status >/dev/null; sleep 0.05; done
        cat /proc/interrupts
        kill $spinner; lttctl stop >&2; rm -r /tmp/t""")
    assert interrupts(result.stdout, IDLE) < BACKGROUND
    assert interrupts(result.stdout, TICKLESS) < BACKGROUND


def test_full_packets_do_not_interrupt_a_tickless_cpu(isolated):
    """Each must wake the consumer. Else, with no flushes, nothing would be written."""
    packets = 3 * ROUNDS
    result = isolated.check(f"""{SHELL}
        lttctl start -o /tmp/t --subbuf-size 16k --subbufs 256 --flush-interval 0 >&2
        produce -c {TICKLESS} -r /tmp/ready seek 0 >&2 & producer=$!
        await '[ -e /tmp/ready ]'
        cat /proc/interrupts
        goal=$(($(stat -c %s /tmp/t/cpu{TICKLESS} || echo 0) + {packets} * 16384))
        await '[ $(stat -c %s /tmp/t/cpu{TICKLESS}) -gt $goal ]'
        cat /proc/interrupts
        kill $producer; wait; lttctl stop >&2; rm -r /tmp/t /tmp/ready""")
    assert interrupts(result.stdout, TICKLESS) < BACKGROUND


@pytest.mark.parametrize("cpu", [IDLE, TICKLESS])
def test_their_last_events_are_written_all_the_same(isolated, cpu):
    isolated.check(f"""{SHELL}
        lttctl start -o /tmp/t -e ltt_mark >&2
        produce -c {cpu} before-the-quiet 1 >&2
        await 'grep -qs before-the-quiet /tmp/t/cpu{cpu}'
        lttctl stop >&2; rm -r /tmp/t""")


def test_no_event_is_harmed_when_a_cpu_wakes_during_a_flush(isolated, module_scratch):
    """One CPU enters and leaves idle, and the other user mode, as fast as they can."""
    naps, seeks = 2000, 30000
    result = isolated.check(f"""
        lttctl start -o /tmp/t -e ltt_mark,sched_switch,{EXIT} --flush-interval 1ms \
            --subbuf-size 16k --subbufs 1024
        produce -c {IDLE} -d 200 nap {naps} >&2 &
        produce -c {TICKLESS} seek {seeks} >seeker; wait
        lttctl stop; mv /tmp/t raced""")
    assert summary(result.stdout + result.stderr).lost == 0
    trace = read_trace(module_scratch / "raced")
    assert numbers(trace, "nap") == counting(1, naps)
    assert len({event.tid for event in trace.named("ltt_mark")}) == 1

    seeker = int((module_scratch / "seeker").read_text().split()[0])
    results = [event["ret"] for event in trace.of(seeker).named(EXIT)]
    last = results.index(seeks)
    assert results[last + 1 - seeks:last + 1] == counting(1, seeks)
