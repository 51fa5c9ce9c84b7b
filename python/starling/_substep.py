"""What a callback sees, and how it adds to the forces."""

from collections.abc import Callable
from typing import Any

import numpy as np

from starling import _core
from starling._arrays import readable
from starling._units import Units, in_units


class Substep:
    """The particles whose forces have just been found: all of them, or with time levels the active ones.

    `positions`, `velocities`, `masses`, `ids` and the simulation's other fields each have a row for each, in
    the solver's own order; `rows` has their places in the input. Nothing is fetched until it is asked for.
    """

    def __init__(
        self, core: _core.Substep, library: Any, units: Units | None, on_adding: Callable[[], None]
    ) -> None:
        self._core = core
        self._library = library
        self._units = units
        self._on_adding = on_adding

    @property
    def time(self) -> float:
        return self._core.time

    def __len__(self) -> int:
        return self._core.count

    def __getattr__(self, name: str) -> Any:
        array = self._core.field(name, self._library is np)
        self.__dict__[name] = array if self._library is np else self._library.from_dlpack(array)
        return self.__dict__[name]

    def add_acceleration(self, accelerations: Any) -> None:
        """(N, 3), or one vector for all."""
        self._add(
            in_units(accelerations, (-1, 0, 2), self._units, "accelerations"), (len(self), 3), "accelerations"
        )

    def add_heating(self, rates: Any) -> None:
        """Energy per unit mass and time: (N,), or one number for all. Only gas takes it."""
        self._add(in_units(rates, (-1, 0, 3), self._units, "rates"), (len(self),), "rates")

    def _add(self, values: Any, shape: tuple[int, ...], name: str) -> None:
        self._core.add(readable(values, shape, name, may_repeat=True)[0], len(shape) == 1)
        self._on_adding()
