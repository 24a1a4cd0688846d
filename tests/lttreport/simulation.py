# SPDX-License-Identifier: GPL-2.0
"""A random machine that knows what each of its threads did at every moment.

It follows docs/events.md in which events it gives, and the table of states in
docs/time-accounting.md in what it calls each moment.
"""

import itertools
from collections import Counter, defaultdict, namedtuple

from forge import DEAD, RUNNING, SLEEPING

Event = namedtuple("Event", "time cpu running name fields")

# Each pair's events, and the state of the time inside it.
PAIRS = {
    "syscall": ("kernel_arch_syscall", "syscall"),
    "trap": ("kernel_trap", "other_kernel"),
    "fault": ("kernel_page_fault", "fault"),
    "work": ("kernel_user_return", "other_kernel"),
    "irq": ("kernel_irq", "irq"),
    "softirq": ("softirq", "softirq"),
}

# What may happen next in each mode: a pair begins, or a method is called.
CHOICES = {mode: words.split() for mode, words in {
    "user": "syscall syscall trap",
    "syscall": "leave leave leave leave fault irq softirq sleep sleep preempt "
               "wake wake fork end",
    "trap": "leave leave fault irq softirq work",
    "fault": "leave leave irq sleep",
    "work": "leave leave irq preempt",
    "irq": "leave leave wake",
    "softirq": "leave leave irq wake",
    "returning": "work",
    "kernel": "sleep sleep wake irq softirq preempt",
    "idle": "irq wake_by_irq preempt preempt",
}.items()}

# A stock kernel has no trap pair. Faults and interrupts come straight from user
# mode, and so, as far as the trace shows, does the work before a return to it.
STOCK_CHOICES = CHOICES | {"user": "syscall syscall syscall fault irq softirq work preempt".split()}


class Thread:
    def __init__(self, tid, pid, base, now, frames=()):
        self.tid, self.pid, self.base = tid, pid, base
        self.frames = list(frames)
        self.begin = self.since = now
        self.end = None
        self.waiting = None     # "runnable" or "blocked", while off a CPU
        self.new = self.exiting = False
        self.times = Counter()

    @property
    def mode(self):
        return self.frames[-1] if self.frames else self.base

    @property
    def state(self):
        if self.mode in PAIRS:
            return self.waiting or PAIRS[self.mode][1]
        return self.waiting or {"user": "user", "idle": "idle"}.get(
            self.mode, "other_kernel")

    @property
    def passes_for(self):
        """Its state, and what it may be taken for at the edge of a gap."""
        if self.mode == "returning":
            return self.state, "user"
        if self.base == "kernel" and self.state == "softirq":
            return self.state, "other_kernel"
        return self.state,


class Simulation:
    """Afterwards `threads`, `cpu_times`, `moments` and `calls` are the truth."""

    BEGIN = 1000

    def __init__(self, random, steps, kernel_threads=True, stock=False):
        self.random = random
        self.stock = stock
        choices = STOCK_CHOICES if stock else CHOICES
        self.kernel_threads = kernel_threads
        self.now = self.BEGIN
        self.events = []
        self.calls = Counter()
        self.moments = defaultdict(list)    # by tid: begin, end, passes_for
        self.ids = itertools.count(100)
        self.free_ids = []

        cpus = range(random.randint(1, 4))
        self.cpu_times = [Counter() for _ in cpus]
        self.idle = [Thread(0, 0, "idle", self.now) for _ in cpus]
        self.running = [Thread(10 + cpu, 10, "user", self.now) for cpu in cpus]
        self.first = [thread.tid for thread in self.running]
        self.sleepers = [Thread(tid, tid, "user", self.now, ["syscall"])
                         for tid in range(20, 24)]
        for thread in self.sleepers:
            thread.waiting = "blocked"
        self.living = self.running + self.sleepers
        self.threads = list(self.living)

        for self.cpu in cpus:
            self.step("syscall")
        for _ in range(steps):
            self.cpu = random.choice(cpus)
            self.step("die" if self.current.exiting
                      else random.choice(choices[self.current.mode]))
        for self.cpu in cpus:
            if self.current.mode == "returning":
                self.step("work")
        self.tick()
        for thread in self.living:
            thread.end = self.now

    @property
    def current(self):
        return self.running[self.cpu]

    def tick(self):
        """Now and then for longer than a short timestamp holds."""
        length = self.random.randint(10, 1 << 25 if self.random.random() < 0.002
                                     else 5000)
        for times, thread in zip(self.cpu_times, self.running):
            times[thread.state] += length
        for thread in self.living:
            thread.times[thread.state] += length
            self.moments[thread.tid].append((self.now, self.now + length, thread.passes_for))
        self.now += length

    def step(self, choice):
        self.tick()
        if choice in PAIRS:
            self.enter(choice)
        else:
            getattr(self, choice)()

    def emit(self, name, **fields):
        self.events.append(Event(self.now, self.cpu, self.current.tid, name, fields))

    def enter(self, pair):
        frames, fields = self.current.frames, {}
        if pair in frames:
            return
        if pair == "syscall":
            fields["syscall_id"] = self.random.choice(["read", "write", "pause"])
            self.calls[fields["syscall_id"]] += 1
        if pair == "fault":
            fields["user"] = int(self.current.mode in ("user", "trap"))
        if frames == ["returning"]:
            frames.clear()
        self.emit(PAIRS[pair][0] + "_entry", **fields)
        frames.append(pair)
        if frames in (["irq"], ["trap", "irq"]) and self.current.base == "user":
            self.emit("kernel_user_tick")

    def leave(self):
        frames = self.current.frames
        pair = frames.pop()
        self.emit(PAIRS[pair][0] + "_exit", **{"ret": 0} if pair == "syscall" else {})
        if self.stock or frames or pair not in ("syscall", "trap", "work"):
            return
        if self.random.random() < 0.3:
            frames.append("returning")

    def pick(self, waiting):
        found = [thread for thread in self.living if thread.waiting == waiting]
        return self.random.choice(found) if found else None

    def switch(self, state, waiting):
        prev, to = self.current, self.pick("runnable") or self.idle[self.cpu]
        self.emit("sched_switch", prev_comm=f"t{prev.tid}", prev_tid=prev.tid,
                  prev_pid=prev.pid, prev_state=state, next_comm=f"t{to.tid}",
                  next_tid=to.tid, next_pid=to.pid)
        prev.waiting, to.waiting = waiting, None
        self.running[self.cpu] = to

    def sleep(self):
        self.switch(SLEEPING, "blocked")

    def preempt(self):
        if self.pick("runnable"):
            self.switch(RUNNING, "runnable")

    def wake(self):
        thread = self.pick("blocked")
        if thread:
            self.emit("sched_wakeup_new" if thread.new else "sched_wakeup",
                      tid=thread.tid, target_cpu=self.cpu)
            thread.waiting, thread.new = "runnable", False

    def wake_by_irq(self):
        self.enter("irq")
        self.wake()

    def fork(self):
        """An id that was a user thread's may be used again, for another."""
        if len(self.living) >= 16:
            return
        parent = self.current
        kind = self.random.choice(["process", "thread"] + ["kernel"] * self.kernel_threads)
        kernel = kind == "kernel" and sum(t.base == "kernel" for t in self.living) < 3
        tid = self.free_ids.pop() if self.free_ids and not kernel else next(self.ids)
        child = Thread(tid, parent.pid if kind == "thread" else tid,
                       "kernel" if kernel else "user", self.now, ["syscall"] * (not kernel))
        child.waiting, child.new = "blocked", True
        self.living.append(child)
        self.threads.append(child)
        self.emit("sched_process_fork", parent_tid=parent.tid, parent_pid=parent.pid,
                  child_tid=tid, child_pid=child.pid, comm=f"t{tid}",
                  kernel_thread=int(kernel))

    def end(self):
        thread = self.current
        if len(self.living) > 8:
            thread.exiting = True
            self.emit("sched_process_exit", tid=thread.tid, pid=thread.pid,
                      comm=f"t{thread.tid}", exit_code=0)

    def die(self):
        thread = self.current
        self.switch(DEAD, None)
        self.living.remove(thread)
        thread.end = self.now
        # A process keeps its id until all of its threads have gone.
        if all(other.pid != thread.tid for other in self.living):
            self.free_ids.append(thread.tid)
