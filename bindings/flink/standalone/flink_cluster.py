"""A standalone Flink on loopback with Headwater's jar, and a collector for it."""

import json
import os
import re
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self, TypeVar

T = TypeVar("T")
PATIENCE = 180  # seconds; reached only when something is broken
SLOTS = 16
LOG_SETTINGS = """
rootLogger.level = INFO
rootLogger.appenderRef.file.ref = File
appender.file.name = File
appender.file.type = File
appender.file.fileName = ${sys:log.file}
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = %d %-5p %c{1} - %m%n
"""


class StartError(Exception):
    """A process did not come up."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_for(what: str, answer: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := answer()):
        if time.monotonic() > deadline:
            raise StartError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return found


class Collector:
    """`headwater collect`, which keeps its endpoint when it is started again."""

    def __init__(self, command: Path, journal: Path, messages: Path) -> None:
        self.command, self.journal, self.messages = command, journal, messages
        self.endpoint = "tcp://127.0.0.1:*"
        self.start()

    def start(self) -> None:
        with self.messages.open("w") as file:
            self.process = subprocess.Popen(
                [self.command, "collect", self.journal, self.endpoint],
                stderr=file,
                start_new_session=True,
            )
        self.endpoint = wait_for("the collector", self.bound_endpoint)

    def bound_endpoint(self) -> str | None:
        has_exited = self.process.poll() is not None
        said = self.messages.read_text()
        if has_exited:
            raise StartError(said.strip())
        found = re.search(r"collecting at (\S+)\n", said)
        return found[1] if found else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()


class Cluster:
    """Its configuration and logs are in `folder`, and `home` is not changed."""

    def __init__(
        self, home: Path, jars: Sequence[Path], folder: Path, settings: Mapping[str, str]
    ) -> None:
        self.home, self.folder, self.rest_port = home, folder, free_port()
        self.processes: list[subprocess.Popen[bytes]] = []
        for name in ("conf", "lib", "log", "plugins"):
            (folder / name).mkdir()
        for jar in (*home.glob("lib/*.jar"), *jars):
            (folder / "lib" / jar.name).symlink_to(jar.resolve())
        for name in ("log4j", "log4j-cli", "log4j-console"):
            (folder / "conf" / f"{name}.properties").write_text(LOG_SETTINGS)
        lines = (
            f"{key}: '{value.replace(chr(39), 2 * chr(39))}'\n"
            for key, value in {**self.defaults(), **settings}.items()
        )
        (folder / "conf" / "config.yaml").write_text("".join(lines))

    def defaults(self) -> dict[str, str]:
        stock = (self.home / "conf" / "config.yaml").read_text()
        hosts = ("jobmanager.rpc.address", "jobmanager.bind-host", "rest.address")
        more_hosts = ("rest.bind-address", "taskmanager.host", "taskmanager.bind-host")
        return {
            **dict.fromkeys(hosts + more_hosts, "127.0.0.1"),
            "env.java.opts.all": " ".join(re.findall(r"--add-\S+", stock)),
            "jobmanager.rpc.port": str(free_port()),
            "rest.port": str(self.rest_port),
            "io.tmp.dirs": str(self.folder),
            "web.tmpdir": str(self.folder),
            "jobmanager.memory.process.size": "1600m",
            "taskmanager.memory.process.size": "4g",
            "taskmanager.numberOfTaskSlots": str(SLOTS),
        }

    def environment(self) -> dict[str, str]:
        folders = {
            f"FLINK_{name.upper()}_DIR": str(self.folder / name)
            for name in ("conf", "lib", "log", "plugins")
        }
        return {**os.environ, **folders, "FLINK_HOME": str(self.home)}

    def start(
        self, script: str, *arguments: str | Path, output: IO[str] | None = None
    ) -> subprocess.Popen[bytes]:
        """Starts jobmanager, taskmanager or standalone-job. The process becomes its JVM."""
        with (self.folder / "log" / f"{script}.out").open("a") as log:
            process = subprocess.Popen(
                [self.home / "bin" / f"{script}.sh", "start-foreground", *arguments],
                env={**self.environment(), "FLINK_PID_DIR": str(self.folder)},
                stdout=output or log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def start_session(self, output: IO[str] | None = None) -> subprocess.Popen[bytes]:
        """Returns the task manager, once it has slots to offer."""
        started = [self.start("jobmanager"), self.start("taskmanager", output=output)]

        def has_slots() -> bool:
            if any(process.poll() is not None for process in started):
                raise StartError(f"Flink did not start:\n{self.problems()}")
            return bool(self.get("overview").get("slots-total"))

        wait_for("Flink", has_slots)
        return started[1]

    def flink(self, *arguments: str | Path) -> int:
        command = [self.home / "bin" / "flink", *arguments]
        return subprocess.run(command, env=self.environment(), check=False).returncode

    def get(self, path: str) -> Any:
        """From the REST API; empty while that does not answer."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://127.0.0.1:{self.rest_port}/{path}", timeout=30) as reply:
                return json.load(reply)
        except OSError:
            return {}

    def job_states(self) -> dict[str, str]:
        return {job["id"]: job["status"] for job in self.get("jobs").get("jobs", [])}

    def problems(self) -> str:
        lines = [
            line
            for log in sorted((self.folder / "log").iterdir())
            for line in log.read_text(errors="replace").splitlines()
            if log.suffix == ".out" or re.search(" ERROR |^Caused by", line)
        ]
        return "\n".join(lines[-30:])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
            process.wait()
