"""A running `headwater console`, as a program and as a browser see it."""

import http.client
import json
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from chromium import Page

PATIENCE = 120  # seconds; reached only when something is broken


def eventually(find: Callable[[], Any], expected: Any = True) -> None:
    deadline = time.monotonic() + PATIENCE
    while (found := find()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == expected, f"{found!r} is not {expected!r}"


class Console:
    def __init__(self, headwater: Any, *flags: str, journal: str = "j", port: int = 0) -> None:
        self.process = headwater.start("console", journal, "--listen", f"127.0.0.1:{port}", *flags)
        line = self.process.stderr.readline()
        found = re.search(r"http://127\.0\.0\.1:(\d+)/", line)
        assert found, line
        self.url, self.port = found[0], int(found[1])

    def send(self, method: str, path: str, body: str | None = None, **headers: str) -> Any:
        """Returns the response, with its `text`. In a header's name, _ stands for -."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body and body.encode(), named)
        response: Any = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def begin(self, name: str, sql: str | None = None, **parameters: Any) -> Any:
        """`from` is spelt `start`."""
        parameters["from"] = parameters.pop("start", "")
        return self.send("POST" if sql else "GET", f"/api/{name}?{urlencode(parameters)}", sql)

    def ask(self, name: str, status: int = 200, **parameters: Any) -> Any:
        """Waits for the answer."""
        response = self.begin(name, **parameters)
        while response.status == 202:
            response = self.send("GET", f"/api/jobs/{json.loads(response.text)['job']}")
        assert response.status == status, response.text
        return json.loads(response.text)

    def pages(self, name: str, member: str, **parameters: Any) -> list[Any]:
        """Follows `next` to the end."""
        found, answer = [], {"next": ""}
        while answer["next"] is not None:
            answer = self.ask(name, next=answer["next"], **parameters)
            found += answer[member]
        return found

    def children(self) -> list[str]:
        """The ids of the processes that are answering questions."""
        files = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [child for file in files for child in read_if_there(file).split()]


def read_if_there(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""


class ConsolePage(Page):
    """What the console shows comes a moment after it is asked for, so these wait."""

    def visit(self, console: Console, address: str = "") -> None:
        self.browser.get("about:blank")
        self.browser.get(console.url + address)

    def shows(self, selector: str, texts: list[str]) -> None:
        eventually(lambda: self.texts(selector), texts)

    def says(self, selector: str, part: str) -> None:
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.innerText)"

        def said() -> str:
            text = " ".join(" ".join(self.browser.execute_script(script, selector)).split())
            return part if part in text else text

        eventually(said, part)

    def settle(self) -> None:
        """An answer that is still to come may move what is about to be clicked."""
        self.shows("[aria-busy=true]", [])

    def tap(self, selector: str) -> None:
        self.settle()
        self.find(selector).click()

    def click(self, selector: str, text: str) -> None:
        self.settle()
        super().click(selector, text)

    def await_answers(self, name: str, count: int) -> None:
        """Until the browser has had so many more answers from that part of the API."""
        self.browser.execute_script("performance.clearResourceTimings()")
        script = "return performance.getEntriesByType('resource').map((entry) => entry.name)"

        def answers() -> int:
            return sum(f"/api/{name}?" in url for url in self.browser.execute_script(script))

        eventually(lambda: answers() >= count)

    def fill(self, selector: str, text: str) -> None:
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def address(self) -> Any:
        return self.browser.execute_script("return location.hash")

    def fits_in(self, width: int) -> Any:
        return self.browser.execute_script("return document.documentElement.scrollWidth") <= width
