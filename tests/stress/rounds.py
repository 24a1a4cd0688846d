# SPDX-License-Identifier: GPL-2.0
"""One round of the soak: a random plan, its script, and the checks of its traces.

Several lanes run at once. One switches CPUs and raises NMIs, and the others each
run a session. Around them all, a witness records nothing but marks.
"""

import json
import re
from collections import Counter
from itertools import pairwise

from harness import run_host
from harness.recording import is_complete, packets, summary
from harness.trace import Trace, babeltrace2, count_losses

CPUS = 4
LANES = 3
NMIS = 100

MARK = re.compile(rb'\[(\d+)\] .*?ltt_mark: .*text = "(\w+) ?(\d*)"')
GLOBS = ["fs_*", "net_*", "sched_*", "signal_*", "kernel_arch_*", "kernel_page_*",
         "kernel_irq_*", "softirq_*", "mm_*", "statedump_*", "syscall_args"]
CONTEXTS = ["tid", "pid", "comm", "uid", "cgroup"]


def some(chance, choices, most=3):
    return ",".join(chance.sample(choices, chance.randint(1, most)))


def read(directory):
    """The number of events and of losses, and the marks as (time, tag, number)."""
    lines, stderr = babeltrace2(directory, "--clock-cycles", "--no-delta", "--color=never")
    losses = Trace()
    count_losses(losses, stderr, allowed=True)
    assert not losses.lost_packets, directory
    marks = [(int(mark[1]), mark[2].decode(), int(mark[3] or 0))
             for line in lines if b"ltt_mark: " in line and (mark := MARK.match(line))]
    return len(lines), losses.lost_events, marks


class Session:
    """A session that records marks, among whatever `events` adds."""

    def __init__(self, chance, directory, name):
        self.chance, self.directory, self.name = chance, directory, name
        self.flight = chance.random() < 0.4
        self.counts = Counter(sessions=1)
        self.options = [f"--subbuf-size {chance.choice([16, 20, 64, 256])}k",
                        f"--subbufs {chance.choice([2, 3, 8])}"]
        self.maybe(0.3, f"--context {some(chance, CONTEXTS, 5)}")
        if self.flight:
            self.options.append("--flight")
        else:
            self.maybe(0.3, f"--flush-interval {chance.choice(['0', '100ms'])}")
            self.maybe(0.6, chance.choice(["--rotate-size 256k", "--rotate-time 3s"]))

    def maybe(self, odds, option):
        if self.chance.random() < odds:
            self.options.append(option)

    def start(self, events):
        return f"lttctl start {self.name} -o {self.name} -e '{events}' " + " ".join(self.options)

    def stop(self):
        return f"lttctl stop {self.name} >{self.name}.stop"

    def check_traces(self):
        """All open and are complete, and the last agrees with the kernel's counts."""
        top = self.directory / self.name
        for metadata in top.rglob("metadata"):
            trace = metadata.parent
            assert is_complete(trace), trace
            info = json.loads(run_host("lttreport", "info", "--json", trace).check().stdout)
            assert info["complete"], trace
            self.counts["traces"] += 1
            if trace.name.startswith("snapshot"):
                assert read(trace)[0] == info["events"], trace
                self.counts["snapshots"] += 1
            self.counts["chunks"] += trace.name.startswith("chunk")

        report = (self.directory / f"{self.name}.stop").read_text()
        said = summary(report)
        events, lost, marks = read(top)
        assert (events, lost) == (said.events, said.lost), top
        nested = re.search(r"(\d+) of the lost events came", report)
        self.counts.update({"events kept": events, "events lost": lost,
                            "events lost to nesting": int(nested[1]) if nested else 0,
                            "events overwritten": said.overwritten})
        return said, marks


class Lane(Session):
    """A session with any events and filter, which is steered while it runs."""

    def __init__(self, chance, directory, name):
        super().__init__(chance, directory, name)
        self.maybe(0.2, "--pid $$,$(cat /tmp/load/pid) --follow")
        self.maybe(0.2, f"--uid {chance.randrange(2)}")
        self.maybe(0.1, "--cgroup /")
        self.maybe(0.2, "--syscalls 'open*,ioctl,exec*,clone*'")
        self.maybe(0.3 * self.flight, chance.choice(
            ["--trigger-slow 50ms", "--trigger-killed any"]) + " --max-snapshots 1")

        self.made = 0
        self.bursts = {}        # tag: count, of the marks made while it was recording
        self.lines = [self.start(chance.choice(
            ["*", "default", "ltt_mark," + some(chance, GLOBS)]))]
        self.produce()
        steps = [self.pause, self.change, self.produce] + [self.snapshot] * 2 * self.flight
        for step in chance.choices(steps, k=chance.randint(1, 4)):
            step()
        self.lines.append(self.stop())

    def produce(self, recording=True):
        tag, count = f"{self.name}_{len(self.lines)}", self.chance.randint(100, 2000)
        self.lines.append(f"produce {tag} {count} >/dev/null")
        self.made += count
        if recording:
            self.bursts[tag] = count

    def pause(self):
        self.lines.append(f"lttctl pause {self.name}")
        self.produce(recording=False)
        self.lines.append(f"lttctl resume {self.name}")
        self.counts["pauses"] += 1

    def change(self):
        verb = self.chance.choice(["enable", "disable"])
        self.lines.append(f"lttctl {verb} {self.name} '{some(self.chance, GLOBS)}'")
        self.counts["changes of events"] += 1

    def snapshot(self):
        self.lines.append(f"lttctl snapshot {self.name}")

    def losses(self):
        """Each stretch of a CPU's time with losses, as (from, to, count)."""
        for path in (self.directory / self.name).glob("**/cpu*"):
            for before, after in pairwise(packets(path)):
                if after.discarded > before.discarded:
                    yield before.end, after.begin, after.discarded - before.discarded

    def check(self):
        """Where marks are missing, at least as many events were counted as lost."""
        said, marks = self.check_traces()
        own = [mark for mark in marks if mark[1].startswith(f"{self.name}_")]
        assert {tag for _, tag, _ in own} <= set(self.bursts), "recorded while paused"
        assert sum(self.bursts.values()) - len(own) <= said.lost + said.overwritten, self.name

        losses = list(self.losses())
        for (began, tag, last), (ended, next_tag, number) in pairwise(own):
            if tag == next_tag and number != last + 1:
                counted = said.overwritten + sum(count for start, end, count in losses
                                                 if start <= ended and end >= began)
                assert 0 < number - last - 1 <= counted, (self.name, tag, last, number)


class Round:
    def __init__(self, chance, directory, load_nmi_module):
        self.directory, self.load_nmi_module = directory, load_nmi_module
        self.lanes = [Lane(chance, directory, f"lane{n}") for n in range(LANES)]
        self.witness = Session(chance, directory, "witness")
        self.counts = Counter()

        # CPU 0 cannot go, and an NMI takes a second CPU to send it.
        self.online = {0, *chance.sample(range(1, CPUS), chance.randint(1, CPUS - 1))}
        self.before = [self.switch(cpu) for cpu in range(1, CPUS)]
        self.machine = []
        for _ in range(chance.randint(4, 8)):
            cpu = chance.randrange(1, CPUS)
            self.online ^= {cpu}
            self.machine += [self.switch(cpu), f"sleep {chance.uniform(0, 3):.2f}"]
            self.counts["CPUs switched"] += 1
            if len(self.online) > 1 and chance.random() < 0.4:
                self.raise_nmis(chance.choice(sorted(self.online)))

    def switch(self, cpu):
        return f"echo {int(cpu in self.online)} >/sys/devices/system/cpu/cpu{cpu}/online"

    def raise_nmis(self, cpu):
        self.machine.append(f"{self.load_nmi_module} cpu={cpu} count={NMIS}; rmmod ltt_nmi_test")
        self.counts["NMIs"] += NMIS

    def script(self):
        lanes = [self.machine, *(lane.lines for lane in self.lanes)]
        return "\n".join([
            f"cd {self.directory}", *self.before, self.witness.start("ltt_mark"),
            *("(\n" + "\n".join(lines) + '\n) >/dev/null & lanes="$lanes $!"' for lines in lanes),
            "for lane in $lanes; do wait $lane; done", self.witness.stop()])

    def check(self):
        """Returns counts of what happened."""
        for lane in self.lanes:
            lane.check()
        said, marks = self.witness.check_traces()
        made = self.counts["NMIs"] + sum(lane.made for lane in self.lanes)
        assert len(marks) + said.lost + said.overwritten == made
        self.counts["marks made"] = made
        return sum((session.counts for session in [*self.lanes, self.witness]), self.counts)
