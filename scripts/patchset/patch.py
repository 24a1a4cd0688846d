# SPDX-License-Identifier: GPL-2.0
"""Reading a patch file into its message and its sites."""

import re
from dataclasses import dataclass
from pathlib import Path

from .common import TOP, Failure, lines

# A line that begins a function, such as "static int f(void)" or "SYSCALL_DEFINE1(f, int, fd)".
DEFINITION = re.compile(rb"(?![\s#/*{}])(?:\w*DEFINE\w*\((\w+)|[^(]*?\b(\w+)\()[^;]*$")
TRAILER = re.compile(r"^(Replaces|Lacks): (\S+)\n", re.M)


def function_at(line: bytes) -> str:
    """Empty if the line begins none."""
    found = DEFINITION.match(line)
    return (found[1] or found[2]).decode() if found else ""


@dataclass(frozen=True)
class Site:
    """A function of a file or, with no function, the rest of the file."""

    file: str
    function: str

    @classmethod
    def parse(cls, text: str) -> "Site":
        file, _, function = text.partition(":")
        return cls(file, function)

    def __str__(self) -> str:
        return f"{self.file}:{self.function}" if self.function else self.file


@dataclass
class Hunk:
    site: Site
    # With the space, plus or minus that begins each.
    lines: list[bytes]


def read_hunk(file: str, text: bytes) -> Hunk:
    header, *body = lines(text)
    # Editors strip the space of an empty line of context.
    body = [b" \n" if line == b"\n" else line for line in body]
    first = next((at for at, line in enumerate(body) if line[:1] in b"+-"), None)
    if first is None or any(line[:1] not in b" +-" for line in body):
        raise Failure(f"the hunk {header.decode(errors='replace').strip()} of {file} is malformed")

    above = [header.split(b"@@", 2)[-1].strip()]
    above += [line[1:] for line in body[:first + 1] if not line.startswith(b"+")]
    function = ""
    for line in above if file.endswith((".c", ".h")) else []:
        function = function_at(line) or function
    return Hunk(Site(file, function), body)


class Patch:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path.relative_to(TOP))
        parts = re.search(rb"^Subject: \[PATCH\] (.*?)\n\n(.*?)^---\n(.*)", path.read_bytes(),
                          re.M | re.S)
        if not parts:
            raise Failure(f"{self.name} needs 'Subject: [PATCH] ...', a message, and '---'")
        self.subject = " ".join(parts[1].decode().split())
        self.message = TRAILER.sub("", parts[2].decode()).strip()
        self.trailers = TRAILER.findall(parts[2].decode())
        # A backport's: the sites that it stands in for, and those that older kernels do not have.
        self.replaces = {Site.parse(site) for key, site in self.trailers if key == "Replaces"}
        self.lacks = {Site.parse(site) for key, site in self.trailers if key == "Lacks"}

        self.hunks: list[Hunk] = []
        pieces = re.split(rb"^(?:diff --git .*\n)?(?:index .*\n)?--- a/.*\n\+\+\+ b/(\S+).*\n",
                          parts[3], flags=re.M)
        for file, diff in zip(pieces[1::2], pieces[2::2]):
            try:
                self.hunks += [read_hunk(file.decode(), hunk)
                               for hunk in re.split(rb"^(?=@@ )", diff, flags=re.M)[1:]]
            except Failure as failure:
                raise Failure(f"{self.name}: {failure}") from None

    def sites(self) -> dict[Site, list[Hunk]]:
        sites: dict[Site, list[Hunk]] = {}
        for hunk in self.hunks:
            sites.setdefault(hunk.site, []).append(hunk)
        return sites
