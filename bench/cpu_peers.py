"""Times REBOUND's tree and pytreegrav on a Starling snapshot, beside the force error that each makes.

Needs `pip install rebound pytreegrav h5py`. G is 1, and the softening is too small to matter.
"""

import argparse
import time
from collections.abc import Callable
from typing import TypeAlias

import h5py
import numpy as np
import pytreegrav
import rebound
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
SOFTENING = 1e-5
SAMPLES = 4096


def exact(position: Array, mass: Array, targets: NDArray[np.int64]) -> Array:
    """Beyond its support the spline is Newtonian, and so all three codes agree on what is exact."""
    support = np.full(len(mass), 2.8 * SOFTENING)
    result: Array = pytreegrav.AccelTarget(
        position[targets], position, mass, support[targets], support, method="bruteforce", parallel=True
    )
    return result


def with_pytreegrav(position: Array, mass: Array, angle: float) -> tuple[Array, float]:
    support = np.full(len(mass), 2.8 * SOFTENING)

    def accelerate(count: int) -> Array:
        result: Array = pytreegrav.Accel(
            position[:count],
            mass[:count],
            support[:count],
            theta=angle,
            method="tree",
            quadrupole=True,
            parallel=True,
        )
        return result

    accelerate(1000)  # compiles it
    start = time.perf_counter()
    return accelerate(len(mass)), time.perf_counter() - start


def with_rebound(position: Array, mass: Array, angle: float) -> tuple[Array, float]:
    """The acceleration is read from one leapfrog step that is too short to move anything."""
    simulation = rebound.Simulation()
    simulation.root_size = 2.01 * float(np.abs(position).max())
    simulation.gravity = "tree"
    simulation.integrator = "leapfrog"
    simulation.opening_angle2 = angle**2
    simulation.softening = SOFTENING
    simulation.dt = 1e-30
    for label, (m, (x, y, z)) in enumerate(zip(mass.tolist(), position.tolist(), strict=True)):
        simulation.add(m=m, x=x, y=y, z=z, r=label)
    start = time.perf_counter()
    simulation.steps(1)
    seconds = time.perf_counter() - start
    velocity, labels = np.zeros_like(position), np.zeros_like(mass)
    simulation.serialize_particle_data(vxvyvz=velocity, r=labels)
    return velocity[np.argsort(labels)] / simulation.dt, seconds


PEERS: dict[str, Callable[[Array, Array, float], tuple[Array, float]]] = {
    "pytreegrav": with_pytreegrav,
    "rebound": with_rebound,
}


def morton_order(position: Array) -> NDArray[np.int64]:
    """Starling starts from the previous step's order, so the peers get sorted particles too."""
    low = position.min(axis=0)
    cells = ((position - low) / (position - low).max() * (2**21 - 1)).astype(np.uint64)
    keys = np.zeros(len(position), np.uint64)
    for bit in range(63):
        keys |= (cells[:, bit % 3] >> np.uint64(bit // 3) & np.uint64(1)) << np.uint64(bit)
    return np.argsort(keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshot", help="with particles of type 1")
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("angles", type=float, nargs="+", help="opening angles")
    options = parser.parse_args()

    with h5py.File(options.snapshot) as file:
        position, mass = file["PartType1/Coordinates"][:], file["PartType1/Masses"][:]
    order = morton_order(position)
    position, mass = position[order], mass[order].astype(np.float64)
    targets = np.random.default_rng(1).choice(len(mass), min(SAMPLES, len(mass)), replace=False)
    reference = exact(position, mass, targets)

    print("peer        angle      p99  seconds")
    for angle in options.angles:
        acceleration, seconds = PEERS[options.peer](position, mass, angle)
        error = np.linalg.norm(acceleration[targets] - reference, axis=1) / np.linalg.norm(reference, axis=1)
        print(f"{options.peer:<10} {angle:6.2f} {np.percentile(error, 99):8.1e} {seconds:8.2f}", flush=True)


if __name__ == "__main__":
    main()
