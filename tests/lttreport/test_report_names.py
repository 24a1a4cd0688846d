# SPDX-License-Identifier: GPL-2.0
"""One file has one true name, and the sets hold every file: against stat, /proc and find."""

import os
import re

import pytest

from harness import target
from harness.truth import record, run_workload
from reports import having, one, report

DELETED = " (deleted)"
STEPS = 400
OVERLAY = ("mount -t overlay -o lowerdir=.lower,upperdir=.upper,workdir=.work overlay merged"
           if target.arch == "x86_64" else "mount -t tmpfs none merged")


def probed_names(log):
    """By kind and number, the name that the log gives in each of wander's probes."""
    names = {}
    for line in log:
        if line["name"] == "flock":
            names["descriptor", line["arguments"][1]["value"] >> 8] = line["path"]
        elif line["name"] == "mkdirat":
            names["made", line["arguments"][2]["value"]] = line["path"]
        elif line["name"] == "faccessat":
            directory, number = line["path"].rsplit("/probe", 1)
            names["directory", int(number)] = re.sub(r"^<from (.*)>$", r"\1", directory)
    return names


def fault_in(name, probe):
    names, seen = os.fsdecode(probe.names).splitlines(), os.fsdecode(probe.seen)
    if name is None:
        return "has no name"
    if name.endswith(DELETED) != seen.endswith(DELETED) and seen != "/":
        return f"is {name}, and {seen} in /proc"
    if name.endswith(DELETED):
        return probe.on_host and "/jail/" in seen and name != seen and f"is {name}, not {seen}"
    if probe.on_host and seen in names:
        return name != seen and f"is {name}, not {seen}"
    if names:
        return name not in names and f"is {name}, not one of {names}"
    return not re.match(r"<(tmpfs|overlay) \d+:\d+>/", name) and f"is {name}, yet out of reach"


@pytest.mark.parametrize("seed", range(3))
def test_random_changes_under_four_roots(guest, seed):
    run = record(guest, f"{OVERLAY}; wander {seed} {STEPS}", "--events 'kernel_arch_*,"
                 "syscall_registers,fs_*,sched_*,task_*,statedump_*'",
                 before="mkdir -p jail/a jail/m alias merged .lower/a/b .upper .work; "
                        ": >.lower/a/c; mount --bind jail/a alias",
                 after="umount alias merged jail/m")
    names = probed_names(report("log", run.directory / "trace", "--comm", "wander")["log"])
    probes = run.truth["probe"]
    faults = [f"{probe.kind} {probe.number} {fault}" for probe in probes
              if (fault := fault_in(names[probe.kind, probe.number], probe))]
    assert not faults, "\n".join(faults[:20])
    # So that the comparison proves something.
    assert len(probes) > STEPS and len({probe.names for probe in probes}) > 20


def test_what_a_container_held_before_the_trace(guest):
    run = run_workload(guest, """
        mkfifo ready; recluse 3>ready & read -r _ <ready || :
        echo recluse pid=$! jail="'$PWD/jail'"
        lttctl start -o $out/trace >&2; kill -USR1 $!; wait $!; lttctl stop >&2""")
    recluse, socket = run.truth.one("recluse"), run.truth.one("connected")
    jail = recluse.jail.decode()
    files = report("files", run.directory / "trace", "--pid", recluse.pid)
    assert files["written"] == [f"{jail}/{name}"
                                for name in (f"gone{DELETED}", "made", "protected", "stored")]
    assert files["not_found"] == [f"<from {jail}>/absent", f"<root {jail}>/absent"]
    assert one(files["files"], written_bytes=77)["path"] == (
        f"socket:[{socket.ino}] tcp at 127.0.0.1:{socket.port} to 127.0.0.1:{socket.peer_port}")


def test_an_open_file_follows_its_renames_in_a_flight_recording(guest, scratch):
    """The dump comes last there, and has the name after all of them."""
    guest.check("""
        here=$PWD; mkdir /tmp/logs; cd /tmp/logs; : >log.1; exec 7>log
        lttctl start --flight -o "$here/trace" --subbufs 16 --subbuf-size 1M
        mv log.1 log.2; mv log log.1; sh -c 'echo first >&7'
        lttctl stop; test -s log.1; rm -r /tmp/logs""")
    files = report("files", scratch / "trace")["files"]
    assert [row["path"] for row in having(files, written_bytes=6)
            if row["path"].startswith("/tmp/logs")] == ["/tmp/logs/log.1"]


def test_an_open_file_follows_its_mount(guest):
    """flock uses a descriptor as it is; a redirection would have the kernel name it anew."""
    run = record(guest, """
        mkdir from to; exec 7>to/hidden; mount -t tmpfs none from; exec 8>from/file
        mount -o move from to; echo moved name="'$(readlink /proc/self/fd/8)'"
        flock 7; flock 8
        umount -l to; echo bared name="'$(readlink /proc/self/fd/7)'"
        flock 7; flock 8""")
    log = report("log", run.directory / "trace")["log"]
    hidden, moved, bared, detached = (line["path"] for line in having(log, name="flock")
                                      if line["comm"] not in ("lttctl", "mount", "umount"))
    assert re.fullmatch(r"<tmpfs \d+:\d+>/.*to/hidden", hidden)
    assert moved == run.truth.one("moved").name.decode()
    assert bared == run.truth.one("bared").name.decode()
    assert re.fullmatch(r"<tmpfs \d+:\d+>/file", detached)


def test_the_sets_have_what_came_by_a_side_door(guest):
    run = record(guest, "side_doors", before="""
        for name in protected private replaced allocated touched moded target; do
            head -c 131072 /dev/zero >$name; done
        ln -s target link; md5sum * >$out/before""", after="""
        echo here path="'$PWD'"; ls >$out/all; md5sum $(cut -c 35- $out/before) >$out/after""")
    here = run.truth.one("here").path.decode()
    before, after = ({line.split()[1]: line
                      for line in (run.directory / name).read_text().splitlines()}
                     for name in ("before", "after"))
    changed = {name for name in (run.directory / "all").read_text().split()
               if name not in before or before[name] != after[name]}
    files = report("files", run.directory / "trace", "--comm", "side_doors")

    def within(key):
        return {os.path.basename(path) for path in files[key] if path.startswith(here)}

    assert within("written") == changed == {"protected", "allocated", "socket", "fifo"}
    assert within("attributes_changed") == {"target", "touched", "moded"}
    assert "link" in within("read")
    fifo = one(files["files"], path=f"{here}/fifo")
    assert (fifo["written_bytes"], fifo["read_bytes"]) == (7, 4)


def test_asynchronous_bytes_and_what_an_exec_opens(guest):
    run = record(guest, "places; sh -c :", after="""
        echo here path="'$PWD'" shell="'$(readlink -f $(which sh))'" """)
    here = run.truth.one("here")
    files = report("files", run.directory / "trace")
    row = one(files["files"], path=f"{here.path.decode()}/aio")
    assert [row["written_bytes"], row["read_bytes"]] == [aio.ret for aio in run.truth["aio"]]
    assert {f"{here.path.decode()}/script", here.shell.decode()} <= set(files["read"])
    assert f"{here.path.decode()}/grown" in files["written"]
    assert target.cross_compile or any("/ld-linux" in path for path in files["read"])

    script = one(report("procs", run.directory / "trace")["processes"], comm="script")
    assert script["script"] == f"{here.path.decode()}/script"
    assert script["exe"].endswith("/places")
