"""Turns figures and targets into Markdown, which also reads well in a terminal."""

from dataclasses import dataclass, field

MEGABYTE, MEBIBYTE = 1e6, 2**20
# What "the same" allows for, in memory or in time.
SLACK = 1.1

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
        lines = [self.headings, *([format_cell(cell) for cell in row] for row in self.rows)]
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
        return body

    def section(self) -> str:
        """Its title and figures, then its targets."""
        tables = [self, verdicts(self.targets)] if self.targets else [self]
        return "\n".join([f"### {self.title}\n", *(table.markdown() for table in tables)])


def format_cell(cell: Cell) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, int) or cell >= 100:
        return f"{cell:,.0f}"
    return f"{cell:.1f}" if cell >= 10 else f"{cell:.2f}" if cell >= 0.1 else f"{cell:.3f}"


def at_most(claim: str, measured: float, limit: float, unit: str = "×") -> Target:
    return Target(
        f"{claim}: at most {limit:.3g}{unit}", f"{format_cell(measured)}{unit}", measured <= limit
    )


def at_least(claim: str, measured: float, limit: float) -> Target:
    return Target(f"{claim}: at least {limit:g}×", f"{format_cell(measured)}×", measured >= limit)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def verdicts(targets: list[Target]) -> Table:
    rows: list[list[Cell]] = [[each.claim, each.measured, verdict(each.met)] for each in targets]
    return Table("Targets", ["Target", "Measured", "Verdict"], rows)
