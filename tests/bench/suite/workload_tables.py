"""The tables of the six workloads, and the targets that they are held to."""

from collections.abc import Iterator

from comparison import Comparison
from report import MEGABYTE, Cell, Table, Target, at_most, verdict
from workloads import ANOMALIES, BLACKOUTS_JSON, WORKLOADS, Workload

LABELS = {
    "floor": "Floor (fixed loop)",
    "loop": "The suite's fixed loop",
    "off": "Headwater off",
    "backward": "Headwater backward",
    "forward": "Headwater forward",
    "ancestors": "Ancestor ids in each row",
    "duckdb": "DuckDB, one thread",
    "duckdb_all": "DuckDB, all cores",
    "duckdb_lineage": "DuckDB with lineage",
    "timely": "Timely, one worker",
}
# A contender that provenance must keep up with, and the most CPU that "on" may take over it.
BASELINES = {ANOMALIES: ("ancestors", 1.0), BLACKOUTS_JSON: ("duckdb", 2 / 3)}


def on_over(base: str, workload: Workload, comparison: Comparison) -> float | None:
    """None unless the base and all the modes that count as "on" were run."""
    modes = WORKLOADS[workload].on_modes
    if not {base, *modes} <= comparison.measurements.keys():
        return None
    return max(comparison.measurements[mode].cpu_over[base] for mode in modes)


def workload_targets(workload: Workload, comparison: Comparison) -> Iterator[Target]:
    name, budget, measurements = workload.name, WORKLOADS[workload], comparison.measurements
    if off := measurements.get("off"):
        yield at_most(f"{name}, off ÷ floor", off.over_floor.cpu, budget.off_over_floor)
    if overhead := on_over("off", workload, comparison):
        yield at_most(f"{name}, on ÷ off", overhead, budget.on_over_off)
    if workload in BASELINES:
        baseline, limit = BASELINES[workload]
        if ratio := on_over(baseline, workload, comparison):
            yield at_most(f"{name}, on ÷ `{baseline}`", ratio, limit)
    if budget.journal_bytes_a_row and "forward" in measurements:
        size = measurements["forward"].cost.journal / comparison.rows
        yield at_most(f"{name}, journal for each input", size, budget.journal_bytes_a_row, " bytes")
    for mode in budget.on_modes:
        if budget.peak_megabytes and mode in measurements:
            peak = measurements[mode].cost.peak / MEGABYTE
            yield at_most(f"{name}, {mode}, peak memory", peak, budget.peak_megabytes, " MB")


def workload_table(workload: Workload, comparison: Comparison) -> Table:
    return Table(
        f"{workload.name}: {comparison.rows:,} rows, {comparison.results:,} results",
        ["Contender", "CPU ns/row", "CPU ÷ floor", "Wall ÷ floor", "CPU ÷ off"]
        + ["Peak MB", "Journal bytes/row"],
        [
            [
                LABELS[name],
                measurement.cost.cpu / comparison.rows * 1e9,
                measurement.over_floor.cpu,
                measurement.over_floor.wall,
                measurement.cpu_over.get("off"),
                measurement.cost.peak / MEGABYTE,
                measurement.cost.journal / comparison.rows or None,
            ]
            for name, measurement in comparison.measurements.items()
        ],
        list(workload_targets(workload, comparison)),
    )


def overheads(comparisons: dict[Workload, Comparison]) -> Table:
    table = Table(
        "The cost of provenance",
        ["Workload", "Off ÷ floor", "At most", "Verdict", "On ÷ off", "At most", "Verdict"],
    )
    for workload, comparison in comparisons.items():
        if on := on_over("off", workload, comparison):
            budget, off = WORKLOADS[workload], comparison.measurements["off"].over_floor.cpu
            row: list[Cell] = [workload.name]
            for measured, limit in ((off, budget.off_over_floor), (on, budget.on_over_off)):
                row += [measured, limit, verdict(measured <= limit)]
            table.rows.append(row)
    return table
