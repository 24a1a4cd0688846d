# SPDX-License-Identifier: GPL-2.0
"""Stacks with the recorder's other options, in NMIs, and the trigger for event loops."""

import json

import pytest

from harness import read_trace, run_host, target
from harness.recording import SHELL, environment, summary


def profile(trace, *options):
    return json.loads(run_host("lttreport", "profile", "--json", *options, trace).check().stdout)


@pytest.mark.parametrize("options, cause", [
    ("--profile=0", "--profile"), ("--profile=10001", "10000"), ("--profile 99", "--profile=99"),
    ("--stacks=opnat", "did you mean 'openat'"), ("--stacks=1ms,2ms", "only once"),
    ("--stacks=", "needs a value"), ("--stack-depth 2k", "needs --profile or --stacks"),
    ("--stacks --stack-depth 1M", "64"), ("-e stack_sample", "--profile and --stacks"),
    ("--trigger-loop 0", "threshold")])
def test_a_wrong_option_is_refused(guest, scratch, options, cause):
    refused = guest.run(f"lttctl start -o t {options}")
    assert refused.status and cause in refused.stderr
    assert not (scratch / "t").exists()


def test_all_events_do_not_start_the_sampler(guest, scratch):
    guest.check("lttctl record -o t -e all -- sleep 0.1")
    assert "stack_" not in environment(scratch / "t")["events"]


def test_samples_inside_the_probes_are_kept_and_make_no_gap(guest, scratch):
    printed = guest.check("""lttctl record -o /tmp/t --profile=499Hz --subbufs 64 -- \
        dd if=/dev/zero of=/dev/null bs=1 count=60000 2>&1; mv /tmp/t t""").stdout
    assert summary(printed).lost == 0
    result = profile(scratch / "t", "--comm=dd")
    assert not [note for note in result["notes"] if "gap" in note or "lost" in note]
    assert any(row["kernel"] and "probe_" in (row["function"] or "") for row in result["functions"])


@target.needs(target.arch == "x86_64" and target.flavour == "default",
              "cannot count a tracepoint that fires in an NMI")
def test_samples_in_nmis_are_kept_and_make_no_gap(guest, scratch):
    """QEMU has no cycle counter. In its place is a tracepoint that only NMIs fire.

    On a busy host that takes long, and only a flight recorder keeps up with dd."""
    printed = guest.check(SHELL + """
        counter=/sys/module/ltt/parameters/profile_counter; trap "echo 0,0 >$counter" EXIT
        echo "2,$(cat /sys/kernel/tracing/events/ltt/ltt_mark/id)" >$counter
        taskset 2 dd if=/dev/zero of=/dev/null bs=1 & await '[ $(stat_field $! 15) -gt 5 ]'
        lttctl start -o /tmp/t --profile=10000 --profile-nmi -e 'default,-ltt_mark' \
            --flight --subbufs 128 >&2
        modprobe ltt_nmi_test cpu=1 count=2000
        kill -STOP $!; lttctl stop; kill -KILL $!; mv /tmp/t t""").stdout
    assert summary(printed).lost == 0
    stacks = profile(scratch / "t", "--comm=dd")["stacks"]
    kinds = run_host("sh", "-c", f"babeltrace2 {scratch}/t | grep -o 'nmi = .' | sort -u").stdout
    assert kinds == "nmi = 1\n"
    assert any(row["frames"][-1].startswith("probe_") for row in stacks)


@target.needs(target.arch == "x86_64", "may have a cycle counter")
def test_without_a_cycle_counter_the_nmi_option_is_refused(guest):
    if guest.run("test -d /sys/bus/event_source/devices/cpu").status == 0:
        pytest.skip("this guest has a cycle counter")
    assert "no cycle counter" in guest.run("lttctl record -o t --profile-nmi -- true").stderr


def test_a_cpu_that_comes_late_is_sampled(guest, scratch):
    guest.check("""
        online=/sys/devices/system/cpu/cpu1/online; echo 0 >$online
        lttctl start -o /tmp/t --profile=99 -e ltt_mark
        echo 1 >$online; taskset 2 hot names; echo 0 >$online
        lttctl pause; echo 1 >$online; lttctl resume; lttctl stop; mv /tmp/t t""")
    assert sum(event.cpu == 1 for event in read_trace(scratch / "t").named("stack_sample")) > 5


def test_only_the_tasks_of_a_filter_have_stacks(guest, scratch):
    pid = int(guest.check("""
        while :; do sleep 0.01; done &
        lttctl record -f -o /tmp/t --profile --stacks=blocked,1ms -- sh -c 'echo $$; exec hot names'
        mv /tmp/t t""").stdout)
    events = read_trace(scratch / "t").named("stack_sample", "stack_switch", "stack_call")
    assert {event["pid"] for event in events} == {pid}


def test_only_slow_calls_have_stacks(guest, scratch):
    guest.check("lttctl record -f -o t --stacks=850ms -- hot naps")
    log = json.loads(run_host("lttreport", "log", "-k", "--json", scratch / "t").check().stdout)
    calls = [line for line in log["log"] if line["elapsed_ns"]]
    assert [line for line in calls if "stack" in line] == [
        line for line in calls if line["elapsed_ns"] >= 850e6] != []


@pytest.mark.parametrize("options", [
    "", pytest.param("--compress", marks=target.needs_host("lttctl, which compresses"))])
def test_each_chunk_names_its_kernel_addresses(guest, scratch, options):
    guest.check(f"""
        lttctl start -o /tmp/t --profile --stacks --rotate-time 300ms {options}
        until [ -d /tmp/t/chunk-000004 ]; do hot kernel; done; lttctl stop; mv /tmp/t t""")
    result = profile(scratch / "t/chunk-000003")
    in_kernel = [row for row in result["functions"] if row["kernel"]]
    assert result["complete"] and in_kernel
    # The kernel itself has no name for the trampolines of a stock kernel's hooks.
    # On POWER, a nameless frame also stands for an unknown caller.
    column = "self_ns" if target.arch == "ppc64le" else "total_ns"
    nameless = sum(row[column] for row in in_kernel if not row["function"])
    assert nameless <= (result["time_ns"] / 10 if target.stock else 0)


def test_a_stalled_event_loop_triggers_a_snapshot(guest, scratch):
    """Not its long waits, nor a program that is busy and has no loop."""
    printed = guest.check("""
        lttctl record -o t --trigger-loop 700ms -- sh -c 'hot shares >&2; stuck loop
            until grep -qs complete.=.1 t/snapshot-1/metadata; do sleep 0.05; done'""").stdout
    [snapshot] = (scratch / "t").glob("snapshot-*")
    env = environment(snapshot)
    assert (env["trigger"], f"main {env['trigger_tid']}\n") == ("loop", printed)
    stalls = json.loads(run_host("lttreport", "stalls", "--json", snapshot).check().stdout)
    assert stalls["loops"][0]["elapsed_ns"] == pytest.approx(env["trigger_value"], rel=0.2)
    assert stalls["loops"][0]["slowest_call"].startswith("clock_nanosleep")
