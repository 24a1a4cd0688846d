# SPDX-License-Identifier: GPL-2.0
"""Changing a user's tree, and changing it back.

Before any file changes, the tree gains a record of each one's text before and
after. It goes last. Files are replaced by renaming, so wherever either
direction is cut short, each file is whole and undo() can finish from the
record alone.
"""

import contextlib
import fcntl
import gzip
import json
import os
import signal
import stat
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from .common import Failure, Files, attempt, listing, say, write_files

RECORD = ".ltt-undo"
FORMAT = 1

# None is a file that does not exist.
Changes = Mapping[str, bytes | None]


@dataclass
class Record:
    before: Files
    after: Files
    # Those that the change made, parents first.
    directories: list[str]

    def encode(self) -> bytes:
        def texts(files: Files) -> dict[str, str]:
            return {name: text.decode("latin-1") for name, text in files.items()}

        return gzip.compress(json.dumps({
            "format": FORMAT, "before": texts(self.before), "after": texts(self.after),
            "directories": self.directories}).encode(), compresslevel=1)


def read_record(path: Path) -> Record:
    def files(texts: dict[str, str]) -> Files:
        return {name: text.encode("latin-1") for name, text in texts.items()}

    packed = path.read_bytes()
    try:
        fields = json.loads(gzip.decompress(packed))
        if fields["format"] != FORMAT:
            raise Failure(f"{path} was written by a later version of ltt; undo it with that")
        record = Record(files(fields["before"]), files(fields["after"]), fields["directories"])
        # A record may have come with the tree, from anyone.
        for name in [*record.after, *record.directories]:
            if not (path.parent / name).resolve().is_relative_to(path.parent):
                raise Failure(f"{path} names {name}, which lies outside the tree")
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, LookupError, TypeError,
            AttributeError):
        raise Failure(f"{path} is damaged, so the tree cannot be restored from it") from None
    return record


def merge(current: bytes, patched: bytes, original: bytes) -> bytes | None:
    """Take our edits out of a file that has others too. None if they meet."""
    with tempfile.TemporaryDirectory(prefix="ltt-undo-") as name:
        files = {"current": current, "patched": patched, "original": original}
        write_files(Path(name), files)
        done = attempt("diff3", "--merge", "--show-overlap", *files, cwd=Path(name))
    return None if done.returncode else done.stdout


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    mask = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def temporary(path: Path) -> Path:
    return path.with_name(f".{path.name}.ltt-new")


def give_to_owner(path: Path, model: Path) -> None:
    """Under sudo, the tree stays its owner's."""
    with contextlib.suppress(PermissionError):
        os.chown(path, model.stat().st_uid, model.stat().st_gid)


def replace(path: Path, text: bytes) -> None:
    new = temporary(path)
    new.unlink(missing_ok=True)
    try:
        with open(new, "xb") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        give_to_owner(new, path if path.exists() else path.parent)
        if path.exists():
            new.chmod(stat.S_IMODE(path.stat().st_mode))
        new.rename(path)
    except OSError as error:
        new.unlink(missing_ok=True)
        raise Failure(f"cannot write {path}: {error.strerror}") from None


class Tree:
    """Locked until the process ends."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.record = root / RECORD
        self.descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(f"another process is patching {root}") from None
        except OSError:
            pass  # NFS cannot lock a directory.

    def read(self, name: str) -> bytes | None:
        path = self.root / name
        return path.read_bytes() if path.exists() else None

    def check_unpatched(self) -> None:
        if not self.record.exists():
            return
        record = read_record(self.record)
        partly = any(self.read(name) == record.before.get(name) for name in record.after)
        raise Failure(f"{self.root} is {'partly' if partly else 'already'} patched; "
                      "'make unapply' restores it")

    def check_writable(self, names: list[str]) -> None:
        paths = [self.root / name for name in [RECORD, *names]]
        if links := [str(path) for path in paths if path.resolve() != path]:
            raise Failure(listing("these are reached through symbolic links", links))
        parents = {next(parent for parent in path.parents if parent.exists()) for path in paths}
        if closed := sorted(str(parent) for parent in parents
                            if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK)):
            raise Failure(listing("cannot make files in", closed))

    def write(self, changes: Changes) -> None:
        for name, text in changes.items():
            if text is None:
                (self.root / name).unlink(missing_ok=True)
            else:
                replace(self.root / name, text)

    def apply(self, before: Files, after: Files) -> None:
        after = {name: text for name, text in after.items() if text != before.get(name)}
        self.check_writable(list(after))
        directories = sorted({str(parent) for name in after for parent in Path(name).parents
                              if not (self.root / parent).exists()})
        with uninterrupted():
            replace(self.record, Record(before, after, directories).encode())
            try:
                os.fsync(self.descriptor)
                for directory in (self.root / name for name in directories):
                    directory.mkdir()
                    give_to_owner(directory, directory.parent)
                self.write(after)
            except (Failure, OSError) as error:
                say(str(error))
                self.undo()
                raise Failure(f"{self.root} is as it was") from None

    def reverse(self, record: Record) -> Changes:
        """New files come first, since removing them frees space on a full disk."""
        changes: dict[str, bytes | None] = {}
        edited = []
        for name in sorted(record.after, key=lambda name: name in record.before):
            current, original = self.read(name), record.before.get(name)
            if current == original or not (self.root / name).parent.is_dir():
                continue
            if current is None or current == record.after[name]:
                changes[name] = original
            elif original is None:
                edited.append(f"{name}: ltt's own file, which would be deleted")
            elif (merged := merge(current, record.after[name], original)) is None:
                edited.append(f"{name}: at or next to ltt's lines")
            else:
                changes[name] = merged
        if edited:
            raise Failure(listing("nothing was undone, since these have been edited", edited)
                          + "\nMove them out of the tree, or revert the edits, and undo again.")
        return changes

    def undo(self) -> list[str]:
        """Returns the paths that still hold something of the user's."""
        if not self.record.exists():
            temporary(self.record).unlink(missing_ok=True)
            raise Failure(f"nothing to undo: 'make apply' has left no {RECORD} in {self.root}")
        record = read_record(self.record)
        changes = self.reverse(record)
        self.check_writable(list(changes))
        kept = [name for name, text in changes.items() if text != record.before.get(name)]
        with uninterrupted():
            for name in record.after:
                temporary(self.root / name).unlink(missing_ok=True)
            self.write(changes)
            for name in reversed(record.directories):
                with contextlib.suppress(OSError):
                    (self.root / name).rmdir()
            self.record.unlink()
        return kept + [f"{name}/" for name in record.directories if (self.root / name).exists()]
