# SPDX-License-Identifier: GPL-2.0
"""Deriving the series for a kernel from the one in patches/. See docs/patches.md."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from . import fit
from .common import TOP, Failure, Files, listing
from .patch import Patch, Site

PRODUCT = TOP / "patches"
TEST_ONLY = TOP / "tests/kernel-patches"


@dataclass
class Entry:
    """A line of a file named series."""

    patch: Patch
    optional: bool = False
    backports: list[Patch] = field(default_factory=list)


@dataclass
class Derived:
    """An entry, as one kernel takes it."""

    entry: Entry
    # The edited files, up to and with this patch.
    files: Files
    backports: list[Patch] = field(default_factory=list)
    # The edited files before each of those backports.
    before_backports: list[Files] = field(default_factory=list)
    # The sites that nothing fits, each with the reason.
    misfits: dict[Site, str] = field(default_factory=dict)

    def problems(self) -> list[str]:
        return [f"{self.entry.patch.name}: the change to {site} {why}"
                for site, why in self.misfits.items()]

    def message(self) -> str:
        """As in the stable kernels, what a backport changes is said in brackets."""
        return "\n\n".join([self.entry.patch.message,
                            *(f"[ {backport.message} ]" for backport in self.backports)])


def read_series(directory: Path) -> list[Entry]:
    entries = []
    for line in (directory / "series").read_text().splitlines():
        name, _, comment = (part.strip() for part in line.partition("#"))
        if name:
            backports = sorted(directory.glob(f"backports/{Path(name).stem}/*.patch"))
            entries.append(Entry(Patch(directory / name), comment == "optional",
                                 [Patch(path) for path in backports]))
    return entries


def touched(entries: list[Entry]) -> list[str]:
    """The files that these may edit. No one kernel has them all."""
    return sorted({hunk.site.file for entry in entries
                   for patch in [entry.patch, *entry.backports] for hunk in patch.hunks})


def lacks_all(backport: Patch, files: Files) -> bool:
    return not any(fit.exists(site, files) for site in backport.lacks)


def try_backport(backport: Patch, derived: Derived, exactly: bool) -> None:
    sites = backport.replaces | backport.lacks
    if (backport in derived.backports or not sites <= derived.misfits.keys()
            or not lacks_all(backport, derived.files)):
        return
    with contextlib.suppress(fit.Misfit):
        files = fit.apply(backport.hunks, derived.files, exactly)
        derived.before_backports.append(derived.files)
        derived.files = files
        derived.backports.append(backport)
        for site in sites:
            del derived.misfits[site]


def derive_one(entry: Entry, files: Files) -> Derived:
    derived = Derived(entry, files)
    # What a tree lacks shows that it is older, even where a newer hunk would match its text.
    outdated = {site for backport in entry.backports
                if backport.lacks and lacks_all(backport, files) for site in backport.replaces}
    for site, hunks in entry.patch.sites().items():
        if site in outdated:
            derived.misfits[site] = "does not match"
            continue
        try:
            derived.files = fit.apply(hunks, derived.files)
        except fit.Misfit as misfit:
            derived.misfits[site] = str(misfit)
    # Two backports of a site may differ only in the outer lines of their context.
    for exactly in True, False:
        for backport in entry.backports:
            try_backport(backport, derived, exactly)
    return derived


def derive_all(entries: list[Entry], files: Files) -> list[Derived]:
    """Leaves out an optional patch that does not fit, and goes on after any other."""
    series = []
    for entry in entries:
        derived = derive_one(entry, files)
        if not (derived.misfits and entry.optional):
            series.append(derived)
            files = derived.files
    return series


def derive(entries: list[Entry], files: Files, where: str) -> list[Derived]:
    series = derive_all(entries, files)
    if problems := [problem for derived in series for problem in derived.problems()]:
        raise Failure(listing(f"the series does not apply to {where}", problems))
    return series
