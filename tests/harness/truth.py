# SPDX-License-Identifier: GPL-2.0
"""A workload's own record (programs/truth.h), and a trace held against it."""

import bisect
import collections
import functools
import tempfile
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote_to_bytes

from .checks import ENTRY, EXIT, assert_event, symbol
from .guest import RUN_SECONDS
from .trace import Trace, read_trace

# Enough for every workload even if the consumer never gets to run.
BUFFERS = "--subbuf-size 1M --subbufs 8"
SEMANTIC = ("fs_", "net_", "mm_", "ipc_")
# These add to other events. check() looks at one only if `watched` has its whole name.
DETAILS = {"fs_place", "fs_resolved", "fs_exec_file", "net_endpoints", "net_connect_result",
           "net_send_to", "net_recv_from"}


def parse_value(text):
    if text.startswith("'"):
        return unquote_to_bytes(text[1:-1])
    return text if text[0].isalpha() else int(text, 0)


def parse_pairs(words):
    pairs = (word.split("=", 1) for word in words)
    return {key: parse_value(value) for key, value in pairs}


class Truth:
    """truth[KIND] lists the lines of that kind, with their keys as attributes.

    A step also has its `topic`, and as `expected` a list of (name, fields).
    """

    def __init__(self, text):
        self.lines = collections.defaultdict(list)
        for line in text.splitlines():
            kind, *words = line.split()
            if kind == "expect":
                self["step"][-1].expected.append(
                    (words[0], parse_pairs(words[1:])))
                continue
            fact = SimpleNamespace(**parse_pairs(words))
            if kind == "step":
                fact.topic, fact.expected = self["topic"][-1].name, []
            self.lines[kind].append(fact)

    def __getitem__(self, kind):
        assert self.lines[kind], f"the workload noted no {kind}"
        return self.lines[kind]

    def one(self, kind, **keys):
        fact, = (fact for fact in self[kind]
                 if keys.items() <= vars(fact).items())
        return fact

    def steps(self, topic):
        steps = [step for step in self["step"] if step.topic == topic]
        assert steps, f"the workload has no step on {topic}"
        return steps


class Recording:
    def __init__(self, directory):
        self.directory = directory
        self.truth = Truth((directory / "truth").read_text())

    @functools.cached_property
    def trace(self):
        return read_trace(self.directory / "trace")

    def between(self, begin, end):
        def time(event):
            return event.time

        return Trace(self.trace[bisect.bisect_left(self.trace, begin, key=time):
                                bisect.bisect(self.trace, end, key=time)])

    def during(self, step):
        return self.between(step.begin, step.end)

    @functools.cached_property
    def forks(self):
        return self.trace.named("sched_process_fork")

    def threads_of(self, pid):
        return {pid} | {fork["child_tid"] for fork in self.forks
                        if fork["child_pid"] == pid}

    def check(self, topic, watched=SEMANTIC, anyone=False):
        """Each step caused the events it expects, in order, and no others.

        Only names that start as in `watched` count, and only from the step's
        own process unless `anyone`.
        """
        failures = []
        for step in self.truth.steps(topic):
            events = self.during(step)
            if not anyone:
                events = events.of(*self.threads_of(step.pid))
            try:
                check_step(step, events, watched)
            except AssertionError as failure:
                failures.append(f"step at line {step.line}: {failure}")
        assert not failures, "\n".join(failures)

    def check_among_others(self, topic):
        """Each event that a step expects came once, from whichever thread.

        The first field given tells it apart from others of its name.
        """
        for step in self.truth.steps(topic):
            for name, fields in step.expected:
                key, value = next(iter(fields.items()))
                found = [event for event in self.during(step).named(name)
                         if event[key] == value]
                assert len(found) == 1, f"line {step.line}: {name}: {found}"
                assert_event(found[0], **fields)

    def check_callers(self, topic, program):
        """The ip of each step's syscall lies in libc's syscall()."""
        for step in self.truth.steps(topic):
            entry, = self.during(step).of(step.tid).named(ENTRY)
            assert entry["ip"] in symbol(program, "syscall")


def check_step(step, events, watched):
    events = Trace(event for event in events
                   if event.name not in DETAILS or event.name in watched)
    seen = [event for event in events if event.name.startswith(watched)]
    names = [name for name, _ in step.expected]
    assert [event.name for event in seen] == names, f"{seen} is not {names}"
    for event, (_, fields) in zip(seen, step.expected):
        assert_event(event, **fields)

    if step.call != "any":
        entry, *inner, leave = (
            event for event in events.of(step.tid)
            if event.name.startswith((ENTRY, EXIT, *watched)))
        assert (entry.name, leave.name) == (ENTRY, EXIT), events
        assert entry["syscall_id"].label == step.call, entry
        assert_event(leave, ret=step.ret)
        assert inner == [event for event in seen if event.tid == step.tid]


def run_workload(guest, script, timeout=RUN_SECONDS):
    """Run a script in an empty directory of the guest's own /tmp.

    Its standard output is the truth. That, and all else that it leaves in
    $out, is copied to the host afterwards: a trace that went there directly
    would be full of the interrupts that its own writing causes.
    """
    directory = Path(tempfile.mkdtemp(prefix="ran-", dir=guest.cwd))
    guest.check(f"""
        top=/tmp/{directory.name}; out=$top/out
        mkdir -p "$out" "$top/work"
        (cd "$top/work"; {script}
        ) >>"$out/truth"
        cp -r "$out"/* {directory.name}
        rm -rf "$top"
    """, timeout)
    return Recording(directory)


def record(guest, script, options="", before=":", after=":"):
    """Trace a script. `before` and `after` run outside the trace."""
    return run_workload(guest, f"""
        {before}
        lttctl start -o "$out/trace" {BUFFERS} {options} >&2
        (trap 'lttctl stop >&2' EXIT; {script}
        )
        {after}""")
