# SPDX-License-Identifier: GPL-2.0
"""Forged traces of LTTng's: with its own events, and with ours through the bridge."""

import pytest

from forge import DEAD, RUNNING, SLEEPING
from forge_lttng import REPORT_IDLE, LttngForge
from harness import run_host
from reports import assert_adds_up, having, one, refusal, report, text, times


@pytest.fixture(scope="module")
def session(module_scratch):
    forge = LttngForge(pids={21: 20})
    (forge.packet(0, 1000, 1500)
     .thread(1000, 9, 0, kernel=1).thread(1000, 21, 0xa0)
     .wake(1050, 21).switch(1100, 0, RUNNING, 21)
     .add(1110, "syscall_exit_read", ret=1)
     .add(1200, "syscall_entry_read", fd=3, count=10)
     .add(1210, "irq_handler_entry", irq=4).add(1215, "irq_handler_exit", irq=4)
     .add(1220, "softirq_entry", vec=3).add(1227, "softirq_exit", vec=3)
     .switch(1230, 21, RUNNING, 9).switch(1260, 9, REPORT_IDLE, 21)
     .add(1270, "syscall_exit_read", ret=-11)
     .add(1300, "x86_irq_vectors_local_timer_entry")
     .add(1303, "x86_irq_vectors_local_timer_exit")
     .add(1400, "compat_syscall_entry_close", fd=3)
     .add(1404, "compat_syscall_exit_close", ret=0))
    (forge.packet(0, 1500, 1800, lost=6)
     .add(1510, "syscall_entry_unknown", id=999)
     .add(1512, "syscall_exit_unknown", id=999, ret=-38))
    (forge.packet(0, 1800, 2000, lost=6)
     .switch(1850, 21, SLEEPING, 0).wake(1890, 21).switch(1900, 0, RUNNING, 21)
     .add(1910, "sched_process_exit", comm="worker", tid=21)
     .switch(1920, 21, DEAD, 0))

    kernel = forge.write(module_scratch / "session/kernel")
    LttngForge(domain="ust").write(module_scratch / "session/ust/uid/0/64-bit")
    assert run_host("babeltrace2", kernel).check().stdout.count("\n") == 24
    return kernel.parent


def test_time(session):
    result = report("time", session)
    assert_adds_up(result)
    worker = one(result["threads"], tid=21, pid=20, comm="t21")
    assert times(worker) == {
        "user": 90 + 127 + 106, "syscall": 10 + 28 + 4 + 2, "irq": 8,
        "softirq": 7, "runnable": 50 + 30 + 10, "blocked": 50 + 40,
        "unknown": 1850 - 1512 + 20}
    assert worker["end_ns"] == 1920
    assert one(result["threads"], tid=9)["other_kernel_ns"] == 30
    assert result["lost"] == 6


def test_syscalls(session):
    rows = report("syscalls", session)["syscalls"]
    assert {(row["abi"], row["name"], row["count"], row["elapsed_ns"],
             row["on_cpu_ns"], *row["errors_by_name"]) for row in rows} == {
        ("native", "read", 1, 70, 40, "EAGAIN"),
        ("compat", "close", 1, 4, 4),
        ("native", "syscall_999", 1, 2, 2, "ENOSYS")}


def test_a_report_that_needs_our_events_says_so(session):
    assert "a trace of LTTng's" in refusal("files", session)


def write(packet, time, fd):
    return packet.enter(time, "write").add(
        time + 1, "fs_write", fd=fd, count=5, offset=0, dev=1, ino=70 + fd,
        ret=5).leave(time + 2, 5)


def fork(packet, time, tid, pid):
    return packet.add(time, "sched_process_fork", parent_tid=7, parent_pid=7,
                      child_comm="t7", child_tid=tid, child_pid=pid)


def test_descriptors_come_from_lttngs_dump_and_follow_forks(scratch):
    """6 writes before the dump. 8 shares its leader's table, and 9 has unshared it."""
    forge = LttngForge(pids={8: 7, 9: 7})
    packet = forge.packet(0, 0, 1000).switch(5, 0, RUNNING, 6)
    write(packet, 10, 3).switch(15, 6, RUNNING, 7).add(20, "lttng_statedump_start")
    for tid, table, name in [(6, 0x90, "/early"), (7, 0xa0, "/shared"),
                             (8, 0xa0, ""), (9, 0xb0, "/own")]:
        packet.thread(20 + tid, tid, table, status=2)
        if name:
            packet.add(20 + tid, "lttng_statedump_file_descriptor",
                       file_table_address=table, fd=3, filename=name)
    packet.add(40, "lttng_statedump_end")
    fork(fork(packet, 50, 10, 7), 51, 11, 11)
    packet.add(60, "fs_close", fd=3, ret=0).add(
        61, "fs_fd_install", fd=3, filename="/later", mode=0o100644, dev=1, ino=73)
    for tid in 8, 9, 10, 11:
        write(packet.switch(10 * tid, tid - 1, RUNNING, tid), 10 * tid + 1, 3)

    log = having(report("log", forge.write(scratch / "trace"))["log"], name="write")
    assert {line["tid"]: line["path"] for line in log} == {
        6: "/early", 8: "/later", 9: "/own", 10: "/later", 11: "/shared"}


def test_a_call_that_both_tracers_recorded_counts_once(scratch):
    forge = LttngForge()
    (forge.packet(0, 0, 100).switch(5, 0, RUNNING, 7)
     .enter(10, "read").add(11, "syscall_entry_read", fd=3)
     .add(18, "syscall_exit_read", ret=1).leave(20, 1))
    read, = report("syscalls", forge.write(scratch / "trace"))["syscalls"]
    assert (read["count"], read["elapsed_ns"]) == (1, 10)


def test_a_softirq_that_wakes_has_its_name(scratch):
    forge = LttngForge()
    (forge.packet(0, 0, 100).switch(5, 0, RUNNING, 7)
     .enter(10, "read").switch(20, 7, SLEEPING, 0)
     .add(30, "softirq_entry", vec=3).add(31, "sched_waking", tid=7).wake(32, 7)
     .add(33, "softirq_exit", vec=3).switch(40, 0, RUNNING, 7).leave(50))
    stall, = report("stalls", forge.write(scratch / "trace"))["slowest"]
    assert (stall["waker"], stall["blocked_ns"]) == ("softirq NET_RX", 12)


def test_time_after_the_last_event_of_any_cpu_is_unknown(scratch):
    """LTTng stops recording long before it closes its packets."""
    forge = LttngForge()
    forge.packet(0, 0, 900).switch(5, 0, RUNNING, 7).enter(5, "read")
    forge.packet(1, 0, 1000).switch(5, 0, RUNNING, 8).enter(5, "read").leave(200)
    result = report("time", forge.write(scratch / "trace"))
    assert_adds_up(result)
    for tid in 7, 8:
        assert times(one(result["threads"], tid=tid)) == {"syscall": 195, "unknown": 800}


def rotated(directory, *parts):
    """One call in four packets, which LTTng begins a moment after each flush."""
    forge = LttngForge()
    packets = [forge.packet(0, 100 * n + 3, 100 * n + 100) for n in range(4)]
    packets[0].switch(5, 0, RUNNING, 7).enter(10, "read")
    packets[3].leave(310)
    for number, part in enumerate(parts, 1):
        forge.write(directory / f"archives/chunk-{number}/kernel", slice(*part))
    return directory


@pytest.mark.parametrize("parts", [[(0, 1), (1, 3), (3, 4)], [(0, 3), (1, 4)]],
                         ids=["chunks", "snapshots that overlap"])
def test_a_call_runs_on_from_chunk_to_chunk(scratch, parts):
    info = report("info", rotated(scratch, *parts))
    assert (info["chunks"], info["events"], info["notes"]) == (len(parts), 3, [])
    read, = report("syscalls", scratch)["syscalls"]
    assert read["elapsed_ns"] == read["on_cpu_ns"] == 300


def test_a_missing_chunk_is_a_gap(scratch):
    assert "2 packets were lost" in text("time", rotated(scratch, (0, 1), (3, 4)))
    thread, = report("time", scratch)["threads"]
    assert times(thread) == {"user": 5, "syscall": 90, "unknown": 300}


def test_ctf_2_is_read_or_the_remedy_is_named(scratch):
    forge = LttngForge()
    forge.packet(0, 0, 100, tid=7).switch(10, 7, 0, 8).switch(20, 8, 0, 7)
    old = forge.write(scratch / "old")
    if "Babeltrace 2.0" in run_host("babeltrace2", "--version").stdout:
        (old / "metadata").write_text('\x1e{"type": "preamble", "version": 2}\n')
        said = refusal("time", old)
        assert "libbabeltrace2 2.1" in said and "--trace-format=ctf-1.8" in said
        return
    run_host("babeltrace2", old, "-c", "sink.ctf.fs", "-p",
             f'path="{scratch}/new",ctf-version="2"').check()
    assert report("time", scratch / "new")["threads"] == report("time", old)["threads"]


def test_another_tracers_trace_is_called_neither_damaged_nor_lttngs(scratch):
    forge = LttngForge()
    forge.env["tracer_name"] = "perf"
    forge.packet(0, 0, 100, tid=7).switch(10, 7, 0, 8)
    assert "it is a trace of perf" in refusal("info", forge.write(scratch / "trace"))
