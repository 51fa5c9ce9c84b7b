"""Draws scenes at random from the table of keys. Each is refused with a reason, or keeps what it should.

For a longer hunt, set STARLING_DRAWS to a range of seeds such as 1000-3000.
"""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import starling

FIRST, LAST = map(int, os.environ.get("STARLING_DRAWS", "0-40").split("-"))
# These name files, or set the size and the length of the test itself.
FIXED = re.compile(
    r"about|input|keyframe|material|checkpoint|.*\.(count|across|layers|settle|file)$|time\.(end|steps)"
)
GALACTIC = {"cm": 3e21, "g": 2e43, "cm/s": 1e5}
VECTOR = re.compile(r"(place|NAME)\.(position|velocity|rotation|axes)|centre|uniform")
COMPANION = " ".join(
    f"component.more.{key}" for key in ("count=200", "mass={mass}", "radius={length}", "position={beside}")
)
# Features that take several keys, which chance would seldom bring together.
FEATURES = [
    "time.levels=auto",
    "time.levels=4",
    "gas.scheme=matrix",
    "gravity.adaptive=true",
    "gas.cooling=metals",
    "stars.efficiency=1 stars.threshold=0 stars.delay=0",
    "gas.eos=isothermal gas.sound_speed={velocity}",
    "gas.eos=materials",
    "gas.correct_interfaces=true",
    "gas.disc_alpha=0.1",
    "sinks.radius={small} sinks.density={density}",
    "box.periodic=true box.size={large}",
    "field.well.kind=hernquist field.well.mass={mass} field.well.radius={length}",
    "component.more.model=plummer " + COMPANION,
    "component.more.model=evrard " + COMPANION,
    "output.track_every=2 output.measure=profile",
]


def call(*arguments, **variables):
    environment = os.environ | {"OMP_NUM_THREADS": "1"} | variables
    return subprocess.run(
        ["starling", *arguments], capture_output=True, text=True, timeout=300, env=environment
    )


@functools.cache
def table_of_keys():
    rows = [
        [cell.strip(" `") for cell in line.split("|")[1:5]]
        for line in call("scenes", "--keys").stdout.splitlines()
    ]
    return [row for row in rows[2:] if row and row[2] != "text" and not FIXED.match(row[0])]


@functools.cache
def built_in_scenes():
    return [line.split()[0] for line in call("scenes").stdout.splitlines()]


def small(scene):
    keys = {"generate.count": 512}
    if scene == "moon-impact":
        keys |= {
            "component.target.settle": 0,
            "component.impactor.settle": 0,
            "component.impactor.impact.time": 0,
        }
    return keys | ({"generate.settle": 0} if scene == "tidal-disruption" else {})


@functools.cache
def scales_of(scene):
    made = starling.Simulation(scene, device="cpu", **small(scene))
    centre = np.median(made.positions, axis=0)
    length = np.median(np.linalg.norm(made.positions - centre, axis=1))
    mass = made.masses.sum()
    velocity = np.sqrt((made.G or 1) * mass / length)
    sizes = {"length": length, "mass": mass, "velocity": velocity, "time": length / velocity}
    sizes |= {"small": length / 5, "large": 8 * length, "density": mass / length**3}
    return sizes | {"beside": ",".join(map(str, centre + length))}


def draw_value(unit, allowed, default, scales, random):
    if choices := re.fullmatch(r"([a-z][^ ]*(, [^ ]+)* or [^ ]+)", allowed):
        return random.choice(re.split(", | or ", choices[0]))
    bounds = re.match(r"from (\S+) to ([^ ,]+)", allowed)
    low, high = map(float, bounds.groups()) if bounds else (-np.inf if allowed == "finite" else 0, np.inf)
    if re.fullmatch(r"((length|mass|velocity|time)[ /^\d]*)+", unit):
        usual = eval(re.sub(r"(\w) (\w)", r"\1*\2", unit).replace("^", "**"), dict(scales))
    elif unit in GALACTIC:
        usual = GALACTIC[unit]
    else:
        usual = float(default) if re.fullmatch(r"[-+.e\d]+", default) else 0
    value = usual * 10 ** random.uniform(-1, 0.7) if usual else random.uniform(-9 if low < 0 else 0, 9)
    value = np.clip(value, low, high)
    return round(value) if unit == "steps" or "auto" in allowed or high in (20, 1e15) else f"{value:.3g}"


def draw_scene(seed):
    random = np.random.default_rng(seed)
    scene = random.choice(built_in_scenes())
    scales = scales_of(scene)
    keys = [f"{key}={value}" for key, value in small(scene).items()]
    for feature in random.choice(FEATURES, random.integers(4), replace=False):
        keys += feature.format(**scales).split()
    # Each table is as likely as any other, however many keys it has.
    tables = sorted({row[0].split(".")[0] for row in table_of_keys()})
    for table in random.choice(tables + 3 * ["gas", "gravity", "time"], random.integers(2, 8)):
        rows = [row for row in table_of_keys() if row[0].startswith(f"{table}.")]
        key, *rest = rows[random.integers(len(rows))]
        values = [str(draw_value(*rest, scales, random)) for _ in range(3 if VECTOR.search(key) else 1)]
        keys.append(f"{key.replace('NAME', 'well')}={','.join(values)}")
    return scene, keys


def arguments_for(scene, keys):
    return ["run", scene, *(word for key in keys for word in ("--set", key))]


def run_what_is_allowed(scene, keys):
    """Drops the key that each refusal blames, or else the last."""
    while (run := call(*arguments_for(scene, keys), "--steps", "4", "--out", "whole")).returncode != 0:
        assert run.returncode == 1 and not Path("whole/summary.json").exists(), run.stderr
        reason = run.stderr.splitlines()[-1]
        drawn = keys[len(small(scene)) :]
        blamed = [key for key in drawn if key.split("=")[0].split(".")[-1] in reason]
        assert blamed or re.search(r"[a-z]\.[a-zA-Z]", reason), "the reason names no key"
        keys.remove((blamed or drawn)[-1])
    return run


def last_state(folder):
    path = max(Path(folder).glob("snapshot_*.hdf5"), key=lambda path: (path.name[:13], ".0." in path.name))
    return starling.Simulation(path, device="cpu")


@pytest.mark.parametrize("seed", range(FIRST, LAST))
def test_a_random_scene_runs_rightly_or_is_refused(seed):
    name, drawn = draw_scene(seed)
    try:
        run = run_what_is_allowed(name, drawn)
    finally:
        print("starling", *(scene := arguments_for(name, drawn)))

    summary = json.loads(Path("whole/summary.json").read_text())
    keys = summary["keys"]
    first, last = starling.Simulation("whole/snapshot_0000.hdf5", device="cpu"), last_state("whole")
    assert last.masses.sum() == pytest.approx(first.masses.sum(), rel=1e-6)
    assert np.isfinite(last.positions).all() and np.isfinite(last.velocities).all()
    is_alone = not re.search(r"external\.|field\.|cosmic|stream|dwarf|tidal", " ".join(scene))
    if is_alone:
        motion = max(state.diagnostics.kinetic + state.diagnostics.thermal for state in (first, last))
        assert summary["momentum_error"]["largest"] <= 0.01 * np.sqrt(2 * motion * first.masses.sum())
    is_closed = (
        keys["gas.eos"] in ("ideal", "materials")
        and not keys["gas.cooling_beta"]
        and not keys["sinks.radius"]
    )
    if is_alone and is_closed and "physical_softening" not in " ".join(scene):
        tolerance = keys["output.energy_tolerance"]
        assert abs(summary["energy_error"]["largest"]) < tolerance or "has drifted" in run.stderr

    # Half on one rank and half on two must give the same bits.
    ranks = "1" if keys["gravity.method"] == "direct" else "2"
    for half in (["--steps", "2"], ["--steps", "4", "--gpus", ranks]):
        part = call(*scene, *half, "--out", "parts", "--resume", STARLING_OVERSUBSCRIBE="1")
        assert part.returncode == 0, part.stderr
    np.testing.assert_array_equal(last_state("parts").velocities, last.velocities)
    assert last.render(size=(64, 48)).shape == (48, 64, 3)
