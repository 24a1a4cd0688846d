# SPDX-License-Identifier: GPL-2.0
"""The series as a git history, with a commit for each patch and backport, and back again.

A commit's "File:" line says where in this checkout it is kept.
"""

import re
import tempfile
from pathlib import Path

from .common import TOP, Failure, Files, read_present
from .git import PROJECT, commit, git
from .patch import Patch
from .series import PRODUCT, TEST_ONLY, derive_all, read_series, touched

FILE = re.compile(r"\n*^File: (\S+)\n", re.M)
BASE, IMPORTED = "base", "imported"


def commit_message(patch: Patch) -> str:
    trailers = [f"{key}: {site}" for key, site in patch.trailers] + [f"File: {patch.name}"]
    return f"{patch.subject}\n\n{patch.message}\n\n" + "".join(f"{line}\n" for line in trailers)


def import_series(pristine: Path, repository: Path) -> list[str]:
    """Returns the problems. The commits lack those changes."""
    entries = read_series(PRODUCT) + read_series(TEST_ONLY)
    base = read_present(pristine, touched(entries))
    history = [("The kernel's files that the series edits\n", base)]
    problems = []
    for derived in derive_all(entries, base):
        history += zip(map(commit_message, [derived.entry.patch, *derived.backports]),
                       [*derived.before_backports, derived.files])
        problems += derived.problems()
    commit(repository, PROJECT, history)
    git(repository, PROJECT, "reset", "--quiet", "--hard")
    git(repository, PROJECT, "tag", BASE, f"HEAD~{len(history) - 1}")
    git(repository, PROJECT, "tag", IMPORTED)
    git(repository, PROJECT, "config", "status.showUntrackedFiles", "no")
    return problems


def diff(before: Files, after: Files) -> str:
    with tempfile.TemporaryDirectory(prefix="ltt-diff-") as name:
        commit(Path(name), PROJECT, [("before", before), ("after", after)])
        text = git(Path(name), PROJECT, "diff", "HEAD~", "HEAD")
    return re.sub(r"^(diff --git|index) .*\n", "", text, flags=re.M)


def patch_files(pristine: Path, repository: Path, head: str) -> dict[str, str]:
    """The text of each commit's file, by its name."""
    def show(revision: str, name: str) -> bytes:
        return git(repository, PROJECT, "show", f"{revision}:{name}").encode(
            errors="surrogateescape")

    patches = {}
    for revision in git(repository, PROJECT, "rev-list", "--reverse", f"{BASE}..{head}").split():
        message = git(repository, PROJECT, "log", "-1", "--format=format:%B", revision)
        found = FILE.search(message)
        path = (TOP / found[1]).resolve() if found else TOP
        if not found or path.suffix != ".patch" or not {PRODUCT, TEST_ONLY} & {*path.parents}:
            raise Failure(f"the commit '{message.splitlines()[0]}' needs a line such as "
                          "'File: patches/NAME.patch'")
        if found[1] in patches:
            raise Failure(f"two commits name {found[1]}; squash them with 'git rebase -i {BASE}'")
        before: Files = {}
        after: Files = {}
        for line in git(repository, PROJECT, "diff-tree", "-r", "--name-status", f"{revision}~",
                        revision).splitlines():
            status, name = line.split("\t")
            if status == "D" or not (pristine / name).is_file():
                raise Failure(f"{found[1]} adds or deletes {name}, but a patch may only edit; "
                              "config/overlay says where new files go")
            # Git tracks a file only once the series has edited it.
            before[name] = ((pristine / name).read_bytes() if status == "A"
                            else show(f"{revision}~", name))
            after[name] = show(revision, name)
        message = FILE.sub("\n", message)
        patches[found[1]] = f"Subject: [PATCH] {message}---\n{diff(before, after)}"
    return patches


def without_numbers(patch: str) -> str:
    return re.sub(r"^@@ .*? @@", "@@", patch, flags=re.M)


def save_series(pristine: Path, repository: Path) -> list[str]:
    """Write the commits that have changed since the import. Returns their files."""
    if git(repository, PROJECT, "status", "--porcelain"):
        raise Failure("some edits are not committed yet; nothing was saved")
    if (repository / ".git/rebase-merge").exists():
        raise Failure("a rebase is not finished yet; nothing was saved")
    old = patch_files(pristine, repository, IMPORTED)
    new = {name: text for name, text in patch_files(pristine, repository, "HEAD").items()
           if without_numbers(text) != without_numbers(old.get(name, ""))}
    for name in new:
        if any(f"/backports/{Path(name).stem}/" in other for other in old):
            raise Failure(f"this kernel takes only a part of {name}, so nothing was saved; "
                          "edit that patch on the newest kernel")
    for name, text in new.items():
        (TOP / name).parent.mkdir(parents=True, exist_ok=True)
        (TOP / name).write_text(text, errors="surrogateescape")
    git(repository, PROJECT, "tag", "--force", IMPORTED)
    return list(new)
