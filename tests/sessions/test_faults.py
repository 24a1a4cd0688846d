# SPDX-License-Identifier: GPL-2.0
"""Things go wrong, and nothing is lost in silence."""

import re

import pytest

from harness import read_trace, run_host, target
from harness.recording import (SHELL, TINY, counting, is_complete, marks,
                               numbers, packets, status, summary)
from harness.trace import LOSS
from harness.stock import build_nmi_module

TAG = "x" * 200


def test_with_tiny_buffers_kept_plus_lost_is_produced(guest, scratch):
    result = guest.check(f"""
        lttctl record -o t {TINY} --follow --syscalls lseek --context comm \
            -e 'kernel_arch_syscall_*' -- chrt -f 1 sh -c '
            produce -c 0 seek 6000 & produce -c 1 seek 6000; wait'
        lttctl record -o others --follow --syscalls lseek \
            -e 'kernel_arch_syscall_*' -- chrt -f 1 sh -c :""")
    trace = read_trace(scratch / "t", allow_loss=True)
    others = len(read_trace(scratch / "others"))
    assert trace.lost_events > 0 and not trace.lost_packets
    assert len(trace) + trace.lost_events == 2 * 2 * 6000 + others
    assert f", {trace.lost_events} lost" in result.stderr


def stall(guest, output, options, between=":"):
    return guest.check(SHELL + f"""
        lttctl start -o {output} -e ltt_mark {options}
        pid=$(daemon_of); kill -STOP $pid
        produce -c 0 {TAG} 1000; produce -c 1 {TAG} 2000
        kill -CONT $pid; {between}; lttctl stop""").stdout


@pytest.mark.parametrize("later", [0, 5])
def test_a_stalled_consumer_loses_a_known_number_per_cpu(guest, scratch, later):
    """Losses at the very end have no later packet to report them."""
    stall(guest, "t", TINY, f"lttctl status; produce -c 0 later {later}"
          if later else ":")
    trace = read_trace(scratch / "t", allow_loss=True)
    warnings = run_host("babeltrace2", scratch / "t").stderr

    assert numbers(trace, "later") == counting(1, later)
    for cpu, produced in enumerate([1000, 2000]):
        kept = [int(event["text"].split()[1]) for event in trace
                if event.cpu == cpu and event["text"].startswith(b"x")]
        lost = re.findall(rf'discarded (\d+) events.*/cpu{cpu}"', warnings)
        assert kept == counting(1, len(kept))
        assert 0 < sum(map(int, lost)) == produced - len(kept)


def test_the_advice_after_a_loss_works(guest):
    first = stall(guest, "first", TINY)
    advice = re.search(r"(--subbuf-size \S+ --subbufs \d+) would have", first)
    second = stall(guest, "second", advice[1])
    assert summary(first).lost > 0
    assert summary(second)[1::2] == (3000, 0) and "would have" not in second


def test_a_killed_consumer_leaves_a_readable_incomplete_trace(guest, scratch):
    guest.check(SHELL + f"""
        lttctl start -o t -e ltt_mark --subbuf-size 64k
        pid=$(daemon_of); produce -c 0 -d 10 {TAG} 0 &
        await '[ -s t/cpu0 ] && [ $(stat -c %s t/cpu0) -gt 100000 ]'
        kill -KILL $pid; kill $!; await_end""")
    assert numbers(read_trace(scratch / "t", allow_loss=True), TAG)[0] == 1
    assert not is_complete(scratch / "t")

    stopped = guest.run("lttctl stop")
    assert stopped.status == 1
    assert f"killed; its trace {scratch}/t is incomplete" in stopped.stderr
    after = status(guest)
    assert (after["sessions"], after["memory_used"]) == ([], 0)


@pytest.mark.parametrize("victims, part", [
    ("$pid", "head"), ("$pid", "tail"), ("$(parent_of $pid) $pid", "head")])
def test_a_write_cut_short_by_sigkill_is_trimmed(guest, scratch, victims, part):
    """By the guard; or if that is killed too, by the next command."""
    guest.check(SHELL + f"""
        lttctl start -o t -e ltt_mark; pid=$(daemon_of)
        produce -c 0 n 100; lttctl pause
        {part} -c 100 t/cpu0 >half; cat half >>t/cpu0
        kill -KILL {victims}; await_end
        cp -r t unattended""")
    restarted = guest.check("lttctl start -o next -e ltt_mark; "
                            "lttctl mark again; lttctl stop")

    assert "was killed" in restarted.stderr
    saved = scratch / ("unattended" if victims == "$pid" else "t")
    assert numbers(read_trace(saved), "n") == counting(1, 100)
    assert marks(read_trace(scratch / "next")) == ["again"]


def test_so_is_a_first_packet_that_lost_its_start(guest, scratch):
    guest.check(SHELL + """
        lttctl start -o t -e ltt_mark; pid=$(daemon_of)
        produce -c 0 n 100; produce -c 1 m 100; lttctl pause
        tail -c 100 t/cpu0 >half; cat half >t/cpu0
        kill -KILL $pid; await_end""")
    assert numbers(read_trace(scratch / "t"), "m") == counting(1, 100)


def test_a_killed_consumer_leaves_no_flag_set(boot):
    """A flagged thread runs more instructions for each syscall."""
    before, during, after = map(int, boot("--icount").check(SHELL + """
        syscall_cost
        lttctl start -o /tmp/t -e kernel_arch_syscall_exit >&2; syscall_cost
        kill -KILL $(daemon_of); await_end
        syscall_cost""").stdout.split())
    assert during > before + 20
    assert abs(after - before) <= 1


@pytest.mark.parametrize("limit, options, cause", [
    ("mount -t tmpfs -o size=400k none disk", "", "No space left on device"),
    ("mount -t tmpfs -o size=400k none disk", "--flight", "No space left"),
    ("ulimit -f 500", "", "File too large")])
def test_a_write_error_ends_in_a_readable_trace(guest, scratch, limit, options,
                                                cause):
    (scratch / "script").write_text(f"""
        mkdir disk; {limit}
        lttctl record -o disk/t -e ltt_mark --subbuf-size 64k --subbufs 32 \
            {options} -- produce -c 0 {TAG} 5000
        status=$?; cp -r disk/t t; exit $status""")
    result = guest.run("unshare --mount sh script")

    assert result.status == 1
    assert re.search(f"disk/t/cpu0: {cause}.*incomplete", result.stderr)
    assert result.stdout.split()[1] == "5000"
    assert packets(scratch / "t/cpu0")
    kept = numbers(read_trace(scratch / "t"), TAG)
    assert kept == counting(kept[0], kept[-1])
    assert not is_complete(scratch / "t")


def test_a_failed_session_stops_tracing_and_keeps_its_reason(guest):
    guest.check(SHELL + f"""
        (ulimit -f 500; lttctl start -o t -e ltt_mark)
        produce -c 0 {TAG} 3000; await 'lttctl status | grep -q failed'""")
    failed = status(guest)
    assert "File too large" in failed["sessions"][0]["error"]
    assert failed["memory_used"] == 0
    assert "File too large" in guest.run("lttctl resume").stderr

    stopped = guest.run("lttctl stop")
    assert stopped.status == 1 and "File too large" in stopped.stderr
    assert status(guest)["sessions"] == []


def test_a_state_dump_that_does_not_fit_is_trimmed(guest, scratch):
    (scratch / "script").write_text("""
        for n in $(seq 3 9); do eval "exec $n<$1"; done
        for n in $(seq 25); do sleep 100 & done
        ulimit -f 400; lttctl start -o t""")
    long = "/tmp/" + "/".join(["d" * 250] * 12)
    result = guest.run(f"mkdir -p {long}; sh script {long}")
    assert result.status == 1 and "t/state: File too large" in result.stderr
    assert read_trace(scratch / "t").named("statedump_start")
    assert status(guest)["memory_used"] == 0


RECORD = "lttctl record -o t -e ltt_mark,sched_process_exit --"
SLEEPER = "sh -c 'lttctl mark ready; echo $$ >ready; exec sleep 100'"


@pytest.mark.parametrize("name, expected", [("TERM", 143), ("HUP", 129),
                                            ("INT", 143)])
def test_a_signal_to_record_gives_a_complete_trace(guest, scratch, name,
                                                   expected):
    """A background job ignores SIGINT, so its command gets SIGTERM."""
    result = guest.run(SHELL + f"""
        {RECORD} {SLEEPER} & await '[ -s ready ]'; kill -{name} $!; wait $!""")
    assert result.status == expected
    assert is_complete(scratch / "t")
    trace = read_trace(scratch / "t")
    assert marks(trace) == ["ready"]
    assert int((scratch / "ready").read_text()) in [
        event["tid"] for event in trace.named("sched_process_exit")]


def test_ctrl_c_on_a_terminal_gives_a_complete_trace(guest, scratch):
    (scratch / "job").write_text(f"exec {RECORD} {SLEEPER}")
    result = guest.run(SHELL + """
        (await '[ -s ready ]'; printf '\\003'
         await 'grep -q complete.=.1 t/metadata') |
        script -qec 'exec sh job' /dev/null""")
    assert result.status == 130
    assert is_complete(scratch / "t")
    assert marks(read_trace(scratch / "t")) == ["ready"]


def test_a_command_that_ignores_the_signal_does_not_hold_up_the_trace(guest):
    result = guest.run(SHELL + f"""
        {RECORD} sh -c 'trap "" TERM; : >ready
            until grep -q complete.=.1 t/metadata; do sleep 0.1; done; exit 5' &
        await '[ -e ready ]'; kill $!; wait $!""", timeout=60)
    assert result.status == 5


@pytest.mark.parametrize("script", [
    f"{RECORD} {SLEEPER} & await '[ -s ready ]'; kill -KILL $!",
    "lttctl start -o t -e ltt_mark; lttctl mark ready; kill $(daemon_of)"],
    ids=["record is killed", "daemon is terminated"])
def test_the_daemon_completes_the_trace_by_itself(guest, scratch, script):
    guest.check(SHELL + f"{script}; await_end")
    assert is_complete(scratch / "t")
    assert marks(read_trace(scratch / "t")) == ["ready"]
    assert guest.check("lttctl status").stdout == "No session is running.\n"


@pytest.mark.parametrize("mode", ["--flush-interval 0", "--flight"])
def test_cpus_that_come_and_go_lose_nothing(guest, scratch, mode):
    guest.check(f"""
        online=/sys/devices/system/cpu/cpu1/online; echo 0 >$online
        lttctl start -o t -e ltt_mark {mode}
        echo 1 >$online; produce -c 1 late 300
        echo 0 >$online; produce alone 300
        echo 1 >$online; produce -c 1 back 300
        echo 0 >$online; lttctl stop""")
    trace = read_trace(scratch / "t")
    assert marks(trace) == [f"{tag} {n}" for tag in ("late", "alone", "back")
                            for n in counting(1, 300)]
    assert [event.cpu for event in trace] == [1] * 300 + [0] * 300 + [1] * 300


@pytest.fixture(scope="module")
def raise_nmis(module_scratch):
    """The command that loads the module which raises them."""
    return build_nmi_module(module_scratch) if target.stock else "modprobe ltt_nmi_test"


@target.needs_nmi_module()
@pytest.mark.parametrize("mode", ["", "--flight"])
def test_an_event_from_an_nmi_is_recorded_or_counted(guest, scratch, raise_nmis, mode):
    result = guest.check(SHELL + f"""
        lttctl start -o /tmp/nmi -e ltt_mark {mode} --subbuf-size 16k \
            --subbufs 2048 >&2
        produce -c 1 -r ready n 0 & await '[ -e ready ]'
        {raise_nmis} cpu=1 count=500; kill $!; wait
        lttctl stop >&2; mv /tmp/nmi t""")

    # Too many events for read_trace().
    shown = run_host("babeltrace2", scratch / "t").check()
    texts = re.findall(r'text = "(.*)"', shown.stdout)
    lost = sum(int(LOSS.match(line)[1]) for line in shown.stderr.splitlines())
    assert [text for text in texts if text != "nmi"] == [
        f"n {n}" for n in counting(1, int(result.stdout.split()[1]))]
    assert 0 < lost == 500 - texts.count("nmi")
    assert f"{lost} of the lost events came" in result.stderr


def test_the_module_stays_while_tracing_and_loads_on_demand(guest, scratch,
                                                            flavour):
    if flavour in ("debug", "rt"):
        pytest.skip("the tracer is built into this kernel")
    refused = guest.run("lttctl start -o t -e ltt_mark; rmmod ltt")
    # The words of kmod and of busybox.
    assert refused.status and re.search("in use|temporarily unavailable",
                                        refused.stderr)
    guest.check("lttctl mark on; lttctl stop; rmmod ltt; [ ! -e /dev/ltt ]; "
                "lttctl record -o u -e ltt_mark lttctl mark loaded")
    assert marks(read_trace(scratch / "t")) == ["on"]
    assert marks(read_trace(scratch / "u")) == ["loaded"]


def test_a_thousand_sessions_leak_nothing(guest, flavour):
    """Most run beside two others, which spares patching the kernel's text.

    The debug kernel is too slow for so many, and hides small leaks anyway.

    Free pages move from each CPU's list to their zone all the time, megabytes at
    once. So both kinds are counted in one reading of /proc/zoneinfo.
    """
    def memory_after(rounds):
        text = guest.check(f"""
            echo 1 >/sys/kernel/rcu_expedited; session_rounds 10
            for name in a b; do
                lttctl start $name -o /tmp/$name$$ --flight {TINY} \
                    -e ltt_mark,kernel_arch_syscall_exit >&2
            done
            seq 8 | xargs -P 8 -I - session_rounds {rounds // 8}
            lttctl stop a >&2; lttctl stop b >&2
            rm -r /tmp/[ab]$$
            echo 0 >/sys/kernel/rcu_expedited; sleep 0.3
            echo 3 >/proc/sys/vm/drop_caches; echo 1 >/proc/sys/vm/stat_refresh
            cat /proc/meminfo
            awk '/pages free/ || /count:/ {{ pages += $NF }}
                END {{ print "Free:", {target.page_size >> 10} * pages }}' /proc/zoneinfo
            echo Mappings: $(grep -c -e relay -e ltt_ /proc/vmallocinfo)""")
        return {name: int(kib) for name, kib in
                re.findall(r"(\w+): +(\d+)", text.stdout)}

    sessions = 120 if flavour in ("debug", "rt") else 1000
    # The first sessions that run side by side make the slab caches grow, once.
    before = memory_after(sessions // 4)
    after = memory_after(sessions)
    growth = {name: after[name] - before[name] for name in before}
    assert status(guest)["memory_used"] == 0
    assert growth["Mappings"] == 0
    assert growth["Percpu"] < 100 and growth["VmallocUsed"] < 1000

    # KASAN's quarantine holds on to what is freed.
    if flavour not in ("debug", "rt"):
        assert growth["SUnreclaim"] < 150, str(growth)
        assert growth["Free"] > -3000, str(growth)


def test_buffers_are_limited_over_all_sessions(guest):
    subbufs = status(guest)["memory_limit"] * 55 // 100 // 2 >> 20
    start = f"lttctl start -e ltt_mark --subbuf-size 1M --subbufs {subbufs}"
    refused = guest.run(f"{start} a && {start} b")
    assert refused.status == 1
    assert f"of which {2 * subbufs} MiB is in use" in refused.stderr
    assert [session["name"] for session in status(guest)["sessions"]] == ["a"]
