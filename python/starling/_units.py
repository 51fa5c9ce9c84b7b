"""astropy's quantities on their way in. Nothing here imports astropy until one is met."""

from typing import Any, NamedTuple

Dimension = tuple[int, int, int]  # the powers of length, mass and velocity


class Units(NamedTuple):
    """What a simulation's numbers mean, in cm, g and cm/s."""

    length: float
    mass: float
    velocity: float


def is_quantity(value: Any) -> bool:
    return hasattr(value, "unit") and hasattr(value, "to_value")


def in_units(value: Any, dimension: Dimension, units: Units | None, name: str) -> Any:
    """A quantity's numbers in these units. Anything else stays as it is."""
    if isinstance(value, list | tuple) and value and _holds_quantities(value):
        return [in_units(item, dimension, units, name) for item in value]
    if not is_quantity(value):
        return value
    import astropy.units as u

    if units is None and any(dimension):
        raise ValueError(
            f"{name} has a unit, but the simulation has none; start it from quantities or set units"
        )
    unit = u.dimensionless_unscaled
    for base, size, power in zip((u.cm, u.g, u.cm / u.s), units or (1, 1, 1), dimension, strict=True):
        unit *= u.Unit(size * base) ** power
    if not value.unit.is_equivalent(unit):
        raise ValueError(f"{name} cannot be in {value.unit}")
    return value.to_value(unit)


def as_one_quantity(value: Any) -> Any:
    """A list of quantities as one, in the unit of the first. Anything else stays as it is."""
    if not (isinstance(value, list | tuple) and value and _holds_quantities(value)):
        return value
    import astropy.units as u

    return u.Quantity([as_one_quantity(item) for item in value])


def _holds_quantities(items: Any) -> bool:
    return is_quantity(items[0]) or (
        isinstance(items[0], list | tuple) and bool(items[0]) and _holds_quantities(items[0])
    )


def as_text(quantity: Any) -> str:
    """One value as a scene would have it. Keys take degrees and kelvin as plain numbers."""
    import astropy.units as u

    for plain in (u.dimensionless_unscaled, u.deg, u.K):
        if quantity.unit.is_equivalent(plain):
            return repr(float(quantity.to_value(plain)))
    in_cgs = quantity.decompose([u.cm, u.g, u.s, u.rad])
    powers = [
        (base, power)
        for base, power in zip(in_cgs.unit.bases, in_cgs.unit.powers, strict=True)
        if base != u.rad
    ]
    return f"{float(in_cgs.value)!r} " + " ".join(f"{base}^{power}" for base, power in powers)
