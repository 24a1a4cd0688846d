# SPDX-License-Identifier: GPL-2.0
"""Each allocation of a session's set-up fails in turn."""

import re

from debug_kernel import DEBUG
from harness.recording import SHELL, TINY

KERNEL_ARGUMENTS = ["ltt.boot=ltt_mark", "ltt.boot_size=256K"]

# Each allocates on a session's behalf, so each must be seen to meet a failure. The
# dump's xarray meets them too, but asks that they not be logged.
ALLOCATORS = {
    "ltt_session_hand_over", "ltt_session_create", "ltt_channel_create", "relay_open", "publish",
    "ltt_metadata_write", "tracepoint_add_func", "ltt_watchers_attach",
    "tracepoint_probe_unregister", "ltt_filter_create", "ltt_filter_add",
    "ltt_triggers_add", "ltt_triggers_start", "ltt_dump_to_file"}


def spare(guest, injector, function):
    """Keep faults from the allocations that a checker makes for itself."""
    start, end = guest.check(f"""
        grep -A 1 ' {function}$' /proc/kallsyms | cut -d ' ' -f 1""").stdout.split()
    guest.check(f"""
        cd {DEBUG}/{injector}; echo N >ignore-gfp-wait
        echo 0x{start} >reject-start; echo 0x{end} >reject-end""")


def test_a_failed_allocation_gives_an_error_and_leaks_nothing(poisoned, record_property):
    spare(poisoned, "failslab", "__alloc_object")
    spare(poisoned, "fail_page_alloc", "kasan_populate_vmalloc")

    # Each fault logs its stack, which on the console would pass for a crash.
    result = poisoned.check(SHELL + f"""
        echo 0 >{DEBUG}/fail_page_alloc/min-order
        group=/sys/fs/cgroup/failing; mkdir $group
        dmesg -n 1
        (echo 0 >$group/cgroup.procs; exec failing_setup $group)
        dmesg -n 5
        dmesg >log
        rmdir $group
        await 'grep -qx "nr_dying_descendants 0" /sys/fs/cgroup/cgroup.stat'
    """)

    for line in result.stdout.splitlines():
        plan, step, refused, absorbed = line.split()
        record_property(f"{plan} {step}", f"{refused} refused, {absorbed} absorbed")
    log = (poisoned.cwd / "log").read_text()
    assert ALLOCATORS - set(re.findall(r"\]  (\w+)[\w.]*\+0x", log)) == set()

    poisoned.check(f"lttctl start -o /tmp/held --flight {TINY} -e ltt_mark")
    assert len(poisoned.session_pages()) == 2
    poisoned.check(SHELL + "lttctl stop; await_end")
    assert poisoned.session_pages() == set()
    poisoned.assert_clean()
