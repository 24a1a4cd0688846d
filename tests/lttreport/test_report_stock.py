# SPDX-License-Identifier: GPL-2.0
"""Traces from stock kernels, and from kernels that could not give some events."""

import json

import pytest

from forge import DUMP, RUNNING, SLEEPING, Forge, stock
from harness import read_trace, run_host
from reports import assert_adds_up, having, one, refusal, report, text, times

NO_HOOK = "(the traced kernel had no working hook for that)"
FAULTS = "kernel_page_fault_entry", "kernel_page_fault_exit"
IRQS = "kernel_irq_entry", "kernel_irq_exit"
FILE, DIRECTORY = 0o100644, 0o40755
SHARES_BOTH = 0x600


class Story:
    """Thread 7 makes calls on one CPU. Events in `without` are left out."""

    def __init__(self, directory, *without, **env):
        self.directory, self.without = directory / "trace", without
        self.forge = Forge(**stock(*without) | env)
        self.cpu = self.forge.packet(0, 0, 1000, tid=7)

    def add(self, name, **fields):
        if name not in self.without:
            self.cpu.add(self.cpu.last + 1, name, **fields)

    def call(self, syscall, *events, ret=0):
        self.add("kernel_arch_syscall_entry", syscall_id=syscall)
        for name, fields in events:
            self.add(name, **fields)
        self.add("kernel_arch_syscall_exit", ret=ret)

    def open(self, fd, path, ino, mode=FILE, given=None):
        self.call("openat",
                  ("fs_open", dict(fd=fd, filename=given or path, dirfd=-100, flags=0,
                                   dev=1, ino=ino)),
                  ("fs_fd_install", dict(fd=fd, filename=path, mode=mode, dev=1, ino=ino)),
                  ret=fd)

    def miss(self, name, dirfd=-100):
        self.call("openat", ("fs_open", dict(fd=-2, filename=name, dirfd=dirfd, flags=0)), ret=-2)

    def close(self, fd):
        self.call("close", ("fs_close", dict(fd=fd, ret=0)))

    def read(self, fd, ino):
        self.call("read", ("fs_read", dict(fd=fd, count=5, offset=0, dev=1, ino=ino, ret=5)),
                  ret=5)

    def chdir(self, path):
        self.add("fs_chdir", filename=path, ret=0)

    def clone(self, tid):
        self.add("sched_process_fork", parent_tid=7, parent_pid=7, child_tid=tid,
                 child_pid=tid, comm="child", clone_flags=SHARES_BOTH)

    def switch(self, prev, to):
        self.cpu.switch(self.cpu.last + 1, prev, RUNNING, to)

    def dump(self, time, name, **fields):
        (self.forge.packet(DUMP, time, time).add(time, "statedump_start")
         .add(time, "statedump_thread", tid=7, pid=7, state=RUNNING, syscall_id=-1,
              files_tid=7, fs_tid=7)
         .add(time, name, pid=7, **fields).add(time, "statedump_end"))

    @property
    def trace(self):
        return self.directory if self.directory.exists() else self.forge.write(self.directory)

    def report(self, command):
        return report(command, self.trace)


def every_mode(*without):
    """A fault that is retried, an interrupt, and two rounds of work after a call."""
    forge = Forge(**stock(*without))
    packet = forge.packet(0, 0, 1000, tid=7)
    for begin, end, pair, fields in [
            (100, 110, "kernel_page_fault", {"user": 1}),
            (111, 131, "kernel_page_fault", {"user": 1}),
            (200, 205, "kernel_irq", {}), (206, 213, "softirq", {}),
            (300, 340, "kernel_arch_syscall", {"syscall_id": "read"}),
            (341, 344, "kernel_user_return", {}), (345, 353, "kernel_user_return", {})]:
        if f"{pair}_entry" not in without:
            packet.add(begin, f"{pair}_entry", **fields).add(end, f"{pair}_exit")
    return forge


def test_time_is_user_time_between_the_pairs_and_one_note_says_what_that_means(scratch):
    result = report("time", every_mode().write(scratch / "trace"))
    assert_adds_up(result)
    assert times(one(result["threads"], tid=7)) == {
        "user": 907, "fault": 30, "irq": 5, "softirq": 7, "syscall": 40, "other_kernel": 11}
    note, = result["notes"]
    assert "user time includes traps other than page faults and interrupts" in note


@pytest.mark.parametrize("user, state", [(1, "user"), (0, "unknown")])
def test_a_fault_from_user_mode_shows_the_mode(scratch, user, state):
    forge = Forge(**stock())
    forge.packet(0, 0, 100, tid=7).add(10, FAULTS[0], user=user).add(30, FAULTS[1])
    assert times(one(report("time", forge.write(scratch / "trace"))["threads"], tid=7)) == {
        state: 80, "fault": 20}


def test_so_does_a_tick_for_the_time_after_it(scratch):
    forge = Forge(**stock())
    forge.packet(0, 0, 100, tid=7).add(10, IRQS[0]).add(15, "kernel_user_tick").add(30, IRQS[1])
    assert times(one(report("time", forge.write(scratch / "trace"))["threads"], tid=7)) == {
        "unknown": 10, "irq": 20, "user": 70}


@pytest.mark.parametrize("pair, key, hidden", [(FAULTS, "fault_ns", 30), (IRQS, "irq_ns", 5)])
def test_user_time_is_unknown_if_faults_or_interrupts_would_count_as_it(scratch, pair, key, hidden):
    trace = every_mode(*pair).write(scratch / "trace")
    result = report("time", trace)
    for row in result["threads"] + result["processes"] + result["cpus"]:
        assert (row["user_ns"], row[key], row["unknown_ns"]) == (None, None, 907 + hidden)
    assert f"the trace lacks {', '.join(pair)} {NO_HOOK}" in text("time", trace)


def test_a_stall_has_no_time_in_faults_if_faults_were_not_seen(scratch):
    result = report("stalls", every_mode(*FAULTS).write(scratch / "trace"))
    assert one(result["slowest"], name="read")["fault_ns"] is None


def test_info_gives_the_source_and_both_lists(scratch):
    trace = every_mode("fs_close", "of_the_future").write(scratch / "trace")
    facts = {"source": "stock", "events_need_patches": ["kernel_trap_entry", "kernel_trap_exit"],
             "events_without_hook": ["fs_close", "of_the_future"]}
    info = report("info", trace)
    assert having([info], **facts) and having(info["hosts"], **facts)
    assert ("source        stock\n"
            "need patches  kernel_trap_entry kernel_trap_exit\n"
            "without hook  fs_close of_the_future\n") in text("info", trace)


def test_a_trace_in_format_1_is_from_a_patched_kernel(scratch):
    forge = Forge(trace_format=1)
    forge.packet(0, 0, 100, tid=7).enter(10, "read")
    assert having([report("info", forge.write(scratch / "trace"))],
                  source="patched", events_need_patches=[], events_without_hook=[])


@pytest.mark.parametrize("event, commands", [
    ("fs_close", "log files stalls"), ("fs_unshare", "log files stalls procs"),
    ("fs_mkdir", "log files stalls"), ("net_connect", "log files stalls"),
    ("fs_exec", "log files stalls procs"), ("signal_deliver", "log"),
    ("kernel_page_fault_exit", "time stalls"), ("cgroup_attach_task", "time"),
    ("kernel_user_return_entry", "time"), ("kernel_arch_syscall_exit", "time syscalls log files"),
    ("block_rq_issue", "")])
def test_just_the_reports_that_depend_on_an_event_say_why_it_is_missing(scratch, event, commands):
    trace = every_mode(event).write(scratch / "trace")
    for command in "time", "syscalls", "log", "files", "procs", "stalls":
        done = run_host("lttreport", command, "--json", trace)
        said = f"{event} {NO_HOOK}" in done.stderr
        if done.status == 0:
            assert said == (command in commands.split()), command
            assert said == (f"{event} {NO_HOOK}" in " ".join(json.loads(done.stdout)["notes"]))
        else:
            assert said and "--events" not in done.stderr


@pytest.mark.parametrize("command, event", [
    ("html", "fs_dup"), ("export --format=perfetto", "fs_dup"),
    ("export --format=lttng", "fs_dup"), ("export --format=svg", "softirq_exit")])
def test_so_do_the_page_and_the_exports(scratch, command, event):
    trace, output = every_mode(event).write(scratch / "trace"), scratch / "output"
    done = run_host("lttreport", *command.split(), trace, "-o", output).check()
    assert f"{event} {NO_HOOK}" in done.stderr
    assert output.is_dir() or f"{event} {NO_HOOK}" in output.read_text()


def test_a_report_that_can_say_nothing_does_not_blame_the_options(scratch):
    said = refusal("time", every_mode("sched_switch").write(scratch / "trace"))
    assert f"sched_switch {NO_HOOK}" in said and "--events" not in said


@pytest.mark.parametrize("without, paths", [
    ("", ["/b/y", "/two/x"]), ("fs_close", ["/b/y", "<fd 3>/../x"]),
    ("fs_chdir", ["/two/x", "y"]), ("fs_fd_install", ["/b/y", "<fd 3>/../x"])])
def test_a_name_is_right_or_stays_relative(scratch, without, paths):
    story = Story(scratch, *without.split())
    story.dump(0, "statedump_cwd", tid=7, filename="/a")
    story.open(3, "/one", 11, DIRECTORY)
    story.close(3)
    story.open(3, "/two/deep", 12, DIRECTORY, given="/link")
    story.miss("../x", dirfd=3)
    story.chdir("/b")
    story.miss("y")
    assert story.report("files")["not_found"] == paths


def test_without_installs_the_dump_does_not_name_an_earlier_descriptor(scratch):
    story = Story(scratch, "fs_fd_install", mode="flight")
    story.miss("x", dirfd=3)
    story.close(3)
    story.call("dup2", ("fs_dup", dict(fd=3, old_fd=4)), ret=3)
    story.dump(900, "statedump_fd", tid=7, fd=3, filename="/later", mode=DIRECTORY, dev=1, ino=5)
    assert story.report("files")["not_found"] == ["<fd 3>/x"]


@pytest.mark.parametrize("without, path", [
    ("fs_open fs_close", "/new"), ("fs_fd_install fs_close", "/new"),
    ("fs_open fs_fd_install", "<device 0:1 inode 5>"),
    ("fs_open fs_fd_install fs_close", "<device 0:1 inode 5>")])
def test_a_reused_inode_never_has_the_old_files_name(scratch, without, path):
    story = Story(scratch, *without.split())
    story.dump(0, "statedump_fd", tid=7, fd=3, filename="/old", mode=FILE, dev=1, ino=5)
    story.close(3)
    story.open(3, "/new", 5)
    story.read(3, 5)
    assert one(story.report("files")["files"], reads=1)["path"] == path


@pytest.mark.parametrize("without, paths", [
    ("", ["/a/y", "/one/x"]), ("fs_unshare", ["<fd 3>/x", "y"]),
    ("fs_unshare kernel_arch_syscall_entry", ["<fd 3>/x", "y"])])
def test_what_a_thread_does_after_unshare_is_not_charged_to_the_others(scratch, without, paths):
    story = Story(scratch, *without.split())
    story.chdir("/a")
    story.open(3, "/one", 11, DIRECTORY)
    story.clone(8)
    story.call("unshare", ("fs_unshare", dict(files=1, cwd=1)))
    story.chdir("/b")
    story.close(3)
    story.open(3, "/two", 12, DIRECTORY)
    story.switch(7, 8)
    story.miss("x", dirfd=3)
    story.miss("y")
    assert story.report("files")["not_found"] == paths


@pytest.mark.parametrize("without, syscall, path", [
    ("fs_unshare", "execve", "/one/x"), ("fs_unshare", "close_range", "<fd 3>/x")])
def test_exec_and_close_range_may_unshare_too(scratch, without, syscall, path):
    story = Story(scratch, without)
    story.open(3, "/one", 11, DIRECTORY)
    story.clone(8)
    story.call(syscall)
    story.close(3)
    story.open(3, "/two", 12, DIRECTORY)
    story.switch(7, 8)
    story.miss("x", dirfd=3)
    assert story.report("files")["not_found"] == [path]


@pytest.mark.parametrize("without, path", [("", "/b/after"), ("fs_rename", "after")])
def test_a_directory_may_have_moved_in_a_rename_without_an_event(scratch, without, path):
    story = Story(scratch, *without.split())
    story.chdir("/a")
    story.miss("before")
    story.call("rename", ("fs_rename", dict(old_dirfd=-100, old_name="/a", new_dirfd=-100,
                                            new_name="/b", flags=0, ret=0)))
    story.miss("after")
    assert story.report("files")["not_found"] == ["/a/before", path]


def test_a_count_that_could_not_be_taken_is_not_zero(scratch):
    story = Story(scratch, "fs_read")
    story.open(3, "/file", 11)
    story.read(3, 11)
    assert one(story.report("files")["files"], path="/file", opens=1, writes=0,
               reads=None, read_bytes=None, errors=None, elapsed_ns=None)


def test_a_close_on_the_way_is_not_taken_for_a_calls_argument(scratch):
    story = Story(scratch, "fs_dup", "fs_exec")
    story.call("dup2", ("fs_close", dict(fd=5, ret=0)), ret=5)
    story.call("execve", ("fs_close", dict(fd=6, ret=0)), ("mm_mmap", dict(length=4096)))
    story.close(7)
    assert [line["args"] for line in story.report("log")["log"]] == [None, None, "7"]
    text("export", story.trace, "--format=lttng", "-o", scratch / "lttng")
    dup2, = read_trace(scratch / "lttng/kernel").named("sys_dup2")
    assert dup2["oldfd"] == -1


def test_without_fs_exec_a_process_does_not_keep_its_old_program(scratch):
    story = Story(scratch, "fs_exec")
    story.dump(0, "statedump_exe", filename="/bin/sh")
    story.call("execve", ("sched_process_exec", dict(tid=7, old_tid=7, filename="ls")))
    assert one(story.report("procs")["processes"], pid=7)["exe"] is None


def test_without_wakeups_blocked_time_is_not_zero(scratch):
    forge = Forge(**stock("sched_wakeup", "sched_waking"))
    forge.packet(0, 0, 100, tid=7).enter(10, "read").switch(20, 7, SLEEPING, 0)
    assert one(report("time", forge.write(scratch / "trace"))["threads"],
               tid=7, blocked_ns=None, unknown_ns=80)
