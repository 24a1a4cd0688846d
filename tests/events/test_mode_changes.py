# SPDX-License-Identifier: GPL-2.0
"""Faults, traps, interrupts and the work before a return to user mode."""

import collections
import re

import pytest

from harness import target
from harness.checks import ENTRY, EXIT, assert_event, covers, symbol
from harness.proc import counters
from harness.truth import record
from ports import port

SYSCALL, TRAP, FAULT = "kernel_arch_syscall", "kernel_trap", "kernel_page_fault"
IRQ, HANDLER, SOFTIRQ = "kernel_irq", "irq_handler", "softirq"
RETURN = "kernel_user_return"
# What each pair may lie directly inside; None is the thread's own mode.
PARENTS = {
    SYSCALL: {None},
    TRAP: {None},
    RETURN: {None, TRAP},
    FAULT: {SYSCALL, TRAP, RETURN},
    IRQ: {None, SYSCALL, TRAP, RETURN, FAULT, SOFTIRQ},
    HANDLER: {IRQ},
    SOFTIRQ: {None, SYSCALL, TRAP, RETURN, FAULT},
}
if not target.has("kernel_trap_entry"):
    # What would lie inside a trap lies directly in the thread's own mode.
    del PARENTS[TRAP]
    PARENTS[FAULT].add(None)
FROM_USER = TRAP if TRAP in PARENTS else None
if target.arch == "ppc64le":
    # It replays what it had masked in software inside a pair of their own.
    PARENTS[IRQ].add(IRQ)


@pytest.fixture(scope="module")
def run(module_guest, module_scratch):
    return record(module_guest, f"mode_changes {module_scratch}")


@pytest.fixture(scope="module")
def pairs(run):
    """(kind, entry, exit, kind of the enclosing pair), as they end.

    A thread's exits may lack an entry only until it is first in user mode.
    """
    found, stacks, settled = [], collections.defaultdict(list), set()
    for event in run.trace:
        kind, _, edge = event.name.rpartition("_")
        if kind not in PARENTS or edge not in ("entry", "exit"):
            continue
        thread = event.tid or ("idle", event.cpu)
        stack = stacks[thread]
        if edge == "entry":
            stack.append((kind, event))
            if kind in (SYSCALL, TRAP):
                settled.add(thread)
        elif stack:
            opened, entry = stack.pop()
            assert opened == kind, f"{event} ends {entry}"
            parent = stack[-1][0] if stack else None
            if thread in settled or parent:
                assert parent in PARENTS[kind], f"{entry} is in {stack}"
            found.append((kind, entry, event, parent))
        else:
            assert thread not in settled, f"{event} has no entry"
    return found


def pairs_in(run, pairs, topic, kind):
    step, = run.truth.steps(topic)
    return [pair[1:] for pair in pairs
            if pair[0] == kind and pair[1].tid == step.tid
            and step.begin <= pair[1].time <= step.end]


def function(name):
    return symbol("mode_changes", name)


def as_reported(address):
    """s390's hardware tells only the page."""
    return address & ~0xfff if target.arch == "s390x" else address


def test_pairs_nest_in_every_thread(pairs):
    assert {kind for kind, *_ in pairs} == set(PARENTS)


@target.needs_patches("kernel_trap_entry")
def test_interrupts_from_user_mode_lie_inside_a_trap(run, pairs):
    step, = run.truth.steps("trap")
    spinner, = run.threads_of(step.pid) - {step.pid}
    # Outside any pair there is only the way from one to the next.
    assert sum(kind == IRQ and entry.tid == spinner and parent == TRAP
               for kind, entry, _, parent in pairs) >= 10


@covers("kernel_user_tick")
def test_the_timer_finds_a_busy_thread_in_its_loop(run, pairs):
    step, = run.truth.steps("trap")
    spinner, = run.threads_of(step.pid) - {step.pid}
    ticks = run.trace.of(spinner).named("kernel_user_tick")
    looping = [tick for tick in ticks if tick["ip"] in function("keep_busy")]
    assert len(looping) >= 10
    assert_event(looping[0], ip=function("keep_busy"))
    from_user = [(entry.time, leave.time) for kind, entry, leave, parent in pairs
                 if kind == IRQ and entry.tid == spinner and parent == FROM_USER]
    for tick in ticks:
        assert any(begin <= tick.time <= end for begin, end in from_user)


@pytest.mark.parametrize("topic", ["load", "store"])
@covers("kernel_page_fault_entry", "kernel_page_fault_exit")
def test_a_fault_in_user_mode(run, pairs, topic):
    address = as_reported(run.truth.one("memory").user)
    (entry, leave, parent), = (pair for pair in pairs_in(run, pairs, topic, FAULT)
                               if pair[0]["address"] == address)
    assert_event(entry, address=address, ip=function(topic),
                 write=topic == "store", user=1)
    assert_event(leave, address=address)
    assert parent == FROM_USER


def test_a_fault_in_a_syscall(run, pairs):
    (entry, _, parent), = (
        pair for pair in pairs_in(run, pairs, "kernel_fault", FAULT)
        if not pair[0]["user"])
    assert_event(entry, address=as_reported(run.truth.one("memory").kernel),
                 ip=port.kernel_text, write=1, user=0)
    assert parent == SYSCALL


@target.needs_patches("kernel_trap_entry")
@covers("kernel_trap_entry", "kernel_trap_exit")
def test_a_trap_is_left_for_the_signal_handler(run, pairs):
    step, = run.truth.steps("trap")
    sent, = run.during(step).of(step.tid).named("signal_generate")
    (entry, leave, _), = (pair for pair in pairs_in(run, pairs, "trap", TRAP)
                          if pair[0].time <= sent.time <= pair[1].time)
    assert_event(entry, ip=function("trap").start + port.trap_offset)
    # Those two deliver the signal only after the pair.
    late = target.arch in ("arm", "ppc64le")
    assert_event(leave, ip=function("trap" if late else "handler").start)


@covers("kernel_user_return_entry", "kernel_user_return_exit")
def test_a_signal_is_delivered_after_the_syscalls_exit(run):
    step, = run.truth.steps("return_work")
    events = run.during(step).of(step.tid).named(
        ENTRY, EXIT, f"{RETURN}_entry", f"{RETURN}_exit", "signal_deliver")
    i = [event.name for event in events].index("signal_deliver")
    # On powerpc, a reschedule may come first, in a pair of its own.
    syscall_exit = [event for event in events[:i]
                    if event.name in (ENTRY, EXIT)][-1]
    entry, _, leave = events[i - 1:i + 2]
    assert (syscall_exit.name, leave.name) == (EXIT, f"{RETURN}_exit")
    # The other bits ask for a reschedule and the like.
    assert_event(entry, work=lambda work: work >> port.sigpending & 1)
    if target.arch == "ppc64le":
        # The handler is called from the code that then makes sigreturn.
        ip = next(event["ip"] for event in events[i:] if event.name == ENTRY)
        assert_event(leave, ip=range(ip - 32, ip))
    else:
        # Thumb code is entered at an odd address.
        assert_event(leave,
                     ip=function("handler").start + (target.arch == "arm"))


def assert_rises(pairs, kind, first, last, rises):
    """The pairs between two readings of some counts are as many as those rose.

    A pair that overlaps a reading may have been counted on either side.
    """
    for cpu, rise in enumerate(rises):
        spans = [(entry.time, leave.time) for name, entry, leave, _ in pairs
                 if name == kind and entry.cpu == cpu]
        least = sum(first.end < a and b < last.begin for a, b in spans)
        most = sum(first.begin <= b and a <= last.end for a, b in spans)
        assert least <= rise <= most, f"{kind} on CPU {cpu}"
    return sum(rises)


def rows_of(reading):
    # powerpc has two rows of this name.
    return counters(re.sub(rb"LOC(:.*others)", rb"OTHER\1", reading.text))


def assert_counts(run, pairs, file, kind, rows):
    first, last = run.truth[file]
    before, after = rows_of(first), rows_of(last)
    return assert_rises(pairs, kind, first, last, [
        sum(after[row][0][cpu] - before[row][0][cpu] for row in rows)
        for cpu in range(len(before[rows[0]][0]))])


def handlers_widened(pairs):
    """Each handler's irq with its enclosing IRQ, in which the count rises."""
    widened, handled = [], collections.defaultdict(list)
    for kind, entry, leave, parent in pairs:
        if kind == HANDLER:
            handled[entry.cpu].append(entry["irq"])
        elif kind == IRQ:
            widened += [(irq, entry, leave, parent)
                        for irq in handled.pop(entry.cpu, ())]
    return widened


def without_replays(pairs):
    """All but the IRQs that only enclose others."""
    kept, enclosing = [], set()
    for kind, entry, leave, parent in pairs:
        if kind == IRQ and parent == IRQ:
            enclosing.add(entry.cpu)
        elif kind == IRQ and entry.cpu in enclosing:
            enclosing.remove(entry.cpu)
            continue
        kept.append((kind, entry, leave, parent))
    return kept


def test_interrupts_are_as_many_as_in_proc(run, pairs):
    before, after = map(rows_of, run.truth["interrupts"])
    for row in port.busy_rows:
        assert sum(after[row][0]) > sum(before[row][0]), row
    if target.arch in ("arm", "arm64", "riscv64"):
        # One entry may serve several interrupts, but each has a handler.
        pairs = [(IRQ, *rest) for _, *rest in handlers_widened(pairs)]
    # TLB counts some of CAL again, and NMIs have no pair.
    rows = [row for row in before if row not in ("TLB", "NMI", "PMI", "RTR")]
    if target.arch == "s390x":
        # The other rows break these down.
        rows = ["EXT", "I/O", "AIO"]
    assert_counts(run, without_replays(pairs), "interrupts", IRQ, rows)


@covers("kernel_irq_entry", "kernel_irq_exit")
def test_an_interrupt_tells_of_idleness_and_of_pending_softirqs(run):
    # CPUs with none pending; and for an interrupt that began so, its raises.
    clear, raised, masks = set(), {}, set()
    for event in run.trace:
        cpu = event.cpu
        if event.name == "kernel_irq_entry":
            assert_event(event, idle=event.tid == 0)
            if cpu in clear:
                raised[cpu] = 0
        elif event.name == "softirq_raise":
            clear.discard(cpu)
            if cpu in raised:
                raised[cpu] |= 1 << event["vec"]
        elif event.name == "kernel_irq_exit":
            if cpu in raised:
                assert_event(event, softirqs=raised.pop(cpu))
                masks.add(event["softirqs"])
            if not event["softirqs"]:
                clear.add(cpu)
    assert len(masks) > 1


@covers("irq_handler_entry", "irq_handler_exit")
def test_device_interrupts_are_those_in_sysfs(run, pairs):
    names = {fact.irq: fact.actions.split(b",")
             for fact in run.truth["irq_before"]}
    for kind, entry, leave, _ in pairs:
        if kind == HANDLER:
            irq = entry["irq"]
            assert_event(entry, irq=set(names), name=set(names[irq]))
            assert_event(leave, irq=irq, ret={0, 1})
    assert any(event["ret"] for event in run.trace.named(f"{HANDLER}_exit"))

    widened, total = handlers_widened(pairs), 0
    for first in run.truth["irq_before"]:
        last = run.truth.one("irq_after", irq=first.irq)
        counts = zip(first.counts.split(b","), last.counts.split(b","))
        total += assert_rises(widened, first.irq, first, last,
                              [int(b) - int(a) for a, b in counts])
    assert total > 0


@covers("softirq_raise", "softirq_entry", "softirq_exit")
def test_softirqs_are_those_in_proc(run, pairs):
    rows = list(counters(run.truth["softirqs"][0].text))
    by_name = []
    for kind, entry, leave, parent in pairs:
        if kind == SOFTIRQ:
            name = rows[entry["vec"]]
            assert_event(entry, vec=name)
            assert_event(leave, vec=name)
            by_name.append((name, entry, leave, parent))
    rises = {row: assert_counts(run, by_name, "softirqs", row, [row])
             for row in rows}
    assert rises["NET_RX"] >= 30 and rises["TIMER"] + rises["SCHED"]

    # Each datagram to the loopback device asks for one.
    step, = run.truth.steps("trap")
    raises = [event for event in run.trace.of(step.tid).named("softirq_raise")
              if event["vec"] == rows.index("NET_RX")]
    assert len(raises) >= 30
    assert_event(raises[0], vec="NET_RX")
