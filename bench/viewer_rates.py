#!/usr/bin/env python3
"""The viewer's rates at 1920 by 1080 while the pointer orbits the camera, in a window or served on loopback.

bench/viewer_rates.py window|served PROGRAM [ARGUMENT OF VIEW...]

A window needs xdotool. The served figures end when a frame's JPEG has arrived, and leave out its decoding.
"""

import http.client
import json
import math
import re
import signal
import statistics
import subprocess
import sys
import threading
import time

SECONDS = 6


def in_window(viewer: subprocess.Popen[str]) -> None:
    def xdotool(line: str) -> str:
        return subprocess.run(["xdotool", *line.split()], check=True, capture_output=True, text=True).stdout

    window = xdotool(f"search --sync --onlyvisible --pid {viewer.pid}").split()[-1]
    xdotool(f"windowmove {window} 0 0 windowsize {window} 1920 1080 mousemove 1100 500 mousedown 1")
    places = (1100 + 150 * math.sin(i / 40) for i in range(100 * SECONDS))
    xdotool(" ".join(f"mousemove {x:.0f} 500 sleep 0.01" for x in places))
    xdotool("mouseup 1 key q")


class Page:
    """Asks for frames as the viewer's own page does."""

    def __init__(self, port: int, token: str) -> None:
        self.port, self.token = port, token
        self.arrivals: list[tuple[float, int]] = []  # When, and how many bytes.
        self.is_open = True
        self._shown = 0
        self._awaited = [-1, -1]
        self._sender = http.client.HTTPConnection("127.0.0.1", port)
        self.lanes = [threading.Thread(target=self._watch, args=(lane,)) for lane in (0, 1)]
        self.send({"kind": "size", "x": 1920, "y": 1080})
        for lane in self.lanes:
            lane.start()

    def _watch(self, lane: int) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        while self.is_open:
            self._awaited[lane] = self._shown + (self._awaited[1 - lane] == self._shown)
            connection.request("GET", f"/frame?token={self.token}&after={self._awaited[lane]}")
            reply = connection.getresponse()
            size = len(reply.read())
            if (number := int(reply.getheader("Starling-Frame", "0"))) > self._shown:
                self._shown = number
                self.arrivals.append((time.perf_counter(), size))

    def send(self, *events: dict[str, object]) -> None:
        self._sender.request("POST", f"/input?token={self.token}", json.dumps(events))
        self._sender.getresponse().read()

    def point_at(self, x: float, y: float) -> None:
        self.send({"kind": "pointer", "x": x, "y": y})


def delay_of_a_turn(page: Page, y: int) -> float:
    """A turn between face-on and edge-on changes a frame's size by far more than the steps do."""
    time.sleep(0.31)
    seen, start = len(page.arrivals), time.perf_counter()
    before = page.arrivals[seen - 1][1]
    page.point_at(1100, y)
    while time.perf_counter() < start + 2:
        for arrival, size in page.arrivals[seen:]:
            if abs(size / before - 1) > 0.04:
                return arrival - start
        time.sleep(0.002)
    return math.inf


def served(viewer: subprocess.Popen[str]) -> None:
    assert viewer.stderr is not None
    found = next(filter(None, (re.search(r"localhost:(\d+)/\?token=(\w+)", line) for line in viewer.stderr)))
    page = Page(int(found[1]), found[2])
    page.point_at(1100, 500)
    page.send({"kind": "button", "x": 0, "down": True})
    time.sleep(0.5)
    delays = sorted(1000 * delay_of_a_turn(page, y) for y in 5 * (140, 500))
    first, start = len(page.arrivals), time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        page.point_at(1100 + 150 * math.sin(2.5 * elapsed), 500)
        time.sleep(0.01)
    sizes = [size for _, size in page.arrivals[first:]]
    page.is_open = False
    for lane in page.lanes:
        lane.join()
    viewer.send_signal(signal.SIGINT)
    print(f"Each second {len(sizes) / SECONDS:.0f} frames arrived, of {statistics.mean(sizes) / 1e3:.0f} kB")
    print(f"From drag to picture: median {statistics.median(delays):.0f} ms, longest {delays[-1]:.0f} ms")


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in ("window", "served"):
        sys.exit(__doc__)
    is_served = sys.argv[1] == "served"
    command = [sys.argv[2], "view", *sys.argv[3:], *(["--serve"] if is_served else [])]
    viewer = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        (served if is_served else in_window)(viewer)
        print(viewer.communicate(timeout=60)[1].splitlines()[-1])
    finally:
        viewer.kill()


if __name__ == "__main__":
    main()
