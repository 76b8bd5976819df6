#!/usr/bin/env python3
"""Kills a run at seeded random moments, resumes it until it ends, and compares its journal with
that of an unbroken run. Its `--rejects`, and its `--output` of one view, must have each line once.

    kill_trial.py [--kills N] [--seed N] HEADWATER -- QUERY.sql --input TABLE=FILE ...

What follows `--` goes to `headwater run`. Give a topic `--stop-at-end`.
"""

import argparse
import contextlib
import json
import random
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PATIENCE = 300  # seconds; reached only when something is broken
# A run goes on and is held up by turns, so that even a short one has many checkpoints.
GOING, HELD = 0.0005, 0.015


class Mismatch(Exception):
    pass


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Mismatch(complaint)


def rounded(text: str) -> float:
    """A sum depends a little on the order in which partitions were read."""
    return float(f"{float(text):.9g}")


@dataclass
class Graph:
    """What a feed says, leaving out its order and the numbers of its results."""

    inputs: dict[str, str] = field(default_factory=dict)
    results: Counter[str] = field(default_factory=Counter)
    rejected: dict[tuple[str, str], int] = field(default_factory=dict)
    result_ids: set[str] = field(default_factory=set, compare=False)
    rejects: Counter[str] = field(default_factory=Counter)


def graph_of(lines: Iterable[str]) -> Graph:
    """Checks the feed's rules as it reads. Since all inputs expire once, they are the expiries."""
    graph, live, watermark = Graph(), set(), ""
    event: dict[str, Any] = {}
    for line in lines:
        event = json.loads(line, parse_float=rounded)
        kind = event["event"]
        require(kind not in ("gap", "snapshot", "missing"), f"the feed has {line}")
        if kind == "input":
            require(event["id"] not in graph.inputs, f"{event['id']} is announced again")
            graph.inputs[event["id"]] = line
            live.add(event["id"])
        elif kind == "result":
            require(event["id"] not in graph.result_ids, f"{event['id']} comes again")
            require(live.issuperset(event["inputs"]), f"{event['id']} has an input that is dead")
            require(event["time"][:19] >= watermark, f"{event['id']} is behind the watermark")
            graph.result_ids.add(event["id"])
            view = event["id"].rpartition(":")[0]
            facts = view, event["time"], event["row"], event["inputs"], len(event["steps"])
            graph.results[json.dumps(facts)] += 1
        elif kind == "expired":
            require(event["id"] in live, f"{event['id']} expires but is not live")
            live.remove(event["id"])
        elif kind == "rejected":
            graph.rejected[event["stream"], event["reason"]] = event["count"]
        elif kind == "watermark":
            require(event["time"][:19] >= watermark, "the watermark goes back")
            watermark = event["time"][:19]
    require(event.get("event") == "end" and not live, f"{len(live)} inputs never expire")
    return graph


class Run:
    """One journal, and all the processes that write it."""

    def __init__(self, program: str, arguments: list[str], folder: Path, view: str = "") -> None:
        self.program, self.journal, self.printed = program, folder / "journal", folder / "printed"
        self.command = [program, "run", *arguments, "--journal", str(self.journal), "--resume"]
        self.command += ["--format", "jsonl", "--rejects", str(folder / "rejects")]
        self.folder, self.view = folder, view
        for form in ("csv", "jsonl") if view else ():
            self.command += ["--output", f"{view}={folder}/output.{form}"]

    def journal_size(self) -> int:
        size = 0
        for segment in self.journal.glob("*.segment"):
            with contextlib.suppress(FileNotFoundError):  # the run deletes one that is empty
                size += segment.stat().st_size
        return size

    def draft(self) -> int | None:
        """When the checkpoint that is being written was begun, if one is."""
        try:
            return (self.journal / "checkpoint.new").stat().st_ctime_ns
        except FileNotFoundError:
            return None

    def live(self, flags: list[str], is_time: Callable[[], bool] | None = None) -> bool:
        """Runs one process, and kills it if `is_time`. Returns whether it did."""
        with self.printed.open("a") as printed, tempfile.TemporaryFile("w+") as said:
            print(file=printed, flush=True)  # the last may have died within a line
            with subprocess.Popen(self.command + flags, stdout=printed, stderr=said) as process:
                try:
                    if is_time is None:
                        process.wait(PATIENCE)
                    else:
                        self.pace(process, is_time)
                finally:
                    process.kill()
            said.seek(0)
            require(process.returncode in (0, -signal.SIGKILL), said.read())
        return process.returncode != 0

    @staticmethod
    def pace(process: subprocess.Popen[bytes], is_time: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while process.poll() is None:
            require(time.monotonic() < deadline, "the run is stuck")
            time.sleep(GOING)
            process.send_signal(signal.SIGSTOP)
            if is_time():
                return
            time.sleep(HELD)
            process.send_signal(signal.SIGCONT)

    def graph(self) -> Graph:
        command = [self.program, "tail", str(self.journal), "--format", "jsonl"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as tail:
            assert tail.stdout is not None
            graph = graph_of(tail.stdout)
        with self.printed.open(errors="replace") as printed:
            ids = {line.split('"')[3] for line in printed if line.endswith("}\n")}
        require(ids == graph.result_ids, "what was printed is not what the journal has")
        for form in ("csv", "jsonl") if self.view else ():
            command = [self.program, "results", str(self.journal), "--view", self.view, "--why"]
            listed = subprocess.check_output([*command, "--format", form])
            written = (self.folder / f"output.{form}").read_bytes()
            require(written == listed, f"output.{form} is not what the journal has")
        for line in (self.folder / "rejects").read_text("utf-8").split("\n")[:-1]:
            rejection = json.loads(line)
            graph.rejects[str([rejection.get(key) for key in ("id", "reason", "raw")])] += 1
        return graph


def moment(run: Run, rng: random.Random, whole_size: int) -> Callable[[], bool]:
    """Early on, as it restores and retraces; or after some progress, perhaps in a checkpoint."""
    kind = rng.choice(["early", "progress", "progress", "checkpoint", "checkpoint"])
    early = time.monotonic() + rng.uniform(0, 0.4)
    size, draft = run.journal_size() + rng.uniform(0, 0.3) * whole_size, run.draft()
    if kind == "early":
        return lambda: time.monotonic() > early
    if kind == "progress":
        return lambda: run.journal_size() > size
    return lambda: time.monotonic() > early and run.draft() not in (None, draft)


def trial(program: str, arguments: list[str], kills: int, seed: int) -> Counter[str]:
    """Makes as many runs as it takes for so many kills, and returns counts."""
    rng, counts = random.Random(seed), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        unbroken = Run(program, arguments, Path(folder))
        unbroken.live([])
        expected, whole_size = unbroken.graph(), unbroken.journal_size()
    require(expected.results, "the query has no result, so the trial would show nothing")
    view = min(expected.result_ids).rpartition(":")[0]
    while counts["kills"] < kills:
        with tempfile.TemporaryDirectory() as folder:
            run = Run(program, arguments, Path(folder), view)
            while counts["kills"] < kills:
                flags = ["--checkpoint-every", rng.choice(["50ms", "50ms", "200ms"])]
                flags += ["--batch-rows", str(rng.choice([1, 4, 30, 500]))]
                draft = run.draft()
                if not run.live(flags, moment(run, rng, whole_size)):
                    break
                counts["kills"] += 1
                counts["in a checkpoint"] += run.draft() not in (None, draft)
            run.live([])
            require(
                run.graph() == expected,
                f"the journal or the rejects differ after {counts['kills']} kills",
            )
        counts["runs"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("program")
    parser.add_argument("arguments", nargs="+")
    given = parser.parse_args()
    counts = trial(given.program, given.arguments, given.kills, given.seed)
    print("the same graph:", ", ".join(f"{name} {count}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
