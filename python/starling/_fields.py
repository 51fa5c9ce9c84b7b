"""Brings other programs' potentials in as external fields."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from starling import _core


def tabulate_field(
    path: str | os.PathLike[str],
    potential: Callable[[NDArray[Any], NDArray[Any], NDArray[Any]], ArrayLike],
    *,
    extent: float,
    scale: float,
    points: int = 128,
    axisymmetric: bool = False,
) -> None:
    """Writes the file for a field of the kind "table", in the units of the scene that will use it.

    potential: takes flat arrays of x, y and z, and returns the potential at each point.
    extent: how far the table reaches from the centre on each axis.
    scale: the size of the finest feature, such as a disc's height. Beyond it the spacing grows with distance.
    axisymmetric: asks only for y = 0, which leaves room for more points.
    """
    most = 2048 if axisymmetric else 512
    if points not in range(8, most + 1):
        raise ValueError(f"points must be a whole number from 8 to {most}, not {points!r}")
    if not (0 < extent < np.inf and 0 < scale < np.inf):
        raise ValueError("extent and scale must be above zero")
    axis = scale * np.sinh(np.linspace(-1, 1, points) * np.arcsinh(extent / scale))
    y, z = (grid.ravel() for grid in np.meshgrid([0.0] if axisymmetric else axis, axis, indexing="ij"))
    planes = [potential(np.full_like(z, abs(x) if axisymmetric else x), y, z) for x in axis]
    values = np.array(planes, dtype=np.float64).reshape(points, 1 if axisymmetric else points, points)
    _core.write_field_table(os.fspath(path), values, extent, scale)
