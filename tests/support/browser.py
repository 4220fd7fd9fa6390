"""Driving the HTML reports in headless Chromium or Firefox."""

import os
import re
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.wait import WebDriverWait

from support.command import anyprof, tool

QUIET_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --disable-dev-shm-usage""".split()


class Browser:
    """Each kind starts `driver`, and has `resize` and `console`."""

    def open(self, path, fragment=""):
        self.driver.get("about:blank")
        self.driver.get(f"{Path(path).resolve().as_uri()}#{fragment}")
        self.wait(lambda: self.texts("#status") != ["Loading…"])

    def show(self, *arguments, status=0, **choices):
        """Write report.html with these arguments, and open it with `choices` in its URL."""
        anyprof(*arguments, "--format=html", "-o", "report.html", status=status)
        self.open("report.html", urlencode(choices))
        return self

    def wait(self, condition):
        WebDriverWait(self.driver, 120, poll_frequency=0.02).until(lambda _: condition())

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def find(self, selector, text=None):
        """The first element that matches, and has exactly that text if it is given."""
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        return found[0 if text is None else self.texts(selector).index(text)]

    def map(self, selector, expression):
        """A JavaScript expression's value for each visible element `e` that matches."""
        return self.script(
            "return [...document.querySelectorAll(arguments[0])]"
            f".filter(e => e.checkVisibility()).map(e => {expression})",
            selector,
        )

    def texts(self, selector):
        return self.map(selector, "e.textContent")

    def text(self, selector):
        return " ".join(" ".join(self.texts(selector)).split())

    def rows(self, selector):
        """The text of each child of each element that matches."""
        return self.map(selector, "[...e.children].map(cell => cell.textContent)")

    def grid(self, selector):
        """The rows that a grid has drawn, each as {column title: text}."""
        (titles,) = self.rows(f"{selector} .head")
        return [dict(zip(titles, row)) for row in self.rows(f"{selector} .row")]

    def figures(self, selector="#figures"):
        return dict(self.rows(f"{selector} > div"))

    def frames(self):
        """(label, share of the width) of each frame, with each one's callees right after it."""
        width = "e.offsetWidth / e.parentNode.clientWidth"
        found = self.map(".frame", f"[e.textContent, {width}]")
        return [(text, round(share, 2)) for text, share in found]

    def choices(self):
        """What the URL holds."""
        return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))

    def back(self):
        """Returns once the page has heard of it."""
        self.driver.execute_async_script(
            "addEventListener('popstate', () => arguments[0](), {once: true}); history.back()"
        )

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def drag(self, selector, start, end):
        """Across the first element that matches, between two shares of its width."""
        box = self.find(selector)
        first, last = (round((share - 0.5) * box.rect["width"]) for share in (start, end))
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(box, first, 0).click_and_hold()
        actions.move_to_element_with_offset(box, last, 0).release().perform()

    def double_click(self, element):
        webdriver.ActionChains(self.driver, duration=0).double_click(element).perform()


class Chromium(Browser):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = tool("chromium")
        for flag in QUIET_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=ChromeService(tool("chromedriver")), options=options)
        self.resize(1440, 900)

    def resize(self, width, height, scale=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def console(self):
        """What was logged since the last call, which includes anything that the policy blocked."""
        return [entry["message"] for entry in self.driver.get_log("browser")]


class Firefox(Browser):
    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = tool("firefox-esr")
        options.add_argument("-headless")
        # Offline, it fetches none of its own lists and updates.
        options.add_argument("-offline")
        self.log = tempfile.NamedTemporaryFile("r", errors="replace")
        service = FirefoxService(tool("geckodriver"), log_path=self.log.name)
        self.driver = webdriver.Firefox(service=service, options=options)

    def resize(self, width, height):
        """The window has a least width of its own, and its bars take some of the height."""
        self.driver.set_window_size(width, height + 90)

    def console(self):
        """The pages' errors since the last call."""
        return re.findall("JavaScript error: file:.*", self.log.read())
