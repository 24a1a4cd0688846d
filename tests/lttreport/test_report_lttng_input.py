# SPDX-License-Identifier: GPL-2.0
"""A trace laid out and spelt as lttng-modules 2.13 writes them.

It has the metadata in packets, padded data packets with the large event
header, one file for each channel and CPU, and a session directory around it.
"""

import struct
import uuid

import pytest

from harness import run_host
from reports import assert_adds_up, one, refusal, report, times

UUID = uuid.UUID("6b1d6e42-0c1f-4c55-9d7e-3f6a2f1b8c90")
PACKET_SIZE = 4096
PREEMPTED, INTERRUPTIBLE, EXIT_DEAD, REPORT_IDLE = 0x100, 0x1, 0x10, 0x80

PREAMBLE = f"""/* CTF 1.8 */
typealias integer {{ size = 8; align = 8; signed = false; }} := uint8_t;
typealias integer {{ size = 16; align = 8; signed = false; }} := uint16_t;
typealias integer {{ size = 32; align = 8; signed = false; }} := uint32_t;
typealias integer {{ size = 64; align = 8; signed = false; }} := uint64_t;
typealias integer {{ size = 64; align = 8; signed = false; }} := unsigned long;
trace {{
    major = 1; minor = 8; uuid = "{UUID}"; byte_order = le;
    packet.header := struct {{
        uint32_t magic; uint8_t uuid[16]; uint32_t stream_id;
        uint64_t stream_instance_id;
    }};
}};
env {{
    hostname = "host"; domain = "kernel"; sysname = "Linux";
    kernel_release = "6.1.0"; tracer_name = "lttng-modules";
    tracer_major = 2; tracer_minor = 13; tracer_patchlevel = 9;
}};
clock {{
    name = "monotonic"; freq = 1000000000; offset = 1700000000123456789;
}};
typealias integer {{ size = 32; align = 8; signed = false;
    map = clock.monotonic.value; }} := uint32_clock_monotonic_t;
typealias integer {{ size = 64; align = 8; signed = false;
    map = clock.monotonic.value; }} := uint64_clock_monotonic_t;
struct packet_context {{
    uint64_clock_monotonic_t timestamp_begin;
    uint64_clock_monotonic_t timestamp_end;
    uint64_t content_size; uint64_t packet_size; uint64_t packet_seq_num;
    unsigned long events_discarded; uint32_t cpu_id;
}};
struct event_header_large {{
    enum : uint16_t {{ compact = 0 ... 65534, extended = 65535 }} id;
    variant <id> {{
        struct {{ uint32_clock_monotonic_t timestamp; }} compact;
        struct {{ uint32_t id; uint64_clock_monotonic_t timestamp; }} extended;
    }} v;
}} align(8);
stream {{
    id = 0;
    event.header := struct event_header_large;
    packet.context := struct packet_context;
}};
"""

TYPES = {
    "16s": "integer { size = 8; align = 8; signed = 0; encoding = UTF8; }",
    "i": "integer { size = 32; align = 8; signed = 1; }",
    "I": "integer { size = 32; align = 8; signed = 0; }",
    "q": "integer { size = 64; align = 8; signed = 1; }",
    "Q": "integer { size = 64; align = 8; signed = 0; }",
}

CLASSES = {
    "sched_switch": "16s:prev_comm i:prev_tid i:prev_prio q:prev_state "
                    "16s:next_comm i:next_tid i:next_prio",
    "sched_wakeup": "16s:comm i:tid i:prio i:target_cpu",
    "sched_process_exit": "16s:comm i:tid i:prio",
    "lttng_statedump_process_state": "i:tid i:pid i:ppid 16s:name i:type "
                                     "i:mode i:submode i:status I:cpu",
    "syscall_entry_read": "I:fd Q:count",
    "syscall_exit_read": "q:ret Q:buf",
    "syscall_entry_unknown": "i:id",
    "syscall_exit_unknown": "i:id q:ret",
    "compat_syscall_entry_close": "I:fd",
    "compat_syscall_exit_close": "q:ret",
    "irq_handler_entry": "i:irq",
    "irq_handler_exit": "i:irq i:ret",
    "irq_softirq_entry": "I:vec",
    "irq_softirq_exit": "I:vec",
    "x86_irq_vectors_local_timer_entry": "i:vector",
    "x86_irq_vectors_local_timer_exit": "i:vector",
}


def fields_of(name):
    return [field.split(":") for field in CLASSES[name].split()]


def metadata():
    text = PREAMBLE
    for number, name in enumerate(CLASSES):
        members = "".join(
            f"{TYPES[kind]} _{field}{'[16]' if kind == '16s' else ''}; "
            for kind, field in fields_of(name))
        text += (f'event {{ name = "{name}"; id = {number}; stream_id = 0; '
                 f"fields := struct {{ {members}}}; }};\n")
    for at in range(0, len(text), 2000):
        part = text[at:at + 2000].encode()
        yield (struct.pack("<I16s3I5B", 0x75d11d57, UUID.bytes, 0,
                           8 * (37 + len(part)), 8 * PACKET_SIZE, 0, 0, 0, 1,
                           8) + part).ljust(PACKET_SIZE, b"\0")


def packet(number, begin, end, lost, *events):
    data = b"".join(
        struct.pack("<HI" + "".join(kind for kind, _ in fields_of(name)),
                    list(CLASSES).index(name), time, *values)
        for time, name, *values in events)
    return (struct.pack("<I16sIQ6QI", 0xc1fc1fc1, UUID.bytes, 0, 0, begin, end,
                        8 * (84 + len(data)), 8 * PACKET_SIZE, number, lost, 0)
            + data).ljust(PACKET_SIZE, b"\0")


def switch(time, prev, state, to):
    names = {0: b"swapper/0", 9: b"kworker/0:1", 21: b"worker"}
    return time, "sched_switch", names[prev], prev, 20, state, names[to], to, 0


@pytest.fixture(scope="module")
def session(module_scratch):
    dump = "lttng_statedump_process_state"
    stream = packet(
        0, 1000, 1500, 0,
        (1000, dump, 9, 9, 2, b"kworker/0:1", 1, 5, 0, 5, 0),
        (1000, dump, 21, 20, 1, b"worker", 0, 5, 0, 5, 0),
        (1050, "sched_wakeup", b"worker", 21, 20, 0),
        switch(1100, 0, 0, 21),
        (1110, "syscall_exit_read", 1, 0),
        (1200, "syscall_entry_read", 3, 10),
        (1210, "irq_handler_entry", 4), (1215, "irq_handler_exit", 4, 1),
        (1220, "irq_softirq_entry", 3), (1227, "irq_softirq_exit", 3),
        switch(1230, 21, PREEMPTED, 9),
        switch(1260, 9, REPORT_IDLE, 21),
        (1270, "syscall_exit_read", -11, 0),
        (1300, "x86_irq_vectors_local_timer_entry", 236),
        (1303, "x86_irq_vectors_local_timer_exit", 236),
        (1400, "compat_syscall_entry_close", 3),
        (1404, "compat_syscall_exit_close", 0),
    ) + packet(
        1, 1500, 1800, 6,
        (1510, "syscall_entry_unknown", 999),
        (1512, "syscall_exit_unknown", 999, -38),
    ) + packet(
        2, 1800, 2000, 6,
        switch(1850, 21, INTERRUPTIBLE, 0),
        (1890, "sched_wakeup", b"worker", 21, 20, 0),
        switch(1900, 0, 0, 21),
        (1910, "sched_process_exit", b"worker", 21, 20),
        switch(1920, 21, EXIT_DEAD, 0))

    kernel = module_scratch / "session/kernel"
    (kernel / "index").mkdir(parents=True)
    (kernel / "metadata").write_bytes(b"".join(metadata()))
    (kernel / "channel0_0").write_bytes(stream)
    user = module_scratch / "session/ust/uid/0/64-bit"
    user.mkdir(parents=True)
    (user / "metadata").write_text(PREAMBLE.replace('"kernel"', '"ust"'))
    assert run_host("babeltrace2", kernel).check().stdout.count("\n") == 24
    return kernel.parent


def test_time(session):
    result = report("time", session)
    assert_adds_up(result)
    worker = one(result["threads"], tid=21, pid=20, comm="worker")
    assert times(worker) == {
        "user": 90 + 127 + 106, "syscall": 10 + 28 + 4 + 2, "irq": 8,
        "softirq": 7, "runnable": 50 + 30 + 10, "blocked": 50 + 40,
        "unknown": 1850 - 1512 + 20}
    assert worker["end_ns"] == 1920
    assert one(result["threads"], tid=9)["other_kernel_ns"] == 30
    assert result["lost"] == 6


def test_syscalls(session):
    rows = report("syscalls", session)["syscalls"]
    assert {(row["abi"], row["name"], row["count"], row["elapsed_ns"],
             row["on_cpu_ns"], *row["errors_by_name"]) for row in rows} == {
        ("native", "read", 1, 70, 40, "EAGAIN"),
        ("compat", "close", 1, 4, 4),
        ("native", "syscall_999", 1, 2, 2, "ENOSYS")}


def test_a_report_that_needs_our_events_says_so(session):
    assert "a trace of LTTng's" in refusal("files", session)
