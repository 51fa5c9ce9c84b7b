"""Turns the arguments of `Simulation` into scene keys and checked arrays."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starling import _core
from starling._arrays import is_on_gpu, on_host, readable, require_shape
from starling._units import Units, as_one_quantity, as_text, in_units, is_quantity

_KEYS = {key.replace(".", "_").lower(): key for key in _core.scene_keys()} | {
    "accuracy": "gravity.accuracy",
    "count": "generate.count",
    "g": "units.G",
    "seed": "generate.seed",
    "softening": "gravity.softening",
}
_EXTRAS = _core.extra_fields(only_inputs=True)
_WHOLE = ("types", "ids", "components")
_GALACTIC = {"length": "1 kpc", "mass": "1e10 Msun", "velocity": "1 km/s"}
_GAS, _HALO, _SINK = 0, 1, 5

Keys = list[tuple[str, str]]


def scene_keys(overrides: Mapping[str, object], table: str = "") -> Iterator[tuple[str, str]]:
    for name, value in overrides.items():
        key = _KEYS.get(f"{table}{name}".lower(), f"{table}{name}")
        if isinstance(value, Mapping):
            yield from scene_keys(value, f"{key}.")
        else:
            yield key, _text_of(value)


def _text_of(value: Any) -> str:
    if is_quantity(value):
        return ",".join(map(as_text, value.ravel()))
    if isinstance(value, list | tuple):
        return ",".join(map(_text_of, value))
    return ",".join(map(str, np.ravel(np.array(value, dtype=object))))


def plain_fields(given: Mapping[str, Any], units: Units | None) -> dict[str, Any]:
    return {name: in_units(array, _core.dimension_of(name), units, name) for name, array in given.items()}


def take_units(given: Mapping[str, Any], keys: Keys) -> tuple[Mapping[str, Any], Keys]:
    """Quantities become numbers. The units are those of the keys, or else of the quantities themselves."""
    chosen = [(key, value) for key, value in keys if key.lower().startswith("units.")]
    given = {name: as_one_quantity(array) for name, array in given.items()}
    if not any(map(is_quantity, given.values())):
        return given, keys
    if [key for key, _ in chosen] == ["units.G"]:
        logging.getLogger("starling").warning(
            "starling: with G given, the arrays count as plain numbers; leave G out to use their units"
        )
        return given, keys
    if plain := [
        name
        for name, array in given.items()
        if any(_core.dimension_of(name)) and not is_quantity(array) and np.any(array)
    ]:
        raise ValueError(f"{plain[0]} needs a unit, as other arrays have one")
    if not chosen:
        bases = {"length": "positions", "mass": "masses", "velocity": "velocities"}
        chosen = [
            (
                f"units.{base}",
                as_text(1 * given[name].unit) if is_quantity(given.get(name)) else _GALACTIC[base],
            )
            for base, name in bases.items()
        ]
        keys = keys + chosen
    lone = particle_fields({"positions": [[0, 0, 0]], "masses": 1})
    units = _core.Run.start(lone, chosen, _core.Device.cpu, 1).units
    return plain_fields(given, units and Units(*units)), keys


def _check_names(given: Mapping[str, Any]) -> None:
    names = ("positions", "masses", "velocities", "internal_energies", "types", "ids", *_EXTRAS)
    if unknown := set(given) - set(names):
        raise ValueError(f"there is no field {unknown.pop()!r}; the fields are {', '.join(names)}")
    if "positions" not in given or "masses" not in given:
        raise ValueError("the arrays must include positions and masses")


def can_stay_on_gpu(given: Mapping[str, Any], keys: Keys) -> bool:
    """Not if a key changes the particles, or their materials must be listed, which is the host's work."""
    return (
        is_on_gpu(given.get("positions"))
        and "materials" not in given
        and np.shape(given["positions"])[:1] > (0,)
        and not any(
            key.lower().startswith(("place.", "input.", "cosmology.", "component.", "change."))
            for key, _ in keys
        )
        and all(
            np.shape(array)
            and ("float" in str(array.dtype) or (name in _WHOLE and "int" in str(array.dtype)))
            for name, array in given.items()
            if is_on_gpu(array)
        )
    )


def fields_in_place(given: Mapping[str, Any]) -> dict[str, object]:
    _check_names(given)
    count = np.shape(given["positions"])[0]
    types = given.get("types", _GAS if "internal_energies" in given else _HALO)
    types = types if is_on_gpu(types) else on_host(types, "types")
    has_gas = bool((types == _GAS).any())
    if has_gas and "internal_energies" not in given:
        raise ValueError("gas, which is type 0, needs internal_energies")
    arrays: dict[str, object] = {}
    for name, array in {**given, "types": types}.items():
        if name == "ids" and not is_on_gpu(array):
            arrays[name] = _column(name, on_host(array, name), count, np.uint64)
        elif name in _WHOLE and is_on_gpu(array) and bool((array < 0).any()):
            raise ValueError(f"{name} must be whole numbers, and not negative")
        elif name != "internal_energies" or has_gas:
            arrays[name] = readable(array, shape_of(name, count), name, may_repeat=True)[0]
    return arrays


def shape_of(name: str, count: int) -> tuple[int, ...]:
    return (count, 3) if name in ("positions", "velocities") else (count,)


def _column(name: str, array: NDArray[Any], count: int, element: type[Any]) -> NDArray[Any]:
    if array.ndim > 0:
        require_shape(array.shape, shape_of(name, count), name)
    if np.issubdtype(element, np.integer) and not np.all((array >= 0) & (array % 1 == 0)):
        raise ValueError(f"{name} must be whole numbers, and not negative")
    return np.ascontiguousarray(np.broadcast_to(array, shape_of(name, count)), element)


def particle_fields(given: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    _check_names(given)
    arrays = {name: on_host(array, name) for name, array in given.items()}
    require_shape(arrays["positions"].shape, (None, 3), "positions")
    count = len(arrays["positions"])
    if count == 0:
        raise ValueError("there are no particles")

    def field(name: str, default: Any, element: type[Any]) -> NDArray[Any]:
        return _column(name, arrays.get(name, np.asarray(default)), count, element)

    if "types" in arrays and np.any(arrays["types"] > _SINK):
        raise ValueError("types must be from 0 to 5")
    types = field("types", _GAS if "internal_energies" in arrays else _HALO, np.uint8)
    if "internal_energies" not in arrays and np.any(types == _GAS):
        raise ValueError("gas, which is type 0, needs internal_energies")
    reals = (
        "masses",
        "positions",
        "velocities",
        "internal_energies",
        *(name for name in _EXTRAS if name in arrays),
    )
    return {"types": types, "ids": field("ids", np.arange(count), np.uint64)} | {
        name: field(name, 0, np.float64) for name in reals
    }
