# SPDX-License-Identifier: GPL-2.0
"""What LTTng really recorded through the bridge, against what the programs did.

One guest plays two hosts, which stream to lttng-relayd in turn. alpha has no
contexts, has LTTng's own syscall events too, and rotates while a read waits.
"""

import re
from collections import Counter
from types import SimpleNamespace

import pytest

from harness import target
from ports import strace_log
from reports import assert_adds_up, having, one, report, text

pytestmark = target.needs_lttng()

HERE = "/tmp/errands"
HOSTS = "alpha", "beta"


@pytest.fixture(scope="module")
def fleet(module_boot, module_scratch):
    module_boot("--lttng").check(f"""
        out=$PWD
        begin() {{
            hostname $1; rm -rf {HERE}; mkdir {HERE}; cd {HERE}
            lttng create --set-url net://127.0.0.1
            lttng enable-channel -k --subbuf-size 1M --num-subbuf 32 all
            lttng enable-event -k -c all \\
                'kernel_*,fs_*,net_*,mm_*,sched_*,irq_*,signal_*,lttng_statedump_*'
        }}
        blocked() {{ until grep -q '^0 0x0 ' /proc/$1/syscall; do sleep 0.1; done; }}
        lttng-relayd --daemonize -o /tmp/relay -C tcp://127.0.0.1:5342 \\
            -D tcp://127.0.0.1:5343 -L tcp://127.0.0.1:5344

        begin alpha; lttng enable-event -k -c all --syscall read,write,openat
        mkfifo fifo; exec 7<>fifo 8>>early
        lttng start; errands >$out/alpha
        head -c 5 <&7 >&8 & echo head $! >>$out/alpha
        blocked $!; lttng rotate; printf 12345 >&7; wait $!
        lttng destroy

        begin beta; lttng add-context -k -c all -t tid -t pid
        lttng start; errands >$out/beta
        strace -o $out/strace.txt ls /no/such/file || :
        lttng destroy
        cp -r /tmp/relay $out""", timeout=1200)
    return SimpleNamespace(trace=module_scratch / "relay", **{
        host: {name: int(number) for name, number in map(
            str.split, (module_scratch / host).read_text().splitlines())}
        for host in HOSTS})


def test_both_hosts_are_found_whole(fleet):
    info = report("info", fleet.trace)
    assert [(host["host"], host["chunks"], host["machine"]) for host in info["hosts"]] == [
        ("alpha", 2, "x86_64"), ("beta", 1, "x86_64")]
    assert (info["lost"], info["notes"]) == (0, [])


@pytest.mark.parametrize("host", HOSTS)
def test_times_and_stalls(fleet, host):
    truth = getattr(fleet, host)
    result = report("time", fleet.trace)
    assert_adds_up(result)
    waker = one(result["threads"], host=host, tid=truth["waker"], comm="errands")
    assert waker["blocked_ns"] > 190e6 and waker["unknown_ns"] == 0 < waker["fault_ns"]
    read = one(report("stalls", fleet.trace, "--top=0", "--comm=errands")["slowest"],
               host=host, name="read", path=f"pipe:[{truth['pipe']}]")
    assert read["waker_tid"] == truth["waker"] and read["blocked_ns"] > 190e6


@pytest.mark.parametrize("host", HOSTS)
def test_files_and_processes(fleet, host):
    truth = getattr(fleet, host)
    files = report("files", fleet.trace, "--pid", truth["pid"])
    data = one(files["files"], host=host, path=f"{HERE}/dir/data")
    assert (data["reads"], data["read_bytes"], data["writes"], data["written_bytes"]) == (
        2, 1000, 3, 3000)
    assert sorted((row["read_bytes"], row["written_bytes"]) for row in files["files"]
                  if row["host"] == host and ":7002" in row["path"]) == [(0, 111), (111, 0)]
    assert f"{host}:{HERE}/dir/missing" in files["not_found"]

    processes = having(report("procs", fleet.trace)["processes"], host=host)
    execer = one(processes, pid=truth["execer"])
    assert (execer["argv"], execer["threads"], execer["parent_id"]) == (
        ["errands", "second thread", ""], 2, one(processes, pid=truth["pid"])["id"])


def test_calls_are_named_and_counted_once(fleet):
    log = text("log", fleet.trace, "--host=alpha", "--pid", fleet.alpha["pid"])
    assert len(re.findall(rf"write\(\d+<{HERE}/dir/data>, 1000, ", log)) == 3
    assert f"i386:getpid(...) = {fleet.alpha['pid']} <" in log
    assert f"kill({fleet.alpha['victim']}, SIGTERM) = 0 <" in log

    calls = re.findall(r"^(\w+)\(.* = ", strace_log(fleet.trace.parent / "strace.txt"), re.M)
    rows = report("syscalls", fleet.trace, "--host=beta", "--comm=ls")["syscalls"]
    assert {row["name"]: row["count"] for row in rows} == Counter(calls) != {}


def test_a_call_on_a_file_from_before_the_trace_outlasts_a_rotation(fleet):
    head = "--host=alpha", "--pid", fleet.alpha["head"]
    log = report("log", fleet.trace, *head)["log"]
    assert one(log, name="read", path=f"{HERE}/fifo", ret=5)["elapsed_ns"] > 0
    assert one(log, name="write", ret=5)["path"] == f"{HERE}/early"
    assert report("time", fleet.trace, *head)["threads"][0]["unknown_ns"] == 0


def test_the_export_has_lttngs_own_names_for_our_calls(fleet, scratch):
    def calls(trace):
        return {(row["host"], row["name"].removesuffix("64"), row["count"])
                for row in report("syscalls", trace, "--pid", fleet.beta["waker"])["syscalls"]}

    text("export", fleet.trace, "--format=lttng", "-o", scratch / "new")
    assert calls(scratch / "new") == calls(fleet.trace) != set()
