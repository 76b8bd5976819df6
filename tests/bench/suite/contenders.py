"""Who runs a workload, and how each is timed and checked."""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from agreement import Digest, digest, read_command_csv, read_lines
from harness import Command, Cost, Harness, lines_of, pinned
from workloads import ACCIDENTS, BLACKOUTS, SUITE, Workload

MODES = ["off", "backward", "forward"]
PEERS = ["duckdb", "duckdb_all", "duckdb_lineage", "timely"]
NAMES = ["loop", *MODES, "ancestors", *PEERS]
ON_ALL_CORES = ["duckdb_all", "duckdb_lineage"]
WITH_LINEAGE = ["backward", "forward", "ancestors", "duckdb_lineage"]


@dataclass
class Contender:
    """A program that prints lines of `cells;inputs`, and is timed as a whole."""

    harness: Harness
    workload: Workload
    name: str
    command: Command

    def time(self) -> Cost:
        return self.harness.measure(
            self.command if self.name in ON_ALL_CORES else pinned(self.command)
        )

    def check(self) -> Digest:
        return digest(read_lines(lines_of(self.command)), self.name in WITH_LINEAGE)


class Counter(Contender):
    """Another floor, which prints only how many results there are."""

    def check(self) -> Digest:
        return Digest(int("".join(lines_of(self.command))))


class DuckDb(Contender):
    """It reports its own times, without those of starting Python."""

    REPORT = "duckdb.json"

    def time(self) -> Cost:
        cost = super().time()
        return replace(cost, **json.loads((self.harness.scratch / self.REPORT).read_text()))


class Printing(Contender):
    """The command is timed printing JSON Lines, and checked on CSV, which is quicker to read."""

    def check(self) -> Digest:
        command = self.harness.headwater(
            self.workload, "--provenance", self.name, "--format", "csv"
        )
        results = read_command_csv(lines_of(command), *(d.table for d in self.workload.tables))
        return digest(results, self.name in WITH_LINEAGE)


class Journalling(Contender):
    """It is checked on the journal that it writes."""

    def check(self) -> Digest:
        self.time()
        reader: Command = [self.harness.program("embedded"), "journal", self.harness.journal]
        return digest(read_lines(lines_of(reader)), has_lineage=True)


def contender_for(harness: Harness, workload: Workload, name: str) -> Contender | None:
    """None if it has no program for the workload."""
    task: Command = [workload.name, *map(harness.file, workload.tables)]
    command: Command
    kind = Contender
    if name == "forward":
        kind, command = Journalling, harness.forward(workload)
    elif name in MODES:
        kind, command = (
            Printing,
            harness.headwater(workload, "--provenance", name, "--format", "jsonl"),
        )
    elif name.startswith("duckdb"):
        report = harness.scratch / DuckDb.REPORT
        kind, command = DuckDb, [sys.executable, SUITE / "duckdb_peer.py", name, report, *task]
    elif name == "timely":
        command = [harness.build_timely(), *task]
    elif workload.data.shape in ("grid", "road"):
        command = [harness.program("loop"), "plain" if name == "loop" else name, *task]
    else:
        return None
    return kind(harness, workload, name, command)


def floor_for(harness: Harness, workload: Workload, program: Path | None) -> Contender:
    """Accidents has a floor of its own. All else is set against that of blackouts."""
    basis = ACCIDENTS if workload == ACCIDENTS else BLACKOUTS
    task: Command = [basis.name, harness.file(basis.data)]
    if program:
        return Counter(harness, basis, "floor", [program, *task])
    return Contender(harness, basis, "floor", [harness.program("loop"), "plain", *task])
