# SPDX-License-Identifier: GPL-2.0
"""Running git in a scratch directory."""

import os
from pathlib import Path

from .common import Files, run

PROJECT = "The ltt project <ltt@ltt.invalid>"


def environment(directory: Path) -> dict[str, str]:
    """Hides the user's settings, and any repository around the directory."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    return env | {"GIT_CONFIG_NOSYSTEM": "1", "HOME": str(directory), "XDG_CONFIG_HOME": "",
                  "GIT_CEILING_DIRECTORIES": str(directory.resolve().parent)}


def git(repository: Path, identity: str, *arguments: str | Path, stdin: bytes = b"") -> str:
    name, _, address = identity.removesuffix(">").rpartition(" <")
    return run("git", "-c", f"user.name={name}", "-c", f"user.email={address}", *arguments,
               cwd=repository, stdin=stdin, env=environment(repository))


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
    # As in the kernel's tree. A hunk's header then names its function, and never a label.
    (repository / ".git/info").mkdir(exist_ok=True)
    (repository / ".git/info/attributes").write_text("*.[ch] diff=cpp\n")
    git(repository, identity, "fast-import", "--quiet", "--date-format=now", stdin=b"".join(stream))
