"""Who runs a workload, and how each is timed and checked."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agreement import Digest, digest, read_command_csv, read_lines
from lab import Command, Cost, Failure, Lab
from workloads import ACCIDENTS, BLACKOUTS, SUITE, Workload

MODES = ["off", "backward", "forward"]
PEERS = ["duckdb", "timely"]
NAMES = ["loop", *MODES, *(f"{mode}_memory" for mode in MODES), "ancestors", *PEERS]


@dataclass
class Contender:
    """A program that prints lines of `cells;inputs`, and is timed as a whole."""

    lab: Lab
    workload: Workload
    name: str
    command: Command
    has_lineage: bool = False

    def time(self) -> Cost:
        return self.lab.measure(self.command)

    def check(self) -> Digest:
        return digest(read_lines(self.lines(self.command)), self.has_lineage)

    def lines(self, command: Command) -> Iterator[str]:
        """Reads while the program runs, which keeps the check short on two cores."""
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            yield from process.stdout or ()
        if process.returncode != 0:
            raise Failure(f"{self.name} exited with {process.returncode} on {self.workload.name}")


class Counter(Contender):
    """Another floor, which prints only how many results there are."""

    def check(self) -> Digest:
        return Digest(int("".join(self.lines(self.command))))


class Printing(Contender):
    """The command is timed printing JSON Lines, and checked on CSV, which is quicker to read."""

    def check(self) -> Digest:
        command = self.lab.headwater(self.workload, "--provenance", self.name, "--format", "csv")
        results = read_command_csv(self.lines(command), self.workload.data.table)
        return digest(results, self.has_lineage)


class Journalling(Contender):
    """It is checked on the journal that it writes."""

    def check(self) -> Digest:
        self.time()
        reader: Command = [self.lab.program("embedded"), "journal", self.lab.journal]
        return digest(read_lines(self.lines(reader)), self.has_lineage)


class Embedded(Contender):
    """It times itself, so as to leave out the making of its rows."""

    def time(self) -> Cost:
        return Cost(**self.lab.ask(self.command))

    def check(self) -> Digest:
        mode = self.name.removesuffix("_memory")
        command = self.lab.embedded(self.workload, "print", mode, self.lab.journal)
        return digest(read_lines(self.lines(command)), self.has_lineage)


class EmbeddedJournalling(Journalling, Embedded):
    pass


def enter(lab: Lab, workload: Workload, name: str) -> Contender | None:
    """None if it has no program for the workload."""
    mode = name.removesuffix("_memory")
    traces = mode not in ("off", "loop", "timely")
    task: Command = [workload.name, lab.csv(workload.data)]
    command: Command
    kind = Contender
    if mode != name:
        kind = EmbeddedJournalling if mode == "forward" else Embedded
        command = lab.embedded(workload, "time", mode, lab.journal)
    elif name == "forward":
        kind, command = Journalling, lab.forward(workload)
    elif name in MODES:
        kind, command = Printing, lab.headwater(workload, "--provenance", name, "--format", "jsonl")
    elif name == "duckdb":
        command = [sys.executable, SUITE / "duckdb_peer.py", *task]
    elif name == "timely" and workload.name in ("blackouts", "accidents", "daily"):
        command = [lab.build_timely(), *task]
    elif name != "timely" and workload.data.shape in ("grid", "road"):
        command = [lab.program("loop"), "ancestors" if traces else "plain", *task]
    else:
        return None
    return kind(lab, workload, name, command, traces)


def floor_for(lab: Lab, workload: Workload, program: Path | None) -> Contender:
    """Accidents has a floor of its own. All else is set against that of blackouts."""
    basis = ACCIDENTS if workload == ACCIDENTS else BLACKOUTS
    task: Command = [basis.name, lab.csv(basis.data)]
    if program:
        return Counter(lab, basis, "floor", [program, *task])
    return Contender(lab, basis, "floor", [lab.program("loop"), "plain", *task])
