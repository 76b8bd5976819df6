"""Draws each workload's CPU over the floor, as bars on one logarithmic scale."""

import math
from collections.abc import Iterator

from comparison import Comparison
from contenders import MODES
from report import format_cell
from workload_tables import LABELS
from workloads import Workload

CONTENDERS = [*MODES, "ancestors", "duckdb", "duckdb_lineage", "timely"]
PANEL_WIDTH, LABEL_WIDTH, PLOT_WIDTH, ROW_HEIGHT = 440, 170, 220, 20
TOP, PANEL_HEIGHT = 66, ROW_HEIGHT * len(CONTENDERS) + 62
INK, FAINT, OURS, OURS_OFF, OTHERS = "#1f2328", "#d8dee4", "#0b62b8", "#8dbbe8", "#9aa3ad"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{words}</text>'


def panel(workload: str, comparison: Comparison, powers: range) -> Iterator[str]:
    """`powers` are the exponents of 2 that the axis spans."""

    def place(ratio: float) -> float:
        return LABEL_WIDTH + (math.log2(ratio) - powers[0]) / (len(powers) - 1) * PLOT_WIDTH

    names = [name for name in CONTENDERS if name in comparison.measurements]
    bottom = 14 + ROW_HEIGHT * len(names)
    yield text(LABEL_WIDTH, 0, workload, 'font-size="14" font-weight="bold"')
    for power in powers:
        x = place(2**power)
        yield f'<path d="M{x:.1f} 8V{bottom}" stroke="{FAINT if power else INK}"/>'
        yield text(x, bottom + 13, f"{2**power:g}×", 'text-anchor="middle" font-size="10"')
    for row, name in enumerate(names):
        ratio = comparison.measurements[name].over_floor.cpu
        y = 14 + ROW_HEIGHT * row
        left, right = sorted((place(1), place(ratio)))
        colour = OURS_OFF if name == "off" else OURS if name in MODES else OTHERS
        yield text(LABEL_WIDTH - 8, y + 11, LABELS[name], 'text-anchor="end"')
        yield f'<path d="M{left:.1f} {y}H{right:.1f}v14H{left:.1f}z" fill="{colour}"/>'
        halo = 'stroke="white" stroke-width="3" paint-order="stroke"'
        yield text(right + 5, y + 11, f"{format_cell(ratio)}×", halo)


def draw(comparisons: dict[Workload, Comparison]) -> str:
    exponents = [
        math.log2(measurement.over_floor.cpu)
        for comparison in comparisons.values()
        for name, measurement in comparison.measurements.items()
        if name in CONTENDERS
    ]
    powers = range(math.floor(min(0, *exponents)), math.ceil(max(1, *exponents)) + 1)
    width, height = 2 * PANEL_WIDTH, TOP + PANEL_HEIGHT * math.ceil(len(comparisons) / 2) - 20
    title = "CPU for each row, over a fixed loop with no engine and no provenance"
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    font = f'font-family="sans-serif" font-size="12" fill="{INK}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
        f"<title>{title}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(16, 24, title, 'font-size="16" font-weight="bold"'),
        text(
            16, 42, "Whole processes, reading files. Shorter is better; the scale is logarithmic."
        ),
    ]
    for index, (workload, comparison) in enumerate(comparisons.items()):
        x, y = index % 2 * PANEL_WIDTH, TOP + 6 + index // 2 * PANEL_HEIGHT
        parts += [
            f'<g transform="translate({x} {y})">',
            *panel(workload.name, comparison, powers),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])
