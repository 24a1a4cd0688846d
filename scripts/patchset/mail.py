# SPDX-License-Identifier: GPL-2.0
"""The series as mail, made by git from a repository of only the touched files."""

import re
import tempfile
from pathlib import Path

from .common import TOP, Failure, Files, attempt, read_files
from .git import commit, git
from .plan import EXPORT, Commit

# Not *.patch, since git am stops at a mail without a diff.
COVER_LETTER = "0000-cover-letter.txt"


def user_identity() -> str:
    """Empty unless the user has told git; it would otherwise guess from the host's name."""
    done = attempt("git", "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", cwd=TOP)
    return "" if done.returncode else done.stdout.decode().rsplit(" ", 2)[0]


def figures(heading: str) -> str:
    """The first table under that heading of the manual, in columns and less its targets."""
    page = "docs/performance.md"
    table = re.search(rf"^#+ {re.escape(heading)}\n(?:(?!#).*\n)*?((?:\|.*\n)+)",
                      (TOP / page).read_text(), re.M)
    if not table:
        raise Failure(f"the cover letter needs a table under '{heading}' in {page}")
    rows = [[cell.strip() for cell in line.replace("`", "").split("|")[1:-1]]
            for line in table[1].splitlines() if not line.startswith("|--")]
    labels, *columns = (column for column in zip(*rows) if column[0] != "target")
    return "\n".join(
        "  " + label.ljust(max(map(len, labels)))
        + "".join(column[row].rjust(max(map(len, column)) + 2) for column in columns)
        for row, label in enumerate(labels))


def fill_cover_letter(blank: bytes, base: str) -> bytes:
    text = re.sub(r"^#.*\n", "", (EXPORT / "cover-letter.txt").read_text(), flags=re.M)
    text = re.sub(r"^@table (.*)", lambda line: figures(line[1]), text, flags=re.M)
    subject, _, body = text.replace("@base", base).strip().partition("\n\n")
    return (blank.replace(b"*** SUBJECT HERE ***", subject.encode())
            .replace(b"*** BLURB HERE ***", body.encode()))


def format_series(commits: list[Commit], base: Files, kernel: str, identity: str,
                  signoff: bool) -> Files:
    """The mails by their file names. The kernel is a name such as "Linux 6.12.3"."""
    with tempfile.TemporaryDirectory(prefix="ltt-export-") as name:
        repository = Path(name)
        commit(repository, identity, [(kernel, base), *((c.message, c.files) for c in commits)])
        git(repository, identity, "format-patch", f"-{len(commits)}", "--cover-letter",
            "--zero-commit", "--no-signature", "--no-renames", "--output-directory=mail",
            *(["--signoff"] if signoff else []))
        mails = read_files(repository / "mail")
    mails[COVER_LETTER] = fill_cover_letter(mails.pop("0000-cover-letter.patch"), kernel)
    return dict(sorted(mails.items()))
