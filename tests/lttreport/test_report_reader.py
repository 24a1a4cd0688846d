# SPDX-License-Identifier: GPL-2.0
"""The reader of ltt's traces, against libbabeltrace2 and against itself without its short cuts."""

import json
import random
import sys

import pytest

from forge import Forge, crc32c
from harness import TOP, read_trace, run_host
from reports import one, refusal, report, text, windows
from simulation import Simulation
from test_report_properties import ltt_trace

sys.path.append(str(TOP / "tests/trace_format"))
import record  # noqa: E402


def plain(value):
    if isinstance(value, list):
        return [plain(element) for element in value]
    return value.hex() if isinstance(value, bytes) else int(value)


def assert_both_read_the_same(inside, trace):
    def theirs(event):
        label = getattr(event.fields.get("syscall_id"), "label", None)
        line = [event.time, event.name, label or ""]
        for name, value in *event.context.items(), *event.fields.items():
            line += name, plain(value)
        return json.dumps(line)

    ours = run_host(inside, "events", trace).check().stdout.splitlines()
    times = [json.loads(line)[0] for line in ours]
    assert times and times == sorted(times)
    assert sorted(ours) == sorted(map(theirs, read_trace(trace, allow_loss=True)))


@pytest.mark.parametrize("version", [1, 2])
def test_every_event_of_every_format_is_read_as_babeltrace2_reads_it(inside, scratch, version):
    record.rebuild((TOP / f"tests/trace_format/{version}.txt").read_text(), scratch)
    assert len(list(scratch.iterdir())) >= 3
    for trace in scratch.iterdir():
        assert_both_read_the_same(inside, trace)


def test_so_is_a_real_trace(inside, errands, busy):
    assert_both_read_the_same(inside, errands.trace)
    assert_both_read_the_same(inside, busy / "chunk-000002")


def test_so_is_every_field_of_the_context(inside, guest, scratch):
    guest.check("lttctl record -o t --context tid,pid,comm,uid,cgroup --raw-args -- ls /")
    assert_both_read_the_same(inside, scratch / "t")


@pytest.mark.parametrize("order", ["little", "big"])
def test_so_is_a_number_of_any_width_in_either_byte_order(inside, scratch, order):
    forge = Forge(order=order)
    widths = [(size, signed) for size in range(1, 9) for signed in ("true", "false")]
    forge.classes[("numbers", tuple(
        (f"n{i}", f"integer {{ size = {8 * size}; align = 8; signed = {signed}; }}")
        for i, (size, signed) in enumerate(widths)))] = 0
    packet, dice = forge.packet(0, 0, 1 << 40), random.Random(1)
    for time in sorted(dice.randrange(1 << 29) for _ in range(100)):
        packet.events.append(packet.header(0, time) + dice.randbytes(72))
        packet.last = time
    assert_both_read_the_same(inside, forge.write(scratch / "trace"))


def test_both_ways_to_a_checksum_give_crc32c(inside):
    assert crc32c(b"123456789") == 0xe3069283
    data = random.Random(1).randbytes(100_000)
    sizes = [*range(20), 24575, 24576, 24577, 49152, 99_999]
    printed = run_host(inside, "crc32c", *sizes, stdin=data).check().stdout
    assert printed.split() == [str(crc32c(data[1:1 + size])) for size in sizes for _ in "ab"]


def assert_windows_agree(inside, trace, dice, commands, count):
    for window in windows(trace, dice, count):
        for command in commands:
            whole = run_host(inside, command, "--json", *window, trace).check()
            assert run_host("lttreport", command, "--json", *window, trace) == whole, window


def test_a_window_of_a_real_trace_has_the_answers_of_a_full_read(inside, busy):
    assert_windows_agree(inside, busy, random.Random(1),
                         ["log", "time", "syscalls", "files", "procs", "stalls", "info"], 12)


@pytest.mark.parametrize("drop", [None, "events", "stretches"])
def test_so_has_one_of_a_random_machine(inside, scratch, drop):
    dice = random.Random(drop or "")
    trace = ltt_trace(Simulation(dice, 2500), dice, scratch / "trace", drop)
    assert_windows_agree(inside, trace, dice, ["log", "time", "syscalls", "stalls"], 8)


def test_an_empty_window_says_so(scratch):
    forge = Forge()
    forge.packet(0, 0, 1000, tid=7).enter(10, "read").leave(20)
    trace = forge.write(scratch / "trace")
    assert "the window is empty" in text("syscalls", trace, "--begin=100ns")
    assert "the window is empty" in run_host("lttreport", "log", trace, "--begin=100ns").stderr
    assert "empty" not in text("syscalls", trace, "--begin=15ns")


def test_a_window_is_exported_with_just_its_events(busy, scratch):
    def events(trace, begin=0, end=1 << 62):
        return sorted((event.time, event.cpu, event.tid, event.name, event.payload)
                      for event in read_trace(trace)
                      if begin <= event.time <= end and not event.name.startswith("statedump"))

    info = report("info", busy)
    begin, end = (info["begin_ns"] + info["duration_ns"] * part // 7 for part in (3, 5))
    text("export", busy, "--format=ctf", f"--begin=@{begin}", f"--end=@{end}", "-o", scratch / "w")
    assert events(scratch / "w") == events(busy, begin, end) != []
    window = report("info", scratch / "w")
    assert (window["begin_ns"], window["end_ns"], window["notes"]) == (begin, end, [])
    assert "neither --pid" in refusal("export", "--format=ctf", "-p1", busy, "-o", scratch / "x",
                                      status=2)


def test_dead_threads_that_are_freed_change_no_answer(scratch):
    """More die than the model keeps, and their ids are used again."""
    forge, count = Forge(), 10_000
    packet = forge.packet(0, 0, 100 * count, tid=1)
    for number in range(count):
        time, tid = 100 * number, 2 + number % 6000
        packet.add(time, "sched_process_fork", parent_tid=1, parent_pid=1, child_tid=tid,
                   child_pid=tid, comm=f"t{tid}", clone_flags=0)
        packet.switch(time + 1, 1, 0, tid).leave(time + 2).enter(time + 3, "getppid")
        packet.leave(time + 4 + (number == 5), 1).add(time + 8, "sched_process_exit", tid=tid)
        packet.switch(time + 9, tid, 5, 1)
    trace = forge.write(scratch / "trace")
    assert one(report("syscalls", trace)["syscalls"], name="getppid")["count"] == count
    first = report("syscalls", trace, "--pid=5000")
    assert (first["syscalls"][0]["count"], first["notes"]) == (1, [])
    assert report("stalls", trace)["slowest"][0]["comm"] == "t7"
    assert text("log", trace).count("getppid") == count
    assert len(report("time", trace)["threads"]) == count + 1
