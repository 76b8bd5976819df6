"""Finds the programs, makes the data, and measures runs of a program."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import IO

from workloads import SUITE, Data, Workload

Command = Sequence[str | Path]


class Failure(Exception):
    """The run cannot be trusted, so it gives no figures."""


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, user and system, of all threads
    wall: float  # seconds
    peak: float  # resident bytes
    journal: float = 0  # bytes of all the files in the journal's folder


def medians(costs: list[Cost]) -> Cost:
    return Cost(
        median(cost.cpu for cost in costs),
        median(cost.wall for cost in costs),
        median(cost.peak for cost in costs),
        median(cost.journal for cost in costs),
    )


def ratios(costs: list[Cost], bases: list[Cost], work: float = 1) -> Cost:
    """Each round is set against its own base, so that a drift in the machine's speed cancels."""
    pairs = list(zip(costs, bases, strict=True))
    return Cost(
        median(cost.cpu / base.cpu for cost, base in pairs) / work,
        median(cost.wall / base.wall for cost, base in pairs) / work,
        median(cost.peak / max(base.peak, 1) for cost, base in pairs),
    )


def peak_bytes(pid: int) -> float:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])


def pinned(command: Command) -> Command:
    """Keeps all of the command's threads on one core."""
    return ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), *command]


def lines_of(command: Command) -> Iterator[str]:
    """Reads while the program runs, which keeps a check short on two cores."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield from process.stdout or ()
    if process.returncode != 0:
        raise Failure(f"{shlex.join(map(str, command))}\nexited with {process.returncode}")


@dataclass
class Harness:
    build: Path
    scratch: Path
    scale: float
    seed: int
    rounds: int

    @property
    def journal(self) -> Path:
        return self.scratch / "journal"

    @property
    def command(self) -> Path:
        return self.build / "bindings" / "cli" / "headwater"

    def program(self, name: str) -> Path:
        return self.build / "tests" / "bench" / "suite" / name

    def rows(self, data: Data) -> int:
        return data.scaled(self.scale).rows

    def recipe(self, data: Data) -> list[str]:
        return [data.shape, str(data.scaled(self.scale).keys), str(data.length), str(self.seed)]

    def file(self, data: Data) -> Path:
        path = self.scratch / f"{'-'.join(self.recipe(data))}{data.suffix}"
        if not path.exists():
            in_sql: Command = [sys.executable, SUITE / "simulate.py"]
            generator = in_sql if data.is_made_in_sql else [self.program("generate")]
            with path.open("wb") as file:
                self.measure([*generator, *self.recipe(data)], output=file)
                # Or the kernel would write it out while a contender is being timed.
                os.fsync(file)
        return path

    def headwater(self, workload: Workload, *flags: str | Path) -> Command:
        sources = [f"--input={data.table}={self.file(data)}" for data in workload.tables]
        return [self.command, "run", workload.query, *sources, *workload.flags, *flags]

    def forward(self, workload: Workload, *flags: str | Path) -> Command:
        return self.headwater(workload, "--journal", self.journal, "--print", "none", *flags)

    def embedded(self, workload: Workload, *words: str | Path) -> Command:
        sql = workload.query.read_text()
        return [self.program("embedded"), *words, sql, *self.recipe(workload.data)]

    def build_timely(self) -> Path:
        target = self.build / "bench" / "timely"
        cargo = ["cargo", "build", "--release", "--locked", "--quiet"]
        subprocess.run([*cargo, "--target-dir", target], cwd=SUITE / "timely", check=True)
        return target / "release" / "bench_timely"

    def measure(
        self, command: Command, output: IO[bytes] | None = None, refusal: str | None = None
    ) -> Cost:
        """Runs with a silent pipe as input. Given `refusal`, it must fail and say that word."""
        if self.journal in command and self.journal.exists():
            shutil.rmtree(self.journal)
        report = self.scratch / "cost.json"
        silent, held_open = os.pipe()
        try:
            done = subprocess.run(
                [self.program("measure"), report, *command],
                stdin=silent,
                stdout=output or subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
        finally:
            os.close(silent)
            os.close(held_open)
        if (
            done.returncode not in ((1, 2) if refusal else (0,))
            or (refusal or "") not in done.stderr
        ):
            wanted = f", where a refusal for {refusal} was due" if refusal else ""
            words = shlex.join(map(str, command))
            raise Failure(f"{words}\nexited with {done.returncode}{wanted}:\n{done.stderr}")
        files = self.journal.glob("*") if self.journal in command else ()
        journal = sum(file.stat().st_size for file in files)
        return Cost(**json.loads(report.read_text()), journal=journal)

    def measure_rounds(self, *commands: Command, refusal: str | None = None) -> list[list[Cost]]:
        """Runs each command once in every round, and returns each one's costs."""
        rounds = [
            [self.measure(command, refusal=refusal) for command in commands]
            for _ in range(self.rounds)
        ]
        return [list(costs) for costs in zip(*rounds, strict=True)]

    def probe(self, command: Command) -> dict[str, float]:
        """The medians of the figures that a program takes by itself and prints as JSON."""
        answers = []
        for _ in range(self.rounds):
            with (self.scratch / "answer.json").open("w+b") as file:
                self.measure(command, output=file)
                file.seek(0)
                answers.append(json.load(file))
        return {name: median(answer[name] for answer in answers) for name in answers[0]}
