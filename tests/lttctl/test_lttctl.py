# SPDX-License-Identifier: GPL-2.0
"""lttctl's commands and options, as a user meets them."""

import json
import os
import re
import shlex

import pytest

from harness import TOP, read_trace, run_host, target
from harness.recording import (SHELL, as_user, counting, environment,
                               is_complete, marks, numbers, status,
                               stream_files, summary)


def test_bare_start_and_stop_say_where_the_trace_is(guest, scratch):
    started = guest.check("lttctl start; cat /etc/passwd >/dev/null")
    stopped = summary(guest.check("cd /; lttctl stop").stdout)

    [directory] = scratch.iterdir()
    assert str(directory) in started.stdout
    assert stopped.path == str(directory)
    assert is_complete(directory)
    trace = read_trace(directory)
    assert b"/etc/passwd" in [e["filename"] for e in trace.named("fs_open")]
    assert stopped.events == len(trace)
    assert stopped.bytes == sum(f.stat().st_size
                                for f in stream_files(directory))
    assert stopped.lost == 0


def test_start_returns_with_the_state_dump_on_disk(guest, scratch):
    guest.check("lttctl start -o t -e 'statedump_*'; cp -r t early")
    assert read_trace(scratch / "early")[-1].name == "statedump_end"


def test_the_daemon_keeps_nothing_of_its_caller(guest):
    # The pipeline would hang on a daemon that held the pipe.
    result = guest.check(SHELL + """
        lttctl start -o t -e ltt_mark 2>&1 9>&1 | cat >/dev/null
        pid=$(daemon_of)
        for link in /proc/$pid/cwd /proc/$pid/fd/[012]; do readlink $link; done
        [ $(session_of $pid) != $(session_of $$) ]""", timeout=60)
    assert result.stdout.split() == ["/"] + ["/dev/null"] * 3


@pytest.mark.parametrize("command, expected", [
    ("true", 0), ("sh -c 'exit 7'", 7), ("sh -c 'kill -USR1 $$'", 138),
    ("/proc/version", 126), ("no-such-program", 127)])
def test_record_exits_as_its_command_does(guest, scratch, command, expected):
    result = guest.run(f"lttctl record -o t -e ltt_mark -- {command}")
    assert result.status == expected
    assert is_complete(scratch / "t")


def test_record_leaves_its_command_alone(guest):
    report = "sh -c 'cat; umask; ls /proc/$$/fd; grep ^Sig[BI] /proc/$$/status'"
    plain = guest.check(f"echo in | {report}")
    traced = guest.check(f"echo in | lttctl record -o t -e ltt_mark {report}")
    assert traced.stdout == plain.stdout


def test_events_selects_exactly_what_it_names(guest, scratch):
    guest.check("lttctl record -o t --events 'fs_op*, fs_close' "
                "--events=sched_process_exec -- cat /etc/passwd")
    expected = {"fs_open", "fs_close", "sched_process_exec"}
    assert {event.name for event in read_trace(scratch / "t")} == expected
    assert set(environment(scratch / "t")["events"].split()) == expected


def test_all_is_every_event_and_case_does_not_matter(guest, scratch):
    events = json.loads(guest.check("lttctl list --json").stdout)["events"]
    guest.check("lttctl record -o all -e all true; "
                "lttctl record -o fs -e 'FS_*' --syscalls OPENAT true")
    # Stacks are recorded only with the options that say when.
    names = [event["name"] for event in events
             if not event["unavailable"] and not event["name"].startswith("stack_")]
    assert environment(scratch / "all")["events"].split() == names
    assert environment(scratch / "fs")["events"].split() == [
        name for name in names if name.startswith("fs_")]


def test_list_agrees_with_the_traces(guest, scratch):
    events = json.loads(guest.check("lttctl list --json").stdout)["events"]
    plain = guest.check("lttctl list").stdout
    table = guest.check("lttctl list --markdown").stdout.splitlines()
    guest.check("lttctl record -o default true; "
                "lttctl record -o raw --raw-args cat /etc/passwd")

    names = [event["name"] for event in events]
    default = [event["name"] for event in events if event["default"]]
    assert environment(scratch / "default")["events"].split() == default
    assert set(environment(scratch / "raw")["events"].split()) == {
        *default, "syscall_args"}
    assert re.findall(r"^\w+", plain, re.MULTILINE) == names
    assert [row.split("`")[1] for row in table[2:]] == names
    assert all(event["description"] in plain for event in events)

    listed = {e["name"]: [f["name"] for f in e["fields"]] for e in events}
    opened = read_trace(scratch / "raw").named("fs_open")[0]
    assert list(opened.fields) == listed["fs_open"]


def test_sizes_can_be_typed_in_many_ways(guest):
    sizes = {"4M": 4 << 20, "4m": 4 << 20, "4MiB": 4 << 20, "4096k": 4 << 20,
             "'64 KB'": 64 << 10, "0.5M": 512 << 10, "20000": 20480}
    guest.check("\n".join(f"lttctl start s{number} -e ltt_mark --flight "
                          f"--subbufs 2 --subbuf-size {size}"
                          for number, size in enumerate(sizes)))
    assert [s["subbuf_size"] for s in status(guest)["sessions"]] == list(
        sizes.values())


def test_times_are_spelt_as_for_lttreport(guest, scratch):
    """Each is half a second, so of two sleeps only the longer takes a snapshot."""
    spellings = ["500MS", "0.5", ".5Sec", "500000 us", "500000\u00b5s", "0.00833333334min"]
    guest.check(SHELL + "\n".join(
        f"lttctl start s{n} -o s{n} -e ltt_mark --subbuf-size 16k "
        f"--trigger-slow '{text}:clock_nanosleep*,nanosleep' --uid 1234"
        for n, text in enumerate(spellings)) + f"""
        {as_user(1234)} sh -c 'sleep 0.05; sleep 0.6'
        for n in $(seq 0 {len(spellings) - 1}); do lttctl stop s$n; done""")
    for n, text in enumerate(spellings):
        assert environment(scratch / f"s{n}/snapshot-1")["trigger_value"] >= 600e6
    guest.check("lttctl record -o t -e ltt_mark sleep 0.6")
    for text in spellings:
        info = json.loads(
            run_host("lttreport", "info", "--json", "--end", text, scratch / "t").check().stdout)
        assert info["end_ns"] - info["begin_ns"] == 500_000_000


MISTAKES = [
    ("strat", "did you mean 'start'"),
    ("start --evnets x", "did you mean '--events'"),
    ("start --events fs_opne", "did you mean 'fs_open'"),
    ("start --events switch", "did you mean 'sched_switch'"),
    ("start --syscalls read,opnat", "did you mean 'openat'"),
    ("start --subbuf-size 4k", "minimum of 16 KiB"),
    ("start --subbuf-size 1G", "maximum of 8 MiB"),
    ("start --subbuf-size 4X", "'4X' is not a size"),
    ("start --subbuf-size=-4M", "'-4M' is not a size"),
    ("start --subbufs 1", "from 2 to"),
    ("start --subbuf-size 8M --subbufs 100", "1/4 of memory"),
    ("start --pid ''", "--pid needs a value"),
    ("start --pid 4000000", "no process 4000000"),
    ("start --uid nobody-at-all", "no user 'nobody-at-all'"),
    ("start --cgroup /etc", "no cgroup '/etc'"),
    ("start --follow", "--follow needs --pid"),
    ("start --context tid,gid", "'gid' is none of"),
    ("start --flight --rotate-time 1s", "cannot rotate"),
    ("start --rotate-size 4M --max-disk 5M", "twice --rotate-size"),
    ("start --trigger-slow soon", "'soon' is not a time"),
    ("start --trigger-killed SEGFAULT", "not a signal"),
    ("start /tmp/trace", "a directory goes after -o"),
    ("start -o /etc/passwd/t", "Not a directory"),
    ("start -o /tmp/read-only/t", "Read-only file system"),
    ("start -o -", "means standard output"),
    ("start --rotate-time 99999999999d", "is too large"),
    ("record -o t", "no command to run"),
    ("record --pid 4000000 touch ran", "no process 4000000"),
    ("stop", "no session is running"),
    ("pause web", "no session 'web'"),
    ("collect", "no boot session"),
    ("list >/dev/full", "No space left"),
]


def test_a_mistake_is_named_and_leaves_nothing(guest, scratch):
    script = "\n".join(f"lttctl 2>&1 {arguments}; echo status $?"
                       for arguments, _ in MISTAKES)
    result = guest.run(f"""
        mkdir /tmp/read-only; mount -t tmpfs -o ro none /tmp/read-only
        {script}
        umount /tmp/read-only; rmdir /tmp/read-only""")
    answers = re.findall(r"(.*?)^status (\d+)\n", result.stdout,
                         re.DOTALL | re.MULTILINE)
    for (_, message), (text, code) in zip(MISTAKES, answers, strict=True):
        assert message in text and code in ("1", "2")
    assert not list(scratch.iterdir())


def test_an_existing_trace_is_never_overwritten(guest, scratch):
    guest.check("lttctl record -o t -e ltt_mark lttctl mark first; "
                "lttctl start -o running --flight -e ltt_mark; ln -s t link")
    before = {file: file.read_bytes() for file in (scratch / "t").iterdir()}

    for command in ("record -o t touch ran", "start x -o link", "snapshot -o t",
                    "start x -o running"):
        result = guest.run(f"lttctl {command}")
        assert result.status == 1 and "never overwritten" in result.stderr
    assert before == {f: f.read_bytes() for f in (scratch / "t").iterdir()}
    assert not (scratch / "ran").exists()


def test_paths_work_as_people_type_them(guest, scratch):
    paths = {"empty": "empty", "a/b/c/": "a/b/c", "./x//y/../z": "x/z",
             "'two words'": "two words", "link/t": "real/t", "'~/h'": "real/h"}
    guest.check("mkdir empty real; ln -s real link; export HOME=$PWD/real\n"
                + "\n".join(f"lttctl record -e ltt_mark --output={path} true"
                            for path in paths))
    assert all(is_complete(scratch / path) for path in paths.values())


def test_a_path_stays_text_in_terminals_and_json(guest):
    path = os.fsdecode(b'/tmp/\x1b[2J"\\\n\xff\xc3\xa9')
    started = guest.check(f"lttctl start -e ltt_mark -o {shlex.quote(path)}$$")
    [session] = status(guest)["sessions"]
    rest = guest.check("lttctl status; lttctl stop")

    assert session["output"].startswith('/tmp/\x1b[2J"\\\n\ufffd\xe9')
    shown = '/tmp/\\x1b[2J"\\\\x0a\\xff\xe9'
    assert (started.stdout + rest.stdout).count(shown) == 3


def test_an_unpatched_kernel_is_explained(guest):
    result = guest.run("""unshare --mount sh -ec '
        mount -t tmpfs none /dev
        mount -t tmpfs none /sys/class/misc
        [ ! -d /lib/modules ] || mount -t tmpfs none /lib/modules
        MODPROBE_OPTIONS="-d /dev" lttctl start'""")
    assert result.status == 1
    assert "not patched for ltt" in result.stderr and "lttvm" in result.stderr


def test_a_module_that_only_root_can_load_is_named(guest, flavour):
    if flavour in ("debug", "rt"):
        pytest.skip("the tracer is built into this kernel")
    result = guest.run(f"rmmod ltt; {as_user(1234)} lttctl status")
    assert (result.status, result.stdout) == (1, "")
    assert "run 'modprobe ltt' as root" in result.stderr


@target.needs_compat()
def test_a_static_32_bit_lttctl_works_beside_the_native_one(guest, scratch):
    choice = {"i386": "CC=cc -m32 -idirafter /usr/include/x86_64-linux-gnu",
              "arm": "ARCH=arm"}[target.compat]
    built = run_host("make", "-s", "-j2", "-C", TOP / "tools/lttctl",
                     f"BUILD={scratch}", choice, "CFLAGS=-Werror",
                     "LDFLAGS=-static").check()
    assert not built.stderr
    guest.check("bin/lttctl start a -o a -e ltt_mark; "
                "lttctl start b -o b -e ltt_mark --flight; "
                "produce n 50; lttctl stop a; bin/lttctl stop b")
    for name in "ab":
        assert numbers(read_trace(scratch / name), "n") == counting(1, 50)


def test_mark_takes_any_text_and_warns_if_unheard(guest, scratch):
    assert "nothing recorded" in guest.check("lttctl mark early").stderr
    heard = guest.check("lttctl start -o t -e ltt_mark; lttctl mark two words; "
                        f"lttctl mark '--- x ---'; lttctl mark {'y' * 4095}")
    too_long = guest.run(f"lttctl mark {'y' * 4096}")
    guest.check("lttctl stop")

    assert not heard.stderr
    assert too_long.status == 1 and "at most 4095" in too_long.stderr
    assert marks(read_trace(scratch / "t")) == [
        "two words", "--- x ---", "y" * 4095]


def test_a_minus_sign_leaves_events_out(guest, scratch):
    guest.check("lttctl record -o trace -e 'default,-syscall_registers,-SCHED_*' -- true")
    names = {event.name for event in read_trace(scratch / "trace")}
    assert "fs_exec" in names
    assert not [name for name in names if name.startswith(("syscall_", "sched_"))]
    assert "write 'default,-fs_open'" in guest.run("lttctl record -e -fs_open -- true").stderr
    assert "did you mean 'fs_open'" in guest.run("lttctl record -e all,-fs_opn -- true").stderr
