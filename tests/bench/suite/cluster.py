"""headwater-cluster on input in two partitions: speed, bytes exchanged, and memory over time."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path
from statistics import median

from agreement import Digest, digest, read_command_csv, require_agreement
from harness import Command, Harness, lines_of, ratios
from report import MEGABYTE, Table, at_least, at_most
from workloads import ACCIDENTS, ANOMALIES, BLACKOUTS, WORKLOADS, Data, Workload


def halves(harness: Harness, data: Data) -> list[Path]:
    """The rows go to each in turn."""
    whole = harness.file(data)
    paths = [whole.with_suffix(f".{half}{data.suffix}") for half in range(2)]
    if not paths[0].exists():
        scripts = ("1p;2~2p", "1~2p") if data.suffix == ".csv" else ("1~2p", "2~2p")
        for path, script in zip(paths, scripts, strict=True):
            with path.open("wb") as half:
                subprocess.run(["sed", "-n", script, whole], stdout=half, check=True)
        subprocess.run(["sync", *paths], check=True)
    return paths


def command(
    harness: Harness, workload: Workload, workers: int | None, *flags: str | Path
) -> Command:
    """With no workers, it is `headwater run` on one thread."""
    start: Command = [harness.command, "run", "--threads", "1"]
    if workers:
        program = harness.build / "bindings" / "cluster" / "headwater-cluster"
        start = [program, "run", "--workers", str(workers)]
    inputs = [f"--input={workload.data.table}={half}" for half in halves(harness, workload.data)]
    return [*start, workload.query, *inputs, *flags]


def backward(harness: Harness, workload: Workload, workers: int | None) -> Command:
    return command(harness, workload, workers, "--format", "jsonl")


def forward(harness: Harness, workload: Workload, workers: int | None) -> Command:
    flags: Command = ["--journal", harness.journal, "--print", "none", "--checkpoint-every", "off"]
    return command(harness, workload, workers, *flags)


def results(harness: Harness, workload: Workload, workers: int | None) -> Digest:
    as_csv = command(harness, workload, workers, "--format", "csv")
    return digest(read_command_csv(lines_of(as_csv), workload.data.table), True)


def exchanged(harness: Harness, workload: Workload) -> list[float]:
    """By two workers, by sixteen, and by those of the sixteen that read nothing."""

    def sent_by(workers: int) -> dict[int, float]:
        counting = command(harness, workload, workers, "--print=none", "--stats")
        said = subprocess.run(counting, capture_output=True, text=True, check=True).stderr
        counts = re.findall(r"worker (\d+) sent (\d+) bytes", said)
        return {int(worker): int(count) / harness.rows(workload.data) for worker, count in counts}

    many = sent_by(16)
    later = sum(count for worker, count in many.items() if worker >= 2)
    return [sum(sent_by(2).values()), sum(many.values()), later]


def cluster(harness: Harness) -> Table:
    table = Table(
        "A cluster in one process, on two partitions: speed by the wall clock",
        ["Workload", "Mode", "1 worker ÷ `run`", "2 workers ÷ 1"],
    )
    for workload, budget in WORKLOADS.items():
        digests = {f"{n} workers" if n else "run": results(harness, workload, n) for n in (None, 2)}
        require_agreement(workload.name, digests)
        for mode in budget.on_modes:
            start = {"backward": backward, "forward": forward}[mode]
            counts = (1, 2, None) if workload in (BLACKOUTS, ACCIDENTS) else (1, 2)
            one, two, *run = harness.measure_rounds(*(start(harness, workload, n) for n in counts))
            share, gain = ratios(run[0], one).wall if run else None, ratios(one, two).wall
            table.rows.append([workload.name, mode, share, gain])
            name = f"{workload.name}, {mode}"
            if share:
                table.targets.append(at_least(f"{name}, one worker over `run`", share, 0.8))
            least = 1.5 if workload in (ACCIDENTS, ANOMALIES) else 1
            table.targets.append(at_least(f"{name}, two workers over one", gain, least))
    return table


def cluster_bytes(harness: Harness) -> Table:
    table = Table(
        "Bytes that workers exchange for each input row, with provenance",
        ["Workload", "2 workers", "16 workers", "Of those, by the 14 that read nothing"],
    )
    for workload in WORKLOADS:
        # Bytes for each row hardly depend on the length, and sixteen workers are slow.
        short = replace(
            workload, data=replace(workload.data, length=max(3, workload.data.length // 8))
        )
        rounds = [exchanged(harness, short) for _ in range(harness.rounds)]
        table.rows.append([workload.name, *map(median, zip(*rounds, strict=True))])
    return table


def cluster_memory(harness: Harness) -> Table:
    pair = [replace(BLACKOUTS, data=Data("grid", 10_000, days)) for days in (10, 100)]
    short, long = harness.measure_rounds(*(forward(harness, workload, 2) for workload in pair))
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
