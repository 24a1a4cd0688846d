# SPDX-License-Identifier: GPL-2.0
"""Errors, files and child processes."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]

# Some files of a kernel tree, by their paths in it.
Files = dict[str, bytes]


class Failure(Exception):
    """Ends the command. The message names the cause."""


def say(message: str) -> None:
    print(f"ltt: {message}", file=sys.stderr)


def listing(title: str, items: list[str]) -> str:
    return "\n  ".join([f"{title}:", *items])


def lines(text: bytes) -> list[bytes]:
    """With their ends. Unlike splitlines(), only a newline ends one."""
    *whole, rest = text.split(b"\n")
    return [line + b"\n" for line in whole] + ([rest] if rest else [])


def user_path(typed: str, what: str) -> Path:
    """A shell does not always expand the ~ in `make apply KDIR=~/linux`."""
    if not typed:
        raise Failure(f"the name of {what} is empty")
    return Path(os.path.expanduser(typed)).resolve()


def write_files(root: Path, files: Files) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text)


def read_files(root: Path) -> Files:
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*")
            if path.is_file() and ".git" not in path.relative_to(root).parts}


def read_present(root: Path, names: list[str]) -> Files:
    """Those of the names that exist."""
    return {name: (root / name).read_bytes() for name in names if (root / name).is_file()}


def attempt(*command: str | Path, cwd: Path | None = None, stdin: bytes = b"",
            env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, cwd=cwd, input=stdin, env=env, capture_output=True)
    except FileNotFoundError as error:
        raise Failure(f"{error.filename} is missing; 'make deps' installs it") from None


def run(*command: str | Path, cwd: Path | None = None, stdin: bytes = b"",
        env: Mapping[str, str] | None = None) -> str:
    """The output of a command that must succeed."""
    done = attempt(*command, cwd=cwd, stdin=stdin, env=env)
    if done.returncode:
        raise Failure((done.stderr or done.stdout).decode(errors="replace").strip()
                      .removeprefix("ltt: ") or f"{command[0]} failed")
    return os.fsdecode(done.stdout)


def run_main(main: Callable[[], None]) -> None:
    try:
        main()
    except Failure as failure:
        say(str(failure))
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
