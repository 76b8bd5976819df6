"""Plain Flink jobs, with and without Headwater's jar and collector."""

import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from harness import Command, Failure, Harness, lines_of, peak_bytes
from report import MEGABYTE, SLACK, Table, at_most
from workloads import SUITE, Data

sys.path.append(str(SUITE.parents[2] / "bindings" / "flink" / "standalone"))
from flink_cluster import Collector

JAVA_OPTIONS = [
    "-Xmx2g",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
]
BACKENDS = {"heap": "hashmap", "RocksDB": "rocksdb"}


@dataclass(frozen=True)
class Job:
    """Reads its file over and over. The first third of the passes let the JVM compile it."""

    name: str
    data: Data
    seconds: int  # that the file spans
    state: str = "heap"
    passes: int = 24
    collects_garbage: bool = False  # fully, before each pass

    @property
    def measured_passes(self) -> int:
        return self.passes - self.passes // 3


BLACKOUTS = Job("blackouts", Data("grid", 10_000, 10), 10 * 86_400)
ACCIDENTS = Job("accidents", Data("road", 50_000, 25), 25 * 60, passes=48)
ON_HEAP = [BLACKOUTS, ACCIDENTS]
ON_ROCKSDB = [
    Job("blackouts", Data("grid", 10_000, 4), 4 * 86_400, "RocksDB", passes=6),
    replace(ACCIDENTS, state="RocksDB"),
]


@dataclass(frozen=True)
class JobCost:
    cpu: float  # seconds after the warm-up, with the collector's for as many rows
    heap: float  # the most bytes that were left after a garbage collection
    live: list[int]  # bytes of heap before each pass, if the job collects garbage
    checkpoint: float  # bytes of the largest
    results: int
    total: int  # of the results' values
    collector_peak: float = 0  # resident bytes
    collector_disk: float = 0  # bytes of its own files, beside the journal's


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def java_with_jobs(harness: Harness) -> list[str]:
    built = harness.build / "flink" / "tests-2.2"
    classpath = f"{built / 'jobs.jar'}:{(built / 'classpath').read_text()}"
    return ["java", *JAVA_OPTIONS, "-cp", classpath]


def run_job(harness: Harness, job: Job, core: int, *settings: str) -> JobCost:
    java = ["taskset", "--cpu-list", str(core), *java_with_jobs(harness)]
    if job.collects_garbage:
        # By default even a full collection leaves some dead objects where they are.
        java += ["-DcollectGarbage=true", "-XX:MarkSweepDeadRatio=0"]
    replay: Command = [harness.file(job.data), str(job.seconds), str(job.passes)]
    with tempfile.TemporaryDirectory(dir=harness.scratch) as checkpoints:
        program: Command = ["headwater.bench.Benchmark", job.name, *replay, checkpoints]
        backend = f"state.backend.type={BACKENDS[job.state]}"
        *_, answer = lines_of([*java, *program, backend, *settings])
    figures = json.loads(answer)
    return JobCost(
        **{**figures, "cpu": figures["cpu"][-1] - figures["cpu"][-1 - job.measured_passes]}
    )


def run_traced(harness: Harness, job: Job, core: int, *settings: str) -> JobCost:
    with tempfile.TemporaryDirectory(dir=harness.scratch) as folder:
        journal = Path(folder) / "journal"
        with Collector(harness.command, journal, Path(folder) / "said") as collector:
            switch = "execution.job-listeners=headwater.flink.Headwater"
            endpoint = f"headwater.collector={collector.endpoint}"
            cost = run_job(harness, job, core, switch, endpoint, *settings)
            pid = collector.process.pid
            collected = cpu_seconds(pid) * job.measured_passes / job.passes
            cost = replace(cost, cpu=cost.cpu + collected, collector_peak=peak_bytes(pid))
        listed = lines_of([harness.command, "results", journal, "--format=jsonl"])
        if [json.loads(line)["row"]["_ancestry"] for line in listed] != ["exact"] * cost.results:
            raise Failure(f"the journal of {job.name} does not explain each result exactly")
        disk = sum(file.stat().st_size for file in (journal / "collector").iterdir())
    return replace(cost, collector_disk=disk)


def run_pairs(harness: Harness, job: Job) -> tuple[list[JobCost], list[JobCost]]:
    """The two run at the same time, to meet the same noise, and swap cores in each round."""
    cores = sorted(os.sched_getaffinity(0))
    harness.file(job.data)
    plain, traced = [], []
    with ThreadPoolExecutor(1) as pool:
        for turn in range(harness.rounds):
            other = pool.submit(run_job, harness, job, cores[turn % len(cores)])
            traced.append(run_traced(harness, job, cores[(turn + 1) % len(cores)]))
            plain.append(other.result())
    if len({(cost.results, cost.total) for cost in plain + traced}) != 1:
        raise Failure(f"Headwater changed the results of {job.name}")
    return plain, traced


def compare(harness: Harness, jobs: list[Job]) -> Table:
    table = Table(
        f"Flink jobs on {jobs[0].state} state, plain and with Headwater",
        ["Job", "Plain ns a row", "CPU ×", "Checkpoint MB", "with", "Heap MB", "with"],
    )
    for job in jobs:
        sides = run_pairs(harness, job)
        ratio = median(traced.cpu / plain.cpu for plain, traced in zip(*sides, strict=True))
        rows = harness.rows(job.data) * job.measured_passes
        table.rows.append(
            [
                *(job.name, 1e9 * median(cost.cpu for cost in sides[0]) / rows, ratio),
                *(median(cost.checkpoint for cost in side) / MEGABYTE for side in sides),
                *(median(cost.heap for cost in side) / MEGABYTE for side in sides),
            ]
        )
        if job.state == "heap":
            ananke = {"blackouts": 1.39, "accidents": 1.22}[job.name]
            table.targets += [
                at_most(f"{job.name} on heap state, CPU", ratio, 1.15),
                at_most(f"{job.name} on heap state, CPU, against Ananke's", ratio, ananke),
            ]
    return table


def flink(harness: Harness) -> Table:
    return compare(harness, ON_HEAP)


def flink_rocksdb(harness: Harness) -> Table:
    return compare(harness, ON_ROCKSDB)


def flink_growth(harness: Harness) -> Table:
    table = Table(
        "Blackouts in Flink with Headwater, in MB",
        ["Days", "Heap", "Live heap", "Checkpoint", "Collector's memory", "Collector's files"],
    )
    sizes = []
    # For its peaks, the shorter run too needs several sweeps, and a checkpoint late in a day.
    # Only a few are retained, as the job manager keeps each one's small states on the same heap.
    settings = ["execution.checkpointing.interval=1s", "execution.checkpointing.num-retained=3"]
    for passes in (20, 200):
        job = replace(BLACKOUTS, passes=passes, collects_garbage=True)
        cost = run_traced(harness, job, max(os.sched_getaffinity(0)), *settings)
        live = median(cost.live[-10:])
        sizes.append([cost.heap, live, cost.checkpoint, cost.collector_peak, cost.collector_disk])
        days = passes * BLACKOUTS.data.length
        table.rows.append([days, *(size / MEGABYTE for size in sizes[-1])])
    for heading, short, long in zip(table.headings[1:], *sizes, strict=True):
        table.targets.append(at_most(f"{heading}, over ten times the rows", long / short, SLACK))
    return table
