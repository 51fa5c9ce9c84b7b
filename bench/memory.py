#!/usr/bin/env python3
"""The memory that a run of each built-in scene takes at its peak, beside what --dry-run foretells."""

import argparse
import os
import re
import subprocess
import tempfile

UNITS = {"MB": 1.0, "GB": 1e3}


def foretold(command: list[str]) -> tuple[int, list[float]]:
    """The count, and the megabytes on the GPU if it is used and on the host."""
    plan = subprocess.run([*command, "--dry-run"], check=True, capture_output=True, text=True).stdout
    line = plan.splitlines()[0]
    sizes = [float(number) * UNITS[unit] for number, unit in re.findall(r"([\d.]+) ([MG]B)", line)]
    return int(line.split()[1]), sizes


def measured(command: list[str], on_gpu: bool) -> list[float]:
    """Likewise. The GPU must have no other user."""
    watch = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--loop-ms=20"]
    watcher = subprocess.Popen(watch, stdout=subprocess.PIPE, text=True) if on_gpu else None
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.Popen(
            [*command, "--out", folder], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, command)
    host = usage.ru_maxrss * 1024 / 1e6
    if watcher is None:
        return [host]
    watcher.terminate()
    return [max(int(line) for line in watcher.communicate()[0].split()) * 2**20 / 1e6, host]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starling")
    parser.add_argument("scenes", nargs="*", help="all by default")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="gpu")
    parser.add_argument("--count", default="4e6")
    parser.add_argument("--steps", default="2")
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_intermixed_args()
    listing = subprocess.run([options.starling, "scenes"], check=True, capture_output=True, text=True).stdout
    for scene in options.scenes or [line.split()[0] for line in listing.splitlines()]:
        command = [options.starling, "run", scene, "--device", options.device, "--steps", options.steps]
        command += [f"--set={key}" for key in [f"generate.count={options.count}", *options.set]]
        count, estimates = foretold(command)
        peaks = measured(command, options.device == "gpu")
        columns = [f"{a:7.0f} / {b:7.0f} MB = {a / b:.2f}" for a, b in zip(estimates, peaks, strict=True)]
        print(f"{scene:22}{count:10}", *columns, sep="   ", flush=True)


if __name__ == "__main__":
    main()
