# SPDX-License-Identifier: GPL-2.0
"""The exports, through the programs that read them."""

import json
import re
import shutil
from collections import Counter, defaultdict
from xml.etree import ElementTree

import pytest

from forge import EVENTS, RUNNING, SLEEPING, Forge
from harness import read_trace, run_host, target
from ports import port
from reports import having, one, report, text, times


def export(kind, trace, path, *options):
    text("export", trace, "--format", kind, "-o", path, *options)
    return path


@pytest.fixture(scope="module")
def lttng(errands, module_scratch):
    return export("lttng", errands.trace, module_scratch / "lttng")


def analysis(name, trace, *options):
    """The tables of one of lttng-analyses' programs, by their class."""
    if not shutil.which(f"lttng-{name}-mi"):
        pytest.skip("lttng-analyses is not installed; Debian 13 does not have it")
    done = run_host(f"lttng-{name}-mi", *options, trace,
                    env={"LC_ALL": "C.UTF-8"}).check()
    tables = defaultdict(list)
    for table in json.loads(done.stdout)["results"]:
        kind = table["class"]
        tables[kind if isinstance(kind, str) else kind["inherit"]].append(
            table)
    return tables


def test_lttng_cputop_agrees(errands, lttng):
    table, = analysis("cputop", lttng, "--limit", 1000)["per-process"]
    span = table["time-range"]
    begin, end = span["begin"]["value"], span["end"]["value"]
    theirs = {row[0]["tid"]: row[-1]["value"] * (end - begin)
              for row in table["data"]}
    ours = report("time", errands.trace)["threads"]
    for tid in errands.pid, errands.waker, errands.victim:
        assert theirs[tid] == pytest.approx(one(ours, tid=tid)["on_cpu_ns"],
                                            rel=0.001)


def test_lttng_syscallstats_agrees(errands, lttng):
    table, = analysis("syscallstats", lttng, "--tid", errands.pid)["per-tid"]
    theirs = {row[0]["name"].removesuffix("64"):
              (row[1]["value"], row[2]["value"], row[4]["value"])
              for row in table["data"]}
    rows = report("syscalls", errands.trace, "--pid", errands.pid)["syscalls"]
    assert len(theirs) > 20
    assert theirs == {row["name"].removesuffix("64"):
                      (row["returned"], row["min_ns"], row["max_ns"])
                      for row in having(rows, abi=port.abi) if row["returned"]}


def test_lttng_iousagetop_agrees(errands, lttng):
    tables = analysis("iousagetop", lttng, "--limit", 1000)
    files = report("files", errands.trace, "--pid", errands.pid, "--comm",
                   "errands")["files"]
    # It misses sendfile and io_uring, and takes a peek for a read.
    corrections = {"read_bytes": 111 - 300, "written_bytes": -300 - 123}
    # Nor does it know send, recv and socketcall, which some libcs use.
    used = one(report("syscalls", errands.trace, "--pid", errands.pid)["used"],
               abi=port.abi)["syscalls"]
    if "sendto" not in used:
        corrections["read_bytes"] -= 111 + 61
        corrections["written_bytes"] -= 11
    for table, key in zip(tables["per-process-top"], corrections, strict=True):
        total, = [row[1]["value"] for row in table["data"]
                  if row[0]["tid"] == errands.pid]
        assert total == sum(row[key] for row in files) + corrections[key]
    written = {row[0]["path"]: row[1]["value"]
               for row in tables["per-file-top"][1]["data"]}
    path = "/tmp/errands/dir/data"
    assert written[path] == one(files, path=path)["written_bytes"]


def test_the_lttng_export_reads_back(errands, lttng):
    assert run_host("babeltrace2", "-o", "dummy", lttng).check().stderr == ""
    ours, back = (one(report("time", trace)["threads"], tid=errands.waker)
                  for trace in (errands.trace, lttng))
    for key in "on_cpu_ns", "runnable_ns", "blocked_ns":
        assert ours[key] == back[key]


def test_the_lttng_export_keeps_losses_and_takes_no_syntax_from_names(scratch):
    forge = Forge(hostname=r"a\"; }; \\")
    forge.packet(0, 0, 100, tid=7).enter(10, "read")
    forge.packet(0, 200, 300, tid=8, lost=42).enter(210, "write")
    new = export("lttng", forge.write(scratch / "trace"), scratch / "new")
    assert "discarded 42 events" in run_host("babeltrace2", new).check().stderr
    assert report("info", new)["hostname"] == "a?; }; ?"


def wakings(trace):
    """The time, CPU and tid of each event that Trace Compass takes for a waking."""
    shown = run_host("babeltrace2", "--clock-cycles", trace).check().stdout
    return [tuple(map(int, found)) for found in re.findall(
        r"^\[(\d+)\].* sched_ttwu: { cpu_id = (\d+) }, { comm = .*, tid = (\d+) }$", shown, re.M)]


def test_the_lttng_export_has_wakings_on_the_wakers_cpu(scratch):
    forge = Forge()
    forge.packet(0, 0, 1000, tid=5).switch(100, 5, SLEEPING, 7).wake(120, 5)
    (forge.packet(1, 0, 1000, tid=6).add(110, "sched_waking", tid=5, waker_tid=6)
     .add(200, "softirq_entry", vec=3).add(210, "sched_waking", tid=20, waker_tid=0)
     .add(220, "softirq_exit", vec=3)
     .add(300, "irq_handler_entry", irq=1, name="a").add(310, "sched_waking", tid=21, waker_tid=0)
     .add(320, "irq_handler_exit", irq=1, ret=1)
     # Trace Compass would see no interrupt here, and blame thread 6.
     .add(400, "kernel_irq_entry").add(410, "sched_waking", tid=22, waker_tid=0)
     .add(420, "kernel_irq_exit")
     .add(500, "sched_wakeup_new", tid=23))
    new = export("lttng", forge.write(scratch / "trace"), scratch / "new")
    assert wakings(new) == [(110, 1, 5), (210, 1, 20), (310, 1, 21), (500, 1, 23)]


def test_without_wakings_trace_compass_is_left_to_read_the_wakeups(scratch):
    forge = Forge(events=" ".join(name for name in EVENTS if name != "sched_waking"))
    forge.packet(0, 0, 1000, tid=5).add(10, "sched_wakeup_new", tid=6)
    done = run_host("lttreport", "export", "--format=lttng", forge.write(scratch / "trace"),
                    "-o", scratch / "new").check()
    assert "may blame the wrong thread" in done.stderr
    assert "sched_ttwu" not in (scratch / "new/kernel/metadata").read_text()


def test_the_lttng_export_has_a_recorded_threads_wakings(errands, lttng):
    truth = {(event.time, event.cpu, event["tid"])
             for event in read_trace(errands.trace).named("sched_waking")
             if event["waker_tid"] == errands.waker}
    assert errands.pid in {tid for *_, tid in truth}
    assert truth <= set(wakings(lttng))


def test_perfetto_slices_nest_and_have_our_times(errands, scratch):
    path = export("perfetto", errands.trace, scratch / "trace.json")
    events = json.loads(path.read_bytes())["traceEvents"]
    tracks = defaultdict(list)
    for event in having(events, ph="X"):
        begin = round(event["ts"] * 1000)
        tracks[event["tid"]].append((begin, -round(event["dur"] * 1000)))
    for slices in tracks.values():
        ends = []
        for begin, minus_length in sorted(slices):
            ends = [end for end in ends if end > begin]
            assert all(begin - minus_length <= end for end in ends)
            ends.append(begin - minus_length)
    assert tracks.keys() <= {e["tid"]
                             for e in having(events, name="thread_name")}

    spent = Counter()
    for event in having(events, cat="state", tid=errands.waker):
        spent[event["name"]] += round(event["dur"] * 1000)
    ours = times(one(report("time", errands.trace)["threads"],
                     tid=errands.waker))
    del ours["syscall"]
    assert spent == ours
    flags = "O_RDONLY" if target.word_size == 8 else "O_RDONLY|O_LARGEFILE"
    assert {"args": f'AT_FDCWD, "../missing"</tmp/errands/dir/missing>, {flags}', "ret": -2,
            "error": "ENOENT"} in [e["args"] for e in having(events, name="openat")]


@pytest.mark.host_side
def test_the_picture_has_bars_to_scale_and_names_as_text(errands, scratch):
    forge = Forge()
    forge.packet(0, 0, 1000, tid=7).enter(250, "read").switch(
        500, 7, RUNNING, 0)
    picture = ElementTree.parse(export("svg", forge.write(scratch / "trace"),
                                       scratch / "a.svg"))
    bars = [re.fullmatch(r"M(\d+) \d+h(\d+)v18H\d+z", path.get("d", ""))
            for path in picture.iter()]
    assert [(int(bar[1]), int(bar[2])) for bar in bars if bar] == 2 * [
        (170, 190), (360, 190), (550, 380)]

    picture = ElementTree.parse(export("svg", errands.trace, scratch / "b.svg",
                                       "--pid", errands.second))
    assert rf'</script>\x1b"\xfe {errands.second}' in [
        element.text for element in picture.iter()]
