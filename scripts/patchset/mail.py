# SPDX-License-Identifier: GPL-2.0
"""The series as mail, made by git from a repository of only the touched files."""

import os
import re
import tempfile
from pathlib import Path

from .common import TOP, Failure, Files, attempt, read_files, run
from .plan import EXPORT, Plan
from .source import release

PROJECT = "The ltt project <ltt@ltt.invalid>"
# Not *.patch, since git am stops at a mail without a diff.
COVER_LETTER = "0000-cover-letter.txt"


def user_identity() -> str:
    """Empty unless the user has told git; it would otherwise guess from the host's name."""
    done = attempt("git", "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", cwd=TOP)
    return "" if done.returncode else done.stdout.decode().rsplit(" ", 2)[0]


def git(repository: Path, identity: str, *arguments: str | Path, stdin: bytes = b"") -> str:
    """Deaf to the user's settings, many of which change the form of a patch."""
    name, _, address = identity.removesuffix(">").rpartition(" <")
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    env |= {"GIT_CONFIG_NOSYSTEM": "1", "HOME": str(repository), "XDG_CONFIG_HOME": ""}
    return run("git", "-c", f"user.name={name}", "-c", f"user.email={address}", *arguments,
               cwd=repository, stdin=stdin, env=env)


def commit(repository: Path, identity: str, history: list[tuple[str, Files]]) -> None:
    """Make a repository with a commit for each message and state."""
    def data(text: bytes) -> bytes:
        return b"data %d\n%s\n" % (len(text), text)

    stream = []
    before: Files = {}
    for message, files in history:
        stream += [f"commit refs/heads/ltt\ncommitter {identity} now\n".encode(),
                   data(message.encode())]
        for name, text in files.items():
            if text != before.get(name):
                stream += [f"M 644 inline {name}\n".encode(), data(text)]
        before = files
    git(repository, identity, "init", "--quiet", "--initial-branch=ltt")
    git(repository, identity, "fast-import", "--quiet", "--date-format=now", stdin=b"".join(stream))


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


def format_series(plan: Plan, base: Files, vendor: str, identity: str, signoff: bool) -> Files:
    """The mails by their file names. The vendor is a prefix such as "Debian's "."""
    kernel = f"{vendor}Linux {release(base['Makefile'])}"
    states = plan.apply(base, kernel)
    messages = [f"{step.subject}\n\n{step.message}\n" for step in plan.steps]
    with tempfile.TemporaryDirectory(prefix="ltt-export-") as name:
        repository = Path(name)
        commit(repository, identity, [(kernel, base), *zip(messages, states)])
        git(repository, identity, "format-patch", f"-{len(states)}", "--cover-letter",
            "--zero-commit", "--no-signature", "--no-renames", "--output-directory=mail",
            *(["--signoff"] if signoff else []))
        mails = read_files(repository / "mail")
    mails[COVER_LETTER] = fill_cover_letter(mails.pop("0000-cover-letter.patch"), kernel)
    return dict(sorted(mails.items()))
