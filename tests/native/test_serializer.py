# SPDX-License-Identifier: GPL-2.0
"""Random sessions through the tracer's own code, on the host."""

import json
import os
import re

import pytest

from harness import TOP, native, run_host

SEEDS = 0, 15
# A run ends at its first fault, and some take many seeds to meet.
MORE_SEEDS = 0, 299

# A file, a piece of it, what replaces that, and the complaint that must follow.
MUTANTS = {
    "short_time_a_tick_too_long": (
        "kernel/buffer/stream", "< BIT(LTT_HEADER_TIME_BITS)",
        "<= BIT(LTT_HEADER_TIME_BITS)", "differs|libbabeltrace2"),
    "no_room_for_a_small_event": (
        "kernel/buffer/stream", "spare = LTT_SMALL_EVENT + ", "spare = ",
        "AddressSanitizer|poison|differs|libbabeltrace2"),
    "no_room_for_the_context": (
        "kernel/buffer/stream", "? LTT_CONTEXT_SIZE_MAX : 0", "? 0 : 0",
        "AddressSanitizer|poison|differs|libbabeltrace2"),
    "nested_loss_not_counted": (
        "kernel/buffer/stream", "local_inc(&stream->lost_nested);", "", "but counts"),
    "nested_loss_inside_a_packet": (
        "kernel/buffer/stream", "lost_nested);\n\tWRITE_ONCE(stream->limit, NULL);",
        "lost_nested);", "differs"),
    "clock_update_not_announced": (
        # A generation that stands still also makes the second play of a seed unlike the first.
        "kernel/buffer/clock", "ltt_clock.generation + 2", "2", "differs|poison"),
    "torn_snapshot_accepted": (
        "kernel/buffer/read", "overwritten(stream, seq) ? -ESTALE : size", "size",
        "differs|libbabeltrace2|Babeltrace 2 library"),
    "stream_fetched_with_interrupts_on": (
        "probes/common/registers", "\tguard(irqsave)();\n\tstream = ltt_this_stream(data);\n"
        "\tfiltered = stream->filter;\n\tif (!", "\tstream = ltt_this_stream(data);\n"
        "\tfiltered = stream->filter;\n\tif (!",
        "ltt_this_stream.*host_irqs_off"),
    "record_larger_than_a_packet": (
        "probes/common/cgroup", "ltt_string(cgroup_path, name)",
        "ltt_text(cgroup_path, name, 4 * PATH_MAX)",
        "cgroup_mkdir is too large"),
    "record_too_large_for_the_dump": (
        "kernel/statedump/threads", "ltt_text(name, name, LTT_IRQ_NAME_SIZE)",
        "ltt_text(name, name, 3 * PATH_MAX)",
        "statedump_irq is too large"),
}


def test_every_event_is_decoded_exactly_or_counted_as_lost(scratch):
    native.make()
    done = run_host(native.PROGRAMS / "property", scratch, *SEEDS).check()
    assert not done.stderr
    totals = {line.split()[0]: line.split()[1:]
              for line in done.stdout.splitlines()}
    # These need a filter or particular arguments, and are checked in a guest.
    assert set(totals.pop("unseen")) == {
        "ltt_filter", "net_connect_result", "signal_fault", "task_credentials",
        "task_namespaces", "task_root", "stack_sample", "stack_switch", "stack_call",
        "stack_symbol"}
    for case in "events", "packets", "lost_full", "lost_nested", "overtaken":
        assert int(*totals[case]) > 0, f"these seeds have no case of {case}"


@pytest.mark.parametrize("name", MUTANTS)
def test_a_fault_in_the_tracer_is_found(scratch, name):
    file, old, new, complaint = MUTANTS[name]
    source = (TOP / f"{file}.c").read_text()
    assert source.count(old) == 1, "the mutation no longer fits the source"
    (scratch / "mutant.c").write_text(source.replace(old, new))
    native.make(f"MUTANT={scratch}/mutant.c", f"OF={file}",
                scratch / "mutant")
    done = run_host(scratch / "mutant", scratch, *MORE_SEEDS)
    assert done.status and re.search(complaint, done.stderr), done.stderr


@pytest.fixture(scope="module")
def clocks():
    """For each: the share of events that called the kernel's clock, and the range of errors."""
    native.make()
    lines = run_host(native.PROGRAMS / "clocks").check().stdout.splitlines()
    return {name: (int(calling) / int(events), int(least), int(most))
            for name, events, calling, least, most in map(str.split, lines)}


@pytest.mark.parametrize("name, unit", [("kvm", 2), ("hyperv", 100)])
def test_a_hypervisors_clock_is_read_inline_and_agrees_with_the_kernels(clocks, name, unit):
    calling, least, most = clocks[name]
    assert 0 < calling < 0.05
    assert -unit <= least <= most <= unit + 3


def test_a_clock_that_differs_between_cpus_is_left_to_the_kernel(clocks):
    assert clocks["unstable"] == (1, 0, 0)


def test_a_session_stays_right_if_the_kernel_changes_to_a_hypervisors_clock(clocks):
    _, least, most = clocks["changed"]
    assert -3 <= least <= most <= 5


def test_the_benchmark_runs_both_paths():
    native.make("serializer")
    figures = json.loads(
        run_host(TOP / "bench/serializer", "--json").check().stdout)
    counts = {key: row["instructions"] for key, row in figures.items()}
    assert counts["counter"] < counts["pair"] < counts["pair_slow"]
    assert counts["counter"] < counts["fs_open"] < counts["fs_open_slow"]


def test_the_benchmark_of_two_cpus_records_and_drains():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it takes two CPUs")
    rows = run_host(TOP / "bench/scaling").check().stdout.splitlines()[2:]
    assert [row.split()[1] for row in rows] == ["1", "2"]
    assert all(float(figure) > 0 for row in rows for figure in re.findall(r"\d+\.\d+", row))
