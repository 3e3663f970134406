"""Installs the package as users do, outside the checkout. `make test-install` builds `dist/` and runs this."""

import json
import os
import re
import subprocess
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MEGABYTE = 10**6


def built(pattern):
    (path,) = (ROOT / "dist").glob(pattern)
    return path


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_is_manylinux_and_uses_the_stable_abi():
    assert re.fullmatch(r"sdfcanvas-[\d.]+-cp310-abi3-manylinux_[\w.]+\.whl", built("*.whl").name)


def test_the_wheel_is_small_and_holds_only_the_package():
    assert built("*.whl").stat().st_size < 12 * MEGABYTE
    with zipfile.ZipFile(built("*.whl")) as wheel:
        found = {name for name in wheel.namelist() if ".dist-info/" not in name}
        assert b".symtab" not in wheel.read("sdfcanvas/_native.abi3.so")[-4096:], "the library is not stripped"
        assert any(name.endswith("licenses/LICENSE-DejaVu") for name in wheel.namelist()), "the font lacks its notice"
    tracked = run("git", "ls-files", cwd=ROOT / "python").splitlines()
    assert found == {*tracked, "sdfcanvas/_native.abi3.so"}


def test_the_source_distribution_holds_only_sources():
    assert built("*.tar.gz").stat().st_size < 3 * MEGABYTE
    with tarfile.open(built("*.tar.gz")) as archive:
        found = {member.name.partition("/")[2] for member in archive if member.isfile()}
    tracked = {name for name in run("git", "ls-files", cwd=ROOT).splitlines() if not name.startswith((".", "fuzz/"))}
    assert found == {*tracked, "PKG-INFO"}


AFTER_THE_EXAMPLE = """
import sys

assert sc.__file__.startswith(sys.prefix), sc.__file__
assert image.shape == (256, 256, 4) and images.shape == (1000, 128, 128, 4)
assert image[128, 60].tolist() == [255, 99, 71, 255], "tomato"
try:
    sc.plot
except ModuleNotFoundError as error:
    print(error)
"""


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_an_installation_runs_the_readme_and_the_command(source, tmp_path):
    requirement = {"wheel": built("*.whl"), "sdist": built("*.tar.gz"), "git": f"git+{ROOT.as_uri()}"}[source]
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env/bin"
    # A wheel that pip has kept from an earlier build would hide a broken source.
    run(programs / "pip", "install", "--no-cache-dir", requirement, cwd=tmp_path)

    example = (ROOT / "README.md").read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]
    printed = run(programs / "python", "-W", "error", "-c", example + AFTER_THE_EXAMPLE, cwd=tmp_path)
    assert "pip install matplotlib" in printed

    assert "cpu: " in run(programs / "sdfcanvas", "info", cwd=tmp_path)
    run(programs / "sdfcanvas", "generate", "data", "--count", "5", "--format", "coco", cwd=tmp_path)
    assert len(list(tmp_path.glob("data/**/*.png"))) == 5
    assert len(json.loads((tmp_path / "data/annotations.json").read_text())["images"]) == 5
