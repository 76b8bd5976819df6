"""Turns figures into Markdown, which also reads well in a terminal, and judges the targets."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from race import Race

LABELS = {
    "floor": "Floor (fixed loop)",
    "loop": "The suite's fixed loop",
    "off": "Headwater off",
    "backward": "Headwater backward",
    "forward": "Headwater forward",
    "off_memory": "Headwater off, from memory",
    "backward_memory": "Headwater backward, from memory",
    "forward_memory": "Headwater forward, from memory",
    "ancestors": "Ancestor ids in each row",
    "duckdb": "DuckDB with lineage",
    "timely": "Timely, no provenance",
}
MEGABYTE = 1e6

Cell = str | float | None


@dataclass(frozen=True)
class Target:
    claim: str
    measured: str
    met: bool


@dataclass
class Table:
    title: str
    headings: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def markdown(self) -> str:
        lines = [self.headings, *([spell(cell) for cell in row] for row in self.rows)]
        widths = [max(4, *map(len, column)) for column in zip(*lines, strict=True)]
        is_text = [any(isinstance(row[at], str) for row in self.rows) for at in range(len(widths))]
        layout = list(zip(widths, is_text, strict=True))
        lines.insert(1, ["-" * (width - 1) + ("-" if text else ":") for width, text in layout])
        body = ""
        for line in lines:
            cells = (
                cell.ljust(width) if text else cell.rjust(width)
                for cell, (width, text) in zip(line, layout, strict=True)
            )
            body += f"| {' | '.join(cells)} |\n"
        return f"### {self.title}\n\n{body}"


def spell(cell: Cell) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, int) or cell >= 100:
        return f"{cell:,.0f}"
    return f"{cell:.1f}" if cell >= 10 else f"{cell:.2f}"


def at_most(claim: str, measured: float, limit: float, unit: str = "×") -> Target:
    return Target(
        f"{claim}: at most {limit:.3g}{unit}", f"{spell(measured)}{unit}", measured <= limit
    )


def race_targets(workload: str, race: Race) -> Iterator[Target]:
    forward = race.standings.get("forward")
    if forward and workload == "daily":
        yield at_most("daily, forward, CPU over the blackout floor", forward.over_floor.cpu, 8)
    if workload not in ("blackouts", "accidents"):
        return
    if forward:
        yield at_most(f"{workload}, forward, CPU over the floor", forward.over_floor.cpu, 2)
    for mode in ("backward", "forward"):
        if not (standing := race.standings.get(mode)):
            continue
        over_off, over_floor = standing.cpu_over_off, standing.over_floor.cpu
        if over_off is not None:
            yield Target(
                f"{workload}, {mode}, CPU: at most 1.15× off, or 1.5× the floor",
                f"{over_off:.2f}× off, {over_floor:.2f}× the floor",
                over_off <= 1.15 or over_floor <= 1.5,
            )
        if workload == "blackouts":
            peak = standing.cost.peak / MEGABYTE
            yield at_most(f"blackouts, {mode}, peak memory", peak, 40, " MB")


def race_table(workload: str, race: Race) -> Table:
    return Table(
        f"{workload}: {race.rows:,} rows, {race.results:,} results",
        ["Contender", "Rounds", "CPU ns/row", "Peak MB"]
        + ["CPU ÷ floor", "Wall ÷ floor", "Peak ÷ floor", "CPU ÷ off"],
        [
            [
                LABELS[name],
                standing.rounds,
                standing.cost.cpu / race.rows * 1e9,
                standing.cost.peak / MEGABYTE,
                standing.over_floor.cpu,
                standing.over_floor.wall,
                standing.over_floor.peak,
                standing.cpu_over_off,
            ]
            for name, standing in race.standings.items()
        ],
        list(race_targets(workload, race)),
    )


def worst_cases(races: dict[str, Race]) -> Table:
    cases = [
        (standing.over_floor.cpu, workload, mode, standing)
        for workload, race in races.items()
        for mode, standing in race.standings.items()
        if mode in ("backward", "forward")
    ]
    return Table(
        "Where Headwater does worst",
        ["Workload", "Mode", "CPU ÷ floor", "CPU ÷ off", "Peak MB"],
        [
            [workload, mode, cpu, standing.cpu_over_off, standing.cost.peak / MEGABYTE]
            for cpu, workload, mode, standing in sorted(cases, reverse=True)[:5]
        ],
    )


def verdicts(tables: list[Table]) -> Table:
    return Table(
        "Targets",
        ["Target", "Measured", "Verdict"],
        [
            [target.claim, target.measured, "met" if target.met else "**missed**"]
            for table in tables
            for target in table.targets
        ],
    )
