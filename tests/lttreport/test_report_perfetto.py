# SPDX-License-Identifier: GPL-2.0
"""The two Perfetto exports, as Perfetto's own trace processor understands them."""

import bisect
import itertools
import random
from collections import Counter

import pytest

from forge import DUMP, EVENTS, RUNNING, SLEEPING, Forge
from forge_lttng import LttngForge
from harness import read_trace, run_host
from reports import refusal, text
from simulation import Simulation
from test_report_properties import ltt_trace
from trace_processor import query

both_formats = pytest.mark.parametrize("kind", ["perfetto", "perfetto-proto"])

# Each further user of an id has this added to it.
STRIDE = 10_000_000

COMPLAINTS = "SELECT name FROM stats WHERE value > 0 AND severity != 'info'"
SLICES = """thread_track JOIN thread USING (utid) JOIN slice ON slice.track_id = thread_track.id
            LEFT JOIN process USING (upid)"""
STATES = f"""SELECT tid % {STRIDE}, ts, ts + dur, state FROM thread_state JOIN thread USING (utid)
             WHERE dur > 0 AND name != '[unknown]' ORDER BY tid, ts"""
RUNS = """SELECT ts, dur, name, end_state FROM sched JOIN thread USING (utid)
          WHERE dur >= 0 ORDER BY ucpu, ts"""
WAKERS = """SELECT ts, woken.tid, waker.name FROM thread_state JOIN thread AS woken USING (utid)
            JOIN thread AS waker ON waker.utid = waker_utid ORDER BY ts"""


@pytest.fixture
def ask(scratch):
    """ask(TRACE, SQL...) exports the trace, and demands that Perfetto finds no fault with it."""
    def run(trace, *statements, kind="perfetto-proto", options=()):
        if isinstance(trace, Forge):
            trace = trace.write(scratch / "trace")
        text("export", trace, "--format", kind, "-o", scratch / "export", *options)
        complaints, *tables = query(scratch / "export", COMPLAINTS, *statements)
        assert not complaints
        return tables

    return run


def simulate(seed, scratch, drop=None):
    dice = random.Random(seed)
    machine = Simulation(dice, 2500)
    return machine, ltt_trace(machine, dice, scratch / "trace", drop)


def true_states(machine, tid, begin, end):
    """For each moment of that time, the states that the thread may be said to be in."""
    moments = machine.moments[tid]
    found = moments[bisect.bisect(moments, (begin + 1,)) - 1:bisect.bisect(moments, (end,))]
    assert found[0][0] <= begin and end <= found[-1][1]
    return [states for _, _, states in found]


def scheduler_state(state):
    return {"runnable": "R", "blocked": "S"}.get(state, "Running")


@pytest.mark.parametrize("seed", range(3))
def test_thread_states_are_those_of_a_simulated_machine(ask, scratch, seed):
    machine, trace = simulate(seed, scratch)
    states, runs = ask(trace, STATES, f"""
        SELECT tid % {STRIDE}, pid % {STRIDE}, sum(dur) FROM sched JOIN thread USING (utid)
        JOIN process USING (upid) WHERE tid AND dur > 0 GROUP BY utid""")
    assert {state for *_, state in states} == {"Running", "R", "S"}
    for tid, begin, end, state in states:
        assert {scheduler_state(true[0]) for true in true_states(machine, tid, begin, end)} == {
            state}
    truth = [(thread.tid, thread.pid, sum(time for state, time in thread.times.items()
                                          if scheduler_state(state) == "Running"))
             for thread in machine.threads]
    assert len({tid for tid, _, _ in truth}) < len(truth), "no id was used twice"
    assert sorted(runs) == sorted(row for row in truth if row[2])


@pytest.mark.parametrize("drop", ["events", "packets"])
def test_after_a_loss_a_thread_state_is_true_or_overlaps_an_unknown_slice(ask, scratch, drop):
    machine, trace = simulate(0, scratch, drop)
    states, unknown = ask(trace, STATES, f"""
        SELECT tid % {STRIDE}, ts, ts + dur FROM {SLICES} WHERE slice.name = 'unknown'""")
    checked = Counter()
    for tid, begin, end, state in states:
        if state == "Running" or not any(other == tid and first < end and last > begin
                                         for other, first, last in unknown):
            assert {scheduler_state(true[0])
                    for true in true_states(machine, tid, begin, end)} == {state}
            checked[state] += 1
    assert checked.keys() == {"Running", "R", "S"}


@both_formats
def test_calls_hold_their_states_and_are_inside_nothing(ask, scratch, kind):
    machine, trace = simulate(0, scratch)
    slices, = ask(trace, f"""SELECT tid % {STRIDE}, ts, dur, category, slice.name, depth
                             FROM {SLICES} WHERE category != 'cpu' ORDER BY utid, ts, depth""",
                  kind=kind)
    origin = machine.BEGIN if kind == "perfetto" else 0
    calls, spent, call = Counter(), Counter(), (None, 0, 0)
    for tid, begin, length, category, name, depth in slices:
        begin += origin
        if category == "syscall":
            call = tid, begin, begin + length
            calls[name] += 1
            assert depth == 0
        else:
            assert depth == (tid == call[0] and call[1] <= begin < call[2])
            spent[name] += length
    # The dump shows the sleepers in a call, and a new thread returns from one without a name.
    del calls["syscall"]
    assert calls == machine.calls + Counter(pause=len(machine.sleepers))
    truth = sum((thread.times for thread in machine.threads), Counter())
    for state in ["fault", "irq", "softirq"] + ["runnable", "blocked"] * (kind == "perfetto"):
        assert spent[state] == truth[state] > 0


@pytest.mark.parametrize("options", [(), ("--begin=@200", "--end=@300")])
def test_a_call_that_begins_blocked_is_not_inside_that_state(ask, options):
    forge = Forge()
    forge.packet(0, 0, 1000).wake(500, 7).switch(600, 0, RUNNING, 7).leave(700)
    forge.packet(DUMP, 1, 2).add(1, "statedump_thread", tid=7, pid=7, state=SLEEPING,
                                 syscall_id=4, syscall="pause").add(2, "statedump_end")
    assert ask(forge, """SELECT outer_.name FROM slice JOIN slice AS outer_
                         ON outer_.id = slice.parent_id WHERE slice.name = 'blocked'""",
               kind="perfetto", options=options) == [["pause"]]


@both_formats
def test_no_length_loses_a_nanosecond_to_rounding(ask, kind):
    lengths = [*range(1000, 1050), 129_397, 16_665_814]
    assert any(int(length / 1000 * 1000) != length for length in lengths)
    forge = Forge()
    packet, time = forge.packet(0, 0, 20_000_000, tid=7), 0
    for length in lengths:
        packet.enter(time + 1, "read").leave(time := time + 1 + length)
    assert ask(forge, "SELECT dur FROM slice WHERE name = 'read' ORDER BY ts",
               kind=kind) == [lengths]


def test_the_waker_is_the_thread_of_the_waking(ask):
    forge = Forge()
    sleeper, waker = forge.packet(0, 0, 1000, tid=5), forge.packet(1, 0, 1000, tid=6)
    waker.switch(1, 6, RUNNING, 8)
    # The wake-up is on another CPU than the waking.
    waker.add(110, "sched_waking", tid=5, waker_tid=8)
    sleeper.switch(100, 5, SLEEPING, 7).wake(120, 5).switch(130, 7, RUNNING, 5)
    # By an interrupt.
    waker.add(210, "sched_waking", tid=5, waker_tid=0)
    sleeper.switch(200, 5, SLEEPING, 7).wake(220, 5).switch(230, 7, RUNNING, 5)
    # Before the thread has left its CPU.
    waker.add(290, "sched_waking", tid=5, waker_tid=8)
    sleeper.switch(300, 5, SLEEPING, 7).wake(320, 5).switch(330, 7, RUNNING, 5)
    # The thread never goes to sleep.
    waker.add(350, "sched_waking", tid=5, waker_tid=8).wake(351, 5)
    # There is no waking.
    sleeper.switch(400, 5, SLEEPING, 7).wake(420, 5).switch(430, 7, RUNNING, 5)
    waker.add(500, "sched_process_fork", parent_tid=8, parent_pid=8, child_tid=9, child_pid=9)
    waker.add(510, "sched_wakeup_new", tid=9)
    assert ask(forge, WAKERS) == [[(110, 5, "t8"), (210, 5, "swapper"), (320, 5, "t8"),
                                   (420, 5, "[unknown]"), (510, 9, "t8")]]


def test_a_gap_is_neither_idle_nor_the_last_threads(ask):
    forge = Forge()
    forge.packet(0, 0, 100).switch(10, 0, RUNNING, 7)
    forge.packet(0, 200, 300, tid=8, lost=42).switch(250, 8, 2, 0)
    runs, notes = ask(forge, RUNS, "SELECT name FROM slice WHERE category IS NULL")
    assert runs == [(0, 10, "swapper", "S"), (10, 90, "t7", "N"), (100, 100, "[unknown]", "S"),
                    (200, 50, "t8", "D"), (250, 50, "swapper", "S")]
    assert any("42" in note for note in notes)


def test_a_window_cuts_runs_and_a_selection_keeps_every_run(ask):
    forge = Forge()
    (forge.packet(0, 0, 1000).add(10, "sched_switch", prev_tid=0, next_tid=7, next_comm="t7",
                                  next_pid=7, next_prio=98)
     .enter(150, "read").switch(300, 7, SLEEPING, 8).enter(310, "write")
     .switch(900, 8, SLEEPING, 0))
    assert ask(forge, RUNS, "SELECT priority FROM sched ORDER BY ts LIMIT 2",
               "SELECT ts, dur, name FROM slice WHERE category = 'syscall'",
               options=["--begin=@200", "--end=@400", "--pid=7"]) == [
        [(200, 100, "t7", "S"), (300, 100, "t8", "N")], [98, -1], [(200, 200, "read")]]


@both_formats
def test_a_pid_that_was_a_tid_before_is_another_thread(ask, kind):
    forge = Forge(pids={8: 7})
    packet = forge.packet(0, 0, 1000).switch(1, 0, RUNNING, 8).enter(10, "read").leave(20)
    packet.switch(30, 8, 5, 7).add(40, "sched_process_fork", parent_tid=7, parent_pid=7,
                                   child_tid=8, child_pid=8, comm="t8")
    forge.pids.clear()
    packet.switch(50, 7, SLEEPING, 8).enter(60, "write").leave(70)
    assert ask(forge, f"""SELECT slice.name, tid, pid FROM {SLICES}
                          WHERE slice.name IN ('read', 'write') ORDER BY ts""", kind=kind) == [
        [("read", 8, 7), ("write", STRIDE + 8, STRIDE + 8)]]


@both_formats
def test_marks_are_instants(ask, kind):
    forge = Forge(events=" ".join([*EVENTS, "ltt_mark"]))
    forge.packet(0, 0, 1000, tid=7).add(40, "ltt_mark", text="é" * 100)
    assert ask(forge, "SELECT ts, dur FROM slice WHERE name = '%s'" % ("é" * 100),
               kind=kind) == [[(40, 0)]]


def test_hosts_have_their_own_cpus_and_threads(ask, scratch):
    for name, forge, start in ("db", LttngForge("db"), 100), ("web", Forge(hostname="web"), 150):
        (forge.packet(0, start, 1000).switch(start, 0, RUNNING, 7)
         .add(start + 5, "sched_process_fork", parent_tid=7, parent_pid=7, child_tid=8,
              child_pid=8, comm="t8")
         .enter(start + 10, "read").leave(start + 20).switch(start + 200, 7, SLEEPING, 0))
        forge.write(scratch / "fleet" / name)
    runs, calls = ask(scratch / "fleet", """
        SELECT process.name, ts, dur, ucpu FROM sched JOIN thread USING (utid)
        JOIN process USING (upid) WHERE thread.name = 't7' ORDER BY ts""",
                      f"SELECT process.name, ts FROM {SLICES} WHERE slice.name = 'read' ORDER BY 2")
    assert [run[:3] for run in runs] == [("db: t7", 100, 200), ("web: t7", 150, 200)]
    assert runs[0][3] != runs[1][3]
    assert calls == [("db: t7", 110), ("web: t7", 160)]


@pytest.mark.host_side
def test_a_recording_has_the_switches_and_wakers_that_babeltrace_reads(ask, errands):
    runs, wakers = ask(errands.trace, """SELECT cpu, ts, dur, tid, priority
                                         FROM sched JOIN thread USING (utid)""", f"""
        SELECT waker.tid FROM thread_state JOIN thread AS woken USING (utid)
        JOIN thread AS waker ON waker.utid = waker_utid WHERE woken.tid = {errands.pid}""")
    switches = sorted(read_trace(errands.trace).named("sched_switch"), key=lambda e: e.cpu)
    truth = {(a.cpu, a.time, b.time - a.time, a["next_tid"], a["next_prio"])
             for a, b in itertools.pairwise(switches)
             if a.cpu == b.cpu and a["next_tid"] in (errands.pid, errands.waker, errands.victim)}
    assert truth and truth <= set(runs)
    assert errands.waker in wakers


@both_formats
@pytest.mark.host_side
def test_a_recording_has_arguments_and_names_as_text(ask, errands, kind):
    prefix = "args" if kind == "perfetto" else "debug"
    opens, names, misplaced = ask(errands.trace, f"""
        SELECT extract_arg(arg_set_id, '{prefix}.args'), extract_arg(arg_set_id, '{prefix}.ret'),
               extract_arg(arg_set_id, '{prefix}.error') FROM slice WHERE name = 'openat'""",
                                  "SELECT name FROM thread",
                                  "SELECT name FROM slice WHERE category = 'syscall' AND depth",
                                  kind=kind)
    assert ('AT_FDCWD, "../missing"</tmp/errands/dir/missing>, O_RDONLY', -2, "ENOENT") in opens
    assert '</script>\x1b"\\xfe' in names
    assert not misplaced


def test_what_the_format_cannot_do_is_refused(scratch):
    forge = Forge()
    forge.packet(0, 0, 1000, tid=7).enter(10, "read")
    trace = forge.write(scratch / "trace")
    assert "flamegraph and pprof" in refusal("export", "--format=perfetto-proto", "--off-cpu",
                                             "-o-", trace, status=2)
    done = run_host("script", "-qec", f"lttreport export --format=perfetto-proto -o- {trace}",
                    "/dev/null")
    assert done.status and "is not text" in done.stdout
