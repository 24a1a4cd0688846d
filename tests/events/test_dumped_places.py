# SPDX-License-Identifier: GPL-2.0
"""The state dump's mounts, roots, sockets and identities, against /proc."""

import codecs
import os

import pytest

from harness.checks import assert_event, covers
from harness.truth import run_workload

NAMESPACES = "user mnt pid pid_for_children net uts ipc cgroup time".split()


@pytest.fixture(scope="module")
def run(module_guest):
    return run_workload(module_guest, f"""
        mkdir 'odd name'; mount -t tmpfs 'a\\ b' 'odd name'
        mkfifo ready; recluse 3>ready & read -r _ <ready || :
        echo recluse pid=$! dev=$(stat -c %d .) \
            jail="'${{PWD#/tmp}}/jail'" $(for kind in {" ".join(NAMESPACES)}; do
                echo ${{kind}}_ns=$(stat -Lc %i /proc/$!/ns/$kind 2>/dev/null || echo 0); done)
        cp /proc/$!/status /proc/$!/maps $out; cat /proc/1/mountinfo >$out/mountinfo
        lttctl record -o $out/trace --events 'statedump_*' -- true
        kill $!; umount 'odd name'""")


def of_recluse(run, name):
    pid = run.truth.one("recluse").pid
    return [event for event in run.trace.named(name) if event["pid"] == pid]


@covers("statedump_mount")
def test_the_mounts_are_those_of_process_one(run):
    lines = (run.directory / "mountinfo").read_bytes().splitlines()
    events = run.trace.named("statedump_mount")
    assert len(events) == len(lines) and any(b"odd\\040name" in line for line in lines)
    for event, line in zip(events, lines):
        words = [codecs.escape_decode(word)[0] for word in line.split()]
        assert_event(event, id=int(words[0]), parent_id=int(words[1]), host=1,
                     dev=os.makedev(*map(int, words[2].split(b":"))), fs_path=words[3],
                     filename=words[4], fs_type=words[-3], source=words[-2])


@covers("statedump_root", "statedump_place")
def test_a_root_and_a_deleted_file(run):
    recluse = run.truth.one("recluse")
    root, = of_recluse(run, "statedump_root")
    assert_event(root, tid=recluse.pid, pid=recluse.pid, host=0, dev=recluse.dev,
                 fs_type=b"tmpfs", fs_path=recluse.jail)
    assert [event["host"] for event in run.trace.named("statedump_root")
            if event["pid"] == 1] == [1]

    gone, = (event for event in of_recluse(run, "statedump_fd")
             if event["filename"].endswith(b"gone (deleted)"))
    assert_event(run.trace[run.trace.index(gone) - 1], host=1, deleted=1, dev=recluse.dev,
                 fs_type=b"tmpfs", fs_path=recluse.jail + b"/gone")


@covers("statedump_mapping")
def test_the_shared_mappings_are_those_in_proc(run):
    lines = map(bytes.split, (run.directory / "maps").read_bytes().splitlines())
    shared = [words for words in lines if words[1].endswith(b"s") and b"/jail/" in words[-1]]
    events = of_recluse(run, "statedump_mapping")
    assert len(events) == len(shared) == 3
    for event, (addresses, access, *_, name) in zip(events, shared):
        start, end = (int(address, 16) for address in addresses.split(b"-"))
        assert_event(event, pid=run.truth.one("recluse").pid, address=start, length=end - start,
                     write=int(b"w" in access), filename=name)


@covers("statedump_socket")
def test_a_connection_that_is_older_than_the_trace(run):
    wanted = run.truth.one("connected")
    event, = (event for event in run.trace.named("statedump_socket") if event["ino"] == wanted.ino)
    assert_event(event, ino=wanted.ino, family="AF_INET", type=1, protocol=6, state=1,
                 address=b"127.0.0.1", port=wanted.port, peer_address=b"127.0.0.1",
                 peer_port=wanted.peer_port, peer_ino=0)


@covers("statedump_credentials", "statedump_namespaces")
def test_credentials_and_namespaces(run):
    recluse = vars(run.truth.one("recluse"))
    ids = {"tid": recluse["pid"], "pid": recluse["pid"]}
    status = dict(line.split(":", 1)
                  for line in (run.directory / "status").read_text().splitlines())
    numbers = map(int, (status["Uid"] + status["Gid"]).split())

    event, = of_recluse(run, "statedump_credentials")
    assert_event(event, **ids,
                 **dict(zip("uid euid suid fsuid gid egid sgid fsgid".split(), numbers)),
                 cap_effective=int(status["CapEff"], 16), cap_permitted=int(status["CapPrm"], 16))
    event, = of_recluse(run, "statedump_namespaces")
    assert_event(event, **ids, **{f"{kind}_ns": recluse[f"{kind}_ns"] for kind in NAMESPACES})
