# SPDX-License-Identifier: GPL-2.0
"""The files that the series edits, from a user's tree or from Debian's tarball."""

import fcntl
import hashlib
import os
import re
import shutil
from pathlib import Path

from .build import kernel_tree_sh
from .common import Failure, Files, attempt, read_present, say
from .plan import Plan


def release(makefile: bytes) -> str:
    """Such as 6.12.3; empty if this is not a kernel's top Makefile."""
    numbers = [re.search(rb"^%s *= *(\d+)" % name, makefile, re.M)
               for name in (b"VERSION", b"PATCHLEVEL", b"SUBLEVEL")]
    return ".".join(number[1].decode() for number in numbers if number) if all(numbers) else ""


def tree_version(tree: Path) -> str:
    if not tree.is_dir():
        raise Failure(f"{tree} is not a directory")
    makefile = tree / "Makefile"
    found = release(makefile.read_bytes()) if makefile.is_file() else ""
    if not found:
        raise Failure(f"{tree} is not the top of a kernel's source: no Makefile gives a version")
    if not (tree / "kernel/fork.c").exists():
        raise Failure(f"{tree} has no kernel/fork.c; a kernel's headers are not enough")
    return found.rpartition(".")[0]


def read_tree(tree: Path, plan: Plan) -> Files:
    """Refuses a tree that cannot take the plan's files."""
    if present := [name for name in plan.added() if os.path.lexists(tree / name)]:
        more = f" and {len(present) - 1} more of ltt's files" if present[1:] else ""
        raise Failure(f"{tree} seems to be patched already: it has {present[0]}{more}")
    return read_present(tree, ["Makefile", *plan.edited()])


def unpack(tarball: str, names: list[str], directory: Path) -> None:
    """Passes over the names that the tarball lacks."""
    done = attempt("tar", "-xf", tarball, "-I", "xz -T0", "-C", directory, "--strip-components=1",
                   "--no-same-owner", "--wildcards", "--no-wildcards-match-slash",
                   *(f"*/{name}" for name in names), env=os.environ | {"LC_ALL": "C"})
    errors = [line for line in done.stderr.decode(errors="replace").splitlines()
              if not line.endswith(("Not found in archive", "due to previous errors"))]
    if done.returncode and (errors or not done.stderr):
        raise Failure("\n".join([f"cannot unpack {tarball}", *errors]))


def read_debian(version: str, names: list[str]) -> Files:
    """From the build's own copy if it has one. Else these alone are unpacked, and kept."""
    place, tarball, stamp = kernel_tree_sh(
        'tree_select "$1"; echo "$cache"; echo "$tarball"; tree_release', version).splitlines()
    cache = Path(place)
    names = sorted({"Makefile", *names})

    def holds(file: Path, text: str) -> bool:
        return file.is_file() and file.read_text().strip() == text

    if holds(cache / "release", stamp):
        return read_present(cache / "pristine", names)

    excerpt = cache / "excerpt"
    key = hashlib.sha256(" ".join([stamp, *names]).encode()).hexdigest()
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / "excerpt.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not holds(excerpt / "key", key):
            say(f"unpacking {len(names)} files of {tarball}")
            shutil.rmtree(excerpt, ignore_errors=True)
            excerpt.mkdir()
            unpack(tarball, names, excerpt)
            (excerpt / "key").write_text(key)
        return read_present(excerpt, names)
