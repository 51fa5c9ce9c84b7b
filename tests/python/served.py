"""A served viewer, and a person who uses it in Chromium by pointer, keys and eye alone."""

import http.client
import io
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

PANEL = 372
TAB_TOP = 248


def eventually(condition, what):
    """Gives up only after far longer than a loaded machine needs."""
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return result


class Served:
    def __init__(self, arguments):
        no_display = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        self._log = Path(f"log-{time.monotonic_ns()}.txt")
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                ["starling", *arguments.split()], stdout=log, stderr=log, env=no_display
            )
        found = self.wait_to_read(r"Open (http://localhost:(\d+)/\?token=(\w+))\n")
        self.address, self.port, self.token = found[1], int(found[2]), found[3]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def said(self):
        return self._log.read_text()

    def wait_to_read(self, pattern):
        def look():
            has_ended = self.process.poll() is not None
            found = re.search(pattern, self.said())
            if "this build has no viewer" in self.said():
                pytest.skip("this build has no viewer")
            assert found or not has_ended, self.said()
            return found

        return eventually(look, pattern)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(90)

    def request(self, path, body=None, headers=None, token=None):
        """The status, the content and the frame's number."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)
        query = f"{'&' if '?' in path else '?'}token={self.token if token is None else token}"
        try:
            connection.request("GET" if body is None else "POST", path + query, body, headers or {})
            reply = connection.getresponse()
            return reply.status, reply.read(), int(reply.getheader("Starling-Frame", "0"))
        finally:
            connection.close()

    def frame_after(self, number):
        def ask():
            reply = self.request(f"/frame?after={number}")
            return reply[0] == 200 and reply[1:]

        return eventually(ask, "a frame")

    def send(self, *events):
        assert self.request("/input", json.dumps(events))[0] == 204


def start_chromium():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        pytest.skip("Chromium and its driver are not installed")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    # Its sandbox cannot start as root or in a container. It may reach nothing but this machine.
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-gpu",
        "--no-proxy-server",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
    ):
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Visitor:
    def __init__(self, browser, served, size=(1100, 760)):
        self.browser = browser
        self.resize(*size)
        browser.get(served.address)
        eventually(lambda: self.width() == size[0], "the first picture")

    def width(self):
        return self.browser.execute_script("return document.querySelector('canvas').width")

    def _act(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.browser, duration=0)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def press(self, keys):
        self._act().send_keys(keys).perform()

    def point_at(self, x, y):
        actions = self._act()
        actions.w3c_actions.pointer_action.move_to_location(x, y)
        actions.perform()

    def hold_at(self, x, y):
        self.point_at(x, y)
        self._act().click_and_hold().perform()

    def let_go(self):
        self._act().release().perform()

    def click(self, x, y):
        self.hold_at(x, y)
        self.let_go()

    def drag(self, start, end):
        self.hold_at(*start)
        self.point_at(*end)
        self.let_go()

    def scroll(self, x, y, notches):
        from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

        self.point_at(x, y)
        self._act().scroll_from_origin(ScrollOrigin.from_viewport(x, y), 0, -100 * notches).perform()

    def glance(self):
        from PIL import Image

        return np.asarray(Image.open(io.BytesIO(self.browser.get_screenshot_as_png())).convert("RGB"), int)

    def look(self):
        """The picture, once all input has taken effect: a button lights up under the pointer only after
        what came before, and then the busy light goes out."""

        def is_lit(page):
            return page[17, 290, 2] > 200

        self.point_at(PANEL - 4, 4)
        eventually(lambda: not is_lit(self.glance()), "a button to go dark")
        self.point_at(300, 30)
        eventually(lambda: is_lit(page := self.glance()) and page[1, 100, 0] < 100, "the viewer to rest")
        self.point_at(PANEL - 4, 4)
        eventually(lambda: not is_lit(self.glance()), "a button to go dark")
        return self.glance()[:, PANEL + 12 :]
