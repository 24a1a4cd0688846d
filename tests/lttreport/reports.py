# SPDX-License-Identifier: GPL-2.0
"""Running lttreport, and picking its JSON apart."""

import json

from harness import run_host

THREAD_STATES = ["user", "syscall", "fault", "irq", "softirq", "other_kernel",
                 "runnable", "blocked", "unknown"]


def report(command, trace, *options):
    done = run_host("lttreport", command, "--json", *options, trace).check()
    # Strictly, so that a stray byte or control character fails.
    return json.loads(done.stdout.encode())


def text(command, trace, *options):
    return run_host("lttreport", command, *options, trace).check().stdout


def windows(trace, dice, count):
    """The options for windows of 2%: so many at random, then the first and the last."""
    info = report("info", trace)
    first, length = info["begin_ns"], info["duration_ns"]
    return [(f"--begin=@{first + begin}", f"--end=@{first + begin + length // 50}") for begin in
            [*(dice.randrange(length) for _ in range(count)), 0, length - length // 50]]


def refusal(*arguments, status=1):
    """The message of a run that must fail, and print nothing else."""
    done = run_host("lttreport", *arguments)
    assert (done.status, done.stdout) == (status, ""), done.stderr
    return done.stderr


def having(rows, **values):
    return [row for row in rows if values.items() <= row.items()]


def one(rows, **values):
    __tracebackhide__ = True
    found = having(rows, **values)
    assert len(found) == 1, f"{values} matches {found}"
    return found[0]


def times(row):
    """The states that a thread or a CPU has time in."""
    return {state: row[f"{state}_ns"] for state in THREAD_STATES + ["idle"]
            if row.get(f"{state}_ns")}


def assert_adds_up(result):
    """Whatever the trace, 'time' must count every moment exactly once."""
    assert result["threads"] and result["cpus"]
    for row in result["threads"] + result["cpus"]:
        assert all(0 < time <= result["end_ns"] - result["begin_ns"]
                   for time in times(row).values()), row
    for thread in result["threads"]:
        assert (sum(times(thread).values())
                == thread["end_ns"] - thread["begin_ns"]), thread
    for cpu in result["cpus"]:
        assert (sum(times(cpu).values())
                == cpu["end_ns"] - cpu["begin_ns"]), cpu
    assert (result["begin_ns"], result["end_ns"]) == (
        min(cpu["begin_ns"] for cpu in result["cpus"]),
        max(cpu["end_ns"] for cpu in result["cpus"]))
    for state in THREAD_STATES:
        assert len({sum(row[f"{state}_ns"] for row in result[table])
                    for table in ("threads", "processes", "cgroups")}) == 1
    for state in "user", "syscall":
        assert (sum(row[f"{state}_ns"] for row in result["threads"])
                <= sum(row[f"{state}_ns"] for row in result["cpus"]))
