"""The figures that are no race: growth, memory at rest and at the limit, latency and so on."""

from collections.abc import Callable
from dataclasses import replace

from cluster import cluster, cluster_bytes, cluster_memory
from lab import Command, Lab
from race import ratios
from report import MEGABYTE, Table, at_most
from workloads import ACCIDENTS, ANOMALIES, BLACKOUTS, GRID, Data, Workload

# What "the same" allows for, in memory or in time.
SLACK = 1.1


def blackouts(meters: int, days: int) -> Workload:
    return replace(BLACKOUTS, data=Data("grid", meters, days))


def growth(lab: Lab, rounds: int) -> Table:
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
        commands = [lab.forward(workload) for workload in pair]
        turns = [[lab.measure(command) for command in commands] for _ in range(min(rounds, 3))]
        ratio = ratios([large for _, large in turns], [small for small, _ in turns])
        before, after = (lab.ask(lab.embedded(workload, "sizes")) for workload in pair)
        state, output = after["state"] / before["state"], after["edges"] / before["edges"]
        rows = lab.rows(pair[1].data) / lab.rows(pair[0].data)
        table.rows.append([change, rows, state, output, ratio.cpu, ratio.wall, ratio.peak])

        is_longer = pair[0].data.length != pair[1].data.length
        cpu_limit = rows if is_longer else max(rows, state, output)
        table.targets += [
            at_most(f"{change}, CPU", ratio.cpu, SLACK * cpu_limit),
            at_most(f"{change}, peak memory", ratio.peak, SLACK * (1 if is_longer else state)),
        ]
    return table


def idle(lab: Lab, _rounds: int) -> Table:
    # Its size is fixed: it is the least that makes a result, and so a journal with rows in it.
    small = replace(lab, scale=1)
    resident = small.ask(small.embedded(blackouts(100, 4), "idle", lab.journal))["resident"]
    return Table(
        "At rest",
        ["Process", "Resident MB"],
        [["Blackouts with a journal, after four days of 100 meters", resident / MEGABYTE]],
        [at_most("An idle pipeline with a journal", resident / MEGABYTE, 15, " MB")],
    )


def limits(lab: Lab, _rounds: int) -> Table:
    limit = round(64 * 2**20 * min(lab.scale, 1))
    table = Table(
        f"At a memory limit of {limit / 2**20:.3g} MiB, in backward mode",
        ["Cause", "Peak MB", "Peak ÷ limit"],
    )
    causes: dict[str, Command] = {
        "An endless session": lab.headwater(Workload("endless_session", GRID)),
        "A stalled partition": lab.headwater(BLACKOUTS, "--input", "readings=-"),
        "`lag` over ever new keys": lab.headwater(Workload("new_keys", GRID)),
    }
    for cause, command in causes.items():
        flags = ["--memory-limit", str(limit), "--print", "none"]
        peak = lab.measure([*command, *flags], refusal="memory_limit").peak
        table.rows.append([cause, peak / MEGABYTE, peak / limit])
        table.targets.append(at_most(f"{cause}, peak over the limit", peak / limit, 1.5))
    return table


def latency(lab: Lab, _rounds: int) -> Table:
    samples = max(50, round(3000 * lab.scale))
    table = Table(
        f"From a push to a subscriber on loopback, over {samples:,} rows",
        ["Feed", "Median µs", "99th percentile µs"],
    )
    for feed, journal in (("Served", []), ("Journalled, then served", [lab.journal])):
        delay = lab.ask([lab.program("embedded"), "latency", str(samples), *journal])
        table.rows.append([feed, delay["median"] / 1e3, delay["p99"] / 1e3])
    return table


def expiry(lab: Lab, _rounds: int) -> Table:
    table = Table(
        "How long an announced input lives, in event time",
        ["Workload", "Inputs", "Unit", "Mean", "Longest", "Ananke's bound", "Sooner by, %"],
    )
    for workload, unit, seconds, bound in (
        (BLACKOUTS, "hours", 3600, 24 + 24),
        (ANOMALIES, "hours", 3600, 24 + 1),
        (ACCIDENTS, "seconds", 1, 120 + 30),
    ):
        lives = lab.ask(lab.embedded(workload, "expiry"))
        mean, longest = lives["total"] / lives["inputs"] / seconds, lives["longest"] / seconds
        sooner = round(100 * (1 - mean / bound))
        table.rows.append([workload.name, lives["inputs"], unit, mean, longest, bound, sooner])
    return table


FIGURES: dict[str, Callable[[Lab, int], Table]] = {
    figure.__name__: figure
    for figure in (growth, idle, limits, latency, expiry, cluster, cluster_bytes, cluster_memory)
}
