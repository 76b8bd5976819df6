"""Reduces each contender's output to something that can be compared."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from harness import Failure

# A result's cells, joined by commas with times in Unix seconds, and its inputs' numbers.
Result = tuple[str, list[str]]


@dataclass(frozen=True)
class Digest:
    """Sums of hashes, so that order does not matter but repeats do."""

    count: int
    values: int | None = None
    inputs: int | None = None


def digest(results: Iterable[Result], has_lineage: bool) -> Digest:
    count = values = inputs = 0
    for cells, numbers in results:
        count += 1
        values += hash(cells)
        # As text: a tuple's hash is nearly linear, so an input could move between results unseen.
        inputs += hash(f"{cells};{sum(map(hash, numbers))}")
    return Digest(count, values, inputs if has_lineage else None)


def read_lines(lines: Iterable[str]) -> Iterator[Result]:
    """Lines of `cells`, `cells;numbers` or `cells;[numbers]`. Any further part is ignored."""
    for line in lines:
        cells, numbers, *_ = *line.rstrip("\n").split(";", 2), ""
        yield cells, numbers.strip("[]").replace(",", "").split()


@cache
def unix_time(text: str) -> str:
    return str(int(datetime.fromisoformat(text).timestamp()))


def read_command_csv(lines: Iterable[str], *tables: str) -> Iterator[Result]:
    """The command's `--format csv`. No simulated cell needs quotes or ends in a Z but a time."""
    rows = (line.rstrip("\r\n").split(",") for line in lines)
    has_inputs = "result_inputs" in next(rows, [])
    for _id, _time, *cells in rows:
        inputs = cells.pop() if has_inputs else ""
        for table in tables:
            inputs = inputs.replace(f"{table}:", "")
        values = [unix_time(cell) if cell[-1:] == "Z" else cell for cell in cells]
        yield ",".join(values), inputs.split()


def require_agreement(workload: str, digests: dict[str, Digest]) -> None:
    for aspect in ("count", "values", "inputs"):
        by_answer: dict[int, list[str]] = {}
        for name, summary in digests.items():
            if (answer := getattr(summary, aspect)) is not None:
                by_answer.setdefault(answer, []).append(name)
        if len(by_answer) > 1:
            sides = " against ".join(", ".join(names) for names in by_answer.values())
            raise Failure(f"{workload}: the results differ in their {aspect}: {sides}")
    if not all(summary.count for summary in digests.values()):
        raise Failure(f"{workload} has no results to compare; try a larger --scale")
