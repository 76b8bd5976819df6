"""Each of C, Rust and Go writes a feed that each of the three reads, with the same graph."""

import csv
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
LANGUAGES = ["c", "rust", "go"]
DAY = 86_400_000_000


@pytest.fixture(scope="module")
def interop(tmp_path_factory):
    """Runs one language's tool, which is built on first use."""
    tools = tmp_path_factory.mktemp("tools")

    def run(language, *arguments):
        tool = tools / language
        if not tool.exists():
            subprocess.run([HERE / "build.sh", language, "interop", tool], check=True)
        output = subprocess.check_output([tool, *arguments], cwd=HERE, text=True, timeout=120)
        return output.splitlines()

    return run


@pytest.fixture(scope="module", params=LANGUAGES)
def journal(request, interop, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param) / "journal"
    interop(request.param, "write", directory)
    return directory


def expected_graph():
    """The lines of query.sql over readings.csv, worked out without the library."""
    days = defaultdict(lambda: defaultdict(list))
    with (HERE / "readings.csv").open() as file:
        for number, row in enumerate(csv.DictReader(file), 1):
            time, meter = int(row["ts"]) * 1_000_000, int(row["meter"])
            days[time // DAY][meter].append((number, time, meter, int(row["wh"])))

    lines, results = ["end"], 0
    for day, meters in sorted(days.items()):
        idle = [rows for rows in meters.values() if sum(row[3] for row in rows) == 0]
        if len(idle) > 7:
            results += 1
            inputs = sorted(row for rows in idle for row in rows)
            ids = [f"readings:{row[0]}" for row in inputs]
            lines += [f"input readings:{' '.join(map(str, row))}" for row in inputs]
            lines += [f"result blackouts:{results} {(day + 1) * DAY - 1} {' '.join(ids)}"]
            lines += [f"expired {name}" for name in ids]
    assert results == 2
    return lines


@pytest.mark.parametrize("reader", LANGUAGES)
def test_reader_sees_the_expected_graph(interop, journal, reader):
    lines = interop(reader, "read", journal)
    assert sorted(lines) == sorted(expected_graph())

    live = set()
    for kind, name, *rest in (line.split() for line in lines[:-1]):
        if kind == "input":
            live.add(name)
        elif kind == "result":
            assert live >= set(rest[1:])
        else:
            live.remove(name)
    assert lines[-1] == "end"
