#!/usr/bin/env python3
"""Runs a Flink job with provenance on a standalone cluster of its own, and waits for its end."""

import argparse
import signal
import sys
import tempfile
import time
from pathlib import Path

from flink_cluster import Cluster, Collector, StartError

ENDED = {"FINISHED", "FAILED", "CANCELED"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev flink-run", description=__doc__)
    add = parser.add_argument
    add("--flink-home", type=Path, required=True, help=argparse.SUPPRESS)
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    add("-D", action="append", default=[], metavar="KEY=VALUE", help="a setting for Flink")
    add("jar", type=Path, metavar="JOB.jar")
    add("main_class", metavar="MAIN_CLASS")
    add("journal", type=Path, metavar="JOURNAL")
    add("rest", nargs=argparse.REMAINDER, metavar="ARGUMENT", help="for the job")
    arguments = parser.parse_args()
    if not arguments.jar.is_file():
        parser.error(f"there is no file {arguments.jar}")
    if bad := [setting for setting in arguments.D if "=" not in setting]:
        parser.error(f"-D takes KEY=VALUE, not {bad[0]}")
    return arguments


def run(arguments: argparse.Namespace, folder: Path, collector: Collector) -> bool:
    settings = {
        "execution.job-listeners": "headwater.flink.Headwater",
        "headwater.collector": collector.endpoint,
        "headwater.when-full": "wait",
        "execution.checkpointing.dir": (folder / "checkpoints").as_uri(),
        **dict(setting.split("=", 1) for setting in arguments.D),
    }
    jars = [arguments.build / "headwater-flink.jar"]
    with Cluster(arguments.flink_home, jars, folder, settings) as cluster:
        cluster.start_session(output=sys.stdout)
        status = cluster.flink("run", "-c", arguments.main_class, arguments.jar, *arguments.rest)
        # A program may return before its jobs do, as one that runs SQL does.
        while status == 0 and not (states := set(cluster.job_states().values())) <= ENDED:
            if collector.process.poll() is not None:
                return False
            time.sleep(0.2)
        if status == 0 and states != {"FINISHED"}:
            problem = "did not finish" if states else "was not started by the program"
            print(f"flink-run: a job {problem}\n{cluster.problems()}", file=sys.stderr)
        return status == 0 and states == {"FINISHED"}


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="headwater-flink-") as scratch:
        messages = Path(scratch) / "collector.out"
        try:
            with Collector(arguments.build / "headwater", arguments.journal, messages) as collector:
                succeeded = run(arguments, Path(scratch), collector)
        except StartError as error:
            print(f"flink-run: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
        print(messages.read_text().partition("\n")[2], end="", file=sys.stderr)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
