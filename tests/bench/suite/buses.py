"""Rows a second from Kafka and NATS, beside a client that only consumes."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from agreement import digest, read_command_csv, require_agreement
from harness import Command, Failure, Harness, lines_of, medians, ratios
from report import Table, at_least
from workloads import BLACKOUTS_JSON, SUITE

sys.path.append(str(SUITE.parents[1] / "system" / "bus"))
from servers import Kafka, Nats, Server

TOPIC = "readings"
SERVERS: dict[str, Callable[[Path], Server]] = {
    "Kafka": lambda folder: Kafka(folder, partitions=1),
    "NATS 2.9": Nats,
    "NATS 2.14": lambda folder: Nats(folder, is_current=True),
}


def fill(harness: Harness, server: Server) -> tuple[Command, Command]:
    """Returns the bare client's command and ours, having checked that both read every row."""
    workload = BLACKOUTS_JSON
    file, rows = harness.file(workload.data), harness.rows(workload.data)
    client, place = harness.program("bare_client"), [server.scheme, str(server.port), TOPIC]
    harness.measure([client, "fill", *place, file])
    bare: Command = [client, "read", *place, str(rows)]
    if int("".join(lines_of(bare))) + rows != file.stat().st_size:
        raise Failure(f"the bare client did not read all of {server.url}")
    ours: Command = [harness.command, "run", workload.query, "--stop-at-end"]
    ours = [*ours, "--input", f"{server.url}/{TOPIC}"]
    digests = {
        name: digest(read_command_csv(lines_of([*run, "--format=csv"]), TOPIC), has_lineage=False)
        for name, run in (("file", harness.headwater(workload)), (server.scheme, ours))
    }
    require_agreement(workload.name, digests)
    return bare, ours


def buses(harness: Harness) -> Table:
    table = Table(
        "Blackouts from a bus, by the wall clock",
        ["Bus", "Mode", "Bare client, rows/s", "Headwater, rows/s", "Headwater ÷ bare"],
    )
    rows = harness.rows(BLACKOUTS_JSON.data)
    modes: dict[str, Command] = {
        "backward": ["--format=jsonl"],
        "forward": ["--journal", harness.journal, "--print", "none"],
    }
    for name, make in SERVERS.items():
        with tempfile.TemporaryDirectory(dir=harness.scratch) as path, make(Path(path)) as server:
            bare, ours = fill(harness, server)
            base, *costs = harness.measure_rounds(bare, *([*ours, *f] for f in modes.values()))
        for mode, cost in zip(modes, costs, strict=True):
            share = ratios(base, cost).wall
            table.rows.append(
                [name, mode, rows / medians(base).wall, rows / medians(cost).wall, share]
            )
            table.targets.append(at_least(f"{name}, {mode}, over the bare client", share, 0.7))
    return table
