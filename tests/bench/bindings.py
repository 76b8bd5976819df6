#!/usr/bin/env python3
"""Compare how fast C, Rust and Go push rows into the library that pkg-config finds."""

import argparse
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "system" / "interop" / "build.sh"
TARGET = 0.9


def measure(tool: Path, meters: int, days: int) -> dict[str, float]:
    """Rows per CPU second, for each form of row that the tool pushes."""
    output = subprocess.check_output([tool, str(meters), str(days)], text=True)
    return {form: float(rate) for form, rate, *_ in map(str.split, output.splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meters", type=int, default=10_000)
    parser.add_argument("--days", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()

    rates: dict[tuple[str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as directory:
        tools = [Path(directory) / language for language in ("c", "rust", "go")]
        for tool in tools:
            subprocess.run([BUILD, tool.name, "push_bench", tool], check=True)
        for _ in range(arguments.rounds):
            for tool in tools:
                for form, rate in measure(tool, arguments.meters, arguments.days).items():
                    rates[tool.name, form].append(rate)

    print(f"Medians of {arguments.rounds} rounds. Columns should reach {TARGET:.0%} of C.")
    for (language, form), samples in rates.items():
        # Each round is set against its own C, so that a drift in the machine's speed cancels out.
        ratios = [rate / c for rate, c in zip(samples, rates["c", "columns"], strict=True)]
        print(
            f"{language:5}{form:8}{statistics.median(samples) / 1e6:7.1f} million rows/CPU second"
            f"{statistics.median(ratios):6.0%} of C ({min(ratios):.0%} to {max(ratios):.0%})"
        )


if __name__ == "__main__":
    main()
