# SPDX-License-Identifier: GPL-2.0
"""An ltt trace and an LTTng-UST trace of the same run, merged by babeltrace2."""

from pathlib import Path

from harness import debian_package, read_trace, run_host, target

TURNS = 400


@target.needs_host("LTTng")
def test_the_two_traces_merge_in_true_order(guest, scratch):
    root = debian_package("lttng-tools")
    run_host("gcc", "-O2", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror",
             Path(__file__).with_name("ust_turns.c"), "-llttng-ust",
             "-o", scratch / "ust_turns").check()
    # Neither side may give up on the other, however slow the guest is.
    guest.check(f"""
        export PATH='{root}/usr/bin':$PATH LTTNG_HOME=$PWD
        export LTTNG_UST_REGISTER_TIMEOUT=-1 LTTNG_APP_SOCKET_TIMEOUT=-1
        lttng-sessiond --daemonize --no-kernel --consumerd64-path \
            '{root}'/usr/lib/*/lttng/libexec/lttng-consumerd
        lttng create -o both/app
        lttng enable-event -u 'lttng_ust_tracef:*'
        lttng start
        lttctl record -o both/kernel -e fs_access -- ./ust_turns {TURNS}
        lttng destroy
        rm -r /run/lttng /dev/shm/lttng-*""")

    texts = [(event.name, event.fields.get("msg") or event["filename"])
             for event in read_trace(scratch / "both")]
    assert [pair for pair in texts if pair[1].startswith(b"turn ")] == [
        ("fs_access" if i % 2 else "lttng_ust_tracef:event", b"turn %d" % i)
        for i in range(TURNS)]
