"""Gravity and gas on GPUs, or on the CPU where there is none."""

from starling._core import version as __version__
from starling._fields import tabulate_field
from starling._gravity import Gravity, gravity, release_memory
from starling._simulation import Diagnostics, Simulation
from starling._substep import Substep

__all__ = [
    "Diagnostics",
    "Gravity",
    "Simulation",
    "Substep",
    "__version__",
    "gravity",
    "release_memory",
    "tabulate_field",
]
