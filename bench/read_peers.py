"""read_peers.py BUILD/read_bench: times Starling's readers beside h5py and numpy.loadtxt, on cached files."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np


def write_hdf5(path: Path, count: int, width: int) -> None:
    random = np.random.default_rng(1)
    with h5py.File(path, "w") as file:
        file.create_group("Header").attrs["NumPart_ThisFile"] = [0, count, 0, 0, 0, 0]
        group = file.create_group("PartType1")
        for name, shape in (("Coordinates", (count, 3)), ("Velocities", (count, 3)), ("Masses", (count,))):
            group[name] = random.random(shape).astype(f"f{width}")
        group["ParticleIDs"] = np.arange(count).astype(f"u{width}")


def read_hdf5(path: Path) -> object:
    with h5py.File(path) as file:
        return [dataset[:] for dataset in file["PartType1"].values()]


def compare(bench: str, path: Path, peer: Callable[[Path], object]) -> None:
    ours, theirs = [], []
    for _ in range(7):
        seconds, memory = map(float, subprocess.check_output([bench, path]).split())
        ours.append(seconds)
        start = time.perf_counter()
        arrays = peer(path)
        theirs.append(time.perf_counter() - start)
        del arrays
    our, their = statistics.median(ours), statistics.median(theirs)
    print(f"{path.name}: {our:.3f} s and {memory / 1e6:.0f} MB; peer {their:.3f} s; ratio {our / their:.2f}")
    path.unlink()


def main(bench: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for width in (8, 4):
            path = Path(folder, f"{8 * width}-bit.hdf5")
            write_hdf5(path, 2**24, width)
            compare(bench, path, read_hdf5)
        for rows in (10**5, 10**6):
            path = Path(folder, f"{rows}-rows.txt")
            np.savetxt(path, np.random.default_rng(1).random((rows, 7)), header="m x y z vx vy vz")
            compare(bench, path, np.loadtxt)


if __name__ == "__main__":
    main(sys.argv[1])
