"""Runs the contenders of one workload in turn, and takes medians of the rounds' ratios."""

import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from agreement import require_agreement
from contenders import MODES, enter, floor_for
from lab import Cost, Lab
from workloads import Workload

# A contender with no target leaves the race once it has had this long for each round asked for.
SECONDS_A_ROUND = 0.15
TARGETED = {"blackouts": MODES, "accidents": MODES, "daily": ["forward"]}


@dataclass(frozen=True)
class Standing:
    rounds: int
    cost: Cost
    over_floor: Cost  # times are compared row for row
    cpu_over_off: float | None


@dataclass(frozen=True)
class Race:
    rows: int
    results: int
    standings: dict[str, Standing]


def medians(costs: list[Cost]) -> Cost:
    return Cost(
        median(cost.cpu for cost in costs),
        median(cost.wall for cost in costs),
        median(cost.peak for cost in costs),
    )


def ratios(costs: list[Cost], bases: list[Cost], work: float = 1) -> Cost:
    """Each round is set against its own base, so that a drift in the machine's speed cancels."""
    pairs = list(zip(costs, bases, strict=False))
    return Cost(
        median(cost.cpu / base.cpu for cost, base in pairs) / work,
        median(cost.wall / base.wall for cost, base in pairs) / work,
        median(cost.peak / max(base.peak, 1) for cost, base in pairs),
    )


def race(lab: Lab, workload: Workload, names: list[str], rounds: int, floor: Path | None) -> Race:
    yardstick = floor_for(lab, workload, floor)
    is_own_floor = yardstick.workload == workload
    names = [name for name in names if name != "loop" or floor or not is_own_floor]
    field = [entry for name in names if (entry := enter(lab, workload, name))]

    # The check also warms the caches.
    digests = {entry.name: entry.check() for entry in [yardstick] * is_own_floor + field}
    require_agreement(workload.name, digests)

    costs: dict[str, list[Cost]] = defaultdict(list)
    spent: dict[str, float] = defaultdict(float)
    for _ in range(rounds):
        for entry in [yardstick, *field] if field else []:
            start = time.monotonic()
            costs[entry.name].append(entry.time())
            spent[entry.name] += time.monotonic() - start
        field = [
            entry
            for entry in field
            if entry.name in TARGETED.get(workload.name, [])
            or spent[entry.name] < SECONDS_A_ROUND * rounds
        ]

    rows = lab.rows(workload.data)
    work = rows / lab.rows(yardstick.workload.data)
    standings = {}
    for name, own in costs.items():
        mode, _, source = name.partition("_")
        off = costs.get("off_memory" if source else "off") if mode in MODES[1:] else None
        if name != "floor" or is_own_floor:
            over_floor = ratios(own, costs["floor"], work)
            over_off = ratios(own, off).cpu if off else None
            standings[name] = Standing(len(own), medians(own), over_floor, over_off)
    return Race(rows, next((summary.count for summary in digests.values()), 0), standings)
