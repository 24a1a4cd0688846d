# SPDX-License-Identifier: GPL-2.0
"""The rules of docs/time-accounting.md, on traces whose every time is set."""

import random

import pytest

from forge import DEAD, DUMP, EPOCH, EVENTS, RUNNING, SLEEPING, Forge
from harness.host import ENVIRONMENT
from reports import assert_adds_up, having, one, report, text, times


def time_report(forge, scratch, *options):
    result = report("time", forge.write(scratch / "trace"), *options)
    assert_adds_up(result)
    return result


def thread_times(result, tid):
    return times(one(result["threads"], tid=tid))


def every_mode(**keywords):
    forge = Forge(**keywords)
    (forge.packet(0, 1000, 2000, tid=7)
     .enter(1010, "read")
     .add(1030, "kernel_page_fault_entry")
     .add(1033, "kernel_irq_entry").add(1038, "kernel_irq_exit")
     .add(1040, "softirq_entry").add(1047, "softirq_exit")
     .switch(1050, 7, SLEEPING, 0)
     .add(1100, "kernel_irq_entry").wake(1150, 7).add(1160, "kernel_irq_exit")
     .switch(1180, 0, RUNNING, 7)
     .add(1190, "kernel_page_fault_exit")
     .leave(1200, -11)
     .add(1202, "kernel_user_return_entry")
     .add(1211, "kernel_user_return_exit")
     .add(1500, "kernel_trap_entry").add(1504, "kernel_trap_exit"))
    return forge


EVERY_MODE = {"user": 10 + 289 + 496, "syscall": 20 + 10,
              "fault": 3 + 2 + 3 + 10, "irq": 5, "softirq": 7,
              "other_kernel": 11 + 4, "runnable": 30, "blocked": 100}


@pytest.mark.parametrize("order", ["little", "big"])
def test_time_goes_to_the_innermost_mode(scratch, order):
    result = time_report(every_mode(order=order), scratch)
    assert thread_times(result, 7) == EVERY_MODE
    cpu, = result["cpus"]
    assert (cpu["idle_ns"], cpu["irq_ns"], cpu["unknown_ns"]) == (70, 65, 0)


def test_the_measured_bias_is_taken_off_the_user_time_after_each_call(scratch):
    """The second stretch of user time is shorter than the bias."""
    forge = Forge(syscall_bias_ns=30)
    (forge.packet(0, 0, 1000, tid=7).enter(100, "read").leave(110, 0)
     .enter(200, "read").leave(210, 0).enter(220, "read").leave(230, 0))
    trace = forge.write(scratch / "trace")
    assert thread_times(report("time", trace), 7) == {
        "user": 100 + 60 + 740, "syscall": 30, "other_kernel": 30 + 10 + 30}
    assert thread_times(report("time", trace, "--raw-times"), 7) == {"user": 970, "syscall": 30}
    assert thread_times(report("time", trace, "--begin", "@240", "--end", "@300"), 7) == {
        "user": 40, "other_kernel": 20}
    assert report("info", trace)["syscall_bias_ns"] == 30


def test_work_after_a_traps_exit_and_between_its_rounds_is_the_kernels(scratch):
    """As on arm and powerpc."""
    forge = Forge()
    packet = forge.packet(0, 0, 100, tid=7)
    packet.add(10, "kernel_trap_entry").add(20, "kernel_trap_exit")
    for time in 23, 40:
        packet.add(time, "kernel_user_return_entry")
        packet.add(time + 10, "kernel_user_return_exit")
    assert thread_times(time_report(forge, scratch), 7) == {
        "user": 10 + 50, "other_kernel": 40}


@pytest.mark.parametrize("begin, end", [
    ("20ns", "0.000000160"), ("@1020", "@0.000001160"), ("-980ns", "0.16us"),
    ("22:13:20.000001020", "+160 ns")])
def test_a_window_cuts_spans(scratch, monkeypatch, begin, end):
    monkeypatch.setitem(ENVIRONMENT, "TZ", "UTC")
    result = time_report(every_mode(), scratch, "--begin", begin, "--end", end)
    assert thread_times(result, 7) == {
        "syscall": 10, "fault": 8, "irq": 5, "softirq": 7, "blocked": 100,
        "runnable": 10}


def test_user_time_is_unknown_where_calls_are_dropped(scratch):
    result = time_report(every_mode(filter_syscalls=1), scratch)
    expected = EVERY_MODE | {"other_kernel": 13,
                             "unknown": EVERY_MODE["user"] + 2}
    del expected["user"]
    assert thread_times(result, 7) == expected
    assert "user time cannot be told" in " ".join(result["notes"])


def test_the_consumer_runs_in_an_unknown_mode(scratch):
    forge = Forge(consumer_pid=7)
    (forge.packet(0, 0, 100).switch(10, 0, RUNNING, 7)
     .add(20, "kernel_irq_entry").add(25, "kernel_irq_exit")
     .switch(50, 7, SLEEPING, 0))
    assert thread_times(time_report(forge, scratch), 7) == {
        "runnable": 10, "irq": 5, "unknown": 35, "blocked": 50}


def test_without_wakeups_a_sleep_is_unknown(scratch):
    forge = Forge(events=" ".join(e for e in EVENTS if "wak" not in e))
    (forge.packet(0, 0, 100, tid=7).enter(10, "read")
     .switch(20, 7, SLEEPING, 0).switch(70, 0, RUNNING, 7).leave(80))
    result = time_report(forge, scratch)
    assert thread_times(result, 7) == {"user": 30, "syscall": 20,
                                       "unknown": 50}
    assert "lacks sched_wakeup" in " ".join(result["notes"])


@pytest.mark.parametrize("lost", [0, 9], ids=["pause", "loss"])
def test_a_gap_hides_every_thread_that_could_have_been_there(scratch, lost):
    """CPU 0 has a gap from 100 to 300, and CPU 1 has none."""
    forge = Forge()
    forge.packet(0, 0, 100, tid=5).enter(10, "read").switch(
        20, 5, SLEEPING, 6).enter(30, "write")
    forge.packet(0, 300, 1000, tid=6, lost=lost).add(
        320, "kernel_irq_entry").add(330, "kernel_irq_exit").leave(350)
    (forge.packet(1, 0, 1000, tid=7).enter(50, "pause")
     .switch(200, 7, SLEEPING, 8).wake(250, 7)
     .wake(400, 5).switch(450, 8, RUNNING, 5).leave(470))
    result = time_report(forge, scratch)

    assert thread_times(result, 5) == {
        "user": 10 + 530, "syscall": 10 + 20, "blocked": 80 + 100,
        "unknown": 200, "runnable": 50}
    assert thread_times(result, 6) == {
        "runnable": 20, "user": 10 + 650, "syscall": 70 + 20, "irq": 10,
        "unknown": 200 + 20}
    assert thread_times(result, 7) == {"user": 50, "syscall": 150,
                                       "unknown": 800}
    assert result["lost"] == lost and result["notes"]

    # No exit after the gap is paired with an entry before it.
    calls = report("syscalls", scratch / "trace")["syscalls"]
    assert {(c["count"], c["returned"]) for c in calls} == {(1, 0)}
    assert "nothing is known of CPU 0" in text("log", scratch / "trace")


def test_a_loss_that_takes_no_time_still_ends_what_was_known(scratch):
    forge = Forge()
    forge.packet(0, 0, 100, tid=7).enter(10, "read")
    forge.packet(0, 100, 200, tid=7, lost=1)
    assert thread_times(time_report(forge, scratch), 7) == {
        "user": 10, "syscall": 90, "unknown": 100}


def test_a_missing_stream_hides_every_sleep(scratch):
    forge = every_mode()
    forge.packet(1, 1000, 2000)
    trace = forge.write(scratch / "trace")
    (trace / "cpu1").unlink()
    result = report("time", trace)
    assert_adds_up(result)
    assert not result["complete"]
    assert thread_times(result, 7).keys().isdisjoint({"blocked", "runnable"})


def test_a_packet_can_stand_for_the_last_switch_of_a_cpu(scratch):
    forge = Forge()
    forge.packet(0, 0, 100, tid=7).enter(10, "read")
    forge.packet(0, 100, 500, tid=0)
    assert time_report(forge, scratch)["cpus"][0]["idle_ns"] == 400


def test_chunks_read_as_one_though_cpus_turn_over_apart(scratch):
    first, second = Forge(), Forge()
    first.packet(0, 0, 100, tid=7).enter(90, "read")
    first.packet(1, 0, 160, tid=8).wake(150, 7)
    second.packet(0, 100, 300, tid=7).switch(110, 7, SLEEPING, 0)
    second.packet(1, 160, 300, tid=8).switch(170, 8, RUNNING, 7).leave(200)
    second.write(scratch / "all/a")
    first.write(scratch / "all/b")
    result = report("time", scratch / "all")
    assert thread_times(result, 7) == {"user": 190, "syscall": 50,
                                       "blocked": 40, "runnable": 20}
    assert result["notes"] == []


def stepped_trace(directory, kind, step):
    """100 s from 22:13:20, with a call each second and a step of the clock after 40."""
    second = 10**9
    env = {"clock_step": step * second, "clock_step_time": 40 * second}
    parts = {"plain": [(0, 100, Forge(**env))],
             "flight": [(0, 100, Forge(epoch=EPOCH + step * second, mode="flight", **env))],
             "chunks": [(0, 40, Forge()), (40, 100, Forge(epoch=EPOCH + step * second))]}
    for begin, end, forge in parts[kind]:
        packet = forge.packet(0, begin * second, end * second, tid=7)
        for time in range(begin, end):
            packet.enter(time * second + 1, "read").leave(time * second + 2)
        forge.write(directory / str(begin))
    return directory


@pytest.mark.parametrize("kind", ["plain", "flight", "chunks"])
@pytest.mark.parametrize("step, begin, calls", [
    (3600, "22:13:30", 90), (3600, "23:14:30", 30), (3600, "22:30", 60),
    (-20, "22:13:50", 70), (-20, "22:14:30", 10)])
def test_a_time_of_day_follows_a_step_of_the_clock(scratch, monkeypatch, kind, step, begin, calls):
    monkeypatch.setitem(ENVIRONMENT, "TZ", "UTC")
    trace = stepped_trace(scratch / "trace", kind, step)
    result = report("syscalls", trace, "--begin", begin)
    assert one(result["syscalls"], count=calls, max_ns=1)
    assert [note.partition(",")[0] for note in result["notes"]] == [
        f"the time of day moved by {step:+}.000 s at 40.000000"]
    assert "22:13:20" in text("info", trace)


def test_a_missing_chunk_is_a_gap(scratch):
    for name, begin in ("a", 0), ("c", 200):
        forge = Forge()
        forge.packet(0, begin, begin + 100, tid=7).enter(begin + 10, "read")
        forge.write(scratch / "all" / name)
    result = report("time", scratch / "all")
    assert thread_times(result, 7)["unknown"] == 100
    assert "missing chunk" in " ".join(result["notes"])


def test_a_switch_may_be_stamped_before_the_one_that_caused_it(scratch):
    forge = Forge()
    forge.packet(0, 0, 100, tid=7).enter(10, "read").switch(52, 7, RUNNING, 0)
    forge.packet(1, 0, 100).switch(50, 0, RUNNING, 7).leave(60)
    assert thread_times(time_report(forge, scratch), 7) == {"user": 50,
                                                            "syscall": 50}


@pytest.mark.parametrize("leader_preempted", [False, True])
def test_the_old_leader_dies_under_the_id_of_the_execing_thread(
        scratch, leader_preempted):
    forge = Forge(pids={8: 7})
    leader = (forge.packet(0, 0, 100).switch(0, 0, RUNNING, 7)
              .enter(10, "exit").add(30, "sched_process_exit", tid=7, pid=7))
    if leader_preempted:
        leader.switch(35, 7, RUNNING, 0).switch(45, 0, RUNNING, 8)
    leader.switch(50, 8, DEAD, 0)
    (forge.packet(1, 0, 100).switch(0, 0, RUNNING, 8).enter(20, "execve")
     .add(70, "sched_process_exec", tid=7, old_tid=8).leave(80))
    threads = time_report(forge, scratch)["threads"]

    assert [t["tid"] for t in threads] == [7, 7]
    assert times(one(threads, end_ns=100)) == {"user": 40, "syscall": 60}
    assert one(threads, end_ns=50)["syscall_ns"] == 40 - 10 * leader_preempted


def dumped_thread(packet, time, tid, state=SLEEPING, **fields):
    return packet.add(time, "statedump_thread", **{
        "tid": tid, "pid": tid, "ppid": 1, "comm": f"t{tid}", "state": state,
        "kernel_thread": 0, "syscall_id": -1, "syscall": "", "files_tid": tid,
        "fs_tid": tid} | fields)


def test_a_stale_dump_record_overrules_no_event(scratch):
    forge = Forge()
    (forge.packet(0, 0, 100, tid=6).switch(20, 6, DEAD, 0).wake(25, 7)
     .switch(30, 0, RUNNING, 7).leave(35))
    dump = forge.packet(DUMP, 10, 50).add(10, "statedump_start")
    dumped_thread(dump, 40, 6, RUNNING)
    dumped_thread(dump, 41, 7, syscall_id=0, syscall="read")
    dump.add(50, "statedump_end")
    result = time_report(forge, scratch)
    assert one(result["threads"], tid=6)["end_ns"] == 20
    assert thread_times(result, 7) == {"blocked": 25, "runnable": 5,
                                       "syscall": 5, "user": 65}


def test_a_late_dump_reaches_back_only_as_far_as_is_certain(scratch):
    def failed_open(packet, time, name):
        packet.enter(time, "openat").add(
            time + 1, "fs_open", fd=-2, filename=name, dirfd=-100, flags=0)
        packet.leave(time + 2, -2)

    def read(packet, time, fd, ino):
        packet.enter(time, "read").add(
            time + 1, "fs_read", fd=fd, count=1, offset=0, dev=1, ino=ino,
            ret=1).leave(time + 2, 1)

    forge = Forge(mode="flight")
    cpu = forge.packet(0, 0, 1000, tid=7)
    forge.packet(1, 100, 1000)
    failed_open(cpu, 10, "before-coverage")
    read(cpu, 20, 3, 33)
    read(cpu, 30, 4, 40)
    failed_open(cpu, 110, "covered")
    cpu.switch(200, 7, RUNNING, 8)
    failed_open(cpu, 210, "before-chdir")
    cpu.add(220, "fs_chdir", filename="/new", ret=0)
    failed_open(cpu, 230, "after-chdir")

    dump = forge.packet(DUMP, 900, 990).add(900, "statedump_start")
    for tid, cwd in (7, "/seven"), (8, "/new"):
        dumped_thread(dump, 900 + tid, tid, RUNNING)
        dump.add(900 + tid, "statedump_cwd", tid=tid, pid=tid, filename=cwd)
    dumped_thread(dump, 910, 9, syscall_id=0, syscall="read", arg0=5)
    for tid, fd, ino in (7, 3, 33), (7, 4, 44), (9, 5, 55):
        dump.add(920, "statedump_fd", tid=tid, pid=tid, fd=fd, mode=0o100644,
                 filename=f"/file{ino}", dev=1, ino=ino)
    dump.add(990, "statedump_end")
    result = time_report(forge, scratch)

    assert thread_times(result, 9) == {"unknown": 100, "blocked": 900}
    log = having(report("log", scratch / "trace")["log"], kind="call")
    assert [line["path"] for line in log] == [
        "before-coverage", "/file33", None, "/seven/covered", "before-chdir",
        "/new/after-chdir"]
    blocked, = report("stalls", scratch / "trace")["blocked"]
    assert (blocked["tid"], blocked["name"], blocked["path"],
            blocked["elapsed_ns"]) == (9, "read", "/file55", 900)


def test_a_descriptor_is_doubted_after_a_gap(scratch):
    forge = Forge()
    forge.packet(0, 0, 100, tid=7).add(
        10, "fs_fd_install", fd=3, filename="/old", mode=0o40755, dev=1, ino=2)
    (forge.packet(0, 200, 300, tid=7, lost=5).enter(210, "openat")
     .add(211, "fs_open", fd=-2, filename="x", dirfd=3, flags=0)
     .leave(212, -2))
    files = report("files", forge.write(scratch / "trace"))
    assert files["not_found"] == ["<fd 3>/x"]


def test_a_socket_that_got_no_descriptor_may_be_the_next_listener(scratch):
    forge = Forge()
    (forge.packet(0, 0, 100, tid=7)
     .add(10, "net_accept", fd=3, ino=5, listen_ino=4, address="")
     .add(20, "net_bind", fd=3, ino=5, address="/here", ret=0)
     .add(30, "net_accept", fd=4, ino=6, listen_ino=5, address="/there")
     .add(40, "net_send", ino=6, ret=1))
    row, = report("files", forge.write(scratch / "trace"))["files"]
    assert row["path"] == "socket:[6] at /here to /there"


@pytest.mark.parametrize("machine, number, flags, error", [
    ("x86_64", 40, "O_RDONLY|O_DIRECTORY", "ELOOP"),
    ("s390x", 58, "O_RDONLY|O_DIRECTORY", "errno_58"),
    ("aarch64", 40, "O_RDONLY|O_DIRECT", "ELOOP"),
    ("armv7l", 40, "O_RDONLY|O_DIRECT", "ELOOP"),
    ("ppc64le", 58, "O_RDONLY", "EDEADLOCK"),
    ("other", 40, "0x10000", "errno_40")])
def test_names_are_those_of_the_traced_machine(scratch, machine, number, flags,
                                               error):
    forge = Forge(machine=machine)
    forge.packet(0, 0, 100, tid=7).enter(10, "openat").add(
        11, "fs_open", fd=-number, filename="/x", dirfd=-100, flags=0o200000
    ).leave(12, -number)
    assert (f'openat("/x", {flags}) = -1 {error} <0.000000002>'
            in text("log", forge.write(scratch / "trace")))


@pytest.mark.parametrize("cpu", [0, 1])
def test_an_id_may_be_reused_before_its_holders_last_switch(scratch, cpu):
    forge = Forge()
    packets = forge.packet(0, 0, 100, tid=8), forge.packet(1, 0, 100)
    (packets[0].enter(5, "exit")
     .add(10, "sched_process_exit", tid=8, pid=8, exit_code=1)
     .switch(20, 8, RUNNING, 7)
     .add(30, "sched_process_fork", parent_tid=7, parent_pid=7, child_tid=8,
          child_pid=8, comm="t8")
     .add(31, "sched_wakeup_new", tid=8, target_cpu=cpu)
     .switch(40, 7, SLEEPING, 8).switch(50, 8, DEAD, 0))
    packets[cpu].switch(60, 0, RUNNING, 8).leave(70)
    old, new = sorted(having(time_report(forge, scratch)["threads"], tid=8),
                      key=lambda thread: thread["begin_ns"])
    assert (old["end_ns"], new["begin_ns"], new["end_ns"]) == (50, 30, 100)
    assert (new["user_ns"], new["unknown_ns"], old["unknown_ns"]) == (30, 0, 0)
    # On one CPU, only the death tells which of the two was running.
    assert new["runnable_ns"] == (29 if cpu else 19)


def test_a_32_bit_address_is_not_negative_but_its_error_is(scratch):
    forge = Forge(machine="armv7l", abi="arm")
    (forge.packet(0, 0, 100, tid=7)
     .enter(10, "mmap2").leave(11, 0xb6f00000 - (1 << 32))
     .enter(20, "mmap2").leave(21, -12))
    log = text("log", forge.write(scratch / "trace"))
    assert "= 0xb6f00000 <" in log and "= -1 ENOMEM <" in log


def test_socketcall_says_which_call_it_stood_for(scratch):
    forge = Forge(machine="s390x", abi="s390x", order="big")
    forge.packet(0, 0, 100, tid=7).enter(10, "socketcall").add(
        11, "net_listen", fd=3, backlog=5).leave(12)
    assert ("socketcall(listen, 3, 5) = 0 <"
            in text("log", forge.write(scratch / "trace")))


def test_percentiles_are_within_one_percent(scratch):
    generator = random.Random(1)
    lengths = [int(generator.lognormvariate(9, 3)) for _ in range(3000)]
    forge = Forge()
    packet = forge.packet(0, 0, sum(lengths) + len(lengths), tid=7)
    for length in lengths:
        packet.enter(packet.last + 1, "read").leave(packet.last + length)
    read, = report("syscalls", forge.write(scratch / "trace"))["syscalls"]

    lengths.sort()
    assert (read["min_ns"], read["max_ns"], read["elapsed_ns"]) == (
        lengths[0], lengths[-1], sum(lengths))
    for percent in 50, 90, 99:
        assert read[f"p{percent}_ns"] == pytest.approx(
            lengths[30 * percent - 1], rel=0.01)
    assert read["histogram"]["4096"] == sum(4096 <= n < 8192 for n in lengths)
    assert sum(read["histogram"].values()) == len(lengths)
