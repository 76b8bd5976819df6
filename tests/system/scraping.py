"""Reads what --metrics serves, with Prometheus's own parser, and its linter where installed."""

import http.client
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

PATIENCE = 60  # seconds; reached only when something is broken
ANY_PORT = ("--metrics", "127.0.0.1:0")


class Scrape:
    def __init__(self, text: str) -> None:
        self.text = text
        families = list(text_string_to_metric_families(text))
        assert all(family.type in ("counter", "gauge") for family in families)
        self.samples = [sample for family in families for sample in family.samples]
        assert all(sample.name.startswith("headwater_") for sample in self.samples)
        series = {(sample.name, str(sample.labels)) for sample in self.samples}
        assert len(series) == len(self.samples)

    def __call__(self, name: str, **labels: str) -> float | None:
        """The sum of the series that have these labels, or None if there are none."""
        values = [
            sample.value
            for sample in self.samples
            if sample.name == f"headwater_{name}" and labels.items() <= sample.labels.items()
        ]
        return sum(values) if values else None

    def lint(self) -> None:
        if shutil.which("promtool"):
            command = ["promtool", "check", "metrics"]
            subprocess.run(command, input=self.text, encoding="utf-8", check=True)


class Metrics:
    """Of a process that was started with ANY_PORT."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stderr
        said = process.stderr.readline()
        address = re.search(r"metrics at http://127\.0\.0\.1:(\d+)/metrics", said)
        assert address, said
        self.port = int(address[1])

    def ask(self, path: str, method: str = "GET") -> tuple[int, str]:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)) as connection:
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def health(self) -> tuple[int, str]:
        status, reason = self.ask("/health")
        return status, reason.strip()

    def scrape(self) -> Scrape:
        status, text = self.ask("/metrics")
        assert status == 200
        return Scrape(text)

    def until(self, condition: Callable[[Scrape], object]) -> Scrape:
        """The first scrape that meets it."""
        deadline = time.monotonic() + PATIENCE
        while not condition(scrape := self.scrape()):
            assert time.monotonic() < deadline, scrape.text
            time.sleep(0.02)
        scrape.lint()
        return scrape
