# SPDX-License-Identifier: GPL-2.0
"""Stacks and mappings as recorded, against /proc, nm and readelf."""

import bisect
import re
from types import SimpleNamespace

import pytest

from harness import read_trace, run_host, target
from harness.checks import ENTRY, assert_event, covers, symbol

UNWINDS = target.arch in ("x86_64", "arm64")
VALUE = (1 << 48) - 1


@pytest.fixture(scope="module")
def run(module_guest, module_scratch):
    """Two programs, recorded in memory, so that the dump comes after their stacks."""
    printed = module_guest.check("""
        cp "$(which hot)" /tmp/hot
        lttctl start -o /tmp/t --flight --subbufs 32 --profile --stacks=blocked,write >&2
        /tmp/hot naps >/dev/null & echo $!; wait; /tmp/hot kernel & echo $!; wait
        lttctl stop >&2; mv /tmp/t trace; grep -i ' [tw] ' /proc/kallsyms >/tmp/symbols
        mv /tmp/symbols symbols""").stdout
    # A module on RISC-V also has the assembler's own labels, which name no function.
    table = sorted((int(words[0], 16), words[2]) for words in
                   map(str.split, (module_scratch / "symbols").read_text().splitlines())
                   if not words[2].startswith((".L", "$")))
    napper, reader = map(int, printed.split())
    return SimpleNamespace(trace=read_trace(module_scratch / "trace"), table=table,
                           napper=napper, reader=reader)


def names_at(run, address):
    """Its offset in its function, and every name of that."""
    start, _ = run.table[bisect.bisect(run.table, (address + 1,)) - 1]
    return address - start, {name for _, name in run.table[
        bisect.bisect(run.table, (start,)):bisect.bisect(run.table, (start + 1,))]}


def passes(run, event, function):
    return any(function in names_at(run, address)[1] for address in event["kernel"])


def returns_to(event, function):
    return any(word & VALUE in symbol("hot", function) for word in event["words"])


def check_stack(run, event, pid, caller, **others):
    """It is of a thread in a syscall, whose entry has the user's address."""
    entry = [each for each in run.trace.named(ENTRY).of(pid) if each.time <= event.time][-1]
    code = next(each for each in run.trace.named("code_exec") if each["pid"] == pid)
    assert_event(event, tid=pid, pid=pid, image=code["image"], code_kib=code["code_kib"],
                 kernel_cut=0, kernel_length=len(event["kernel"]), kernel=lambda _: True,
                 registers_length=4 if UNWINDS else 1,
                 registers=lambda registers: registers[0] == entry["ip"],
                 words_length=len(event["words"]),
                 words=lambda _: returns_to(event, caller) == UNWINDS, **others)


@covers("stack_switch")
def test_a_stack_comes_just_before_each_switch(run):
    events = run.trace.of(run.napper).named("stack_switch", "sched_switch")
    assert [event.name for event in events[:-1]] == ["stack_switch", "sched_switch"] * (
        len(events) // 2)
    first = next(stack for stack, switch in zip(events[::2], events[1::2])
                 if switch["prev_state"].label == "sleeping" and passes(run, stack, "do_nanosleep"))
    check_stack(run, first, run.napper, "long_nap")


@covers("stack_call")
def test_a_chosen_call_has_its_user_stack(run):
    event, = run.trace.of(run.napper).named("stack_call")
    check_stack(run, event, run.napper, "__run_exit_handlers")
    assert not event["kernel"]


@covers("stack_sample")
def test_a_sample_in_the_kernel_has_both_stacks(run):
    event = next(event for event in run.trace.of(run.reader).named("stack_sample")
                 if passes(run, event, "get_random_bytes_user") and passes(run, event, "vfs_read")
                 and not event["kernel_cut"])
    check_stack(run, event, run.reader, "read_random_bytes", skipped=range(1 << 16), nmi=0)


@covers("stack_symbol", "statedump_symbol")
def test_every_kernel_address_is_named_as_in_kallsyms(run):
    named, nameless = set(), set()
    unknown = {0} if target.arch == "ppc64le" else set()
    for event in run.trace:
        if event.name.endswith("_symbol") and event["name"] == b"%#x" % event["address"]:
            # The kernel has no name for code that it wrote itself, such as a kprobe's.
            nameless.add(event["address"])
            named.add(event["address"])
        elif event.name.endswith("_symbol"):
            offset, names = names_at(run, event["address"])
            assert_event(event, address=range(1 << 64), name=lambda text: re.match(
                rf"({'|'.join(map(re.escape, names))})\+{offset:#x}/0x", text.decode()))
            named.add(event["address"])
        elif event.name.startswith("stack_"):
            assert set(event["kernel"]) - unknown <= named, event
    assert len(nameless) < len(named) / 20
    assert named == {event["address"] for event in run.trace.named("statedump_symbol")} | {
        event["address"] for event in run.trace.named("stack_symbol")
        if event.time > run.trace.named("statedump_start")[0].time}


def build_id(path):
    notes = run_host("readelf", "--notes", path).check().stdout
    return list(bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1]))


def check_code(event, pid, maps, name, host_file, status):
    """Against the process's own /proc/PID/maps, and stat."""
    lines = [line.split() for line in maps.splitlines()]
    code = [(*(int(end, 16) for end in words[0].split("-")), int(words[2], 16), words[-1])
            for words in lines if words[1] == "r-xp" and words[-1] != "[vectors]"]
    (start, end, offset, _), = (each for each in code if each[3] == name)
    size, mtime, dev = map(int, status.split())
    assert_event(event, pid=pid, image=lambda image: image & 1,
                 code_kib=range((end - start) >> 10, sum(b - a for a, b, _, _ in code) + 1 >> 9),
                 address=start, length=end - start, offset=offset, filename=name.encode(), dev=dev,
                 fs_path=name.removeprefix("/tmp").encode(), size=size,
                 mtime=range(mtime * 10**9, (mtime + 1) * 10**9), build_id_length=20,
                 build_id=build_id(host_file))


def mapped(guest, scratch, files, command, name):
    """The pid, the maps and the file's status, and the events of two traces about that file."""
    pid, status, maps = guest.check(f"""
        cp {files} /tmp; to=$(mktemp -d); lttctl start -o $to/live >&2; {command} >/dev/null &
        until grep -q 'r-xp.*{name}' /proc/$!/maps; do sleep 0.1; done; sleep 0.3; lttctl stop >&2
        lttctl record -o $to/dump -- true; echo $!; stat -c '%s %Y %d' {name}; cat /proc/$!/maps
        mv $to/live $to/dump .""").stdout.split("\n", 2)
    events = [*read_trace(scratch / "live"), *read_trace(scratch / "dump")]
    return int(pid), maps, status, [event for event in events if "code" in event.name
                                    and event["filename"] == name.encode()]


@covers("code_exec", "statedump_code")
def test_a_program_at_its_exec_and_in_the_dump(guest, scratch):
    pid, maps, status, events = mapped(guest, scratch, '"$(which stuck)"', "/tmp/stuck crossed",
                                       "/tmp/stuck")
    assert [event.name for event in events] == ["code_exec", "statedump_code"]
    for event in events:
        check_code(event, pid, maps, "/tmp/stuck", target.programs / "stuck", status)
    assert events[0]["image"] == events[1]["image"]


@target.needs_host("libraries")
@covers("code_mmap")
def test_a_library(guest, scratch):
    library = "/usr/lib/x86_64-linux-gnu/libm.so.6"
    pid, maps, status, events = mapped(guest, scratch, library,
                                       "LD_PRELOAD=/tmp/libm.so.6 /bin/sleep 99", "/tmp/libm.so.6")
    assert [event.name for event in events] == ["code_mmap", "statedump_code"]
    check_code(events[0], pid, maps, "/tmp/libm.so.6", library, status)
