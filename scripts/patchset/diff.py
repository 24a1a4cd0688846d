# SPDX-License-Identifier: GPL-2.0
"""Unified diffs, applied only where there is no doubt.

Of several places that match a hunk, patch(1) takes the nearest to its line
number. That number means little in another release, and syscalls look much
alike. So here a hunk's old text must occur once, or once in the function that
its header names.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .common import TOP, Failure, Files, lines

HUNK_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@ ?(.*)")
# What `diff -p` takes for the start of a function.
HEADING = re.compile(rb"[A-Za-z_$]")


@dataclass
class Hunk:
    file: str
    line: int
    heading: bytes
    old: list[bytes]
    new: list[bytes]

    def locate(self, text: list[bytes]) -> int:
        size = len(self.old)
        places = [i for i in range(len(text) - size + 1)
                  if not size or text[i] == self.old[0] and text[i:i + size] == self.old]
        if not places:
            raise Failure("does not match")
        if len(places) > 1:
            named = [i for i in places
                     if self.heading and heading_at(text, i).startswith(self.heading)]
            if len(named) != 1:
                raise Failure("could go at any of lines " + ", ".join(str(i + 1) for i in places))
            places = named
        return places[0]


def heading_at(text: list[bytes], index: int) -> bytes:
    return next((line for line in reversed(text[:index]) if HEADING.match(line)), b"")


class Patch:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path.relative_to(TOP))
        self.hunks: list[Hunk] = []
        text = path.read_bytes()
        head = re.search(rb"^Subject: \[PATCH\] (.*?)\n\n(.*?)^---\n", text, re.M | re.S)
        self.subject = " ".join(head[1].decode().split()) if head else ""
        self.message = head[2].decode().strip() if head else ""

        file = ""
        rest = iter(lines(text))
        for line in rest:
            if line.startswith(b"+++ b/"):
                file = line[6:].split()[0].decode()
            elif header := HUNK_HEADER.match(line):
                self.hunks.append(self.read_hunk(file, header, rest))

    def read_hunk(self, file: str, header: re.Match[bytes], rest: Iterator[bytes]) -> Hunk:
        hunk = Hunk(file, int(header[1]), header[4].strip(), [], [])
        sizes = int(header[2] or 1), int(header[3] or 1)
        while (len(hunk.old), len(hunk.new)) != sizes:
            line = next(rest, b"")
            if line == b"\n":
                line = b" \n"
            if not file or not line.startswith((b" ", b"-", b"+")):
                raise Failure(f"{self.name}: the hunk at {file}:{hunk.line} is malformed")
            if not line.startswith(b"+"):
                hunk.old.append(line[1:])
            if not line.startswith(b"-"):
                hunk.new.append(line[1:])
        return hunk

    def apply(self, files: Files) -> list[str]:
        """Returns what is wrong with each hunk that it had to leave out."""
        problems = []
        for hunk in self.hunks:
            text = lines(files[hunk.file])
            try:
                start = hunk.locate(text)
            except Failure as failure:
                problems.append(f"{self.name}: the hunk at {hunk.file}:{hunk.line} {failure}")
                continue
            text[start:start + len(hunk.old)] = hunk.new
            files[hunk.file] = b"".join(text)
        return problems
