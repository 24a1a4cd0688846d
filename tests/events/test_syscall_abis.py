# SPDX-License-Identifier: GPL-2.0
"""Each call has the name, and the raw arguments, of the ABI that it used."""

import collections
import os
import re
from errno import EDOM
from pathlib import Path

import pytest

from harness import TOP, run_host, target
from harness.checks import ENTRY, EXIT, assert_event, covers, syscalls
from harness.truth import record
from ports import SUFFIXES, port

ABIS = {"x86_64": ["x86_64", "i386", "x32"],
        "arm64": ["arm64", "arm"]}.get(target.arch, [port.abi])
NARROW = {"i386", "arm"}
X32_BIT, ARM_PRIVATE = 1 << 30, 0xf0000
# Where the toolchain has an ABI's numbers, if not as the target's own.
HEADERS = {"i386": ("gcc", "asm/unistd_32.h"),
           "x32": ("gcc", "asm/unistd_x32.h"),
           "arm": ("arm-linux-gnueabihf-gcc", "asm/unistd.h")}
NO_CALLS = {"syscalls", "arch_specific_syscall"}
# abi_calls leaves these out, since seccomp cannot stop them.
UNSAFE_CALLS = {"uretprobe", "uprobe"}
# The numbers that have been given out since Linux 6.1. x32's own start at 512.
SINCE_6_1 = range(451, 512)

HAS_NARROW = bool(NARROW & set(ABIS))
needs_narrow = target.needs(HAS_NARROW, "runs no 32-bit program here")
PROGRAMS = [*(f"abi_calls{suffix}" for suffix in SUFFIXES),
            *["compat32"] * HAS_NARROW, "true"]


@pytest.fixture(scope="module")
def run(module_guest):
    return record(module_guest, " ".join(PROGRAMS),
                  "--events 'kernel_arch_*,sched_switch,sched_process_*,fs_*,"
                  "net_*,ipc_*' --raw-args")


@pytest.fixture(scope="module")
def events(run):
    """The process's own, from its start as abi_calls."""
    return run.trace.of(run.truth["process"][0].pid)


@pytest.fixture(scope="module")
def calls(run, events):
    """(fact, entry, arguments, exit) for each call that abi_calls noted."""
    outer = iter(events.named(ENTRY, "syscall_args", EXIT))
    found = []
    for fact in run.truth["call"]:
        entry = next(event for event in outer
                     if event.name == ENTRY and event["ip"] == fact.ip)
        found.append((fact, entry, next(outer), next(outer)))
    return found


def abi_of(entry):
    return entry["abi"].label if "abi" in entry.fields else port.abi


def toolchain_names(abi):
    """{number: names}, as the compiler has them."""
    compiler, header = HEADERS.get(
        abi, (f"{target.cross_compile}gcc", "asm/unistd.h"))

    def preprocess(text, *options):
        return run_host(compiler, "-E", "-P", *options, "-",
                        stdin=f"#include <{header}>\n{text}".encode()
                        ).check().stdout

    macros = re.findall(r"#define (__(?:ARM_)?NR_([a-z_]\w*)) ",
                        preprocess("", "-dM"))
    text = preprocess("".join(f'"{name}" {macro}\n' for macro, name in macros),
                      f"-D__X32_SYSCALL_BIT={X32_BIT}")
    names = collections.defaultdict(set)
    for name, terms in re.findall(r'^"(\w+)" (.*)', text, re.MULTILINE):
        if name not in NO_CALLS:
            names[sum(int(term, 0)
                      for term in re.findall(r"\w+", terms))].add(name)
    return names


def header_rows():
    """Every (number, name) in a stock kernel's headers, which have no tables."""
    stock = Path(run_host(TOP / "scripts/fetch-stock", target.kernel,
                          target.arch).check().stdout.strip())
    headers = stock.glob("root/usr/src/*/arch/*/include/generated/**/unistd_*.h")
    return {(int(number), name) for header in headers for name, number in re.findall(
        r"#define __NR_(?:compat32_)?(\w+) \D*(?:X32_SYSCALL_BIT \+ )?(\d+)\)?$",
        header.read_text(), re.MULTILINE)}


def kernel_rows():
    """Every (number, name) in the tables of the kernel's source."""
    source = Path(run_host(
        "bash", "-c", '. "$0"; tree_select "$1"; echo "$cache/pristine"',
        TOP / "scripts/kernel-tree.sh", target.kernel).check().stdout.strip())
    tables = [*source.glob(f"arch/{port.directory}/**/syscall*.tbl"),
              *source.glob("scripts/syscall.tbl")]
    rows = (line.split() for table in tables
            for line in table.read_text().splitlines() if line[:1].isdigit())
    return {(int(row[0]), row[2]) for row in rows}


@pytest.mark.parametrize("abi", ABIS)
@covers(ENTRY)
def test_every_number_has_the_name_in_the_toolchains_headers(calls, abi):
    names = {}
    for fact, entry, _, leave in calls:
        if fact.abi == abi:
            narrow = abi == port.abi and fact.id < 1 << 16
            assert_event(entry, syscall_id=fact.id, ip=fact.ip,
                         **{} if narrow else {"abi": abi})
            assert_event(leave, ret=fact.ret)
            names[fact.id] = entry["syscall_id"].label

    # The headers may be older or newer than the kernel.
    wanted = {number: known for number, known in toolchain_names(abi).items()
              if not known & UNSAFE_CALLS
              and not (target.version == (6, 1) and number & ~X32_BIT in SINCE_6_1)}
    assert len(wanted) > 300
    if target.arch == "arm64" and abi == "arm":
        # Of arm's private calls, it has only cacheflush and set_tls.
        for number in 1, 3, 4, 6:
            del wanted[ARM_PRIVATE + number]
        if target.version == (6, 1):
            # Its table has dropped the name of _sysctl along with the call.
            del wanted[149]
    assert {number: (names[number], known) for number, known in wanted.items()
            if names[number] not in known} == {}

    newer = {(number & ~X32_BIT, name) for number, name in names.items()
             if name and number not in wanted}
    assert newer <= (header_rows() if target.stock else kernel_rows())
    assert ("mseal" in names.values()) == (target.version >= (6, 10))


@pytest.mark.parametrize("abi", ABIS)
@covers("syscall_args")
def test_raw_arguments_are_the_abis_registers(run, calls, abi):
    mask = (1 << (32 if abi in NARROW else 64)) - 1
    wanted = {f"arg{i}": fact.value & mask
              for i, fact in enumerate(run.truth["argument"][:6])}
    for fact, _, arguments, _ in calls:
        if (fact.abi, fact.ret) == (abi, -EDOM):
            assert_event(arguments, **wanted)


def test_a_call_through_each_gate_really_is_the_one_named(calls, events):
    opened = []
    for fact, entry, _, _ in calls:
        if fact.kind != "refused":
            assert (entry["syscall_id"].label, abi_of(entry)) == (fact.kind,
                                                                  fact.abi)
        if fact.kind == "getpid":
            assert fact.ret == entry.tid
        elif fact.kind == "openat":
            opened.append(fact.ret)
    assert min(opened) > 0
    assert [event["fd"] for event in events.named("fs_open")
            if event["filename"] == b"through a gate"] == opened


@needs_narrow
def test_a_32_bit_program_gives_the_same_inner_events(run):
    # On arm64 it has no vDSO, so a step begins and ends in a call for the time.
    for step in run.truth.steps("compat"):
        outer = run.during(step).of(step.tid).named(ENTRY, EXIT)
        if outer[0].name == EXIT:
            step.begin, step.end = outer[0].time + 1, outer[-1].time - 1
    run.check("compat")


@needs_narrow
def test_a_32_bit_program_has_six_arguments_and_high_addresses(run, events):
    outer = events.named(ENTRY, "syscall_args", EXIT)
    i = max(i for i, event in enumerate(outer)
            if event.name == "syscall_args" and event["arg0"] == 0xa0000000)
    assert outer[i - 1]["syscall_id"].label == "mmap2"
    assert_event(outer[i], arg0=0xa0000000, arg1=4096, arg2=1, arg3=0x22,
                 arg4=0xffffffff, arg5=6)
    address = run.truth.one("mapped").address
    assert address >= 1 << 31
    # x86 keeps all 64 bits of the register, and arm extends the sign.
    assert_event(outer[i + 1],
                 ret=address - (0 if target.arch == "x86_64" else 1 << 32))


@target.needs_compat()
def test_an_exec_that_changes_abi_is_named_by_the_old_one(events):
    abi, programs = None, []
    for event in events:
        if event.name == "sched_process_exec":
            programs.append((os.path.basename(event["filename"]), abi, set()))
        elif event.name == ENTRY:
            abi = abi_of(event)
            if programs:
                programs[-1][2].add(abi)
    assert programs[1:] == [(b"abi_calls32", port.abi, {target.compat}),
                            (b"compat32", target.compat, {target.compat}),
                            (b"true", target.compat, {port.abi})]
    assert syscalls(events).count(("execve", 0)) == len(PROGRAMS)
