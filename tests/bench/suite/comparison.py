"""Runs the contenders of one workload in turn, and takes medians of the rounds' ratios."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from agreement import require_agreement
from contenders import Contender, contender_for, floor_for
from harness import Cost, Harness, medians, ratios
from workloads import Workload


@dataclass(frozen=True)
class Measurement:
    cost: Cost
    over_floor: Cost  # times are compared row for row
    cpu_over: dict[str, float]  # each contender's, by name


@dataclass(frozen=True)
class Comparison:
    rows: int
    results: int
    measurements: dict[str, Measurement]


def check(workload: Workload, entries: list[Contender], at_once: int = 2) -> int:
    """Gives the number of results, on which all must agree. It also warms the caches."""
    with ThreadPoolExecutor(at_once) as pool:
        digests = dict(pool.map(lambda entry: (entry.name, entry.check()), entries))
    require_agreement(workload.name, digests)
    return next((summary.count for summary in digests.values()), 0)


def time_rounds(harness: Harness, entries: list[Contender]) -> dict[str, list[Cost]]:
    rounds = [{entry.name: entry.time() for entry in entries} for _ in range(harness.rounds)]
    return {entry.name: [each[entry.name] for each in rounds] for entry in entries}


def compare(
    harness: Harness, workload: Workload, names: list[str], other_floor: Path | None
) -> Comparison:
    floor = floor_for(harness, workload, other_floor)
    is_own_floor = floor.workload == workload
    names = [name for name in names if name != "loop" or other_floor or not is_own_floor]
    entries = [entry for name in names if (entry := contender_for(harness, workload, name))]

    results = check(workload, [floor] * is_own_floor + entries)
    costs = time_rounds(harness, [floor, *entries])

    rows = harness.rows(workload.data)
    work = rows / harness.rows(floor.workload.data)
    measurements = {
        name: Measurement(
            medians(own),
            ratios(own, costs["floor"], work),
            {other.name: ratios(own, costs[other.name]).cpu for other in entries},
        )
        for name, own in costs.items()
        if name != "floor" or is_own_floor
    }
    return Comparison(rows, results, measurements)
