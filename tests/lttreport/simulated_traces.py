# SPDX-License-Identifier: GPL-2.0
"""Writes the events of a simulation as a trace, which may lose some of them."""

from forge import DUMP, SLEEPING, Forge, stock


def stretches(machine, cpu, dice):
    """The CPU's events, cut at random: begin, end, first thread, events."""
    events = [event for event in machine.events if event.cpu == cpu]
    begin, tid, taken = machine.BEGIN, machine.first[cpu], []
    for event in events:
        if taken and event.time > taken[-1].time and dice.random() < 0.03:
            end = dice.randint(taken[-1].time + 1, event.time)
            yield begin, end, tid, taken
            begin, tid, taken = end, event.running, []
        taken.append(event)
    yield begin, machine.now, tid, taken


def record(machine, dice, forge, drop=None):
    for cpu in range(len(machine.first)):
        parts, lost = list(stretches(machine, cpu, dice)), 0
        if drop == "stretches":
            third = len(parts) // 3
            parts = parts[dice.randint(0, third):len(parts) - dice.randint(0, third)]
        for number, (begin, end, tid, events) in enumerate(parts):
            unlucky = number and dice.random() < 0.1
            if drop == "events" and unlucky:
                lost += len(events)
                continue
            packet = forge.packet(cpu, begin, end, tid, lost)
            packet.missing = drop == "packets" and unlucky
            for event in events:
                if drop != "unannounced" or dice.random() > 0.05:
                    packet.add(event.time, event.name, **event.fields)
    return forge


def ltt_trace(machine, dice, directory, drop=None):
    forge = Forge(order=dice.choice(["little", "big"]), **stock() if machine.stock else {})
    record(machine, dice, forge, drop)
    dump = forge.packet(DUMP, machine.BEGIN + 1, machine.BEGIN + 2)
    for thread in machine.sleepers:
        dump.add(dump.begin, "statedump_thread", tid=thread.tid, pid=thread.pid,
                 state=SLEEPING, syscall_id=4, syscall="pause")
    dump.add(dump.end, "statedump_end")
    forge.write(directory)
    if drop == "a CPU" and len(machine.first) > 1:
        (directory / "cpu0").unlink()
    return directory
