# SPDX-License-Identifier: GPL-2.0
"""Assertions on events, and the account of which events have had one."""

import functools

from .host import run_host
from .target import target

ENTRY = "kernel_arch_syscall_entry"
EXIT = "kernel_arch_syscall_exit"

claimed = set()     # by the @covers of any test that has been imported
compared = set()    # in full, by the test that is running


def agrees(value, wanted):
    if isinstance(wanted, str):
        return value.label == wanted
    if isinstance(wanted, (range, set)):
        return value in wanted
    if callable(wanted):
        return wanted(value)
    return value == wanted


def assert_event(event, /, **wanted):
    """Compare every field, with a value or one of these:

    a str, which is a label; a range or a set to choose from; a predicate.
    """
    __tracebackhide__ = True
    fields = event.fields
    assert fields.keys() == wanted.keys(), \
        f"{event.name} has {list(fields)}, not {list(wanted)}"
    wrong = [f"{name} is {fields[name]!r:.300}, not {value!r:.300}"
             for name, value in wanted.items()
             if not agrees(fields[name], value)]
    assert not wrong, f"{event.name} at {event.time}: " + "; ".join(wrong)
    compared.add(event.name)


def covers(*names):
    """Mark a test that must pass each of these events to assert_event()."""
    claimed.update(names)

    def decorate(test):
        @functools.wraps(test)
        def checked(*arguments, **keywords):
            compared.clear()
            test(*arguments, **keywords)
            missed = set(names) - compared
            assert not missed, f"the test never compared {sorted(missed)}"

        return checked

    return decorate


@functools.cache
def symbol(program, name):
    """The addresses of a workload's function."""
    table = run_host(f"{target.cross_compile}nm", "--print-size",
                     target.programs / program).check().stdout
    (start, size), = (line.split()[:2] for line in table.splitlines()
                      if line.endswith(f" {name}"))
    # On arm, the lowest bit marks Thumb code.
    start = int(start, 16) & (~1 if target.arch == "arm" else ~0)
    return range(start, start + int(size, 16))


def syscalls(events):
    """One thread's calls as (name, ret), with None for a missing half."""
    calls = []
    inside = False
    for event in events.named(ENTRY, EXIT):
        if event.name == ENTRY:
            number = event["syscall_id"]
            calls.append((number.label or int(number), None))
        else:
            calls.append((calls.pop()[0] if inside else None, event["ret"]))
        inside = event.name == ENTRY
    return calls
