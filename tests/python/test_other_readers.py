"""Snapshots as yt and pynbody see them, with no options, against values known in cgs."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import starling

yt = pytest.importorskip("yt")
pynbody = pytest.importorskip("pynbody")

KPC, SUN = 3.0857e21, 1.989e33
TABLE = """id,type,x [kpc],y [kpc],z [kpc],vx [km/s],vy [km/s],vz [km/s],mass [1e10 Msun],u
5000000001,star,8,0,-1,0,220,0,2,
5000000002,halo,-8,3,1,0,-220,0,4,
"""


def run_starling(arguments):
    return subprocess.run(["starling", *arguments.split()], check=True, capture_output=True, text=True)


@pytest.fixture
def snapshot(tmp_path):
    gas = np.random.default_rng(1).uniform(-1, 1, (200, 3))
    rows = (f"{i},gas,{x},{y},{z},0,0,0,1e-4,100\n" for i, (x, y, z) in enumerate(gas))
    (tmp_path / "ics.csv").write_text(TABLE + "".join(rows))
    run_starling("run ics.csv --out out --until 0.001 --set gravity.softening=0.1")
    return "out/snapshot_0000.hdf5"


def test_yt_finds_the_ids_and_units(snapshot):
    dataset = yt.load(snapshot)  # a selection holds it only weakly
    data = dataset.all_data()
    assert data["PartType4", "ParticleIDs"] == [5000000001]
    np.testing.assert_allclose(
        data["PartType4", "particle_position"].to_value("cm"), [[8 * KPC, 0, -KPC]], rtol=1e-3
    )
    np.testing.assert_allclose(
        data["PartType4", "particle_velocity"].to_value("cm/s"), [[0, 2.2e7, 0]], rtol=1e-6
    )
    np.testing.assert_allclose(data["PartType1", "particle_mass"].to_value("g"), 4e10 * SUN, rtol=1e-3)
    np.testing.assert_allclose(data["PartType0", "InternalEnergy"].to_value("erg/g"), 1e12, rtol=1e-6)
    assert np.median(data["gas", "density"].to_value("g/cm**3")) == pytest.approx(
        2e8 * SUN / (2 * KPC) ** 3, rel=0.3, abs=0
    )
    assert yt.load("out/snapshot_0001.hdf5").current_time.to_value("Myr") == pytest.approx(0.9778, rel=1e-3)


def test_pynbody_finds_the_ids_and_units(snapshot):
    found = pynbody.load(snapshot)
    assert (len(found.gas), len(found.dm), found.star["iord"][0]) == (200, 1, 5000000001)
    np.testing.assert_allclose(found.star["pos"].in_units("cm"), [[8 * KPC, 0, -KPC]], rtol=1e-3)
    np.testing.assert_allclose(found.star["vel"].in_units("cm s^-1"), [[0, 2.2e7, 0]], rtol=1e-6)
    np.testing.assert_allclose(found.dm["mass"].in_units("g"), 4e10 * SUN, rtol=1e-3)
    np.testing.assert_allclose(found.gas["u"].in_units("cm^2 s^-2"), 1e12, rtol=1e-6)
    assert pynbody.load("out/snapshot_0001.hdf5").properties["time"].in_units("Myr") == pytest.approx(
        0.9778, rel=1e-3
    )


def test_other_units_reach_pynbody_and_with_the_printed_option_yt():
    units = "--set units.length=1pc --set units.mass=1000Msun --set units.G=1"
    notes = run_starling(f"run evrard --set generate.count=100 --steps 0 --out out {units}").stderr
    unit_base = ast.literal_eval(re.search("unit_base=(.*)", notes)[1])
    gas = pynbody.load("out/snapshot_0000.hdf5").gas
    dataset = yt.load("out/snapshot_0000.hdf5", unit_base=unit_base)
    data = dataset.all_data()
    for masses, energies in (
        (gas["mass"].in_units("g"), gas["u"].in_units("cm^2 s^-2")),
        (data["gas", "mass"].to_value("g"), data["PartType0", "InternalEnergy"].to_value("erg/g")),
    ):
        assert masses.sum() == pytest.approx(1000 * SUN, rel=1e-3)
        np.testing.assert_allclose(energies, 0.05 * 1.3271244e29 / (KPC / 1000), rtol=1e-4)  # G M / R


@pytest.mark.parametrize("name", ["out.tipsy", "out.dat", "out.gadget2"])
def test_pynbody_reads_the_other_formats(snapshot, name):
    run_starling(f"convert {snapshot} {name}")
    found = pynbody.load(name)
    assert len(found.gas) == 200
    np.testing.assert_array_equal(found.star["pos"], [[8, 0, -1]])
    np.testing.assert_array_equal(found.dm["vel"], [[0, -220, 0]])
    np.testing.assert_array_equal(found.dm["mass"], [4])


def test_yt_plots_particles_with_the_printed_box():
    notes = run_starling("run galaxy-collision --set generate.count=500 --steps 2 --out out").stderr
    box = ast.literal_eval(re.search("bounding_box=(.*)", notes)[1])
    dataset = yt.load("out/snapshot_0001.hdf5", bounding_box=box)
    assert len(dataset.sphere("c", (1, "unitary"))["all", "particle_mass"]) == 500
    mass = ("all", "particle_mass")
    image = yt.ParticleProjectionPlot(dataset, "z", mass).frb[mass]
    assert np.nansum(image.to_value("g")) == pytest.approx(dataset.r[mass].sum().to_value("g"), rel=1e-6)


def test_both_open_the_set_that_several_ranks_write(monkeypatch):
    monkeypatch.setenv("STARLING_OVERSUBSCRIBE", "1")
    run = "run gas-galaxy-collision --set generate.count=2000 --steps 0"
    box = ast.literal_eval(re.search("bounding_box=(.*)", run_starling(f"{run} --out one").stderr)[1])
    run_starling(f"{run} --gpus 7 --out many")  # Most files lack some types, and the first has no gas.

    one = yt.load("one/snapshot_0000.hdf5", bounding_box=box)
    many = yt.load("many/snapshot_0000.0.hdf5", bounding_box=box)
    for field in [("all", "particle_position_x"), ("gas", "density"), ("PartType3", "particle_mass")]:
        np.testing.assert_array_equal(np.sort(many.r[field]), np.sort(one.r[field]))

    one, many = pynbody.load("one/snapshot_0000.hdf5"), pynbody.load("many/snapshot_0000")
    assert len(many) == 2000
    np.testing.assert_array_equal(many["pos"][np.argsort(many["iord"])], one["pos"][np.argsort(one["iord"])])
    np.testing.assert_array_equal(many.gas["rho"].in_units("g cm^-3"), one.gas["rho"].in_units("g cm^-3"))


def test_both_find_the_temperature(snapshot):
    kelvin = 2 / 3 * 1e8 * 0.6 * 1.67262e-27 / 1.380649e-23
    dataset = yt.load(snapshot)
    np.testing.assert_allclose(pynbody.load(snapshot).gas["temp"].in_units("K"), kelvin, rtol=1e-5)
    np.testing.assert_allclose(dataset.r["gas", "temperature"].to_value("K"), kelvin, rtol=1e-5)


def test_the_manuals_lines_give_pynbody_the_stars_and_the_smoothing():
    run_starling("run gas-galaxy-collision --set generate.count=3000 --steps 0 --out out")
    run_starling("convert evrard --set generate.count=3000 smooth.hdf5")
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text()
    Path("config.ini").write_text(re.search("```ini\n(.*?)```", manual, re.DOTALL)[1])
    halving = re.search(r"`(snapshot.gas\[.smooth.*?)`", manual)[1]
    script = f"""
import numpy, pynbody
stars = pynbody.load("out/snapshot_0000.hdf5").star
snapshot = pynbody.load("smooth.hdf5")
{halving}
print(len(stars), numpy.median(snapshot.gas["smooth"] / pynbody.sph.smooth(snapshot.gas)))
"""
    printed = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True)
    stars, ratio = printed.stdout.split()
    types = starling.Simulation("out/snapshot_0000.hdf5").types
    assert int(stars) == np.isin(types, [2, 3]).sum() > 0
    assert float(ratio) == pytest.approx((50 / 32) ** (1 / 3), rel=0.15)  # the two codes' neighbours


def write_parts(h5py):
    """Two files of two particles, and a virtual one over them, as a distributed run of SWIFT leaves."""
    with h5py.File("all.hdf5", "w") as whole:
        for name, shape in {"Coordinates": (3,), "Velocities": (3,), "Masses": ()}.items():
            layout = h5py.VirtualLayout((4, *shape), "f8")
            for i in range(2):
                with h5py.File(f"part{i}.hdf5", "a") as part:
                    part[name] = np.full((2, *shape), i + 1.0)
                layout[2 * i : 2 * i + 2] = h5py.VirtualSource(f"part{i}.hdf5", name, (2, *shape))
            whole.create_virtual_dataset(f"PartType1/{name}", layout)


def test_a_virtual_file_is_read_only_with_all_of_its_parts():
    write_parts(pytest.importorskip("h5py"))
    np.testing.assert_allclose(starling.Simulation("all.hdf5").masses, [1, 1, 2, 2])
    Path("part1.hdf5").unlink()
    with pytest.raises(ValueError, match=r"part1\.hdf5, which is missing"):
        starling.Simulation("all.hdf5")


def test_a_missing_filter_is_named():
    with pytest.importorskip("h5py").File("packed.hdf5", "w") as file:
        file.create_dataset("PartType1/Coordinates", data=np.zeros((100, 3)), compression="lzf")
    with pytest.raises(ValueError, match=r"lzf.*HDF5_PLUGIN_PATH"):
        starling.Simulation("packed.hdf5")


def test_both_read_a_cosmic_box_and_its_haloes():
    web = starling.Simulation(
        "cosmic-box", device="cpu", count=4096, box_size=8, softening=0.1, generate_redshift=9
    )
    web.run("z=1")
    web.save("web.hdf5")
    haloes = web.measure("haloes")
    subprocess.run(["starling", "measure", "haloes", "web.hdf5", "--out", "haloes.hdf5"], check=True)
    speed = np.abs(web.velocities).max() * np.sqrt(0.5)

    data = yt.load("web.hdf5", unit_base={"length": (1, "Mpccm/h")})
    assert data.current_redshift == pytest.approx(1)
    assert data.domain_width.to("Mpc").d[0] == pytest.approx(4 / 0.6766)
    assert np.abs(data.all_data()["all", "particle_velocity"].to("km/s").d).max() == pytest.approx(speed)
    masses = yt.load("haloes.0.hdf5").all_data()["Group", "particle_mass"].to("Msun/h").d
    assert masses == pytest.approx(1e10 * haloes["mass"], rel=1e-3)

    snapshot = pynbody.load("haloes.particles.hdf5")
    assert snapshot.properties["z"] == pytest.approx(1)
    assert np.abs(np.array(snapshot["vel"].in_units("km s^-1"))).max() == pytest.approx(speed)
    largest = snapshot.halos()[0]
    assert len(largest) == haloes["count"][0]
    assert np.array(largest["vel"]).mean(axis=0)[0] * np.sqrt(0.5) == pytest.approx(haloes["vx"][0])


def test_both_find_the_temperatures_metals_rates_and_ages_of_a_star_forming_disc():
    stars = {"threshold": 0, "efficiency": 1}
    own = starling.Simulation("agora-disc", count=1000, generate_equilibrium="alone", stars=stars)
    own.run(0.002, folder="out")
    last = np.genfromtxt("out/diagnostics.csv", delimiter=",", names=True)[-1]
    kelvins = own.temperatures[own.types == 0]

    run_starling("convert out/snapshot_0001.hdf5 copy.hdf5")
    copied = np.array(pynbody.load("copy.hdf5").gas["temp"])
    assert np.median(copied) == pytest.approx(np.median(kelvins), rel=0.01)

    dataset = yt.load("out/snapshot_0001.hdf5")
    data = dataset.all_data()
    np.testing.assert_allclose(data["gas", "temperature"].to_value("K"), kelvins, rtol=1e-6)
    np.testing.assert_allclose(data["gas", "metallicity"].to_value("Zsun"), 1, rtol=1e-5)
    rate = data["gas", "star_formation_rate"].sum().to_value("Msun/yr")
    assert rate == pytest.approx(last["star_formation_rate"], rel=1e-4) and rate > 0
    assert data["PartType4", "Masses"].sum().v == pytest.approx(last["stars_formed"])

    found = pynbody.load("out/snapshot_0001.hdf5")
    np.testing.assert_allclose(found.gas["temp"].in_units("K"), kelvins, rtol=1e-6)
    np.testing.assert_allclose(found.star["metals"], 0.01295, rtol=1e-5)
    births = np.array(found.star["aform"])
    np.testing.assert_array_equal(births, data["PartType4", "StellarFormationTime"].v)
    assert 0 < births.min() <= births.max() <= 0.002
