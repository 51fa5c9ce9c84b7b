"""Runs the examples of the manual as they are written, at a small size."""

import json
import os
import re
import subprocess
from pathlib import Path

import starling

ROOT = Path(__file__).parents[2]


def examples(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    return [re.sub(r"\d+_000\b", "1000", block) for block in blocks]


def run_python(page):
    names = {}
    for block in examples(page, "python"):
        if "cupy" not in block:
            exec(block, names)
    return names


def test_the_python_page_runs():
    assert run_python("docs/python.md")["simulation"].time == 1


def test_the_library_page_shows_what_the_outside_project_builds():
    built = (ROOT / "tests/package/outside/cluster.cpp").read_text()
    assert all(line in built for line in examples("docs/library.md", "cpp")[0].splitlines())


def test_the_slurm_script_requeues_until_the_run_is_done(tmp_path):
    script = next(block for block in examples("docs/batch.md", "sh") if "requeue" in block)
    # A GPU would have queued all three steps before the time is up.
    Path("job.sh").write_text(re.sub(r"--max-wall-time \S+", "--max-wall-time 1e-9 --device cpu", script))
    Path("merger.toml").write_text("generate = {model = 'plummer', count = 50}\ntime.steps = 3")
    for name, body in {"srun": 'exec "$@"', "scontrol": "echo $1 >>log; exec bash job.sh"}.items():
        Path(name).write_text(f"#!/bin/sh\n{body}\n")
        Path(name).chmod(0o755)
    subprocess.run(
        ["bash", "job.sh"], check=True, env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    )
    assert Path("log").read_text() == "requeue\n" * 2
    assert json.loads(Path("merger/summary.json").read_text())["status"] == "finished"


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {name}#{anchor}"


def test_the_citation_has_this_version():
    assert f"\nversion: {starling.__version__}\n" in (ROOT / "CITATION.cff").read_text()
