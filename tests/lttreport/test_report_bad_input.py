# SPDX-License-Identifier: GPL-2.0
"""Wrong arguments, wrong directories, and damaged traces."""

import os
import pty
import shutil
import subprocess

import pytest

from forge import Forge
from forge_lttng import LttngForge
from harness import BIN, read_trace, run_host
from reports import refusal, report, text


def calls(count=3, **keywords):
    """Two packets of getppid calls, whose results count up from 1."""
    forge = Forge(**keywords)
    for number in range(2):
        begin = number * count * 10
        packet = forge.packet(0, begin, begin + count * 10, tid=7)
        for i in range(count):
            packet.enter(begin + 10 * i + 1, "getppid")
            packet.leave(begin + 10 * i + 2, number * count + i + 1)
    return forge


@pytest.fixture
def trace(scratch):
    return calls().write(scratch / "parent/trace")


def test_a_trace_is_found_however_it_is_named(trace):
    (trace.parent / "latest").symlink_to("trace")
    for path in f"{trace}/", trace.parent, trace / "metadata":
        assert report("info", path)["events"] == 12
    assert "getppid" in run_host("lttreport", "syscalls", ".", "--pid=7",
                                 cwd=trace).check().stdout


def test_what_is_no_trace_is_told_apart(scratch):
    def why():
        return refusal("time", scratch / "d")

    assert "No such file or directory" in why()
    (scratch / "d").mkdir()
    assert "is empty" in why()
    (scratch / "d/notes").write_text("x")
    assert "no trace in" in why()
    assert "is not a directory" in refusal("time", scratch / "d/notes")
    (scratch / "d/metadata").write_text("")
    assert "metadata file is empty" in why()
    (scratch / "d/metadata").write_text("name: x\n")
    assert "not CTF 1.8" in why()


@pytest.mark.parametrize("env, cause", [
    ({"trace_format": 3}, "has trace format 3"),
    ({"tracer_name": "lttng-ust", "domain": "ust"}, "not a kernel trace")])
def test_another_kind_of_trace_is_refused(scratch, env, cause):
    assert cause in refusal("info", calls(**env).write(scratch / "trace"))


def test_two_traces_are_not_mixed(trace):
    calls(session_uuid="other").write(trace.parent / "other")
    assert "more than one trace" in refusal("time", trace.parent)


def switches(forge, *parts):
    """Two events in each of these hundreds of nanoseconds."""
    for begin in parts:
        forge.packet(0, begin, begin + 100, tid=7).switch(begin + 10, 7, 0, 8).switch(
            begin + 20, 8, 0, 7)
    return forge


@pytest.mark.parametrize("make", [Forge, LttngForge])
def test_a_copy_beside_a_trace_is_not_counted(scratch, make):
    trace = switches(make(), 0, 100).write(scratch / "all/trace")
    copy = shutil.copytree(trace, scratch / "all/trace.bak")
    for info in report("info", trace.parent), report("info", copy, trace):
        assert (info["events"], info["chunks"]) == (4, 1)
        assert f"{copy} is a copy of {trace}, and is left out" in info["notes"]


def test_nor_are_copies_of_some_chunks(scratch):
    for begin in 0, 100, 200:
        chunk = switches(Forge(), begin).write(scratch / f"all/chunk-{begin}")
        if begin:
            shutil.copytree(chunk, scratch / "all/saved" / chunk.name)
    info = report("info", scratch / "all")
    assert (info["events"], info["chunks"]) == (6, 3)
    assert "all 2 such copies are left out" in info["notes"][0]


def test_a_copy_of_a_part_is_refused(scratch):
    switches(Forge(), 0, 100, 200).write(scratch / "all/trace")
    switches(Forge(), 100).write(scratch / "all/part")
    assert f"{scratch}/all/trace and {scratch}/all/part are different copies" in refusal(
        "info", scratch / "all")


def test_of_lttngs_trace_it_is_read_once(scratch):
    forge = switches(LttngForge(), 0, 100, 200)
    forge.write(scratch / "all/trace")
    forge.write(scratch / "all/part", slice(2))
    assert report("info", scratch / "all")["events"] == 6


@pytest.mark.parametrize("arguments, cause", [
    ("tiem", "unknown command 'tiem'"),
    ("time --jsno", "unknown option '--jsno'"),
    ("time --failed", "'time' does not take --failed"),
    ("time --pid cat", "needs a whole number, not 'cat'"),
    ("time --begin soon", "--begin needs a time"),
    ("time --begin 20ns --end 10ns", "later than --end"),
    ("time --end 10:00:61", "--end needs a time"),
    ("time --end 1.2.3", "--end needs a time"),
    ("time --end 53376d", "--end needs a time"),
    ("html", "needs -o"),
    ("export -o x", "needs --format"),
    ("export --format xml -o x", "unknown format 'xml'")])
def test_a_wrong_argument_is_named(trace, arguments, cause):
    assert cause in refusal(*arguments.split(), trace, status=2)


def test_an_output_is_spelt_as_for_lttctl(trace, scratch):
    for command in "repair", "export --format=lttng":
        done = run_host("lttreport", *command.split(), trace, "-o", "-", cwd=scratch)
        assert done.status == 1 and "means standard output" in done.stderr
    run_host("env", f"HOME={scratch}", "lttreport", "html", trace, "-p7", "--output=~/page").check()
    assert sorted(path.name for path in scratch.iterdir()) == ["page", "parent"]


def test_a_selection_of_nothing_says_so(trace):
    assert "outside the trace" in refusal("time", "--begin", "5", trace)
    assert "no thread in the trace matches" in text("time", trace, "--comm=x")


def test_output_that_cannot_be_written_is_an_error(trace):
    for command in "time", "log":
        done = run_host("sh", "-c", f'lttreport {command} "$0" >/dev/full',
                        trace)
        assert done.status == 1 and "No space left" in done.stderr
    assert "is not empty" in refusal("repair", trace, "-o", trace.parent)


def contents(directory):
    return {path: path.is_dir() or path.read_bytes() for path in directory.rglob("*")}


@pytest.mark.parametrize("command", [
    "html", "export --format=svg", "export --format=perfetto", "export --format=lttng", "repair",
    "export --format=perfetto-proto"])
def test_nothing_is_written_into_a_trace(trace, scratch, command):
    other = calls().write(trace.parent.parent / "other")
    (scratch / "to-metadata").symlink_to(trace / "metadata")
    (scratch / "to-new").symlink_to("parent/trace/new")
    (scratch / "to-trace").symlink_to(trace)
    before = contents(trace) | contents(other)
    for output in (trace, trace / "report", trace / "metadata", trace / "a/b", other / "cpu0",
                   scratch / "to-metadata", scratch / "to-new", scratch / "to-trace/report"):
        assert "is a trace" in refusal(*command.split(), trace, "-o", output)
    assert contents(trace) | contents(other) == before


@pytest.mark.parametrize("tracer", ["ltt", "lttng"])
def test_other_files_in_a_trace_are_ignored(scratch, tracer):
    forge = Forge() if tracer == "ltt" else LttngForge()
    forge.packet(0, 0, 100, tid=7).switch(10, 7, 0, 8).switch(20, 8, 0, 7)
    trace = forge.write(scratch / "trace")
    stream, = trace.glob("c*0")
    before = report("info", trace)

    shutil.copy(trace / "metadata", trace / "metadata~")
    shutil.copy(stream, f"{stream}.bak")
    (trace / "time.txt").write_text("Threads (ms)\n")
    after = report("info", trace)
    assert f"{stream.name}.bak, metadata~, time.txt" in after["notes"].pop(0)
    assert after == before


def test_ignoring_them_leaves_no_temporary_file(scratch):
    trace = calls(5000).write(scratch / "trace")
    (scratch / "tmp").mkdir()
    run_host("sh", "-ec", """export TMPDIR=$PWD/tmp
        lttreport syscalls trace >trace/calls.txt
        lttreport log trace | head -1
        lttreport time --begin 1h trace || :""", cwd=scratch).check()
    assert "getppid" in (trace / "calls.txt").read_text()
    assert not list((scratch / "tmp").iterdir())


def test_head_ends_it_quietly(scratch):
    trace = calls(5000).write(scratch / "trace")
    done = run_host("sh", "-c", 'trap "" PIPE; lttreport log "$0" | head -1',
                    trace)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")


def test_a_long_run_shows_progress_on_a_terminal(scratch):
    """The run is made long by leaving its output unread for a while."""
    trace = calls(15000).write(scratch / "trace")
    master, terminal = pty.openpty()
    subprocess.run(
        ["sh", "-c", '"$0" log "$1" | (head -c 700000; sleep 0.7; cat)',
         BIN / "lttreport", trace],
        stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.set_blocking(master, False)
    shown = os.read(master, 4096)
    os.close(master)
    os.close(terminal)
    assert b"%" in shown and shown.endswith(b"\r\033[K")


def test_an_unfinished_trace_is_announced(scratch):
    trace = calls(complete=0).write(scratch / "trace")
    assert report("info", trace)["complete"] is False
    assert "incomplete" in text("syscalls", trace)
    assert "incomplete" in run_host("lttreport", "log", trace).check().stderr


# A call takes 24 bytes; the second packet has 100 of them.
DAMAGE = {
    "a byte short": (lambda data: data[:-1], 199),
    "cut in a packet": (lambda data: data[:-24 * 40 - 5], 159),
    "cut in a header": (lambda data: data[:-24 * 100 - 30], 100),
    "zeroes appended": (lambda data: data + bytes(4096), 200),
    "end zeroed": (lambda data: data[:-24 * 30] + bytes(24 * 30), 169),
    "rubbish appended": (lambda data: data + b"rubbish!" * 20, 200),
}


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("kind", DAMAGE)
def test_repair_saves_every_event_that_is_surely_whole(scratch, kind, order):
    damage, survivors = DAMAGE[kind]
    trace = calls(100, order=order).write(scratch / "trace")
    damaged = damage((trace / "cpu0").read_bytes())
    (trace / "cpu0").write_bytes(damaged)
    assert "lttreport repair" in text("time", trace)

    assert "dropped the last" in text("repair", trace, "-o", scratch / "new")
    results = [event["ret"] for event in read_trace(scratch / "new")
               .named("kernel_arch_syscall_exit")]
    assert results == list(range(1, survivors + 1))
    assert report("info", scratch / "new")["complete"] == (survivors == 200)
    assert (trace / "cpu0").read_bytes() == damaged


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("version, number, step", [
    (1, 0, 10**8), (1, 7, 10**8), (2, 0, 10**8), (2, 7, 10**8), (2, 255, 1), (2, 300, 1)])
def test_repair_cuts_a_packet_at_an_extended_header(scratch, order, version, number, step):
    forge = Forge(order=order, trace_format=version)
    forge.classes = {(f"unused{i}", (("x", "s64"),)): i for i in range(number)}
    packet = forge.packet(0, 0, 20 * step, tid=7)
    for i in range(1, 11):
        packet.leave(i * step + 1, -i)
    trace = forge.write(scratch / "trace")
    os.truncate(trace / "cpu0", (trace / "cpu0").stat().st_size - 3)
    text("repair", trace, "-o", scratch / "new")
    assert [event["ret"] for event in read_trace(scratch / "new")] == list(range(-1, -9, -1))


def scramble(at, junk):
    return lambda data: data[:at] + junk + data[at + len(junk):]


@pytest.mark.parametrize("damage", [
    lambda data: data[2000:2464] + data[464:], scramble(4, b"\7"), scramble(56, b"\7"),
    scramble(64 + 24 * 50, b"\7"), scramble(100, bytes(200))],
    ids=["its end at its start", "stream id", "CPU", "an event's id", "zeroes"])
def test_repair_keeps_the_packets_after_a_scrambled_one(scratch, damage):
    trace = calls(100).write(scratch / "trace")
    (trace / "cpu0").write_bytes(damage((trace / "cpu0").read_bytes()))
    assert "at byte 0; dropped 2464 of 4928 bytes" in text("repair", trace, "-o", scratch / "new")
    assert [event["ret"] for event in read_trace(scratch / "new")
            .named("kernel_arch_syscall_exit")] == list(range(101, 201))


def test_repair_outlives_a_length_of_billions(scratch):
    forge = Forge()
    for number, length in enumerate([0, 0xfffffff0, 0]):
        forge.packet(0, 10 * number, 10 * number + 10).add(10 * number, "fs_exec", argc=length)
    metadata = forge.write(scratch / "trace") / "metadata"
    metadata.write_text(metadata.read_text().replace(
        "s64 _argc;", "u64 _argc; string _argv[_argc];"))
    assert "lttreport repair" in text("info", scratch / "trace")
    text("repair", scratch / "trace", "-o", scratch / "new")
    info = report("info", scratch / "new")
    assert info["events"] == 2 and "has gaps" in " ".join(info["notes"])


def test_repair_blames_no_packet_for_damaged_metadata(trace, scratch):
    metadata = trace / "metadata"
    metadata.write_text(metadata.read_text().replace("typealias", "typo", 1))
    assert "beyond repair" in refusal("repair", trace, "-o", scratch / "new")


def test_repair_of_a_real_trace_with_every_file_torn(errands, scratch):
    trace = shutil.copytree(errands.trace, scratch / "trace")
    for path in trace.iterdir():
        os.truncate(path, path.stat().st_size - 9)
    said = text("repair", trace, "-o", scratch / "new")
    assert all(f"{path}: " in said for path in trace.glob("[!.]*"))

    def events(directory):
        return {(e.time, e.cpu, e.name, repr(e.fields))
                for e in read_trace(directory)}

    whole, saved = events(errands.trace), events(scratch / "new")
    assert saved < whole and len(whole - saved) < 20
    assert "incomplete" in text("time", scratch / "new")
