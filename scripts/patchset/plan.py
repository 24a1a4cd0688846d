# SPDX-License-Identifier: GPL-2.0
"""The series as it is delivered: patches/ and the new files, arranged by export/plan.ini."""

import configparser
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from .common import TOP, Failure, Files, kernel_tree_sh, listing
from .diff import Patch

EXPORT = TOP / "export"
PLAN = "export/plan.ini"
TEST_ONLY = "test-only"


def versions() -> list[str]:
    return sorted(path.parent.name for path in TOP.glob("patches/*/series"))


def series(version: str) -> list[Path]:
    if version not in versions():
        raise Failure(f"no patches for Linux {version}; there are some for {', '.join(versions())}")
    text = (TOP / "patches" / version / "series").read_text()
    names = (line.partition("#")[0].strip() for line in text.splitlines())
    return [TOP / "patches" / name for name in names if name]


def new_files() -> dict[str, Path]:
    """Where this checkout keeps each file that the kernel gains."""
    pairs = (line.split() for line in kernel_tree_sh("overlay_files").splitlines())
    files = {theirs: TOP / ours for ours, theirs in pairs}
    return files | {str(path.relative_to(EXPORT)): path for path in EXPORT.rglob("*.rst")}


@dataclass
class Step:
    """One patch of the delivered series."""

    subject: str
    message: str
    patches: list[Patch]
    added: Files = field(default_factory=dict)


class Plan:
    def __init__(self, version: str) -> None:
        self.version = version
        self.steps: list[Step] = []
        # The test-only parts, and the files of ports that this version lacks.
        self.left_out = Step("", "", [])

        sections = configparser.ConfigParser(interpolation=None)
        try:
            sections.read_string((TOP / PLAN).read_text(), PLAN)
        except configparser.Error as error:
            raise Failure(str(error)) from None
        patches = [Patch(path) for path in series(version) + sorted(EXPORT.glob("*.patch"))]
        files = new_files()

        for name in sections.sections():
            section = sections[name]
            wanted = section.get("patches", "").split()
            step = Step(section.get("subject", ""), section.get("message", "").strip(),
                        [patch for patch in patches if patch.path.stem in wanted])
            patches = [patch for patch in patches if patch not in step.patches]
            for glob in section.get("files", "").split():
                for file in [file for file in files if fnmatchcase(file, glob)]:
                    step.added[file] = files.pop(file).read_bytes()
            if name == TEST_ONLY or wanted and not step.patches:
                self.left_out.patches += step.patches
                self.left_out.added |= step.added
            else:
                self.add(name, step)
        if patches or files:
            raise Failure(listing(f"{PLAN} has no place for",
                                  [patch.name for patch in patches] + list(files)))

    def add(self, name: str, step: Step) -> None:
        if step.patches:
            step.subject = step.subject or step.patches[0].subject
            step.message = f"{step.patches[0].message}\n\n{step.message}".strip()
        elif not step.added:
            raise Failure(f"{PLAN}: [{name}] matches no file")
        if not step.subject or not step.message:
            raise Failure(f"{PLAN}: [{name}] lacks a subject or a message")
        self.steps.append(step)

    def edited(self) -> list[str]:
        return sorted({hunk.file for step in self.steps for patch in step.patches
                       for hunk in patch.hunks})

    def added(self) -> list[str]:
        return [file for step in self.steps for file in step.added]

    def apply(self, base: Files, where: str) -> list[Files]:
        """The touched files after each step, from those that edited() names."""
        files = dict(base)
        states = []
        problems = []
        for step in self.steps:
            for patch in step.patches:
                problems += patch.apply(files)
            files |= step.added
            states.append(dict(files))
        if problems:
            raise Failure(listing(f"the series does not apply to {where}", problems))
        return states
