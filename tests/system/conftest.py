"""Runs the command, whose path is in HEADWATER, in a folder of the test's own."""

import json
import os
import subprocess
import threading

import pytest

PATIENCE = 180  # seconds; reached only when something is broken


class Command:
    def __init__(self, folder):
        self.program = os.path.abspath(os.environ["HEADWATER"])
        self.folder = folder
        self.started = []

    def write(self, name, content):
        data = content.encode() if isinstance(content, str) else content
        (self.folder / name).write_bytes(data)
        return name

    def __call__(self, *arguments, status=0, capped=False, **options):
        """With `capped`, the command has 1 GB of address space."""
        cap = ["prlimit", "--as=1000000000"] if capped else []
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run(
            [*cap, self.program, *arguments],
            cwd=self.folder,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    def objects(self, *arguments, **options):
        printed = self(*arguments, "--format", "jsonl", **options).stdout
        return [json.loads(line) for line in printed.split("\n")[:-1]]

    def rejects(self):
        lines = (self.folder / "rejects").read_text("utf-8").split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def start(self, *arguments, **options):
        """Starts the command on pipes. A watchdog turns a hang into the end of its output."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [self.program, *arguments],
            cwd=self.folder,
            encoding="utf-8",
            bufsize=1,
            **(pipes | options),
        )
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        self.started.append((process, watchdog))
        return process


@pytest.fixture
def headwater(tmp_path):
    command = Command(tmp_path)
    yield command
    for process, watchdog in command.started:
        watchdog.cancel()
        process.kill()
        process.wait()
