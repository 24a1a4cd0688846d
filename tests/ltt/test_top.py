# SPDX-License-Identifier: GPL-2.0
"""ltt top: its figures in batch mode, and its screen in tmux."""

import re

import pytest

from harness import read_trace
from live import SHELL, lines, needs_ltt
from reports import THREAD_STATES, having, one, report

pytestmark = needs_ltt

WORK = """
import os, socket, sys
open("/proc/self/comm", "w").write("worker")
open("/sys/fs/cgroup/top/cgroup.procs", "w").write("0")
with open("/tmp/written", "wb", 0) as file:
    for _ in range(300):
        file.write(bytes(100))
        os.getppid()
listener = socket.create_server(("127.0.0.1", 4567))
client = socket.create_connection(("127.0.0.1", 4567))
client.send(bytes(555))
listener.accept()[0].recv(999)
sum(range(3_000_000))
print(os.getpid(), open("/proc/self/schedstat").read().split()[0], flush=True)
os._exit(0)
"""


@pytest.fixture(scope="module")
def run(module_guest, module_scratch):
    """The frames, a recording of the same time, and the worker's pid and own count of its time."""
    (module_scratch / "work.py").write_text(WORK)
    printed = module_guest.check(SHELL + """
        rm -rf /tmp/frames /tmp/t; mkdir -p /sys/fs/cgroup/top; cp /bin/true /tmp/brief
        lttctl start -o /tmp/t >/dev/null
        ltt top --json --view all -d 300ms >/tmp/frames & await test -s /tmp/frames
        /usr/bin/python3 work.py
        for _ in $(seq 40); do /tmp/brief; done
        cp /bin/true /tmp/last; /tmp/last; await grep -q '"last"' /tmp/frames
        kill $!; wait $!; lttctl stop >/dev/null; cp -r /tmp/frames /tmp/t .
        rmdir /sys/fs/cgroup/top; rm /tmp/last""").stdout
    module_guest.reset()
    return lines(module_scratch / "frames"), module_scratch / "t", *map(int, printed.split())


def total(frames, view, key, **values):
    return sum(row[key] for frame in frames for row in having(frame[view], **values))


def test_every_moment_is_in_one_frame_and_one_state(run):
    frames = run[0]
    assert [frame["begin_ns"] for frame in frames[1:]] == [frame["end_ns"] for frame in frames[:-1]]
    for frame in frames:
        length = frame["end_ns"] - frame["begin_ns"]
        for row in one(frame["threads"], tid=1), *frame["cpus"]:
            assert sum(row.get(f"{state}_ns", 0) for state in [*THREAD_STATES, "idle"]) == length
        assert frame["lost"] == 0 and len(frame["cpus"]) == 2


def test_times_agree_with_a_recording_and_with_the_scheduler(run):
    frames, trace, pid, scheduled = run
    recorded = one(report("time", trace)["processes"], pid=pid)
    # Each session reads the clock for itself.
    for state in "user", "on_cpu", "blocked":
        assert total(frames, "processes", f"{state}_ns", pid=pid) == pytest.approx(
            recorded[f"{state}_ns"], rel=0.1, abs=50e6)
    on_cpu = total(frames, "threads", "on_cpu_ns", tid=pid)
    assert on_cpu == pytest.approx(scheduled, rel=0.15, abs=100e6)
    assert 0 < total(frames, "cgroups", "on_cpu_ns", path="/top") < on_cpu


def test_calls_and_bytes_are_exact(run):
    frames, trace, pid, _ = run
    assert total(frames, "syscalls", "count", pid=pid, name="getppid") == 300
    assert total(frames, "files", "written_bytes", path="/tmp/written") == 30_000
    for row in report("syscalls", trace, f"--pid={pid}")["syscalls"]:
        assert [total(frames, "syscalls", key, pid=pid, name=row["name"])
                for key in ("count", "errors")] == [row["count"], row["errors"]]
    sockets = [row for frame in frames for row in having(frame["connections"], pid=pid)]
    assert one(sockets, sent_bytes=555)["socket"].endswith("to 127.0.0.1:4567")
    assert "at 127.0.0.1:4567" in one(sockets, received_bytes=555)["socket"]


def test_short_lived_processes_are_there(run):
    assert total(run[0], "processes", "ended", comm="brief") == 40


def test_batch_mode_sorts_filters_and_ends(guest):
    text = guest.check("""
        cp /bin/sleep /tmp/idler; for _ in 1 2 3; do /tmp/idler 99 & done
        ltt top -n 2 -d 0.2 --view threads --sort tid --filter IDLER --top 2""").stdout
    tids = re.findall(r"^ *(\d+) .* idler$", text, re.M)
    assert text.count("Threads (ms)") == 2 and int(tids[-2]) < int(tids[-1])
    assert "and 1 more" in text


SCREEN = SHELL + """
    tm() { tmux -L top "$@"; }
    shows() { tm capture-pane -p >screen; grep -Eq "$1" screen; }
    lacks() { ! shows "$1"; }
    press() { tm send-keys "$@"; }
    # The first row is the fifth line.
    first() { shows . && sed -n 5p screen | grep -Eq "$1"; }
    trap 'cat screen >&2' EXIT
"""


def test_the_screen(guest, scratch):
    guest.check(SCREEN + r"""
        cp /bin/dd /tmp/spinner; cp /bin/sleep "/tmp/$(printf 'a\033[2Jb')"
        /tmp/spinner if=/dev/zero of=/dev/null bs=4M & spinner=$!
        /tmp/a*2Jb 999 &
        tm new -d -x 80 -y 24 'ltt top -d 0.3 -o saved; echo status $?; cat'
        await first "^ *$spinner .* spinner"
        press r; await shows reversed; await lacks spinner; press r
        press '>' '>'; await shows 'by SYSCALL'; await first spinner
        press / 2 J Enter; await shows 'with "2J"'; await first 'a\\x1b\[2Jb'; lacks spinner
        press Escape; await first spinner
        press / s p i n Enter; await shows 'with "spin"'
        press Enter; await shows "Threads.* in spinner $spinner"
        press 5; await shows ' read$'; await shows ' write$'
        press 6; await shows /dev/zero
        press p; await shows PAUSED; cp screen paused; sleep 1; shows PAUSED; cmp screen paused
        press p; await lacks PAUSED
        press 4; await shows IDLE
        tm resize-window -x 12 -y 3; sleep 0.5; tm resize-window -x 150 -y 40
        press 1; await shows 'SOFTIRQ +OTHER +RUNNABLE +BLOCKED +UNKNOWN'
        lttctl mark 'before the key'
        press s; await shows 'Saved the last [0-9.]+ s as saved/ltt-top-'
        press q; await shows 'status 0'; no_session; kill $spinner""")
    saved, = (scratch / "saved").iterdir()
    info = report("info", saved)
    assert info["complete"] and not any("checksum" in note for note in info["notes"])
    assert one(report("files", saved, "--comm=spinner")["files"], path="/dev/zero")["read_bytes"]
    assert [event["text"] for event in read_trace(saved).named("ltt_mark")] == [b"before the key"]


def test_under_sudo_a_saved_trace_is_the_users(guest):
    assert guest.check(SCREEN + """
        rm -rf /tmp/saved; tm new -d 'SUDO_UID=1234 ltt top -o /tmp/saved'
        await shows CPUs:; press s; await shows Saved
        find /tmp/saved -printf '%U %m %y\n' | sort -u""").stdout == "1234 600 f\n1234 700 d\n"


def test_a_save_that_fails_is_told_and_ends_nothing(guest):
    guest.check(SCREEN + """
        tm new -d 'ltt top -o /proc/nowhere; echo status $?; cat'
        await shows CPUs:; press s; await shows 'Cannot save in /proc/nowhere'
        press C-c; await lacks CPUs:; await no_session""")
