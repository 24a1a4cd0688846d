# SPDX-License-Identifier: GPL-2.0
"""The tables of bench/compare."""

from collections.abc import Callable

from .common import print_table, verdict
from .figures import Figure
from .machine import Cell, Machine
from .tracers import OFF, Setup
from .work import CROWD, CROWDED, GETPPID, IDLE, TBENCH, Work

Figures = dict[Cell, Figure]

# A title, what is run, the field of its figure, the digits shown, and the most that ltt may take.
Target = tuple[str, Work, str, str, str, int, int]
PATCHED_TARGETS: list[Target] = [
    ("added to getppid, into memory", GETPPID, "pair", "memory", "added", 0, 105),
    ("the same to a file", GETPPID, "pair", "file", "added", 0, 135),
    ("bytes for a getppid", GETPPID, "pair", "file", "size", 1, 20),
    *((f"tbench's loss in %, {events}, to {sink}", TBENCH, events, sink, "loss", 1, most)
      for events, most in (("pair", 4), ("default", 5)) for sink in ("memory", "file"))]
STOCK_TARGETS: list[Target] = [
    *((f"added to getppid, {events}, to {sink}", GETPPID, events, sink, "added", 0, most)
      for events, sink, most in (("pair", "memory", 160), ("pair", "file", 190),
                                 ("default", "memory", 200))),
    ("tbench's loss in %, default, to file", TBENCH, "default", "file", "loss", 1, 8)]


def by_tracer(title: str, figures: Figures, show: Callable[[Figure], str],
              untraced: bool = False, sink: str = "") -> None:
    """A row for each workload, set of events and sink, and a column for each tracer."""
    rows: dict[tuple[Work, str, str], dict[str, str]] = {}
    for cell, figure in figures.items():
        if cell.setup != OFF and cell.work != IDLE and sink in ("", cell.setup.sink):
            row = rows.setdefault((cell.work, cell.setup.events, cell.setup.sink), {})
            if untraced:
                row["untraced"] = f"{figures[Cell(OFF, cell.work)].cost:,.0f}"
            row[cell.setup.tracer] = show(figure)
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    print_table(title, ["work", "events", "to", *columns],
                ([work.name, events, to, *(row.get(name, "") for name in columns)]
                 for (work, events, to), row in rows.items()), labels=3)


def ratio(figure: Figure) -> str:
    digits = 2 if figure.ratio < 10 else 1
    if len(figure.ratios) == 1:
        return f"{figure.ratio:.{digits}f}"
    return f"{figure.ratio:.{digits}f} ({min(figure.ratios):.1f}-{max(figure.ratios):.1f})"


def costs(machine: Machine, figures: Figures) -> None:
    unit = "nanoseconds" if machine.wall else "instructions"
    by_tracer(f"{machine}: {unit} in a round, untraced, and times that under each tracer",
              figures, ratio, untraced=True)
    by_tracer(f"{unit.capitalize()} added to a round", figures, lambda one: f"{one.added:,.0f}")
    by_tracer("Events / bytes recorded in a round", figures,
              lambda one: f"{one.recorded:.1f} / {one.size:,.1f}", sink="file")
    if any(one.lost for one in figures.values()):
        by_tracer("Events lost", figures, lambda one: f"{one.lost:,}")
    elif any(cell.work != IDLE for cell in figures):
        print("\nNo tracer lost an event.")


def sessions(machine: Machine, figures: Figures) -> None:
    # On the instruction clock, a wait for the host has no definite length.
    unit, kind = ("Milliseconds", "") if machine.wall else ("Millions of instructions", "_busy")
    steps = {"start": ["start"], "stop": ["drain", "end"]}
    print_table(f"{unit} for a session with {CROWD:,} idle threads and no work",
                ["tracer", "events", "to", *steps],
                ([cell.setup.tracer, cell.setup.events, cell.setup.sink,
                  *(f"{sum(figure.times[part + kind] for part in parts) / 1e6:,.0f}"
                    for parts in steps.values())]
                 for cell, figure in figures.items() if cell.work == IDLE and cell.setup != OFF),
                labels=3)


def unpatched(figures: Figures, reference: Figures) -> None:
    print_table("Tracing off", ["work", "unpatched", "patched", "added", "ratio"],
                ([cell.work.name, f"{before.cost:,.0f}", f"{figures[cell].cost:,.0f}",
                  f"{round(figures[cell].cost - before.cost):,}",
                  f"{figures[cell].cost / before.cost:.3f}"] for cell, before in reference.items()))


def targets(machine: Machine, figures: Figures) -> None:
    """These are stated for instructions on x86-64."""
    def cell(work: Work, events: str, sink: str, tracer: str = "ltt") -> Cell:
        return Cell(Setup(tracer, events, sink), work)

    tracers = list(dict.fromkeys(one.setup.tracer for one in figures if one.setup != OFF))
    rows = []
    for title, work, events, sink, field, digits, target in (
            STOCK_TARGETS if machine.stock else PATCHED_TARGETS):
        values = {name: getattr(figures[key], field) for name in tracers
                  if (key := cell(work, events, sink, name)) in figures}
        if "ltt" in values:
            rows.append([title, verdict(values["ltt"], target, digits),
                         *(f"{values[name]:,.{digits}f}" if name in values else ""
                           for name in tracers)])

    pairs = {name: [figures.get(cell(work, "default", "memory", name))
                    for work in (CROWDED, TBENCH)] for name in tracers}
    growth = {name: crowded.cost / alone.cost
              for name, (crowded, alone) in pairs.items() if crowded and alone}
    if "ltt" in growth:
        rows.append([f"tbench with {CROWD:,} idle threads / without", verdict(growth["ltt"], 1, 2),
                     *(f"{growth[name]:.2f}" if name in growth else "" for name in tracers)])
    print_table("Targets", ["", "at most", *tracers], rows, labels=2)
