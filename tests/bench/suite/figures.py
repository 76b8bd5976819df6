"""The figures beside the workloads': growth, memory at rest, latency and so on."""

from collections.abc import Callable
from dataclasses import replace

from buses import buses
from cluster import cluster, cluster_bytes, cluster_memory
from console_search import console
from flink import flink, flink_growth, flink_rocksdb
from harness import Harness, pinned, ratios
from ingest import push, threads
from nexmark import nexmark
from ordered import ordered
from recording import recording
from report import MEGABYTE, SLACK, Table, at_most
from scale import hot_keys, large_result, limits
from workloads import ACCIDENTS, ANOMALIES, BLACKOUTS, Data, Workload


def blackouts(meters: int, days: int) -> Workload:
    return replace(BLACKOUTS, data=Data("grid", meters, days))


def growth(harness: Harness) -> Table:
    table = Table(
        "Growth, in forward mode: the larger case over the smaller",
        ["Change", "Rows", "State", "Output", "CPU", "Wall", "Peak"],
    )
    hop_data = Data("grid", 2000, 20)
    changes = [
        ("40 days against 10", blackouts(10_000, 10), BLACKOUTS),
        ("Ten times the rows", blackouts(10_000, 10), blackouts(10_000, 100)),
        ("Ten times the keys", blackouts(10_000, 4), blackouts(100_000, 4)),
        ("100 overlaps against 10", Workload("hop_10", hop_data), Workload("hop_100", hop_data)),
    ]
    for change, *pair in changes:
        small, large = harness.measure_rounds(
            *(pinned(harness.forward(workload)) for workload in pair)
        )
        ratio = ratios(large, small)
        before, after = (harness.probe(harness.embedded(workload, "sizes")) for workload in pair)
        state, output = after["state"] / before["state"], after["edges"] / before["edges"]
        rows = harness.rows(pair[1].data) / harness.rows(pair[0].data)
        table.rows.append([change, rows, state, output, ratio.cpu, ratio.wall, ratio.peak])

        is_longer = pair[0].data.length != pair[1].data.length
        cpu_limit = rows if is_longer else max(rows, state, output)
        table.targets += [
            at_most(f"{change}, CPU", ratio.cpu, SLACK * cpu_limit),
            at_most(f"{change}, peak memory", ratio.peak, SLACK * (1 if is_longer else state)),
        ]
    return table


def idle(harness: Harness) -> Table:
    # Its size is fixed: it is the least that makes a result, and so a journal with rows in it.
    small = replace(harness, scale=1)
    resident = small.probe(small.embedded(blackouts(100, 4), "idle", harness.journal))["resident"]
    return Table(
        "At rest",
        ["Process", "Resident MB"],
        [["Blackouts with a journal, after four days of 100 meters", resident / MEGABYTE]],
        [at_most("An idle pipeline with a journal", resident / MEGABYTE, 15, " MB")],
    )


def latency(harness: Harness) -> Table:
    samples = max(50, round(1000 * harness.scale))
    table = Table(
        f"From a push to a subscriber on loopback, over {samples:,} rows",
        ["Feed", "Median µs", "99th percentile µs"],
    )
    for feed, journal in (("Served", []), ("Journalled, then served", [harness.journal])):
        delay = harness.probe([harness.program("embedded"), "latency", str(samples), *journal])
        table.rows.append([feed, delay["median"] / 1e3, delay["p99"] / 1e3])
    return table


def expiry(harness: Harness) -> Table:
    table = Table(
        "How long an announced input lives, in event time",
        ["Workload", "Inputs", "Unit", "Mean", "Longest", "Ananke's bound", "Sooner by, %"],
    )
    for workload, unit, seconds, bound in (
        (BLACKOUTS, "hours", 3600, 24 + 24),
        (ANOMALIES, "hours", 3600, 24 + 1),
        (ACCIDENTS, "seconds", 1, 120 + 30),
    ):
        lives = harness.probe(harness.embedded(workload, "expiry"))
        mean, longest = lives["total"] / lives["inputs"] / seconds, lives["longest"] / seconds
        sooner = round(100 * (1 - mean / bound))
        table.rows.append(
            [workload.name, round(lives["inputs"]), unit, mean, longest, bound, sooner]
        )
    return table


FIGURES: dict[str, Callable[[Harness], Table]] = {
    figure.__name__: figure
    for figure in (
        *(ordered, nexmark, recording, console),
        *(threads, push, buses, hot_keys, large_result, limits, growth, idle, latency, expiry),
        *(cluster, cluster_bytes, cluster_memory, flink, flink_rocksdb, flink_growth),
    )
}
