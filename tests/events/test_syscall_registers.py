# SPDX-License-Identifier: GPL-2.0
"""A call's registers, whether the pair's probe writes them or one of their own."""

import pytest

from harness import read_trace, target
from harness.checks import ENTRY, EXIT, covers
from harness.truth import record


@pytest.mark.parametrize("options", ["", "--uid 0", "--context pid"])
@covers("syscall_registers")
def test_a_call_has_as_many_registers_as_parameters(guest, options):
    record(guest, "registers", options).check("registers", ("syscall_registers",))


@pytest.mark.parametrize("switched", ["syscall_registers", ENTRY, EXIT, "task_credentials"])
def test_an_event_that_shares_a_probe_goes_off_and_on_alone(guest, scratch, switched):
    names = {"syscall_registers", ENTRY, EXIT, "task_credentials"}
    guest.check(f"""
        lttctl start -o /tmp/one-probe
        phase() {{ lttctl mark begin; $(which setpriv) --reuid 5 true; lttctl mark end; }}
        phase; lttctl disable {switched}; phase; lttctl enable {switched}; phase
        lttctl stop; mv /tmp/one-probe trace""")
    trace = read_trace(scratch / "trace")
    marks = [index for index, event in enumerate(trace) if event.name == "ltt_mark"]
    phases = [[event.name for event in trace[begin:end] if event.name in names]
              for begin, end in zip(marks[::2], marks[1::2])]
    assert [set(phase) for phase in phases] == [names, names - {switched}, names]
    assert len({phase.count("task_credentials") for phase in phases[::2]}) == 1


def test_the_trace_has_the_kernels_own_prototypes(guest, scratch):
    """ftrace shows the same parameters, as the fields of its event for each call."""
    formats = guest.check("""
        lttctl record -o trace -e fs_close -- true
        cd /sys/kernel/tracing/events/syscalls
        grep -h 'field:' sys_enter_openat/format sys_enter_newuname/format""").stdout
    fields = [line.split("field:")[1].split(";")[0] for line in formats.splitlines()
              if "common_" not in line and "__" not in line]
    metadata = (scratch / "trace/metadata").read_text()
    assert f'prototype_openat = "{", ".join(fields[:4])}";' in metadata
    assert f'prototype_uname = "{fields[4]}";' in metadata
    assert 'prototype_getppid = "void";' in metadata
    assert f"register_bits = {8 * target.word_size};" in metadata
