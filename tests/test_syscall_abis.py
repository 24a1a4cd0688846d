# SPDX-License-Identifier: GPL-2.0
"""Each call has the name, and the raw arguments, of the ABI that it used."""

import os
from errno import EDOM
from pathlib import Path

import pytest

from harness import TOP, run_host
from harness.checks import ENTRY, EXIT, assert_event, covers, syscalls
from harness.truth import record

X32_BIT = 1 << 30
# For each ABI: its table, the rows that count, and what is added to a number.
TABLES = {
    "x86_64": ("syscall_64.tbl", {"common", "64"}, 0),
    "x32": ("syscall_64.tbl", {"common", "x32"}, X32_BIT),
    "i386": ("syscall_32.tbl", {"i386"}, 0),
}


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, "abi_calls compat32 true",
                  "--events 'kernel_arch_*,sched_switch,sched_process_*,fs_*,"
                  "net_*,ipc_*' --raw-args")


@pytest.fixture(scope="module")
def events(run):
    """The process's own, from its start as abi_calls."""
    return run.trace.of(run.truth.one("process").pid)


@pytest.fixture(scope="module")
def calls(run, events):
    """(fact, entry, arguments, exit) for each call that abi_calls noted."""
    ips = {fact.ip for fact in run.truth["call"]}
    outer = events.named(ENTRY, "syscall_args", EXIT)
    found = [outer[i:i + 3] for i, event in enumerate(outer)
             if event.name == ENTRY and event["ip"] in ips]
    return [(fact, *three)
            for fact, three in zip(run.truth["call"], found, strict=True)]


def kernel_table(abi):
    source = run_host(
        "bash", "-c", '. "$0"; tree_select 6.12; echo "$cache/pristine"',
        TOP / "scripts/kernel-tree.sh").check().stdout.strip()
    name, kinds, offset = TABLES[abi]
    text = Path(source, "arch/x86/entry/syscalls", name).read_text()
    rows = (line.split() for line in text.splitlines() if line[:1].isdigit())
    return {int(row[0]) + offset: row[2] for row in rows if row[1] in kinds}


@pytest.mark.parametrize("abi", TABLES)
@covers(ENTRY)
def test_every_number_has_the_name_in_the_kernels_table(calls, abi):
    names = {}
    for fact, entry, _, leave in calls:
        if fact.abi == abi:
            rest = {} if abi == "x86_64" else {"abi": abi}
            assert_event(entry, syscall_id=fact.id, ip=fact.ip, **rest)
            assert_event(leave, ret=fact.ret)
            names[fact.id] = entry["syscall_id"].label
    assert {number: name for number, name in names.items()
            if name} == kernel_table(abi)


@pytest.mark.parametrize("abi", TABLES)
@covers("syscall_args")
def test_raw_arguments_are_the_abis_registers(run, calls, abi):
    mask = (1 << (32 if abi == "i386" else 64)) - 1
    wanted = {f"arg{i}": fact.value & mask
              for i, fact in enumerate(run.truth["argument"])}
    for fact, _, arguments, _ in calls:
        if (fact.abi, fact.ret) == (abi, -EDOM):
            assert_event(arguments, **wanted)


def test_int_0x80_from_a_64_bit_process_really_is_the_i386_call(calls, events):
    (opened, entry, _, _), *getpids = calls[-3:]
    assert entry["syscall_id"].label == "open"
    assert [event["fd"] for event in events.named("fs_open")
            if event["filename"] == b"by int 0x80"] == [opened.ret]
    assert [(entry["syscall_id"].label, entry["abi"].label, leave["ret"])
            for _, entry, _, leave in getpids] == [
        ("getpid", "i386", entry.tid), ("getpid", "x32", entry.tid)]


def test_a_32_bit_program_gives_the_same_inner_events(run):
    run.check("compat")


def test_a_32_bit_program_has_six_arguments_and_high_addresses(run, events):
    outer = events.named(ENTRY, "syscall_args", EXIT)
    i = max(i for i, event in enumerate(outer)
            if event.name == ENTRY and event["syscall_id"].label == "mmap2")
    assert_event(outer[i + 1], arg0=0xe0000000, arg1=4096, arg2=1, arg3=0x22,
                 arg4=0xffffffff, arg5=6)
    assert_event(outer[i + 2], ret=run.truth.one("mapped").address)


def test_an_exec_that_changes_abi_is_named_by_the_old_one(events):
    abi, programs = None, []
    for event in events:
        if event.name == "sched_process_exec":
            programs.append((os.path.basename(event["filename"]), abi, set()))
        elif event.name == ENTRY:
            abi = event["abi"].label if "abi" in event.fields else "x86_64"
            if programs:
                programs[-1][2].add(abi)
    assert programs[1:] == [(b"compat32", "x86_64", {"i386"}),
                            (b"true", "i386", {"x86_64"})]
    assert syscalls(events).count(("execve", 0)) == 3
