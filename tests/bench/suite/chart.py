"""Draws each workload's CPU over the floor, from CSV, as bars on one logarithmic scale."""

import math
from collections.abc import Iterator

from contenders import MODES
from race import Race
from report import LABELS, spell

CONTENDERS = [*MODES, "ancestors", "duckdb", "timely"]
PANEL_WIDTH, LABEL_WIDTH, PLOT_WIDTH, ROW_HEIGHT = 440, 170, 220, 20
TOP, PANEL_HEIGHT = 66, ROW_HEIGHT * len(CONTENDERS) + 62
INK, FAINT, OURS, OURS_OFF, OTHERS = "#1f2328", "#d8dee4", "#0b62b8", "#8dbbe8", "#9aa3ad"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{words}</text>'


def panel(workload: str, race: Race, powers: range) -> Iterator[str]:
    """`powers` are the exponents of 2 that the axis spans."""

    def place(ratio: float) -> float:
        return LABEL_WIDTH + (math.log2(ratio) - powers[0]) / (len(powers) - 1) * PLOT_WIDTH

    names = [name for name in CONTENDERS if name in race.standings]
    bottom = 14 + ROW_HEIGHT * len(names)
    yield text(LABEL_WIDTH, 0, workload, 'font-size="14" font-weight="bold"')
    for power in powers:
        x = place(2**power)
        yield f'<path d="M{x:.1f} 8V{bottom}" stroke="{FAINT if power else INK}"/>'
        yield text(x, bottom + 13, f"{2**power:g}×", 'text-anchor="middle" font-size="10"')
    for row, name in enumerate(names):
        ratio = race.standings[name].over_floor.cpu
        y = 14 + ROW_HEIGHT * row
        left, right = sorted((place(1), place(ratio)))
        colour = OURS_OFF if name == "off" else OURS if name in MODES else OTHERS
        yield text(LABEL_WIDTH - 8, y + 11, LABELS[name], 'text-anchor="end"')
        yield f'<path d="M{left:.1f} {y}H{right:.1f}v14H{left:.1f}z" fill="{colour}"/>'
        halo = 'stroke="white" stroke-width="3" paint-order="stroke"'
        yield text(right + 5, y + 11, f"{spell(ratio)}×", halo)


def draw(races: dict[str, Race]) -> str:
    exponents = [
        math.log2(standing.over_floor.cpu)
        for race in races.values()
        for name, standing in race.standings.items()
        if name in CONTENDERS
    ]
    powers = range(math.floor(min(0, *exponents)), math.ceil(max(1, *exponents)) + 1)
    width, height = 2 * PANEL_WIDTH, TOP + PANEL_HEIGHT * math.ceil(len(races) / 2) - 20
    title = "CPU for each row, over a fixed loop with no engine and no provenance"
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    font = f'font-family="sans-serif" font-size="12" fill="{INK}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
        f"<title>{title}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(16, 24, title, 'font-size="16" font-weight="bold"'),
        text(16, 42, "Whole processes, reading CSV. Shorter is better; the scale is logarithmic."),
    ]
    for index, (workload, race) in enumerate(races.items()):
        x, y = index % 2 * PANEL_WIDTH, TOP + 6 + index // 2 * PANEL_HEIGHT
        parts += [f'<g transform="translate({x} {y})">', *panel(workload, race, powers), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
