"""Drives the page in headless Chromium."""

import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1400,1200"""

SCREENS = {"desktop": (1280, 720), "phone": (390, 720)}

# Whether the element's top corners are on the screen, with nothing over them or clipping them.
IS_IN_SIGHT = """
const node = arguments[0], box = node.getBoundingClientRect();
const isAt = (x) => node.contains(document.elementFromPoint(x, box.top + 6));
return isAt(box.left + 3) && isAt(box.right - 3);"""

# Has a canvas drawn again, and returns the middle of each text and ring on it.
DRAWING = """
const pen = arguments[0].getContext("2d"), drawn = {};
pen.fillText = (text, x) => (drawn[text] ??= x);
pen.arc = (x) => (drawn.ring = x);
dispatchEvent(new Event("resize"));
delete pen.fillText, delete pen.arc;
return drawn;"""


def start_browser() -> Any:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, browser: Any, headwater: Any) -> None:
        self.browser = browser
        self.headwater = headwater

    def open(self, *choice: str, at: str = "") -> None:
        self.headwater("view", "j", *choice, "-o", "page.html")
        self.browser.get((self.headwater.folder / "page.html").as_uri() + at)

    def find(self, selector: str) -> Any:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> Any:
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.browser.execute_script(script, selector)

    def click(self, selector: str, text: str) -> None:
        place = self.texts(selector).index(text)
        self.browser.find_elements(By.CSS_SELECTOR, selector)[place].click()

    def mouse_at(self, selector: str, across: float, down: float) -> Any:
        """The shares are of the element's width and height."""
        target = self.find(selector)
        self.scroll_to(selector)
        x, y = (across - 0.5) * target.size["width"], (down - 0.5) * target.size["height"]
        return webdriver.ActionChains(self.browser, 0).move_to_element_with_offset(target, x, y)

    def set_screen(self, name: str) -> None:
        width, height = SCREENS[name]
        metrics = {"width": width, "height": height, "mobile": name == "phone"}
        self.browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", metrics | {"deviceScaleFactor": 1}
        )

    def go_to(self, address: str) -> None:
        """As if typed over the end of the address. Returns once the page has heard of it."""
        self._navigate("location.hash = arguments[0]", address)

    def go_back(self) -> None:
        self._navigate("history.back()")

    def _navigate(self, script: str, *arguments: str) -> None:
        wait = "addEventListener('hashchange', () => [...arguments].pop()(), { once: true });"
        self.browser.execute_async_script(wait + script, *arguments)

    def search(self, kind: str, text: str) -> Any:
        """Pastes the text, and returns the ids that are then listed."""
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.browser.execute_script(script, self.find(f"#{kind}-search"), text)
        return self.texts("#results .id" if kind == "result" else f"#{kind}s td:first-child")

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.browser, 0).send_keys(*keys).perform()

    def focus(self, selector: str) -> None:
        self.browser.execute_script("arguments[0].focus()", self.find(selector))

    def has_focus(self, selector: str) -> Any:
        return self.browser.execute_script(
            "return document.activeElement.matches(arguments[0])", selector
        )

    def scroll_to(self, selector: str) -> None:
        self.browser.execute_script("arguments[0].scrollIntoView()", self.find(selector))

    def is_in_sight(self, selector: str) -> Any:
        return self.browser.execute_script(IS_IN_SIGHT, self.find(selector))

    def drawing(self, selector: str) -> Any:
        return self.browser.execute_script(DRAWING, self.find(selector))
