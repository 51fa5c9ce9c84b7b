"""Times tracers in the Milky Way beside galpy, and what measuring and a callback add to a step."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import starling


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def galpy_orbits(count: int = 20_000, steps: int = 2000) -> None:
    """Its leapfrog, with a fixed step, on all cores. The orbits are those of bench/tracers.toml."""
    from galpy.orbit import Orbit
    from galpy.potential import MWPotential2014

    halo = starling.Simulation(Path(__file__).with_name("tracers.toml"), count=count, device="cpu")
    (x, y, z), (vx, vy, vz) = halo.positions.T / 8, halo.velocities.T / 220
    radius = np.hypot(x, y)
    orbits = Orbit(
        np.column_stack(
            [radius, (x * vx + y * vy) / radius, (x * vy - y * vx) / radius, z, vz, np.arctan2(y, x)]
        )
    )
    times = np.array([0, steps / 128])
    took = seconds_for(
        lambda: orbits.integrate(times, MWPotential2014, method="leapfrog_c", dt=1 / 128, progressbar=False)
    )
    print(f"galpy: {count * steps / took:.3g} particle steps a second")


def run_in_folder(simulation: starling.Simulation) -> float:
    """The steps alone: a second run, which takes none, has the same snapshot to write."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        with_steps = seconds_for(lambda: simulation.run(folder=folder))
        return with_steps - 2 * seconds_for(lambda: simulation.run(folder=folder, overwrite=True))


def overheads(scene: str, count: int = 2**20, steps: int = 1000) -> None:
    make = partial(starling.Simulation, scene, count=count, time_levels=1, time_steps=steps)

    def step(callback: Callable[[starling.Substep], None] | None) -> float:
        simulation = make()
        simulation.set_callback(callback)
        simulation.step(10)
        return seconds_for(lambda: simulation.step(steps))

    pairs: dict[str, tuple[Callable[[], float], ...]] = {
        "an empty callback": (lambda: step(None), lambda: step(lambda now: None)),
        "measuring every tenth step": (
            lambda: run_in_folder(make(output_interval=0, output_track_every=0)),
            lambda: run_in_folder(make(output_interval=0, output_track_every=10)),
        ),
    }
    for name, pair in pairs.items():
        without, within = map(
            statistics.median, zip(*([work() for work in pair] for _ in range(3)), strict=True)
        )
        print(f"{scene}, {name}: {1000 * without / steps:.3f} ms a step, and {within / without - 1:+.1%}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["galpy", "plummer", "disc-galaxy"]:
        galpy_orbits() if name == "galpy" else overheads(name)
