# SPDX-License-Identifier: GPL-2.0
"""Reading a trace through the real babeltrace2."""

import functools
import re
import subprocess

from . import fields
from .host import ENVIRONMENT

# A context ends at the brace before the next scope, unless that is in a string.
CONTEXT = (rb'[^"}]*(?:(?:%s|\}(?!, (?:stream|event)\.|$))[^"}]*)*'
           % fields.STRING)
LINE = re.compile(
    rb"timestamp = (\d+), (?:trace:.*?, )?name = ([^,\s]+)"
    rb"(?:, stream\.packet\.context = \{ (%s)\})?"
    rb"(?:, stream\.event\.context = \{ (%s)\})?"
    rb"(?:, event\.context = \{ (%s)\})?"
    rb"(?:, event\.fields = \{ (.*)\})?,? ?$" % ((CONTEXT,) * 3))
LOSS = re.compile(r"WARNING: Tracer discarded (\d+) (event|packet)s? between")

# Stands for any thread that a filter rejects.
HIDDEN = -1

# Most payloads repeat. Events that share one must not modify it.
parse = functools.lru_cache(maxsize=65536)(fields.parse)


class Event:
    """event["x"] is the payload's field x.

    `time` is CLOCK_MONOTONIC in ns. `tid` is the thread that was current: for
    sched_switch the one that leaves, for sched_process_exec the new id, and -1
    for one that a filter hides.
    """

    __slots__ = ("name", "time", "cpu", "tid", "packet", "context", "payload")

    @property
    def fields(self):
        return parse(self.payload)

    def __getitem__(self, name):
        return parse(self.payload)[name]

    def __repr__(self):
        return (f"<{self.time} cpu {self.cpu} tid {self.tid} {self.name} "
                f"{self.fields}>")


class Trace(list):
    """Events in order of time."""

    lost_events = 0
    lost_packets = 0

    def named(self, *names):
        return Trace(event for event in self if event.name in names)

    def of(self, *tids):
        tids = set(tids)
        return Trace(event for event in self if event.tid in tids)

    def __repr__(self):
        more = f" and {len(self) - 20} more" if len(self) > 20 else ""
        return f"{self[:20]}{more}"


def babeltrace2(directory, *options):
    __tracebackhide__ = True
    done = subprocess.run(["babeltrace2", directory, *options], check=False,
                          capture_output=True, env=ENVIRONMENT)
    stderr = done.stderr.decode(errors="replace")
    if done.returncode:
        raise AssertionError(
            f"babeltrace2 failed with status {done.returncode}:\n{stderr}")
    return done.stdout.split(b"\n")[:-1], stderr


def packet_starts(directory):
    """For each event, whether it is the first of its packet.

    The usual output cannot tell: it hides packet_seq_num.
    """
    lines, _ = babeltrace2(
        directory, "--component=sink.text.details", "--params=compact=yes,"
        'with-metadata=no,with-time=no,color="never"')
    fresh = set()
    for line in lines:
        stream, _, message = line.partition(b"} ")
        if message.startswith(b"Event "):
            yield stream in fresh
            fresh.discard(stream)
        elif message.startswith(b"Packet beginning"):
            fresh.add(stream)


def count_losses(trace, stderr, allowed):
    __tracebackhide__ = True
    for line in stderr.splitlines():
        loss = LOSS.match(line)
        if not (loss and allowed):
            raise AssertionError(f"babeltrace2 complained:\n{stderr[:4000]}")
        if loss[2] == "event":
            trace.lost_events += int(loss[1])
        else:
            trace.lost_packets += int(loss[1])


def read_trace(directory, allow_loss=False):
    """Fail on any word from babeltrace2, save counted losses if allowed."""
    __tracebackhide__ = True
    lines, stderr = babeltrace2(directory, "--clock-cycles", "--no-delta",
                                "--names=all", "--color=never")
    trace = Trace()
    count_losses(trace, stderr, allow_loss)

    current = {}
    for line, first in zip(lines, packet_starts(directory), strict=True):
        match = LINE.match(line)
        assert match, f"cannot parse {line!r}"
        time, name, packet, common, specific, payload = match.groups(b"")

        event = Event()
        event.name = name = name.decode()
        event.time = int(time)
        event.packet = packet = parse(packet)
        event.context = parse(common + specific)
        event.payload = payload
        event.cpu = cpu = packet.get("cpu_id")
        if first:
            current[cpu] = packet.get("start_tid")
        event.tid = event.context.get("tid", current[cpu])
        if name == "sched_switch":
            current[cpu] = event["next_tid"]
        elif name == "sched_process_exec":
            current[cpu] = event.tid = event["tid"]
        elif name == "ltt_filter":
            event.tid = event["tid"]
            current[cpu] = event.tid if event["passes"] else HIDDEN
        trace.append(event)
    return trace
