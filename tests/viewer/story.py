# SPDX-License-Identifier: GPL-2.0
"""A forged trace of one second, whose every time is known.

On CPU 0:
- "cc" is 267 ms in one openat, in three sleeps, and then misses 300 headers;
- "dd" makes 4,000 short calls;
- "backup" makes 30 calls of 5 ms each;
- a thread with a hostile name misses a file with a hostile name.

On CPU 1:
- "waiter" waits 3 ms for a lock, until "holder" closes it;
- "server" goes round an event loop, and stalls in it;
- "server" forks "child", and waits for it.
"""

from unittest.mock import patch

import forge
from forge import DEAD, EVENTS, RUNNING, SLEEPING, Forge

US, MS = 1000, 1_000_000
END = 1000 * MS
HOSTILE_NAME, HOSTILE_PATH = '</script>\x1b"', "/<img src=x onerror=alert(1)>\u202e" + "y" * 3000
NAMES = {0: "swapper", 11: "cc", 12: "dd", 13: "backup", 14: HOSTILE_NAME,
         21: "holder", 22: "waiter", 23: "server", 24: "child"}
CALLS = [*forge.SYSCALLS, "flock", "epoll_wait", "poll", "wait4", "clone"]
MORE = ["lock_flock", "ltt_mark"]


class Cpu:
    def __init__(self, trace, number):
        self.packet, self.number = trace.packet(number, 0, END), number
        self.now, self.tid = 0, 0

    def at(self, time):
        assert time >= self.now
        self.now = time
        return self

    def after(self, time):
        return self.at(self.now + time)

    def add(self, name, **fields):
        self.packet.add(self.now, name, **fields)
        return self

    def switch(self, tid, state=SLEEPING):
        self.add("sched_switch", prev_comm=NAMES[self.tid], prev_tid=self.tid, prev_pid=self.tid,
                 prev_state=state if self.tid else RUNNING, next_comm=NAMES[tid], next_tid=tid,
                 next_pid=tid)
        self.tid = tid
        return self

    def wake(self, tid):
        """From the idle task, this is an interrupt's doing."""
        self.add("sched_waking", tid=tid, waker_tid=self.tid)
        return self.add("sched_wakeup", tid=tid, target_cpu=self.number)

    def sleep(self, time):
        tid = self.tid
        return self.switch(0).after(time).wake(tid).switch(tid)

    def enter(self, name):
        return self.add("kernel_arch_syscall_entry", syscall_id=name)

    def leave(self, ret=0):
        return self.add("kernel_arch_syscall_exit", ret=ret)

    def opened(self, path, fd):
        self.add("fs_open", fd=fd, filename=path, dirfd=-100, flags=0, dev=1, ino=fd)
        if fd >= 0:
            self.add("fs_fd_install", fd=fd, filename=path, mode=0o100644, dev=1, ino=fd)
        return self.leave(fd)

    def open(self, path, fd):
        return self.after(US).enter("openat").after(US).opened(path, fd)

    def move(self, call, fd, size):
        return self.add(f"fs_{call}", fd=fd, count=size, offset=0, dev=1, ino=fd,
                        ret=size).leave(size)


def first_cpu(cpu):
    cpu.at(9 * MS).switch(11).at(10 * MS).enter("openat")
    for _ in range(3):
        cpu.after(2 * MS).sleep(87 * MS)
    cpu.opened("/src/Slow.h", 3)
    for number in range(300):
        cpu.open(f"/usr/include/{number:03}.h", -2)

    cpu.at(300 * MS).switch(12).open("/dev/zero", 4).open("/tmp/copy", 5).at(301 * MS)
    for _ in range(2000):
        cpu.after(3 * US).enter("read").after(US).move("read", 4, 1)
        cpu.after(3 * US).enter("write").after(US).move("write", 5, 1)

    cpu.at(400 * MS).switch(13).add("ltt_mark", text="backup").open("/backup", 6)
    for _ in range(30):
        cpu.after(MS).enter("write").after(5 * MS).move("write", 6, 4096)
    cpu.at(600 * MS).switch(14).open(HOSTILE_PATH, -2).at(610 * MS).enter("pause").switch(0)


def second_cpu(cpu):
    cpu.at(99 * MS).switch(22).at(100 * MS).enter("flock")
    cpu.after(US).add("lock_flock", dev=1, ino=9, holder_pid=21, queued=0).switch(21)
    cpu.at(102 * MS).enter("close").at(102_500 * US).wake(22).after(US).leave()
    cpu.at(102_900 * US).switch(22).at(103 * MS).leave().at(104 * MS).switch(23)

    cpu.open("/var/db", 7)
    for number in range(30):
        cpu.after(100 * US).enter("poll" if number < 15 else "epoll_wait").after(US)
        cpu.sleep(10 * MS).after(US).leave(1)
        if number % 4 == 0:
            cpu.after(MS).enter("read").after(US).sleep((number + 1) * MS).move("read", 7, 100)

    cpu.at(700 * MS).enter("clone").after(US).add(
        "sched_process_fork", parent_tid=23, parent_pid=23, child_tid=24, child_pid=24,
        comm="child", kernel_thread=0).add("sched_wakeup_new", tid=24, target_cpu=1)
    cpu.after(US).leave(24).at(701 * MS).enter("wait4").after(US).switch(24).after(US).leave()
    cpu.at(800 * MS).enter("exit").after(US)
    cpu.add("sched_process_exit", tid=24, pid=24, comm="child", exit_code=3).wake(23)
    cpu.after(US).switch(23, DEAD).after(US).leave(24)


def write_story(directory, **env):
    trace = Forge(events=" ".join(EVENTS + MORE), **env)
    with patch.object(forge, "SYSCALLS", CALLS):
        first_cpu(Cpu(trace, 0))
        second_cpu(Cpu(trace, 1))
    return trace.write(directory)
