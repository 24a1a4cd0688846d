# SPDX-License-Identifier: GPL-2.0
"""lttreport profile, against programs that time themselves, perf, pprof and binutils."""

import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from browser import loaded
from forge import DUMP, EVENTS, Forge
from harness import TOP, debian_package, run_host, target
from harness.stuck import numbers
from reports import having, one, refusal, report, text
from trace_processor import query

pytestmark = target.needs_host("compiler's programs")


def record(guest, options, command, name="trace"):
    return guest.check(f"""lttctl record -o /tmp/profiled --subbufs 32 {options} -- {command}
        mv /tmp/profiled {name}""").stdout


def names(trace, *options):
    rows = report("profile", trace, "--comm=hot", *options)["functions"]
    return {row["function"] for row in rows}


@pytest.fixture(scope="module")
def exact_guest(module_boot):
    """Its time is counted in instructions, so that a busy host changes no share."""
    return module_boot("--icount")


@pytest.fixture(scope="module")
def shares(exact_guest, module_scratch, build_hot):
    build_hot(module_scratch / "hot")
    return module_scratch / "trace", numbers(record(exact_guest, "--profile", "./hot shares"))


def test_shares_agree_with_the_programs_own_clock(shares):
    trace, truth = shares
    result = report("profile", trace, "--comm=hot")
    truth["two_of_them"] = truth["medium"] + truth["light"]
    whole = truth["heavy"] + truth["two_of_them"]
    for name, time in truth.items():
        share = one(result["functions"], function=name)["total_ns"] / result["time_ns"]
        print(f"\n{name}: {share:.2%}, and {time / whole:.2%} in truth")
        assert share == pytest.approx(time / whole, abs=0.03)
    assert one(result["functions"], function="two_of_them")["self_ns"] < whole / 100
    assert result["stacks"][0]["frames"][0] == "_start"
    assert result["stacks"][0]["frames"][-2:] == ["main", "heavy"]
    assert sum(row["self_ns"] for row in result["functions"]) == result["time_ns"]


def test_windows_add_up(shares):
    whole = report("profile", shares[0])
    middle = (whole["begin_ns"] + whole["end_ns"]) // 2
    halves = [report("profile", shares[0], option)["samples"]
              for option in (f"--end=@{middle}", f"--begin=@{middle + 1}")]
    assert all(halves) and sum(halves) == whole["samples"]


def test_source_lines_lie_in_their_function(shares):
    rows = having(report("profile", shares[0], "--lines")["functions"], function="main")
    source = (TOP / "tests/programs/hot.c").read_text().splitlines()
    assert source[int(max(rows, key=lambda row: row["total_ns"])["source"].split(":")[-1]) - 1] \
        .strip() == "heavy();"


def test_folded_stacks_have_every_sample(shares):
    lines = [line.rsplit(" ", 1) for line in text("profile", shares[0], "--folded").splitlines()]
    assert sum(int(count) for _, count in lines) == report("profile", shares[0])["samples"]
    assert re.fullmatch(r"hot;_start;.*;main;heavy", max(lines, key=lambda line: int(line[1]))[0])


def test_pprof_reads_the_export(shares, scratch):
    root = debian_package("golang-1.19-go", suite="bookworm")
    pprof, = root.glob("usr/lib/go-1.19/pkg/tool/*/pprof")
    text("export", shares[0], "--format=pprof", "-o", scratch / "pprof")
    shown = run_host(pprof, "-top", "-unit=ns", scratch / "pprof",
                     env={"HOME": str(scratch)}).check()
    rows = report("profile", shares[0])["functions"]
    for name in "heavy", "two_of_them":
        own, total = re.search(rf"(\d+)(?:ns)? .*% +(\d+)ns .*% +{name}$",
                               shown.stdout, re.M).groups()
        row = one(rows, function=name)
        assert (int(own), int(total)) == (row["self_ns"], row["total_ns"])
    assert not shown.stderr


def test_perfetto_reads_the_samples(shares, scratch):
    text("export", shares[0], "--format=perfetto-proto", "--comm=hot", "-o", scratch / "export")
    samples, = query(scratch / "export", """
        WITH RECURSIVE stack(id, names) AS (
            SELECT NULL, '' UNION ALL
            SELECT site.id, names || ';' || frame.name
            FROM stack JOIN stack_profile_callsite AS site ON site.parent_id IS stack.id
            JOIN stack_profile_frame AS frame ON frame.id = frame_id)
        SELECT thread.name, coalesce(names, ''), count(*) FROM perf_sample JOIN thread USING (utid)
        LEFT JOIN stack ON stack.id = callsite_id GROUP BY 1, 2 ORDER BY 3 DESC""")
    total = sum(count for *_, count in samples)
    assert total == report("profile", shares[0], "--comm=hot")["samples"]
    assert samples[0][0] == "hot" and re.fullmatch(";_start;.*;main;heavy", samples[0][1])
    truth = {name: shares[1][name] for name in ("heavy", "medium", "light")}
    for name, time in truth.items():
        share = sum(count for _, names, count in samples if name in names.split(";")) / total
        assert share == pytest.approx(time / sum(truth.values()), abs=0.03)


def frames_of(svg):
    space = "{http://www.w3.org/2000/svg}"
    return {(frame.find(f"{space}text").text, int(frame.get("y"))):
            (float(frame.get("x")[:-1]), float(frame.get("width")[:-1]))
            for frame in ElementTree.fromstring(svg).findall(f"{space}svg")}


def test_the_flame_graph_is_to_scale(shares):
    svg = text("export", shares[0], "--format=flamegraph", "--comm=hot", "-o-")
    frames = {name: (y, *place) for (name, y), place in frames_of(svg).items()}
    result = report("profile", shares[0], "--comm=hot")
    assert frames["hot"][1:] == (0, 100) and not re.search("href|src=", svg)
    assert frames["heavy"][2] == pytest.approx(
        100 * one(result["functions"], function="heavy")["total_ns"] / result["time_ns"], abs=0.01)
    (low, x, width), (high, inner_x, inner_width) = frames["two_of_them"], frames["medium"]
    assert high < low and x <= inner_x and inner_x + inner_width <= x + width + 0.001


def test_a_pprof_file_is_not_sent_to_a_terminal(shares):
    done = run_host("script", "-qec", f"lttreport export --format=pprof -o- {shares[0]}",
                    "/dev/null")
    assert done.status and "a pprof file is not text" in done.stdout


def test_a_click_on_a_frame_zooms_in(shares, scratch):
    svg = text("export", shares[0], "--format=flamegraph", "--comm=hot", "-o-")
    (scratch / "clicked.svg").write_text(svg.rstrip().removesuffix("</svg>") + """<script>
        [...document.querySelectorAll("svg svg text")].find(text => text.textContent == "heavy")
            .dispatchEvent(new MouseEvent("click", { bubbles: true }));</script></svg>""")
    frames = {name: place for (name, _), place in
              frames_of(loaded(scratch / "clicked.svg")).items()}
    assert frames["heavy"] == frames["hot"] == pytest.approx((0, 100))
    assert frames["medium"][1] == pytest.approx(0, abs=0.01)


QUERY = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 250000)
           SELECT count(DISTINCT printf('%x', i * 7919 % 1000003)) FROM n"""


def test_shares_agree_with_perf_on_sqlite(exact_guest, module_scratch):
    (module_scratch / "query").write_text(QUERY)
    record(exact_guest, "--profile=1999", """perf record -q -o /tmp/perf -e cpu-clock -F 1777 \
        --no-buildid --no-bpf-event sqlite3 <query; mv /tmp/perf .""", "sqlite")
    theirs = re.findall(r"^ +([\d.]+)% +\[\.\] (sqlite3\w+)", run_host(
        "perf", "report", "-f", "-i", module_scratch / "perf", "--stdio", "--sort=symbol",
        env={"HOME": str(module_scratch)}).check().stdout, re.M)[:5]
    ours = report("profile", module_scratch / "sqlite", "--comm=sqlite3")
    assert len(theirs) == 5 and float(theirs[0][0]) > 5
    for share, name in theirs:
        own = 100 * one(ours["functions"], function=name)["self_ns"] / ours["time_ns"]
        print(f"\n{name}: {own:.2f}%, and {share}% by perf")
        assert own == pytest.approx(float(share), abs=3)


def test_waits_in_libc_lead_to_the_programs_function_and_are_exact(guest, scratch, build_hot):
    build_hot(scratch / "hot")
    truth = numbers(record(guest, "--stacks", "./hot naps"))
    result = report("profile", scratch / "trace", "--off-cpu", "--comm=hot")
    for name, asked in ("long_nap", 0.9e9), ("short_nap", 0.3e9):
        asleep = sum(row["time_ns"] for row in result["stacks"]
                     if name in row["frames"] and "do_nanosleep_[k]" in row["frames"])
        assert 0.8 * asked < asleep <= truth[name]
    thread = one(report("time", scratch / "trace")["threads"], comm="hot")
    result = report("profile", scratch / "trace", "--off-cpu", f"--pid={thread['tid']}")
    assert result["time_ns"] == thread["blocked_ns"] + thread["runnable_ns"]
    assert one(result["functions"], function="[runnable]")["self_ns"] == thread["runnable_ns"]


@pytest.mark.parametrize("flags, whole", [([], False), (["-fno-omit-frame-pointer"], True)])
def test_a_stack_is_whole_or_marked_as_cut(guest, scratch, build_hot, flags, whole):
    """Frame pointers lead on beyond the part that is searched."""
    build_hot(scratch / "hot", *flags)
    record(guest, "--profile --stack-depth=8", "./hot shares")
    frames = report("profile", scratch / "trace", "--comm=hot")["stacks"][0]["frames"]
    assert frames[0] == "[cut]" and frames[-1] == "heavy" and ("main" in frames) == whole


def test_the_log_names_the_caller_of_each_call(guest, scratch):
    """In a trace of the default events. nm has the truth."""
    shutil.copy(target.programs / "hot", scratch)
    record(guest, "", "./hot naps")
    lines = [line for line in report("log", scratch / "trace", "-i", "--comm=hot")["log"]
             if line["kind"] == "call" and line["name"] != "execve"]
    table = run_host("nm", scratch / "hot").check().stdout
    assert len(lines) > 5
    for line in lines:
        name, offset = re.fullmatch(rf"([\w.]+)\+(\w+) \({scratch}/hot\)", line["symbol"]).groups()
        assert re.search(rf"^0*{line['ip'] - int(offset, 16):x} \w {name}$", table, re.M)
    # Since 2.41, glibc makes all the calls that can be cancelled in one place.
    assert re.search(r"write\(.* at (write|\w+syscall_cancel\w*)\+0x",
                     text("log", scratch / "trace", "-i"))
    assert "--stacks" in refusal("log", "-k", scratch / "trace")
    assert "--profile" in refusal("profile", scratch / "trace")


DEMANGLED = {"shop::Cart::total(int)", "shop::cart::total", "shop::cart::add"}


@pytest.fixture(scope="module")
def elsewhere(module_guest, module_scratch, build_hot):
    """A trace of /tmp/bin/hot, which only the guest has; and a copy of that."""
    program = build_hot(module_scratch / "copy/hot")
    module_guest.check("mkdir -p /tmp/bin; cp copy/hot /tmp/bin")
    record(module_guest, "--profile", "/tmp/bin/hot names", "names")
    return module_scratch / "names", program


def sysroot_with(program, scratch):
    (scratch / "tmp/bin").mkdir(parents=True)
    return Path(shutil.copy(program, scratch / "tmp/bin"))


def test_a_sysroot_gives_the_names_demangled(elsewhere, scratch):
    trace, program = elsewhere
    assert "no names in /tmp/bin/hot: the file cannot be read" in text("profile", trace)
    sysroot_with(program, scratch)
    assert DEMANGLED <= names(trace, "--sysroot", scratch)


def test_another_build_gives_no_name(elsewhere, scratch, build_hot):
    build_hot(scratch / "tmp/bin/hot", "-Wl,--build-id=0x1234")
    result = report("profile", elsewhere[0], "--sysroot", scratch)
    assert {row["function"] for row in having(result["functions"], object="/tmp/bin/hot")} == {None}
    assert any("/tmp/bin/hot: the file here is not the one" in note for note in result["notes"])


@pytest.mark.parametrize("place", ["usr/lib/debug", "symbols"])
def test_a_stripped_program_needs_its_debug_file(elsewhere, scratch, place):
    trace, program = elsewhere
    run_host("strip", sysroot_with(program, scratch)).check()
    assert not DEMANGLED & names(trace, "--sysroot", scratch)
    build = re.search(r"Build ID: (\w+)", run_host("readelf", "-n", program).stdout)[1]
    debug = scratch / place / f".build-id/{build[:2]}/{build[2:]}.debug"
    debug.parent.mkdir(parents=True)
    run_host("objcopy", "--only-keep-debug", program, debug).check()
    assert DEMANGLED <= names(trace, "--sysroot", scratch,
                              *["--debug-dir", scratch / place] * (place == "symbols"))


def test_without_a_build_id_the_time_of_the_file_must_agree(guest, scratch, build_hot):
    program = build_hot(scratch / "hot", "-Wl,--build-id=none")
    record(guest, "--profile", "./hot names")
    assert DEMANGLED <= names(scratch / "trace")
    os.utime(program, (1, 1))
    assert not DEMANGLED & names(scratch / "trace")


@pytest.mark.parametrize("mode", ["", "--flight"])
def test_two_libraries_in_turn_at_one_address(guest, scratch, build_hot, mode):
    build_hot(scratch / "hot")
    for name in "first", "other":
        build_hot(scratch / name, "-shared", "-fPIC", f"-DPLUGIN={name}")
    places = numbers(record(guest, f"--profile {mode}", "./hot plugin ./first ./other"))
    assert places["first"] == places["other"]
    rows = report("profile", scratch / "trace", "--comm=hot")["functions"]
    assert {(row["function"], Path(row["object"]).name) for row in rows[:2]} == {
        ("first", "first"), ("other", "other")}


def test_a_containers_program_is_found_by_its_true_name(guest, scratch, build_hot):
    build_hot(scratch / "root/hot")
    record(guest, "--profile", "unshare -m sh -c 'mount --bind root /mnt; exec /mnt/hot names'")
    assert DEMANGLED <= names(scratch / "trace")


def test_a_flight_recording_takes_older_mappings_from_its_dump(guest, scratch, build_hot):
    build_hot(scratch / "hot")
    guest.check("""
        ./hot shares >/dev/null &
        until [ $(cut -d ' ' -f 14 /proc/$!/stat) -gt 10 ]; do sleep 0.1; done
        kill -STOP $!; lttctl start -o /tmp/t --flight --profile --subbufs 32
        kill -CONT $!; until [ $(cut -d ' ' -f 14 /proc/$!/stat) -gt 80 ]; do sleep 0.1; done
        kill -STOP $!; lttctl stop; mv /tmp/t trace""")
    rows = report("profile", scratch / "trace", "--comm=hot")["functions"]
    assert rows[0]["function"] in ("heavy", "medium", "light")


def test_a_jit_map_names_its_code_unless_it_has_two_names(guest, scratch, build_hot):
    build_hot(scratch / "hot")
    record(guest, "--profile", "./hot jit; mkdir tmp; mv /tmp/perf-*.map tmp")
    (scratch / scratch.relative_to("/")).mkdir(parents=True)
    shutil.copy(scratch / "hot", scratch / scratch.relative_to("/"))
    trace, options = scratch / "trace", ["--comm=hot", "--sysroot", scratch]
    result = report("profile", trace, *options)
    name = "JS:*sum; <b>&\x1b[1m"
    assert {row["function"] for row in result["functions"][:2]} == {name, None}
    assert not {"first", "second"} & {row["function"] for row in result["functions"]}
    assert ";JS:*sum\\x3b <b>&\\x1b[1m " in text("profile", trace, "--folded", *options)
    svg = text("export", trace, "--format=flamegraph", "-o-", *options)
    assert "JS:*sum; <b>&\\x1b[1m" in {name for name, _ in frames_of(svg)}
    os.utime(next((scratch / "tmp").glob("perf-*")), (1, 1))
    assert name not in names(trace, *options[1:])


@pytest.mark.parametrize("image, code_kib, known", [(7, 4, True), (9, 4, False), (7, 8, False)])
def test_after_a_gap_the_mappings_must_be_confirmed(scratch, image, code_kib, known):
    forge = Forge(events=" ".join([*EVENTS, "stack_sample"]), profile_hz=1000)
    forge.packet(DUMP, 10, 20).add(
        10, "statedump_code", pid=5, image=7, code_kib=4, address=4096, length=4096, filename="/a"
    ).add(20, "statedump_end")
    forge.packet(0, 0, 100, tid=5)
    forge.packet(0, 200, 300, tid=5, lost=1).add(
        250, "stack_sample", tid=5, pid=5, image=image, code_kib=code_kib, registers=[5000])
    rows = report("profile", forge.write(scratch / "trace"))["functions"]
    assert rows[0]["object"] == ("/a" if known else None)
