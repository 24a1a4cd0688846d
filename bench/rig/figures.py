# SPDX-License-Identifier: GPL-2.0
"""From cells to figures: the runs that each needs, the check of its trace, and its cost."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from .common import Failure
from .machine import Cell, Machine, Sample
from .tracers import EVENT_SETS, LOADED, OFF, TRACERS, Setup
from .work import Work, no_work


@dataclass(frozen=True)
class Figure:
    """For one round of the workload, in instructions or nanoseconds; the median of the passes."""

    cost: float
    added: float
    ratios: list[float]         # of the cost to the untraced one of the same pass
    recorded: float             # events
    size: float                 # bytes
    lost: int                   # in all
    times: dict[str, float]     # of the whole of each step

    @property
    def ratio(self) -> float:
        return median(self.ratios)

    @property
    def loss(self) -> float:
        """Of throughput, in percent."""
        return 100 * (1 - 1 / self.ratio)


def empty(cell: Cell) -> Cell | None:
    """A session with no work. What a drain costs beyond this one's is the work's."""
    return Cell(cell.setup, no_work(cell.work.idle_threads)) if cell.drained else None


def least_events(setup: Setup, work: Work) -> int:
    """In a round."""
    if setup.events not in EVENT_SETS:
        return 1
    has_others = setup.events == "default" or (setup.events == "native" and setup.tracer == "ltt")
    return 2 * work.calls + work.others * (has_others and not TRACERS[setup.tracer].calls_only)


def check(cell: Cell, sample: Sample, background: int) -> None:
    """A tracer that does not record the work would look fast."""
    setup, count = cell.setup, sample.count
    if setup.tracer in (OFF.tracer, LOADED.tracer):
        return
    made = least_events(setup, cell.work) * sample.rounds
    seen = count.events + count.lost + count.overwritten - background
    if setup.turned_away:
        if seen > 0.05 * made:
            raise Failure(f"{cell}: the trace has {seen} events, but the filter should stop them")
        return
    if setup.hertz:
        made = setup.hertz * sample.times["work"] // 10**9
    # The background varies a little, and so do the samples.
    if seen < (0.95 if setup.hertz else 0.99) * made:
        raise Failure(f"{cell}: the trace accounts for {seen} events,"
                      f" but the work made at least {made}")


def figure(runs: list[Sample], untraced: list[Sample], empties: list[Sample], jobs: int) -> Figure:
    drains = [run.times["drain_busy"] - median(each.times["drain_busy"] for each in empties)
              if empties else 0 for run in runs]
    costs = [(run.times["work"] * jobs + drain) / run.rounds for run, drain in zip(runs, drains)]
    bases = [run.times["work"] * jobs / run.rounds for run in untraced]
    events, size = (empties[0].count.events, empties[0].size) if empties else (0, 0)
    return Figure(cost=median(costs),
                  added=median(cost - base for cost, base in zip(costs, bases)),
                  ratios=[cost / base for cost, base in zip(costs, bases)],
                  recorded=median((run.count.events - events) / run.rounds for run in runs),
                  size=median((run.size - size) / run.rounds for run in runs),
                  lost=sum(run.count.lost for run in runs),
                  times={key: median(run.times[key] for run in runs) for key in runs[0].times})


def measure(machine: Machine, wanted: list[Cell], passes: int = 1) -> dict[Cell, Figure]:
    """The figures of these cells, and of their workloads untraced."""
    cells = list(dict.fromkeys(each for cell in wanted for each in (Cell(OFF, cell.work), cell)))
    empties = list(dict.fromkeys(filter(None, map(empty, cells))))
    # The first use of a tracer reads its programs from disk.
    warm_up = list({cell.setup.tracer: Cell(cell.setup, no_work(0))
                    for cell in cells if cell.setup.sink == "file"}.values())
    plan = (empties + cells) * passes

    samples: dict[Cell | None, list[Sample]] = defaultdict(list)
    for cell, sample in zip(plan, machine.run(warm_up + plan)[len(warm_up):]):
        samples[cell].append(sample)
    figures = {}
    for cell in cells:
        sessions = samples[empty(cell)]
        for sample in samples[cell]:
            check(cell, sample, min((each.count.events for each in sessions), default=0))
        figures[cell] = figure(samples[cell], samples[Cell(OFF, cell.work)], sessions, machine.cpus)
    return figures
