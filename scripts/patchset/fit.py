# SPDX-License-Identifier: GPL-2.0
"""Having git apply a hunk, but only where there is no doubt about its place.

Of several places that match a hunk, git takes the nearest to the hunk's line
number. That number means little in another release, and syscalls look much
alike. So git applies each hunk twice, from the top of the text and from its
end. The results are equal only if there is one place.
"""

import itertools
import re
import tempfile
from pathlib import Path

from .common import Failure, Files, attempt, lines, write_files
from .git import environment
from .patch import Hunk, Site, function_at

CONTEXT = 3
# The most lines that a function's name and parameters take.
HEAD_LINES = 20
# Git moves its search up by a line for each line of context that it gives up, and from
# before line 1 it wraps to the end. So the search from the top begins in this padding.
PADDING = [b"This line matches no hunk.\n"] * (CONTEXT + 2)
STARTS = {"top": len(PADDING), "end": 1 << 30}


class Misfit(Failure):
    pass


def git_apply(hunk: Hunk, text: list[bytes], context: int) -> list[bytes]:
    """Git gives up lines of context, down to that many, until the hunk fits."""
    old = sum(not line.startswith(b"+") for line in hunk.lines)
    new = sum(not line.startswith(b"-") for line in hunk.lines)
    diff = b"".join(f"--- a/{name}\n+++ b/{name}\n@@ -{start},{old} +{start},{new} @@\n".encode()
                    + b"".join(hunk.lines) for name, start in STARTS.items())
    with tempfile.TemporaryDirectory(prefix="ltt-apply-") as name:
        scratch = Path(name)
        write_files(scratch, dict.fromkeys(STARTS, b"".join(PADDING + text)))
        if attempt("git", "apply", "--unidiff-zero", "--whitespace=nowarn", f"-C{context}",
                   cwd=scratch, stdin=diff, env=environment(scratch)).returncode:
            raise Misfit("does not match")
        first, last = ((scratch / name).read_bytes() for name in STARTS)
    if first != last:
        raise Misfit("could go in several places")
    return lines(first)[len(PADDING):]


def definitions(function: str, text: list[bytes]) -> list[int]:
    """The lines at which it begins. A declaration reaches a semicolon before any brace."""
    name = function.encode()
    return [at for at, line in enumerate(text) if name in line and function_at(line) == function
            and re.match(rb"[^;]*{", b"".join(text[at:at + HEAD_LINES]))]


def exists(site: Site, files: Files) -> bool:
    return site.file in files and bool(
        not site.function or definitions(site.function, lines(files[site.file])))


def split(hunk: Hunk) -> list[Hunk]:
    """A hunk for each run of changed lines. They apply in order."""
    pieces = []
    for changed, run in itertools.groupby(enumerate(hunk.lines), lambda line: line[1][:1] != b" "):
        if changed:
            numbers, body = zip(*run)
            above = [b" " + line[1:] for line in hunk.lines[:numbers[0]] if line[:1] != b"-"]
            below = [b" " + line[1:] for line in hunk.lines[numbers[-1] + 1:] if line[:1] != b"+"]
            pieces.append(Hunk(hunk.site, [*above[-CONTEXT:], *body, *below[:CONTEXT]]))
    return pieces


def apply_loosely(hunk: Hunk, text: list[bytes]) -> list[bytes]:
    """One line of context on each side is enough, but only in the hunk's own function."""
    if not hunk.site.function:
        return git_apply(hunk, text, 1)
    starts = definitions(hunk.site.function, text)
    if len(starts) != 1 or b"}\n" not in text[starts[0]:]:
        raise Misfit("does not match")
    start = max(starts[0] - CONTEXT, 0)
    end = text.index(b"}\n", starts[0]) + 1 + CONTEXT
    return text[:start] + git_apply(hunk, text[start:end], 1) + text[end:]


def apply(hunks: list[Hunk], files: Files, exactly: bool = False) -> Files:
    """The files with all these hunks."""
    files = dict(files)
    for hunk in hunks:
        if hunk.site.file not in files:
            raise Misfit("is in a file that the tree lacks")
        text = lines(files[hunk.site.file])
        try:
            text = git_apply(hunk, text, CONTEXT)
        except Misfit as misfit:
            if exactly:
                raise
            try:
                for piece in split(hunk):
                    text = apply_loosely(piece, text)
            except Misfit:
                raise misfit from None
        files[hunk.site.file] = b"".join(text)
    return files
