# SPDX-License-Identifier: GPL-2.0
"""lttreport critical-path: planted causes, and each rule on a forged trace."""

import pytest

from forge import DEAD, EVENTS, RUNNING, SLEEPING, Forge
from harness import target
from reports import having, one, refusal, report, text


def path_of(trace, *options):
    """The steps must tile the thread's life, and each table must add up to it."""
    path = report("critical-path", trace, *options)
    life = one(report("time", trace, *options)["threads"], tid=path["tid"])
    edges = [life["begin_ns"]] + [step["begin_ns"] + step["time_ns"] for step in path["steps"]]
    assert edges == [step["begin_ns"] for step in path["steps"]] + [life["end_ns"]]
    for table in "parts", "threads":
        assert sum(row["time_ns"] for row in path[table]) == path["duration_ns"]
    return path


def seconds(path, **values):
    return sum(row["time_ns"] for row in having(path["parts"], **values)) / 1e9


@target.needs_host("make")
def test_the_slow_step_of_a_parallel_build(guest, scratch):
    """Two steps in a row decide. A third runs beside both, and so does not."""
    (scratch / "Makefile").write_text("""
all: beside second
beside:; until [ -e begun ]; do sleep 0.2; done; sleep 0.7; touch beside
first:; sleep 1.5
second: first; touch begun; until [ -e beside ]; do sleep 0.1; done; sleep 2
""")
    guest.check("lttctl record -o /tmp/build -- make -j2; mv /tmp/build trace")
    path = path_of(scratch / "trace")
    slept = {row["tid"] for row in having(path["parts"], call="clock_nanosleep")}
    assert [row["argv"][1] for row in path["threads"]
            if row["tid"] in slept and row["argv"][1] != "0.1"] == ["1.5", "2"]
    assert seconds(path, comm="sleep", call="clock_nanosleep") > 3


SERVER = """
import os, socket, threading, time
lock, listener = threading.Lock(), socket.create_server(("127.0.0.1", 4568))
if not os.fork():
    open("/proc/self/comm", "w").write("client")
    client = socket.create_connection(("127.0.0.1", 4568))
    client.recv(1)
    os._exit(0)

def hold():
    open("/proc/thread-self/comm", "w").write("holder")
    time.sleep(2)
    lock.release()

connection = listener.accept()[0]
lock.acquire()
threading.Thread(target=hold).start()
with lock:
    connection.send(b"x")
os.wait()
"""


@target.needs_host("python")
def test_through_a_socket_and_a_lock_to_its_sleeping_holder(guest, scratch):
    (scratch / "server.py").write_text(SERVER)
    guest.check("lttctl record -o /tmp/lock -- /usr/bin/python3 server.py; mv /tmp/lock trace")
    path = path_of(scratch / "trace", "--comm=client")
    assert seconds(path, comm="holder", state="blocked") > 1.5
    assert having(path["steps"], comm="client", cause="local packet", inferred=True)


@target.needs_host("taskset")
def test_a_noisy_neighbour(guest, scratch):
    guest.check("""
        cp /bin/dd /tmp/neighbour; taskset 1 /tmp/neighbour if=/dev/zero of=/dev/null bs=8M &
        lttctl record -o /tmp/noise --subbufs 32 -- taskset 1 nice -n 10 \\
            dd if=/dev/zero of=/dev/null count=20000
        kill $!; mv /tmp/noise trace""")
    path = path_of(scratch / "trace")
    assert seconds(path, state="runnable", rival_comm="neighbour") > seconds(path, state="running")


def test_a_wait_for_a_disk_names_it(guest, scratch):
    """Without a real-time priority, the disk's worker may preempt it, and it never sleeps."""
    guest.check("""cd /tmp; lttctl record -o disk -- chrt -f 1 block_io >/dev/null
                   mv disk "$OLDPWD/trace" """)
    causes = {row["cause"] for row in path_of(scratch / "trace")["parts"]}
    assert any(cause and cause.startswith("disk 7:") for cause in causes), causes


ALL = " ".join([*EVENTS, "softirq_raise"])


def steps(forge, scratch, *options):
    return [(step["begin_ns"], step["tid"], step["state"], step["cause"] or step["rival_tid"])
            for step in path_of(forge.write(scratch / "trace"), "--pid=5", *options)["steps"]]


def sleeper(forge):
    """Thread 5 sleeps on CPU 0 from 100 to 700, and then waits for that CPU until 750."""
    packet = forge.packet(0, 0, 1000, tid=5).enter(50, "read").switch(100, 5, SLEEPING, 0)
    packet.wake(700, 5).switch(750, 0, RUNNING, 5).leave(800).switch(900, 5, DEAD, 0)


AWAKE = [(700, 5, "runnable", 0), (750, 5, "running", None)]


def test_the_path_goes_to_the_waker_and_to_who_had_its_cpu(scratch):
    forge = Forge(events=ALL)
    sleeper(forge)
    other = forge.packet(1, 0, 1000, tid=6).switch(200, 6, RUNNING, 7).switch(300, 7, SLEEPING, 8)
    other.switch(450, 8, SLEEPING, 6).add(690, "sched_waking", tid=5, waker_tid=6)
    assert steps(forge, scratch) == [
        (0, 6, "running", None), (200, 6, "runnable", 7), (300, 6, "runnable", 8),
        (450, 6, "running", None), (690, 5, "blocked", "wake-up"), *AWAKE]


def test_an_interrupt_is_not_the_thread_that_it_interrupts(scratch):
    forge = Forge(events=ALL)
    sleeper(forge)
    other = forge.packet(1, 0, 1000, tid=6).add(680, "kernel_irq_entry")
    other.add(681, "irq_handler_entry", name="eth0").add(690, "sched_waking", tid=5, waker_tid=0)
    assert steps(forge, scratch) == [
        (0, 5, "running", None), (100, 5, "blocked", "irq eth0"), *AWAKE]


def test_a_disk_request_leads_to_its_issuer(scratch):
    forge = Forge(events=ALL)
    sleeper(forge)
    other = forge.packet(1, 0, 1000, tid=6).add(300, "block_rq_issue", dev=0x801, sector=8)
    other.add(680, "kernel_irq_entry").add(685, "block_rq_complete", dev=0x801, sector=8)
    other.add(690, "sched_waking", tid=5, waker_tid=0)
    assert steps(forge, scratch) == [
        (0, 6, "running", None), (300, 5, "blocked", "disk 8:1 request"), *AWAKE]


def test_a_window_cuts_the_path(scratch):
    forge = Forge(events=ALL)
    sleeper(forge)
    forge.packet(1, 0, 1000, tid=6).add(690, "sched_waking", tid=5, waker_tid=6)
    assert steps(forge, scratch, "--begin=400ns", "--end=720ns") == [
        (400, 6, "running", None), (690, 5, "blocked", "wake-up"), AWAKE[0]]


def test_what_a_gap_hides_is_unknown(scratch):
    forge = Forge(events=ALL)
    sleeper(forge)
    forge.packet(1, 0, 200, tid=6)
    forge.packet(1, 600, 1000, tid=6, lost=3).add(690, "sched_waking", tid=5, waker_tid=6)
    found = steps(forge, scratch)
    assert (200, "unknown") in [(begin, state) for begin, _, state, _ in found]
    assert "3 events were lost" in text("critical-path", scratch / "trace", "--pid=5")


@pytest.mark.parametrize("options, status, cause", [
    ([], 2, "choose a process"), (["--pid=99"], 1, "no thread")])
def test_it_needs_a_subject(scratch, options, status, cause):
    forge = Forge(events=ALL)
    sleeper(forge)
    assert cause in refusal("critical-path", *options, forge.write(scratch / "t"), status=status)
