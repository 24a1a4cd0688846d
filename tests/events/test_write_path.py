# SPDX-License-Identifier: GPL-2.0
"""The compiled write path has no locked instruction, except where a packet ends.

An instruction count cannot show this: it charges one as it does a move.
"""

import bisect
import re
from collections import defaultdict

import pytest

from harness import run_host, target

pytestmark = target.needs(target.flavour == "default", "is not measured in this flavour")

# An exchange with memory is locked without a prefix, and a full fence costs as much.
LOCKED = re.compile(r"\block\b|\bmfence\b|^xchg.*(\(|%[fg]s:)")

# All that the probes may call outside the module. These take no lock, by the kernel's source.
PLAIN = {"blk_status_to_errno", "ktime_get_mono_fast_ns", "memcpy", "strlen", "strscpy",
         "sized_strscpy", "copy_from_kernel_nofault"}
# These have a barrier and an atomic operation, and are called only between two packets.
PER_PACKET = {"relay_switch_subbuf", "ltt_wake"}
# These gather an event's values before it is written: after a call that changes an identity or
# maps code, and before a sleep on a futex.
GATHERING = {"ltt_identity_write", "ltt_credentials_read", "ltt_code_of_exec", "ltt_code_of_mmap",
             "read_futex"}
# It runs once after another CPU has closed a packet of this one, which was idle or isolated.
PER_REMOTE_FLUSH = ("ltt_stream_take_back", "lock")


class Program:
    """An x86-64 object file, as its functions' instructions and the calls between them."""

    def __init__(self, path):
        listing = run_host("objdump", "-dr", "--no-show-raw-insn", path).check().stdout
        self.code, self.places = defaultdict(list), defaultdict(list)
        jumps, branch = [], None
        for line in listing.splitlines():
            if match := re.match(r"Disassembly of section (.*):", line):
                section = match[1]
            elif match := re.match(r"([0-9a-f]+) <(.*)>:", line):
                # Static functions of one name count as one, which can only add to a path.
                function = match[2]
                self.places[section].append((int(match[1], 16), function))
            elif match := re.match(r"\s+[0-9a-f]+: R_\w+\s+(.*?)([-+]0x\w+)?$", line):
                if branch:
                    jumps[-1] = function, match[1], int(match[2] or "0", 16) + 4
            elif match := re.match(r"\s+[0-9a-f]+:\t([^#]*)", line):
                self.code[function].append(match[1].strip())
                if branch := re.match(r"(?:call|j\w+)\s+(?:([0-9a-f]+) <|\*)", match[1]):
                    jumps.append((function, section, int(branch[1], 16)) if branch[1]
                                 else (function, "(indirect)", 0))
        self.calls = defaultdict(set)
        for function, base, offset in jumps:
            self.calls[function].add(self.function_at(base, offset))

    def function_at(self, base, offset):
        places = self.places.get(base)
        if not places:
            return base
        return places[bisect.bisect_right(places, offset, key=lambda place: place[0]) - 1][1]

    def reached_from(self, roots, not_through=frozenset()):
        reached, left = set(), set(roots)
        while left:
            reached |= left
            left = {callee for function in left - not_through
                    for callee in self.calls[function]} - reached
        return reached

    def locked_in(self, functions):
        return {(function, instruction.split()[0]) for function in functions
                for instruction in self.code.get(function, ()) if LOCKED.search(instruction)}


@pytest.fixture(scope="module")
def module():
    return Program(target.kernel_directory / "ltt.ko")


@pytest.fixture(scope="module")
def write_path(module):
    """Every probe, filtered or not, with all that it calls, the slow path included."""
    probes = [name for name in module.code if name.startswith("probe_")]
    return module.reached_from(probes, not_through=PER_PACKET | GATHERING)


def test_the_walk_covers_the_write_path(write_path):
    assert write_path >= {"probe_plain_entry", "probe_filtered_exit", "probe_fs_open",
                          "ltt_filter_task", "ltt_stream_reserve_slow", "relay_switch_subbuf"}


def test_no_instruction_is_locked_between_two_events_of_a_packet(module, write_path):
    assert module.locked_in(write_path - PER_PACKET - GATHERING) == {PER_REMOTE_FLUSH}


def test_nor_is_any_that_is_patched_in_at_load(module):
    alternatives = [function for _, function in module.places[".altinstr_replacement"]]
    assert alternatives
    assert module.locked_in(alternatives) == set()


def test_it_leaves_the_module_only_for_known_functions(module, write_path):
    assert write_path - set(module.code) - PLAIN - PER_PACKET == set()
    callers = {function for function in write_path - PER_PACKET
               if module.calls[function] & PER_PACKET}
    assert callers <= {"ltt_stream_open", "ltt_stream_close", "ltt_stream_close_at_loss",
                       "ltt_stream_flush", "reserve_slowest"}


def test_the_readers_barrier_is_found(module):
    assert "lock" in {what for _, what in module.locked_in(module.reached_from(["control_poll"]))}


def test_each_kind_is_found_however_it_is_reached(scratch):
    (scratch / "planted.s").write_text("""
        root:       call near
                    call global
                    jne cold
                    call *%rax
                    xchg %ax, %ax
                    jmp outside
        near:       jmp deeper
        deeper:     lock incl (%rdi)
        unreached:  lock decl (%rdi)
                    .globl global
        global:     xchg %eax, (%rdi)
                    .section .text.unlikely, "ax"
        before:     lock incl (%rdi)
        cold:       mfence
        """)
    run_host("gcc", "-c", "-o", scratch / "planted.o", scratch / "planted.s").check()
    planted = Program(scratch / "planted.o")
    path = planted.reached_from(["root"])
    assert planted.locked_in(path) == {("deeper", "lock"), ("global", "xchg"), ("cold", "mfence")}
    assert path - set(planted.code) == {"outside", "(indirect)"}
