"""Finds the programs, makes the data, and measures one run of a program."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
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


@dataclass
class Lab:
    build: Path
    scratch: Path
    scale: float
    seed: int

    @property
    def journal(self) -> Path:
        return self.scratch / "journal"

    def program(self, name: str) -> Path:
        return self.build / "tests" / "bench" / "suite" / name

    def rows(self, data: Data) -> int:
        return data.scaled(self.scale).rows

    def recipe(self, data: Data) -> list[str]:
        return [data.shape, str(data.scaled(self.scale).keys), str(data.length), str(self.seed)]

    def csv(self, data: Data) -> Path:
        path = self.scratch / f"{'-'.join(self.recipe(data))}.csv"
        if not path.exists():
            with path.open("wb") as file:
                self.measure([self.program("generate"), *self.recipe(data)], output=file)
                # Or the kernel would write it out while a contender is being timed.
                os.fsync(file)
        return path

    def headwater(self, workload: Workload, *flags: str | Path) -> Command:
        source = f"{workload.data.table}={self.csv(workload.data)}"
        command = self.build / "bindings" / "cli" / "headwater"
        return [command, "run", workload.query, "--input", source, *flags]

    def forward(self, workload: Workload) -> Command:
        return self.headwater(workload, "--journal", self.journal, "--print", "none")

    def embedded(self, workload: Workload, *words: str | Path) -> Command:
        sql = workload.query.read_text()
        return [self.program("embedded"), *words, sql, *self.recipe(workload.data)]

    def build_timely(self) -> Path:
        target = self.build / "bench" / "timely"
        cargo = ["cargo", "build", "--release", "--locked", "--quiet", "-j1"]
        subprocess.run([*cargo, "--target-dir", target], cwd=SUITE / "timely", check=True)
        return target / "release" / "bench_timely"

    def measure(
        self, command: Command, output: IO[bytes] | None = None, refusal: str | None = None
    ) -> Cost:
        """Runs with no journal yet and a silent pipe as input. Given `refusal`, it must fail."""
        if self.journal.exists():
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
        if done.returncode != (1 if refusal else 0) or (refusal or "") not in done.stderr:
            wanted = f", where a refusal for {refusal} was due" if refusal else ""
            words = shlex.join(map(str, command))
            raise Failure(f"{words}\nexited with {done.returncode}{wanted}:\n{done.stderr}")
        return Cost(**json.loads(report.read_text()))

    def ask(self, command: Command) -> dict[str, float]:
        """The figures that a program takes by itself and prints as JSON."""
        with (self.scratch / "answer.json").open("w+b") as file:
            self.measure(command, output=file)
            file.seek(0)
            return dict(json.load(file))
