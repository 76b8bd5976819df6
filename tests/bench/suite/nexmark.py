"""Three questions of the Nexmark benchmark, from the same SQL and file in Flink and Headwater."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from agreement import Digest, digest, read_lines
from comparison import check, time_rounds
from contenders import MODES, Contender, contender_for
from flink import java_with_jobs
from harness import Harness, lines_of, medians, pinned
from report import Table, at_most
from workloads import Data, Workload

AUCTIONS = Data("auctions", 10_000, 1000)
QUESTIONS = {"q5": "busiest_lots", "q7": "highest_bids", "q8": "new_sellers"}
FLAGS = ("--dialect=flink", "--header=none")


@dataclass
class Flink(Contender):
    """It takes minutes, so the run that is checked is also the one that is timed."""

    cpu: float = 0

    def check(self) -> Digest:
        with tempfile.TemporaryDirectory(dir=self.harness.scratch) as name:
            folder = Path(name)
            (folder / "events.csv").symlink_to(self.harness.file(self.workload.data))
            *_, seconds = lines_of(pinned(["env", "--chdir", folder, *self.command, "results"]))
            self.cpu = float(seconds)
            with (folder / "results").open() as results:
                return digest(read_lines(results), has_lineage=False)


def nexmark(harness: Harness) -> Table:
    table = Table(
        f"Nexmark's questions on {harness.rows(AUCTIONS):,} events, in CPU ns an event",
        ["Query", "Workload", "Results", "Flink", "Off", "Backward", "Forward"],
    )
    for question, name in QUESTIONS.items():
        workload = Workload(name, AUCTIONS, flags=FLAGS)
        job = [*java_with_jobs(harness), "headwater.bench.SqlScript", str(workload.query)]
        flink = Flink(harness, workload, "flink", job)
        entries = [entry for mode in MODES if (entry := contender_for(harness, workload, mode))]
        results = check(workload, [flink, *entries], at_once=1)
        cpu = {mode: medians(own).cpu for mode, own in time_rounds(harness, entries).items()}
        each = [1e9 * seconds / harness.rows(AUCTIONS) for seconds in (flink.cpu, *cpu.values())]
        table.rows.append([question, name, results, *each])
        table.targets += [
            at_most(f"{question}, {mode} ÷ Flink", cpu[mode] / flink.cpu, 0.1)
            for mode in ("backward", "forward")
        ]
    return table
