# SPDX-License-Identifier: GPL-2.0
"""The series as it is delivered: patches/ and the new files, arranged by export/plan.ini."""

import configparser
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from .build import kernel_tree_sh, ports, versions
from .common import TOP, Failure, Files, listing, say
from .series import PRODUCT, Derived, Entry, derive, read_series, touched

EXPORT = TOP / "export"
PLAN = "export/plan.ini"
TEST_ONLY = "test-only"


def new_files() -> dict[str, Path]:
    """Where this checkout keeps each file that the kernel gains."""
    pairs = (line.split() for line in kernel_tree_sh("overlay_files").splitlines())
    files = {theirs: TOP / ours for ours, theirs in pairs}
    return files | {str(path.relative_to(EXPORT)): path for path in EXPORT.rglob("*.rst")}


@dataclass
class Step:
    """One patch of the delivered series: one from patches/, new files, or both."""

    entry: Entry | None = None
    added: Files = field(default_factory=dict)
    # For a step without an entry.
    message: str = ""


@dataclass
class Commit:
    """A step, as one kernel takes it."""

    message: str
    # The edited and the added files, up to and with this step.
    files: Files
    derived: Derived | None


class Plan:
    def __init__(self) -> None:
        self.entries = read_series(PRODUCT)
        self.steps: list[Step] = []

        sections = configparser.ConfigParser(interpolation=None)
        try:
            sections.read_string((TOP / PLAN).read_text(), PLAN)
        except configparser.Error as error:
            raise Failure(str(error)) from None
        waiting = list(self.entries)
        files = new_files()
        for name in sections.sections():
            added = {}
            for glob in sections[name].get("files", "").split():
                for file in [file for file in files if fnmatchcase(file, glob)]:
                    added[file] = files.pop(file).read_bytes()
            if "patch" in sections[name]:
                self.add_patches(sections[name], waiting, added)
            elif name != TEST_ONLY:
                self.add_files(sections[name], added)
        if files:
            raise Failure(listing(f"{PLAN} has no place for", list(files)))
        self.steps += [Step(entry) for entry in waiting]

    def add_patches(self, section: configparser.SectionProxy, waiting: list[Entry],
                    added: Files) -> None:
        names = [entry.patch.path.stem for entry in waiting]
        if section["patch"] not in names:
            raise Failure(f"{PLAN}: [{section.name}] names the patch {section['patch']}, which "
                          "is not in patches/series, or comes earlier there")
        self.steps += [Step(waiting.pop(0)) for _ in range(names.index(section["patch"]) + 1)]
        self.steps[-1].added = added

    def add_files(self, section: configparser.SectionProxy, added: Files) -> None:
        if not added:
            raise Failure(f"{PLAN}: [{section.name}] matches no file")
        if not section.get("subject") or not section.get("message"):
            raise Failure(f"{PLAN}: [{section.name}] lacks a subject or a message")
        message = f"{section['subject']}\n\n{section['message'].strip()}"
        self.steps.append(Step(added=added, message=message))

    def edited(self) -> list[str]:
        """No one kernel has all of these."""
        return touched(self.entries)

    def added(self) -> list[str]:
        return [file for step in self.steps for file in step.added]

    def apply(self, base: Files, where: str) -> list[Commit]:
        """An optional patch that does not fit is left out, together with its new files."""
        fitted = {derived.entry.patch: derived for derived in derive(self.entries, base, where)}
        commits = []
        edited = base
        added: Files = {}
        for step in self.steps:
            derived = fitted.get(step.entry.patch) if step.entry else None
            if step.entry and not derived:
                continue
            message = step.message
            if derived:
                edited = derived.files
                message = f"{derived.entry.patch.subject}\n\n{derived.message()}"
            added = added | step.added
            commits.append(Commit(f"{message}\n", edited | added, derived))
        return commits

    def left_out(self, commits: list[Commit]) -> list[str]:
        taken = [commit.derived.entry for commit in commits if commit.derived]
        return [entry.patch.path.stem for entry in self.entries if entry not in taken]

    def warn(self, commits: list[Commit], version: str) -> None:
        """Tell the user what does not fit, and what fits but has never been run."""
        if left_out := self.left_out(commits):
            say(f"left out the optional patches that do not fit: {', '.join(left_out)}")
        advice = f"has not been tested on Linux {version}; docs/porting.md says what has"
        fitted = {name.split("/")[3] for name in commits[-1].files
                  if name.startswith("kernel/ltt/arch/") and name.endswith("/arch.h")}
        if version not in versions():
            say(f"the series fits, but {advice}")
        elif untested := sorted(fitted - set(ports(version))):
            say(f"the support for {', '.join(untested)} fits, but {advice}")
