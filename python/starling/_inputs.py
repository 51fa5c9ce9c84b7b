"""Turns the arguments of `Simulation` into scene keys and checked arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starling import _core
from starling._arrays import on_host, require_shape

_KEYS = {key.replace(".", "_").lower(): key for key in _core.scene_keys()} | {
    "accuracy": "gravity.accuracy",
    "count": "generate.count",
    "g": "units.G",
    "seed": "generate.seed",
    "softening": "gravity.softening",
}


def scene_keys(overrides: Mapping[str, object], table: str = "") -> Iterator[tuple[str, str]]:
    for name, value in overrides.items():
        key = _KEYS.get(f"{table}{name}".lower(), f"{table}{name}")
        if isinstance(value, Mapping):
            yield from scene_keys(value, f"{key}.")
        else:
            yield key, ",".join(map(str, np.ravel(np.array(value, dtype=object))))


def particle_fields(given: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    extras = _core.extra_fields(only_inputs=True)
    names = ("positions", "masses", "velocities", "internal_energies", "types", "ids", *extras)
    if unknown := set(given) - set(names):
        raise ValueError(f"there is no field {unknown.pop()!r}; the fields are {', '.join(names)}")
    if "positions" not in given or "masses" not in given:
        raise ValueError("the arrays must include positions and masses")
    arrays = {name: on_host(array, name) for name, array in given.items()}
    require_shape(arrays["positions"].shape, (None, 3), "positions")
    count = len(arrays["positions"])
    if count == 0:
        raise ValueError("there are no particles")

    def field(name: str, default: Any, element: type[Any], *columns: int) -> NDArray[Any]:
        array = arrays.get(name, np.asarray(default))
        if array.ndim > 0:
            require_shape(array.shape, (count, *columns), name)
        if np.issubdtype(element, np.integer) and not np.all((array >= 0) & (array % 1 == 0)):
            raise ValueError(f"{name} must be whole numbers, and not negative")
        return np.ascontiguousarray(np.broadcast_to(array, (count, *columns)), element)

    gas, halo, sink = 0, 1, 5
    if "types" in arrays and np.any(arrays["types"] > sink):
        raise ValueError("types must be from 0 to 5")
    types = field("types", gas if "internal_energies" in arrays else halo, np.uint8)
    if "internal_energies" not in arrays and np.any(types == gas):
        raise ValueError("gas, which is type 0, needs internal_energies")
    return {
        "types": types,
        "ids": field("ids", np.arange(count), np.uint64),
        "masses": field("masses", 0, np.float64),
        "positions": field("positions", 0, np.float64, 3),
        "velocities": field("velocities", 0, np.float64, 3),
        "internal_energies": field("internal_energies", 0, np.float64),
    } | {name: field(name, 0, np.float64) for name in extras if name in arrays}
