"""Runs the tutorial and each example as it is written, but with few particles, and checks what it claims."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


def follow(page, smaller):
    """Returns the names that its Python has defined."""
    pytest.importorskip("matplotlib").use("agg")
    text = (EXAMPLES / f"{page}.md").read_text().replace("1280x720", "160x90")
    for full, small in smaller.items():
        assert full in text
        text = text.replace(full, small)
    names = {}
    for block in re.finditer(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        language, code = block.groups()
        if language == "toml":
            Path(re.findall(r"`(\w+\.toml)`", text[: block.start()])[-1]).write_text(code)
        elif language == "sh":
            subprocess.run(["sh", "-ec", code], check=True)
        else:
            exec(code, names)
    assert all(Path(figure).exists() for figure in re.findall(r'savefig\("(.*?)"', text))
    assert not names or "savefig" in text
    return names


def energy_error(folder, which="largest"):
    return abs(json.loads(Path(folder, "summary.json").read_text())["energy_error"][which])


def test_every_page_is_followed():
    own = Path(__file__).read_text()
    assert all(f'"{page.stem}"' in own for page in EXAMPLES.glob("*.md"))


@pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="needs ffmpeg")
def test_the_tutorial_ends_with_one_galaxy_a_movie_and_a_plot():
    found = follow("../tutorial", {"100_000": "1000", "starling view merger.toml": ""})
    assert energy_error("merger", "final") < 0.01
    assert Path("merger.mp4").stat().st_size > 1000
    assert Path("profile.png").exists()
    assert np.median(found["radii"]) < 15


@pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="needs ffmpeg")
def test_the_merger_is_filmed_twice():
    follow("merger-film", {"count=1e6": "count=1000"})
    assert all(Path(name).stat().st_size > 1000 for name in ("merger.mp4", "tails.png", "minor.mp4"))


def test_the_stream_passes_through_palomar_5():
    found = follow("stream", {"count=1e5": "count=300"})
    # The scene's place for today lies within 0.2 degrees of this.
    assert np.mean(np.hypot(found["longitude"] - 0.85, found["latitude"] - 45.86) < 3) > 0.05
    assert found["today"].time == 0
    assert found["cluster"]["bound_mass"][-1] < found["cluster"]["bound_mass"][0]


def test_the_longest_waves_of_the_cosmic_box_grow_linearly():
    found = follow("cosmic-box", {"count=16777216": "count=4096", "size=256": "size=64"})
    assert found["spectra"][9]["power"][0] / found["spectra"][49]["power"][0] == pytest.approx(25, rel=0.1)
    assert len(found["masses"]) > 1


def test_the_disc_forms_stars_and_keeps_its_accounts():
    coarse = "count=1500 --set stars.threshold=0.05 --set gravity.softening=0.5"
    found = follow("star-forming-disc", {"count=312500": coarse})
    assert found["history"]["stars_formed"][-1] > 0
    assert 5e3 < np.median(found["kelvin"][found["hydrogen"] < 0.01]) < 1e5
    assert energy_error("disc") < 0.01


def test_the_impact_leaves_one_earth_and_a_disc():
    found = follow("moon-impact", {"count=1e5": "count=2000"})
    assert found["earth"][-1]["planet_mass"] == pytest.approx(5.97e24, rel=0.05)
    assert found["moons"][-1] > 0
    assert energy_error("moon") < 3e-3


def test_a_table_of_stars_falls_freely():
    found = follow("own-particles", {"10_000": "2000"})
    half_mass = np.array(found["radii"])[:, 1]
    assert found["times"][half_mass.argmin()] == pytest.approx(0.1656, rel=0.1)
    assert energy_error("ball") < 0.01
