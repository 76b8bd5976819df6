"""What a recording costs, and what the questions that replay it do."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path

from harness import Command, Harness, lines_of, medians, pinned, ratios
from report import MEGABYTE, Table, at_most
from workloads import BLACKOUTS, Data, Workload

RECORD = ("--record", "100 days")
FOUR_DAYS = replace(BLACKOUTS, data=Data("grid", BLACKOUTS.data.keys, 4))


def recorded(harness: Harness, workload: Workload) -> Path:
    harness.measure(harness.forward(workload, *RECORD))
    journal = harness.scratch / f"recorded-{workload.data.length}"
    shutil.rmtree(journal, ignore_errors=True)
    return harness.journal.rename(journal)


def why_not(harness: Harness, workload: Workload, journal: Path) -> Command:
    """Asks about the middle day, for which every reading is a candidate."""
    with harness.file(workload.data).open() as rows:
        first = int(next(csv.DictReader(rows))["ts"])
    day = first - first % 86_400 + workload.data.length // 2 * 86_400
    question: Command = [
        harness.command,
        "why-not",
        journal,
        "result",
        f"day = to_timestamp({day})",
    ]
    # It fails unless the recording covers the day.
    list(lines_of(question))
    return pinned(question)


def recording(harness: Harness) -> Table:
    long, short = recorded(harness, BLACKOUTS), recorded(harness, FOUR_DAYS)
    tasks = {
        "Forward mode": pinned(harness.forward(BLACKOUTS)),
        "Forward mode, recording": pinned(harness.forward(BLACKOUTS, *RECORD)),
        "Replaying all 40 days": pinned([harness.command, "why-not", long, "unused", "meter = -1"]),
        "Why not on one day of 4": why_not(harness, FOUR_DAYS, short),
        "Why not on one day of 40": why_not(harness, BLACKOUTS, long),
    }
    costs = harness.measure_rounds(*tasks.values())
    plain, recording_run, replay, of_short, of_long = costs
    rows = harness.rows(BLACKOUTS.data)
    size = sum(part.stat().st_size for part in long.glob("*.recording")) / rows
    return Table(
        f"Recording blackouts, on {rows:,} rows",
        ["Task", "CPU s", "Peak MB"],
        [
            [task, medians(own).cpu, medians(own).peak / MEGABYTE]
            for task, own in zip(tasks, costs, strict=True)
        ],
        [
            at_most("Recording ÷ forward mode", ratios(recording_run, plain).cpu, 1.35),
            at_most("The recording, for each row", size, 4, " bytes"),
            at_most("Replaying ÷ forward mode", ratios(replay, plain).cpu, 1),
            at_most("One day of 40 ÷ one day of 4", ratios(of_long, of_short).cpu, 2),
            at_most("One day of 40, peak memory", medians(of_long).peak / MEGABYTE, 100, " MB"),
        ],
    )
