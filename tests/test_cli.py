"""The `sdfcanvas` command."""

import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import pytest
from folders import FORMATS, contents, write

import sdfcanvas as sc
from sdfcanvas.cli import main
from sdfcanvas.datasets import DeadLeaves, RandomShapes, Sprites


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder. Returns its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "command", [[shutil.which("sdfcanvas", path=sysconfig.get_path("scripts"))], [sys.executable, "-m", "sdfcanvas"]]
)
def test_info_lists_the_engines(command):
    lines = subprocess.run([*command, "info"], capture_output=True, text=True, check=True).stdout.splitlines()
    assert (lines[0], lines[-1]) == (f"sdfcanvas {sc.__version__}", f"auto: {sc.engine_info().engine}")
    for engine in (sc.engine_info("cpu"), sc.engine_info("gpu")):
        assert any(line.startswith(f"{engine.engine}: {engine.name}") for line in lines)


@pytest.mark.parametrize(("line", "word"), [("--help", "generate"), ("info -h", "engines"), ("generate -h", "--seed")])
def test_help(run, line, word):
    status, out, err = run(line)
    assert (status, err) == (0, "") and word in out


@pytest.mark.parametrize("format", FORMATS)
def test_generate_writes_what_the_library_does(run, tmp_path, engine, format):
    line = f"generate out --count 7 --size 40x24 --seed 5 --format {format} --engine {engine}"
    assert run(line) == (0, f"out holds 7 images as {format}\n", "")
    expected = write(RandomShapes(7, size=(40, 24), seed=5, engine=engine), tmp_path / "own", format, 1000)
    assert contents(tmp_path / "out") == contents(expected)


@pytest.mark.parametrize(
    ("line", "data"),
    [
        (
            "--kinds Star ring --objects 1 2 --radius 3 5 --colors red #0f0 --background black --no-overlap",
            RandomShapes(
                5,
                size=32,
                kinds=["star", "ring"],
                count=(1, 2),
                radius=(3, 5),
                colors=["red", "lime"],
                background="black",
                overlap=False,
            ),
        ),
        ("--min-contrast 0.4 --min-visible 0.9", RandomShapes(5, size=32, min_contrast=0.4, min_visible=0.9)),
        ("--dataset leaves --radius 3 9 --seed 2", DeadLeaves(5, size=32, radius=(3, 9), seed=2)),
        ("--dataset Sprites --kinds heart", Sprites(size=32, kinds=["heart"])[:5]),
    ],
)
def test_options_reach_the_dataset(run, tmp_path, line, data):
    common = "--count 5 --size 32X32 --format YOLO --task obb --validation 0.4 --shard-size 2 --quiet"
    assert run(f"generate out {common} {line}") == (0, "", "")
    expected = write(data, tmp_path / "own", "yolo", 2, task="obb", validation=0.4)
    assert contents(tmp_path / "out") == contents(expected)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "command"),
        ("paint", "paint"),
        ("generate", "OUT"),
        ("generate out --count 0", "--count"),
        ("generate out --count many", "many"),
        ("generate out --size 12by12", "WIDTHxHEIGHT"),
        ("generate out --size 0x8", "size"),
        ("generate out --size 9999999x9999999", "9999999"),
        ("generate out --seed -1", "seed"),
        ("generate out --format voc", "webdataset"),
        ("generate out --task obb", "yolo"),
        ("generate out --engine tpu", "tpu"),
        ("generate out --engine gpu:99", "99"),
        ("generate out --colors blurple", "blurple"),
        ("generate out --objects 5 2", "--objects"),
        ("generate out --objects 90 90 --radius 30 30 --no-overlap", "no room"),
        ("generate out --dataset leaves --kinds star", "--kinds"),
        ("generate out --dataset sprites --seed 1", "--seed"),
        ("generate out --dataset sprites --count 999999", "737280"),
        ("generate .", "notes.txt"),
        ("generate notes.txt", "is a file"),
        ("generate notes.txt/out", "notes.txt"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(run, tmp_path, line, cause):
    (tmp_path / "notes.txt").touch()
    status, out, err = run(line)
    assert status in (1, 2) and out == "" and len(err.splitlines()) == 1
    assert err.startswith("sdfcanvas") and cause in err
    assert list(contents(tmp_path)) == ["notes.txt"]


def test_ctrl_c_says_how_to_go_on(tmp_path):
    command = [sys.executable, "-m", "sdfcanvas", "generate", tmp_path, "--count", "1000000", "--format", "webdataset"]
    # A shell has its background jobs ignore Ctrl-C, and their children inherit that.
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **heed) as process:
        try:
            while process.poll() is None and not (tmp_path / "train-000000.tar").exists():
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, err) == (130, "sdfcanvas: interrupted; the same command will finish the run\n")
