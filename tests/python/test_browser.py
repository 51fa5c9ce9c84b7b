"""The served viewer, used in a real browser."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from served import PANEL, TAB_TOP, Served, Visitor, eventually, start_chromium

import starling

ENTER = "\ue007"


@pytest.fixture(scope="module")
def browser():
    chromium = start_chromium()
    yield chromium
    chromium.quit()


def view(scene):
    return Served(f"view {scene} --device cpu --set generate.count=3000 --serve")


def middle_of_the_light(picture):
    rows, columns = np.nonzero(picture[:650].max(axis=2) > 100)
    return np.array([columns.mean(), rows.mean()])


def save(visitor, served, name):
    visitor.press("w")
    served.wait_to_read(f"Saved starling-output/{name}/scene.toml")
    return pytest.importorskip("tomllib").loads(Path("starling-output", name, "scene.toml").read_text())


def assert_repeats(name):
    command = f"starling run starling-output/{name}/scene.toml --device cpu --out again --overwrite"
    subprocess.run(command.split(), check=True, capture_output=True)
    live = starling.Simulation(f"starling-output/{name}/final.hdf5", device="cpu")
    again = starling.Simulation(max(Path("again").glob("*.hdf5")), device="cpu")
    assert live.time > 0
    assert np.array_equal(live.positions, again.positions)


def test_the_pointer_and_the_keys_steer_it_and_its_end_is_shown(browser):
    with view("plummer") as served:
        visitor = Visitor(browser, served)
        visitor.press(" r")
        start = visitor.look()
        visitor.drag((700, 400), (800, 300))
        assert not np.array_equal(visitor.look(), start)
        visitor.scroll(700, 400, 4)
        assert (visitor.look() > 100).sum() > 1.5 * (start > 100).sum()

        visitor.resize(900, 700)
        eventually(lambda: visitor.width() == 900, "the new size")
        visitor.press("f")
        assert np.allclose(middle_of_the_light(visitor.look()), [(900 - PANEL) / 2 - 12, 350], atol=30)

        visitor.press("q")
        assert served.process.wait(90) == 0
        eventually(lambda: "has stopped" in browser.find_element("tag name", "p").text, "the notice")


def test_an_edited_scene_a_throw_and_a_branch_repeat_to_the_bit(browser):
    with view("plummer --set about.knobs=generate.mass,generate.radius") as served:
        visitor = Visitor(browser, served)
        visitor.press(" ")
        visitor.click(200, TAB_TOP + 78)
        visitor.press("2.5" + ENTER)
        visitor.look()
        visitor.press("ssssssss")
        visitor.look()
        visitor.click(235, TAB_TOP - 46)  # halfway along the time line
        visitor.look()
        visitor.press("5")
        visitor.look()
        visitor.click(22, TAB_TOP + 35)  # a black hole
        visitor.drag((500, 380), (600, 380))
        visitor.press(" s")
        visitor.look()

        scene = save(visitor, served, "plummer-1")
        thrown = scene["change"]["1"]
        assert scene["generate"]["mass"] == 2.5
        assert thrown["step"] == 4
        assert thrown["generate"]["type"] == "sink"
        assert np.dot(thrown["place"]["position"], thrown["place"]["velocity"]) < 0
    assert_repeats("plummer-1")


def test_key_frames_set_in_the_viewer_give_render_the_same_picture(browser):
    with view("plummer") as served:
        visitor = Visitor(browser, served)
        visitor.press(" r6")
        visitor.look()
        add_this_view = (60, TAB_TOP + 238)
        visitor.click(*add_this_view)
        visitor.press("sss")
        visitor.drag((700, 400), (800, 300))
        visitor.scroll(700, 400, 3)
        visitor.look()
        visitor.click(*add_this_view)
        visitor.look()
        visitor.press("p")
        served.wait_to_read("Saved starling-output/plummer-1.png")
        assert len(save(visitor, served, "plummer-1")["keyframe"]) == 2

        visitor.press("rv")
        visitor.look()
        visitor.press("s")
        visitor.look()
        assert served.interrupt() == 0
        assert "Saved 2 frames" in served.said()

    from PIL import Image

    shown = np.asarray(Image.open("starling-output/plummer-1.png").convert("RGB"), int)
    again = starling.Simulation("starling-output/plummer-1/scene.toml", device="cpu")
    again.step(3)
    assert np.abs(again.render(size=shown.shape[1::-1]) - shown).max() <= 1
