"""The cases that could grow faster than the job: a hot key, one huge result, a memory limit."""

import sys
from dataclasses import replace

from harness import Command, Failure, Harness, lines_of, medians, pinned, ratios
from report import MEBIBYTE, MEGABYTE, Table, Target, at_most
from workloads import BLACKOUTS, GRID, Data, Workload

OVER_THE_LIMIT = 1.5  # the most that the whole process may take, over `--memory-limit`
SECONDS_TO_REFUSE = 10


def hot_keys(harness: Harness) -> Table:
    table = Table(
        "Joins on one key, with ten times the rows",
        ["Query", "Rows", "CPU s", "Ten times the rows: CPU s", "Ratio"],
    )
    for name, data in (
        ("hot_join", Data("shuffled", 30_000, 1)),
        ("silence", Data("ticks", 3000, 1)),
    ):
        pair = [Workload(name, data), Workload(name, replace(data, length=10))]
        commands = [pinned(harness.headwater(each, "--format", "jsonl")) for each in pair]
        small, large = harness.measure_rounds(*commands)
        ratio = ratios(large, small).cpu
        table.rows.append([name, harness.rows(data), medians(small).cpu, medians(large).cpu, ratio])
        table.targets.append(at_most(f"{name}, CPU for ten times the rows", ratio, 15))
    return table


def large_result(harness: Harness) -> Table:
    table = Table(
        "One result with a step for each of its inputs",
        ["Task", "Inputs and steps", "CPU s", "Peak MiB"],
    )

    def add(task: str, workload: Workload, command: Command) -> float:
        cost = medians(*harness.measure_rounds(pinned(command)))
        table.rows.append([task, 2 * harness.rows(workload.data), cost.cpu, cost.peak / MEBIBYTE])
        return cost.peak / MEBIBYTE

    # As text, so that `measure` does not take it for a journal to be written afresh.
    why: Command = [harness.command, "why", str(harness.journal), "result:1"]

    def require_whole(workload: Workload) -> None:
        cited = sum(line.count("readings:") for line in lines_of([*why, "--format", "csv"]))
        if cited != harness.rows(workload.data):
            raise Failure(f"the large result has {cited} inputs, not {harness.rows(workload.data)}")

    bounded = Workload("one_large_result", Data("grid", 60_000, 1))
    task = "Journal it under `--memory-limit 256MiB`"
    peak = add(task, bounded, harness.forward(bounded, "--memory-limit", "256MiB"))
    require_whole(bounded)
    table.targets.append(at_most("A large result under a limit of 256 MiB", peak, 384, " MiB"))

    huge = replace(bounded, data=Data("grid", 210_000, 1))
    add("Print it", huge, harness.headwater(huge, "--format", "jsonl"))
    add("Journal it", huge, harness.forward(huge))
    require_whole(huge)
    add("Ask the journal why", huge, [*why, "--format", "jsonl"])
    return table


def doubling_views(harness: Harness, count: int) -> Command:
    """One row, through views that each have twice the rows of the last."""
    query, row = harness.scratch / "doubling.sql", harness.scratch / "doubling.csv"
    views = "".join(
        f"CREATE VIEW v{n + 1} AS SELECT ts FROM v{n} UNION ALL SELECT ts FROM v{n};\n"
        for n in range(count)
    )
    query.write_text(f"CREATE TABLE v0 (ts TIMESTAMP) WITH (event_time = 'ts');\n{views}")
    row.write_text("ts\n1704067200\n")
    return [harness.command, "run", query, "--input", f"v0={row}"]


def limits(harness: Harness) -> Table:
    limit = round(64 * MEBIBYTE * min(harness.scale, 1))
    table = Table(
        f"At a memory limit of {limit / MEBIBYTE:.3g} MiB, in backward mode",
        ["Cause", "Peak MB", "Peak ÷ limit"],
    )
    silent = ["--print", "none"]
    causes: dict[str, Command] = {
        "An endless session": harness.headwater(Workload("endless_session", GRID), *silent),
        "A stalled partition": harness.headwater(BLACKOUTS, "--input", "readings=-", *silent),
        "`lag` over ever new keys": harness.headwater(Workload("new_keys", GRID), *silent),
        "Forty views that each double the last": doubling_views(harness, 40),
    }
    for cause, command in causes.items():
        claim = f"{cause}, peak over the limit"
        timeout = ["timeout", "--signal=KILL", str(SECONDS_TO_REFUSE)]
        limited: Command = [*timeout, *command, "--memory-limit", str(limit)]
        try:
            peak = medians(*harness.measure_rounds(limited, refusal="memory_limit")).peak
        except Failure as failure:
            print(f"bench: {failure}", file=sys.stderr)
            table.rows.append([cause, None, None])
            table.targets.append(Target(claim, "no refusal", met=False))
            continue
        table.rows.append([cause, peak / MEGABYTE, peak / limit])
        table.targets.append(at_most(claim, peak / limit, OVER_THE_LIMIT))
    return table
