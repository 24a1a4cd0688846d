# SPDX-License-Identifier: GPL-2.0
"""The guest's console: kept for a report, and watched for trouble."""

import re
from collections import deque

KEPT_LINES = 2000

# panic_on_warn does not cover all of these: lockdep, for one, only prints.
TROUBLE = re.compile(
    r"Kernel panic|Oops|\bBUG:|kernel BUG|\bWARNING:|UBSAN:|Call [Tt]race:"
    r"|INFO: .*(stall|blocked for more than|non-static key)")

# On pseries. VOF, unlike the full firmware, does not format the NVRAM.
HARMLESS = "WARNING: nvram corruption detected"

# The OOM killer's report has a call trace, though the kernel has done nothing wrong.
OOM_BEGINS = " invoked oom-killer: "
# So has the report of its victim, if that then finds no page in the kernel's reserves.
NO_PAGE = ": page allocation failure: "
OOM_KILL = re.compile(r"Killed process (\d+) \((.*)\) total-vm:")
CALL_TRACE = re.compile(r"Call [Tt]race:")


class Console:
    def __init__(self, end_mark: str) -> None:
        self.end_mark = end_mark
        self.lines: deque[str] = deque(maxlen=KEPT_LINES)
        self.partial = b""
        self.trouble: str | None = None     # the first line that showed any
        self.in_oom_report = False          # and before its call trace
        self.oom_victims: list[str] = []
        self.panicked = False
        self.ended = False                  # nothing more is to come

    def feed(self, data: bytes) -> None:
        *lines, self.partial = (self.partial + data).split(b"\n")
        for line in lines:
            self.take(line.decode(errors="replace").strip("\r"))

    def take(self, line: str) -> None:
        if self.end_mark in line:
            self.ended = True
            return
        self.lines.append(line)
        if self.take_oom(line):
            return
        if not self.trouble and TROUBLE.search(line) and HARMLESS not in line:
            self.trouble = re.sub(r"^\[[ \d.]+\] *", "", line)
        self.panicked |= "Kernel panic" in line
        self.ended |= "end Kernel panic" in line

    def take_oom(self, line: str) -> bool:
        """Whether the line is from the OOM killer, and so no sign of trouble."""
        if OOM_BEGINS in line or (self.oom_victims and NO_PAGE in line):
            self.in_oom_report = True
            return True
        if kill := OOM_KILL.search(line):
            self.oom_victims.append(f"process {kill[1]} ({kill[2]!r})")
        elif not (self.in_oom_report and CALL_TRACE.search(line)):
            return False
        self.in_oom_report = False
        return True

    def text(self) -> str:
        last = self.partial.decode(errors="replace")
        return "\n".join([*self.lines, last]).strip("\n")
