# SPDX-License-Identifier: GPL-2.0
"""Errors, host commands, and the forms of the output."""

import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]


class Failure(Exception):
    pass


def say(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)


def run_main(main: Callable[[], None]) -> None:
    try:
        main()
    except (Failure, OSError) as failure:
        say(str(failure))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def output_of(*command: str | Path, cwd: Path = TOP) -> str:
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, errors="replace", check=False)
    if done.returncode:
        raise Failure(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def print_table(title: str, head: Sequence[str], body: Iterable[Sequence[str]],
                labels: int = 1) -> None:
    """In Markdown, for the manual. The first columns are labels and the others figures."""
    rows = [head, *body]
    if len(rows) == 1:
        return
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in rows:
        print("| " + " | ".join(text.ljust(width) if column < labels else text.rjust(width)
                                for column, (text, width) in enumerate(zip(row, widths))) + " |")
    sys.stdout.flush()


def verdict(value: float, target: float, digits: int = 0) -> str:
    """Judges the figure as it is printed."""
    return f"{target:g}: {'met' if round(value, digits) <= target else 'MISSED'}"
