"""headwater-cluster on input in two partitions: speed, bytes exchanged, and memory over time."""

import re
import subprocess
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from agreement import Digest, digest, read_command_csv, require_agreement
from lab import Command, Lab
from race import ratios
from report import MEGABYTE, Table, Target, at_most, spell
from workloads import ACCIDENTS, BLACKOUTS, WORKLOADS, Data, Workload


def halves(lab: Lab, data: Data) -> list[Path]:
    """The rows go to each in turn."""
    whole = lab.csv(data)
    paths = [whole.with_suffix(f".{half}.csv") for half in range(2)]
    if not paths[0].exists():
        with whole.open("rb") as rows, paths[0].open("wb") as a, paths[1].open("wb") as b:
            header = next(rows)
            for file in (a, b):
                file.write(header)
            for row, file in zip(rows, cycle((a, b))):
                file.write(row)
        subprocess.run(["sync", *paths], check=True)
    return paths


def command(lab: Lab, workload: Workload, workers: int | None, *flags: str | Path) -> Command:
    """With no workers, it is `headwater run`."""
    start: Command = [lab.build / "bindings" / "cli" / "headwater", "run"]
    if workers:
        program = lab.build / "bindings" / "cluster" / "headwater-cluster"
        start = [program, "run", "--workers", str(workers)]
    inputs = [f"--input={workload.data.table}={half}" for half in halves(lab, workload.data)]
    return [*start, workload.query, *inputs, *flags]


def backward(lab: Lab, workload: Workload, workers: int | None) -> Command:
    return command(lab, workload, workers, "--print", "none")


def printing(lab: Lab, workload: Workload, workers: int | None) -> Command:
    return command(lab, workload, workers, "--format", "jsonl")


def forward(lab: Lab, workload: Workload, workers: int | None) -> Command:
    flags: Command = ["--journal", lab.journal, "--print", "none", "--checkpoint-every", "off"]
    return command(lab, workload, workers, *flags)


def results(lab: Lab, workload: Workload, workers: int | None) -> Digest:
    as_csv = command(lab, workload, workers, "--format", "csv")
    with subprocess.Popen(as_csv, stdout=subprocess.PIPE, text=True) as process:
        return digest(read_command_csv(process.stdout or (), workload.data.table), True)


def exchanged(lab: Lab, workload: Workload) -> list[float]:
    """By two workers, by sixteen, and by those of the sixteen that read nothing."""

    def sent_by(workers: int) -> dict[int, float]:
        counting = command(lab, workload, workers, "--print=none", "--stats")
        said = subprocess.run(counting, capture_output=True, text=True, check=True).stderr
        counts = re.findall(r"worker (\d+) sent (\d+) bytes", said)
        return {int(worker): int(count) / lab.rows(workload.data) for worker, count in counts}

    many = sent_by(16)
    later = sum(count for worker, count in many.items() if worker >= 2)
    return [sum(sent_by(2).values()), sum(many.values()), later]


def at_least(claim: str, measured: float, limit: float) -> Target:
    return Target(f"{claim}: at least {limit:g}×", f"{spell(measured)}×", measured >= limit)


def cluster(lab: Lab, rounds: int) -> Table:
    table = Table(
        "A cluster in one process, on two partitions: speed by the wall clock",
        ["Workload", "Mode", "1 worker ÷ `run`", "2 workers ÷ 1"],
    )
    for workload in WORKLOADS:
        digests = {f"{n} workers" if n else "run": results(lab, workload, n) for n in (None, 2)}
        require_agreement(workload.name, digests)
        has_targets = workload in (BLACKOUTS, ACCIDENTS)
        for mode in (backward, printing, forward) if has_targets else (forward,):
            commands = [mode(lab, workload, workers) for workers in (None, 1, 2)]
            count = rounds if has_targets else min(rounds, 3)
            turns = [[lab.measure(each) for each in commands] for _ in range(count)]
            alone, one, two = ([turn[place] for turn in turns] for place in range(3))
            share, gain = ratios(alone, one).wall, ratios(one, two).wall
            table.rows.append([workload.name, mode.__name__, share, gain])
            name = f"{workload.name}, {mode.__name__}"
            if has_targets:
                table.targets.append(at_least(f"{name}, one worker over `run`", share, 0.8))
            if workload == ACCIDENTS:
                table.targets.append(at_least(f"{name}, two workers over one", gain, 1.5))
    return table


def cluster_bytes(lab: Lab, _rounds: int) -> Table:
    return Table(
        "Bytes that workers exchange for each input row, with provenance",
        ["Workload", "2 workers", "16 workers", "Of those, by the 14 that read nothing"],
        [[workload.name, *exchanged(lab, workload)] for workload in WORKLOADS],
    )


def cluster_memory(lab: Lab, rounds: int) -> Table:
    pair = [replace(BLACKOUTS, data=Data("grid", 10_000, days)) for days in (10, 100)]
    commands = [forward(lab, workload, 2) for workload in pair]
    turns = [[lab.measure(each) for each in commands] for _ in range(rounds)]
    short, long = ([turn[place] for turn in turns] for place in range(2))
    growth = ratios(long, short).peak
    return Table(
        "Blackouts on two workers, in forward mode",
        ["Days", "Least peak MB", "Greatest peak MB"],
        [
            [days, *(pick(cost.peak for cost in costs) / MEGABYTE for pick in (min, max))]
            for days, costs in ((10, short), (100, long))
        ],
        [at_most("Two workers, 100 days against 10, peak memory", growth, 1.1)],
    )
