"""Times repeated `starling.gravity` calls on arrays that are on the GPU, beside the solver's own time."""

import json
import statistics
import subprocess
import sys
import time

import cupy
import torch

import starling

COUNT = 2**20


def main(program: str) -> None:
    keys = ["--set", f"generate.count={COUNT}", "--set", "gravity.softening=1e-5"]
    alone = json.loads(subprocess.check_output([program, "forces", "plummer", "--json", *keys]))
    solver = alone["build_ms"] + alone["force_ms"]
    cluster = starling.Simulation("plummer", count=COUNT, softening=1e-5, device="gpu")
    cluster.step(5)
    start = time.perf_counter()
    cluster.step(100)
    print(f"a whole step: {10 * (time.perf_counter() - start):.3f} ms; its tree and forces: {solver:.3f} ms")

    for library in (cupy, torch):
        positions, velocities, masses = (
            library.from_dlpack(cluster.on_device(name)) for name in ("positions", "velocities", "masses")
        )
        for step in (0, 1e-4):
            times = []
            for _ in range(41):
                positions += step * velocities
                cupy.cuda.Device().synchronize()
                start = time.perf_counter()
                starling.gravity(positions, masses, softening=1e-5)
                times.append(1000 * (time.perf_counter() - start))
            call = statistics.median(times)
            print(f"{library.__name__}, steps of {step}: {call:.3f} ms, {call / solver:.2f} times that")


if __name__ == "__main__":
    main(sys.argv[1])
