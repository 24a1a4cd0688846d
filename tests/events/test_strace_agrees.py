# SPDX-License-Identifier: GPL-2.0
"""Real programs, seen by strace and by ltt at the same time."""

import errno
import re

from harness import target
from harness.checks import syscalls
from harness.truth import record
from ports import strace_log

SCRIPT = ("ls /proc/self/fd /absent 2>&1 | sort >listing; "
          "trap : USR1; kill -USR1 $$; mkdir -p a/b")
CALL = re.compile(r"(\w+)\(.*\) += (\S+)(?: (E\w+))?")
ERRORS = {name: number for number, name in errno.errorcode.items()} | {
    "ENOTSUP": errno.EOPNOTSUPP, "EOPNOTSUPP": errno.EOPNOTSUPP,
    "ERESTARTSYS": 512, "ERESTARTNOINTR": 513, "ERESTARTNOHAND": 514,
    "ERESTART_RESTARTBLOCK": 516}


def signed(text):
    """strace prints a register as unsigned, and the trace extends its sign."""
    half = 1 << 8 * target.word_size - 1
    return (int(text, 0) + half) % (2 * half) - half


def strace_calls(path):
    calls = []
    for line in strace_log(path).splitlines():
        if line.startswith(("---", "+++")):
            continue
        name, value, error = CALL.match(line).groups()
        if error:
            calls.append((name, -ERRORS[error]))
        else:
            calls.append((name, None if value == "?" else signed(value)))
    return calls


def test_the_calls_and_results_are_those_that_strace_saw(guest):
    run = record(
        guest, f"strace -ff -e raw=all -o $out/strace sh -c '{SCRIPT}'",
        "--events 'kernel_arch_*' --context tid")
    logs = {int(path.suffix[1:]): strace_calls(path)
            for path in run.directory.glob("strace.*")}
    assert len(logs) == 4 and sum(map(len, logs.values())) > 80

    for tid, wanted in logs.items():
        calls = syscalls(run.trace.of(tid))
        if tid == min(logs):
            # Before this, it was strace's own child getting ready.
            assert calls[calls.index(("execve", 0)):] == wanted
        else:
            assert calls == [(None, 0), *wanted]
