"""The `sdfcanvas` command."""

import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import numpy as np
import pytest
import scipy.stats

import sdfcanvas as sc
from sdfcanvas.cli import main
from sdfcanvas.datasets import DeadLeaves, FlyingShapes, RandomShapes, Sprites
from sdfcanvas.datasets._builtin.sprites import ShuffledSprites

from support.datasets.folders import FORMATS, contents, write
from support.system import needs_unix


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
    for engine in (sc.engine_info("cpu"), *sc.adapters()):
        assert any(line.startswith(f"{engine.engine}: {engine.name}") for line in lines)


@pytest.mark.parametrize(("line", "word"), [("--help", "generate"), ("info -h", "engines"), ("generate -h", "--seed")])
def test_help(run, line, word):
    status, out, err = run(line)
    assert (status, err) == (0, "") and word in out


@pytest.mark.parametrize(("option", "seamless"), [("", "auto"), ("--seamless", True), ("--no-seamless", False)])
def test_generate_takes_seamless(run, tmp_path, option, seamless):
    assert run(f"generate out --dataset leaves --count 2 --size 16 --format npy --engine cpu --quiet {option}")[0] == 0
    data = DeadLeaves(2, size=16, engine="cpu", seamless=seamless)
    assert contents(tmp_path / "out") == contents(write(data, tmp_path / "own", "npy", 1000))
    other = "--seamless" if seamless is False else "--no-seamless"
    status, _, message = run(f"generate out --dataset leaves --count 2 --size 16 --format npy --engine cpu {other}")
    assert status == 1 and "the setting seamless is" in message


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
        ("--dataset Sprites --kinds heart --no-shuffle --seed 3", Sprites(size=32, kinds=["heart"], seed=3)[:5]),
    ],
)
def test_options_reach_the_dataset(run, tmp_path, line, data):
    common = "--count 5 --size 32X32 --format YOLO --task obb --validation 0.4 --shard-size 2 --quiet"
    assert run(f"generate out {common} {line}") == (0, "", "")
    expected = write(data, tmp_path / "own", "yolo", 2, task="obb", validation=0.4)
    assert contents(tmp_path / "out") == contents(expected)


@pytest.mark.parametrize(
    ("line", "data", "format", "options"),
    [
        ("--splits train=0.6 val=0.4", RandomShapes(5, size=32), "coco", {"splits": {"train": 0.6, "val": 0.4}}),
        ("--splits train:4,TEST:1 --format npy", RandomShapes(5, size=32), "npy", {"splits": {"train": 4, "test": 1}}),
        (
            "--segmentation polygon --min-area 9",
            RandomShapes(5, size=32, min_area=9),
            "coco",
            {"segmentation": "polygon"},
        ),
        ("--dataset leaves --no-objects", DeadLeaves(5, size=32, objects=False), "coco", {}),
        (
            "--dataset flying --frames 3 --speed 1 --objects 1 2",
            FlyingShapes(5, 32, 3, speed=1, count=(1, 2)),
            "npy",
            {},
        ),
        ("--dataset flying --textures greys.npy", FlyingShapes(5, 32, textures=np.eye(8)[None]), "npy", {}),
        (
            "--seed 3 --format=npy --kinds star --no-overlap",
            RandomShapes(5, size=32, seed=3, kinds="star", overlap=False),
            "npy",
            {},
        ),
    ],
)
def test_more_options(run, tmp_path, line, data, format, options):
    np.save(tmp_path / "greys.npy", np.eye(8)[None])
    assert run(f"generate out --count 5 --size 32 --quiet {line}") == (0, "", "")
    assert contents(tmp_path / "out") == contents(write(data, tmp_path / "own", format, 1000, **options))


def test_pose_labels_mark_the_centres(run, tmp_path):
    run("generate out --count 2 --kinds circle ring --no-overlap --format yolo --task pose")
    rows = np.loadtxt(tmp_path / "out/labels/train/00000000.txt")
    np.testing.assert_allclose(rows[:, 5:], np.c_[rows[:, 1:3], np.full(len(rows), 2)], atol=1e-4)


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
        pytest.param("generate out --engine gpu:99", "99", marks=pytest.mark.gpu),
        ("generate out --colors blurple", "blurple"),
        ("generate out --background transparent --format yolo", "opaque"),
        ("generate out --objects 5 2", "--objects"),
        ("generate out --objects 90 90 --radius 30 30 --no-overlap", "no room"),
        ("generate out --dataset leaves --kinds star", "--kinds"),
        ("generate out --dataset sprites --seed 1", "--seed"),
        ("generate out --shuffle", "--shuffle"),
        ("generate out --se 3", "--seed, --segmentation"),
        ("generate out --dataset sprites --count 999999", "737280"),
        ("generate out --splits 0.8 0.2", "NAME=SIZE"),
        ("generate out --splits train=0.8", "sum to 0.8"),
        ("generate out --splits train=0.5 train=1", "twice"),
        ("generate out --frames 3", "--frames"),
        ("generate out --dataset flying --format coco", "clips"),
        ("generate out --dataset flying --textures notes.txt", "--textures"),
        ("generate out --dataset leaves --format yolo --task pose", "--dataset shapes"),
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


def test_a_finished_run_is_kept_or_overwritten(run, tmp_path):
    run("generate out --count 3")
    assert "kept the finished run (--overwrite" in run("generate out --count 3")[1]
    assert run("generate out --count 2")[2].endswith("replace the dataset with --overwrite\n")
    assert run("generate out --count 2 --overwrite") == (0, "out holds 2 images as coco\n", "")
    assert contents(tmp_path / "out") == contents(write(RandomShapes(2), tmp_path / "own", "coco", 1000))


def test_a_finished_run_is_mended(run, tmp_path):
    run("generate out --count 3")
    expected = contents(tmp_path / "out")
    (tmp_path / "out/images/00000001.png").unlink()
    assert run("generate out --count 3") == (0, "out holds 3 images as coco\n", "")
    assert contents(tmp_path / "out") == expected


@pytest.mark.parametrize("option", ["", "--shuffle"])
def test_a_count_of_sprites_samples_the_grid(run, tmp_path, option):
    line, grid = f"generate out --dataset sprites --size 8 --format npy {option} --quiet", (3, 6, 40, 32, 32)
    assert run(f"{line} --count 1000") == (0, "", "")
    factors = np.load(tmp_path / "out/factors.npy")
    cells = np.ravel_multi_index(factors.T, grid)
    assert len(set(cells)) == 1000
    for column, count in zip(factors.T, grid):
        assert scipy.stats.chisquare(np.bincount(column, minlength=count)).pvalue > 0.001
    pictures = Sprites(size=8).canvas(cells).render(channels="gray")
    np.testing.assert_allclose(np.load(tmp_path / "out/images.npy"), pictures, atol=1)
    # Every release must give these, or it would finish an earlier one's run with other sprites.
    assert cells[:4].tolist() == [575098, 574478, 581214, 609362]
    assert "shuffle_seed is 0, not 1" in run(f"{line} --count 1000 --seed 1")[2]
    run(f"{line} --count 4 --seed 1 --overwrite")
    assert (np.load(tmp_path / "out/factors.npy") != factors[:4]).any(axis=1).all()


@pytest.mark.parametrize("length", [1, 2, 3, 16, 17, 1000])
def test_a_shuffle_has_every_sprite_once(length):
    data = ShuffledSprites(kinds="heart", scales=1, angles=length, positions=1)
    assert sorted(data.factors(slice(None))[:, 2]) == list(range(length))


@needs_unix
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
