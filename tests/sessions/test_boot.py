# SPDX-License-Identifier: GPL-2.0
"""The session that ltt.boot= begins. tests/packaging has the systemd unit that loads it."""

import re

import pytest

from harness import TOP, read_trace, target
from harness.recording import environment, is_complete, marks, packets, status, summary

BEGAN = re.compile(r"began ([\d.]+) s after the kernel started")
UPTIME = "cut -d ' ' -f 1 /proc/uptime"


def began(text):
    """The time that lttctl printed, in ns."""
    return pytest.approx(float(BEGAN.search(text)[1]) * 1e9, abs=500_001)


def test_a_session_from_boot_is_collected_once(boot, scratch):
    guest = boot("--append", "ltt.boot=sched_process_*,fs_exec,ltt_mark,"
                 "statedump_end ltt.boot_size=1M")
    assert status(guest)["boot_session"]
    waiting = guest.check("lttctl status").stdout
    assert "lttctl collect" in waiting

    # A collection that cannot begin must not use the session up.
    assert guest.run("lttctl mark early; lttctl collect -o /sys/t").status == 1
    collected = guest.check("lttctl collect -o t --keep-running; lttctl mark late; "
                            "lttctl stop boot").stdout
    assert "is collected once" in guest.run("lttctl collect -o u").stderr

    trace, env = read_trace(scratch / "t"), environment(scratch / "t")
    assert marks(trace) == ["early", "late"]
    assert 1 in [event["tid"] for event in trace.named("sched_process_exec")]
    assert trace.named("statedump_end") and is_complete(scratch / "t")
    assert env["subbuf_size"] * env["nr_subbufs"] == 1 << 20

    assert began(waiting) == env["boot_began"] == began(collected)
    first_exec = trace.named("sched_process_exec")[0]
    assert packets(scratch / "t/cpu0")[0].begin <= env["boot_began"] < first_exec.time


def test_a_boot_session_that_overflowed_counts_its_losses(boot, scratch):
    guest = boot("--append", "ltt.boot=ltt_mark ltt.boot_size=256K")
    result = guest.check(f"produce -c 0 {'x' * 200} 3000; lttctl collect -o t")

    trace = read_trace(scratch / "t", allow_loss=True)
    assert trace.lost_events == summary(result.stdout).lost == 3000 - len(trace)
    assert "ltt.boot_size=" in result.stdout
    assert status(guest)["memory_used"] == 0


def test_a_module_that_is_loaded_late_does_not_pass_for_the_boot(boot, scratch):
    if target.config.get("LTT") == "y":
        pytest.skip("the tracer is built into this kernel")
    guest = boot("--append", "modprobe.blacklist=ltt ltt.boot=ltt_mark ltt.boot_size=256K")
    refused = guest.run("lttctl collect -o t")
    assert (refused.status, refused.stdout) == (1, "")
    assert "nothing loaded the ltt module during the boot" in refused.stderr
    assert not (scratch / "t").exists()

    # Nor does another command begin a session that collect would then find.
    guest.check("rmmod ltt; lttctl record -o plain -e ltt_mark true")
    assert status(guest)["memory_used"] == 0
    assert guest.run("lttctl collect -o t").stderr == refused.stderr
    assert "boot_began" not in environment(scratch / "plain")

    (scratch / "init-top").write_bytes((TOP / "packaging/initramfs/init-top").read_bytes())
    uptimes = guest.check(f"rmmod ltt; {UPTIME}; sh init-top; {UPTIME}").stdout
    before, after = (float(word) * 1e9 for word in uptimes.split())
    collected = guest.check("lttctl mark seen; lttctl collect -o t").stdout
    time = environment(scratch / "t")["boot_began"]
    # /proc/uptime is rounded down to 10 ms.
    assert before <= time <= after + 1e7 and time == began(collected)
    assert marks(read_trace(scratch / "t")) == ["seen"]

    guest.check("""
        rmmod ltt
        echo 'quiet ltt.boot_size=1M notltt.boot=default' >/tmp/cmdline
        mount -o bind /tmp/cmdline /proc/cmdline
        sh init-top
        test ! -e /sys/module/ltt""")
