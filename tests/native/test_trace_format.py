# SPDX-License-Identifier: GPL-2.0
"""The format is as recorded, and every recorded version can still be read."""

import json
import re

import pytest

from harness import native, read_trace, run_host
from harness.trace import babeltrace2
from trace_format import record

RECORDS = {int(path.stem): path.read_text()
           for path in record.HERE.glob("*.txt")}
NEWEST = RECORDS[max(RECORDS)]
TRACES = "headers", "context", "events"
REPORTS = "time", "syscalls", "log", "files", "procs", "stalls"


def report(command, trace):
    return json.loads(
        run_host("lttreport", command, "--json", trace).check().stdout)


def layouts(lines):
    return {record.layout(event) for event in record.classes(lines).values()}


def recorded_layouts():
    return {layout for lines in record.sections(NEWEST).values()
            for layout in layouts(lines)}


@pytest.fixture(scope="module")
def samples(module_scratch):
    native.make()
    run_host(native.PROGRAMS / "samples", module_scratch).check()
    return module_scratch


def test_the_tracer_writes_what_is_recorded(samples):
    written = record.describe(samples)
    assert record.version(written) == max(RECORDS)
    assert not record.broken(NEWEST, written), "this takes a new version"
    assert written == NEWEST, "run tests/trace_format/record.py"


def test_the_record_has_every_layout(samples):
    metadata = (samples / "events/metadata").read_text()
    assert layouts(record.blocks(metadata)) == recorded_layouts()


def test_a_real_kernel_has_the_same_layouts(guest, scratch):
    guest.check("lttctl record -o trace --events fs_close -- true")
    metadata = (scratch / "trace/metadata").read_text()
    assert f"\ttrace_format = {max(RECORDS)};\n" in metadata
    assert layouts(record.blocks(metadata)) == recorded_layouts()


def test_the_record_loses_nothing_of_a_trace(samples, scratch):
    record.rebuild(record.describe(samples), scratch)
    for name in TRACES:
        assert babeltrace2(scratch / name)[0] == babeltrace2(samples / name)[0]


def test_no_version_is_missing():
    assert ({version: record.version(text)
             for version, text in RECORDS.items()}
            == {version: version for version in range(1, max(RECORDS) + 1)})


@pytest.mark.parametrize("name", TRACES)
@pytest.mark.parametrize("version", RECORDS)
def test_each_version_is_read_whole(scratch, version, name):
    record.rebuild(RECORDS[version], scratch)
    names = [line.split()[0]
             for path, lines in record.sections(RECORDS[version]).items()
             if path.parent.name == name and path.name != "metadata"
             for line in lines if not line.startswith("packet ")]
    lost = int(name == "headers")

    trace = read_trace(scratch / name, allow_loss=True)
    assert sorted(event.name for event in trace) == sorted(names)
    assert trace.lost_events == lost
    info = report("info", scratch / name)
    assert ((info["events"], info["lost"], info["complete"])
            == (len(names), lost, True))


@pytest.mark.parametrize("version", RECORDS)
def test_each_version_gives_every_report(scratch, version):
    record.rebuild(RECORDS[version], scratch)
    for command in REPORTS:
        assert report(command, scratch / "events")["complete"]


@pytest.mark.parametrize("version", RECORDS)
def test_each_version_keeps_its_meaning(scratch, version):
    """The figures are those of write_headers() in tests/host/samples.c."""
    record.rebuild(RECORDS[version], scratch)
    calls = [(row["name"], row["abi"], row["path"], row["ret"],
              row["elapsed_ns"])
             for row in report("log", scratch / "headers")["log"]
             if row["kind"] == "call"]
    assert calls == [
        ("getppid", "x86_64", None, 1, 2**24 - 1),
        ("getppid", "x86_64", None, 1, 2**24),
        ("openat", "x86_64", "/etc/hostname", 3, 200),
        ("openat", "x86_64", None, -2, 10**9 + 100),
        ("read", "x86_64", None, 2**32, 100),
        ("getppid", "x32", None, 1, 100),
        ("getppid", "i386", None, 1, 100),
        ("openat", "x86_64", "/etc/passwd", 4, 200)]


def test_a_later_version_is_refused(scratch):
    later = max(RECORDS) + 1
    record.rebuild(re.sub(r"trace_format = \d+", f"trace_format = {later}",
                          NEWEST), scratch)
    done = run_host("lttreport", "info", scratch / "headers")
    assert (done.status, done.stdout) == (1, "")
    assert f"has trace format {later}" in done.stderr


@pytest.mark.parametrize("old, new", [
    ("string _filename; s32/10 _dirfd;", "string _path; s32/10 _dirfd;"),
    ("u16/8 _mode;", "u32/8 _mode;"),
    ("u32 cpu_id; s32 start_tid;", "s32 start_tid; u32 cpu_id;"),
    ('"dead" = 5,', '"dead" = 9,'),
    ("consumer_pid =", "reader_pid ="),
    (" 86002000 ", " 86000200 "),
    ("packet c11ffcc1", "packet c1fc1fc1")])
def test_a_change_takes_a_new_version(old, new):
    assert record.broken(RECORDS[1], RECORDS[1].replace(old, new))


def test_an_addition_does_not():
    """A new syscall, and a new event that moves another's id."""
    old = RECORDS[1]
    event, = re.findall(r'^event \{ name = "fs_dup"; .*\n', old, re.MULTILINE)
    sample, = re.findall(r"^fs_dup .*\n", old, re.MULTILINE)
    moved_event = re.sub(r"id = \d+", "id = 254", event, count=1)
    moved_sample = re.sub(r" \w\w ", " fe ", sample, count=1)
    new = (old.replace('"openat" = 257,', '"openat" = 257, "new" = 500,')
           .replace(event, event.replace("fs_dup", "fs_new") + moved_event)
           .replace(sample, sample.replace("fs_dup", "fs_new") + moved_sample))
    assert not record.broken(old, new)
    assert record.broken(new, old)
