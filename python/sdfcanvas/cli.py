"""The `sdfcanvas` command."""

import argparse
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

import sdfcanvas as sc
from sdfcanvas._warnings import warn
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._builtin.kinds import KINDS
from sdfcanvas.datasets._builtin.random_shapes import CentredShapes
from sdfcanvas.datasets._builtin.sprites import ShuffledSprites
from sdfcanvas.datasets._source import DatasetSource
from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.formats import FORMATS, TASKS
from sdfcanvas.datasets._write.manifest import read_manifest
from sdfcanvas.datasets._write.settings import SEGMENTATIONS, planned
from sdfcanvas.datasets._write.stages import carry_out

__all__ = ["main"]

_OF_OBJECTS = ("seed", "min_area")
_OPTIONS_OF = {
    "shapes": (
        *_OF_OBJECTS,
        *("kinds", "objects", "radius", "colors", "background", "overlap", "min_contrast", "min_visible", "keypoints"),
    ),
    "leaves": (*_OF_OBJECTS, "radius", "colors"),
    "sprites": (*_OF_OBJECTS, "kinds", "shuffle"),
    "flying": ("seed", "objects", "frames", "speed", "textures"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\n")


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:x(\d+))?", text.lower())):
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT, such as 128x128, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")
    return int(text)


def _splits(text: str) -> list[tuple[str, float]]:
    """One word of `--splits`, which may hold several, with commas between."""
    found = [re.fullmatch(r"\s*(\w+)\s*[=:]\s*(\d+\.?\d*|\.\d+)\s*", part) for part in text.split(",") if part.strip()]
    if not found or not all(found):
        raise argparse.ArgumentTypeError(f"expected NAME=SIZE, such as train=0.8 val=0.1 test=0.1, not {text!r}")
    return [(match[1], float(match[2]) if "." in match[2] else int(match[2])) for match in found if match]


def _parser() -> _Parser:
    parser = _Parser(prog="sdfcanvas", description="Generate labelled image datasets of antialiased shapes.")
    parser.add_argument("--version", action="version", version=f"sdfcanvas {sc.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "info",
        help="list the available rendering engines",
        description="Show the version, the number of threads, the CPU and GPU engines, and which one 'auto' picks.",
    )
    generate = commands.add_parser(
        "generate",
        help="write a labelled dataset to a folder",
        description="Write a dataset of generated images and their labels to a folder. To resume an interrupted run, "
        "repeat the command without --overwrite.",
    )
    add = generate.add_argument
    add("out", metavar="OUT", help="the output folder: new, empty, or holding a run to resume")
    add("--count", type=_count, metavar="N", help="number of images or clips (default: 1000; sprites: all of them)")
    add(
        "--size",
        type=_size,
        metavar="WxH",
        help="image size in pixels (default: 128x128; sprites: 64x64; flying: 256x256)",
    )
    add("--seed", type=int, help="random seed; for sprites, that of their order and splits (default: 0)")
    add("--format", type=checks.plain, choices=FORMATS, help="output format (default: coco; flying: npy)")
    add("--task", type=checks.plain, choices=TASKS, help="kind of labels for --format yolo (default: detect)")
    add(
        "--validation",
        type=float,
        metavar="FRACTION",
        help="size of the val split for --format yolo without --splits (default: 0.1)",
    )
    add(
        "--splits",
        type=_splits,
        nargs="+",
        metavar="NAME=SIZE",
        help="split sizes as fractions or image counts, such as train=0.8 val=0.1 test=0.1",
    )
    add(
        "--segmentation",
        type=checks.plain,
        choices=SEGMENTATIONS,
        default="rle",
        help="how coco, imagefolder and webdataset store masks (default: rle)",
    )
    add("--min-area", type=float, metavar="PIXELS", help="label only objects with at least this visible area")
    add("--no-objects", action="store_true", help="write images only, with no labels")
    add(
        "--shard-size",
        type=_count,
        default=1000,
        metavar="N",
        help="images per WebDataset archive, and per resumable unit of work (default: 1000)",
    )
    add(
        "--dataset",
        type=checks.plain,
        choices=_OPTIONS_OF,
        default="shapes",
        help="what to draw: random shapes, overlapping discs (dead leaves), one shape on a grid of poses (like "
        "dSprites), or video clips with optical flow (default: shapes)",
    )
    add(
        "--seamless",
        action=argparse.BooleanOptionalAction,
        help="average each pixel exactly however many shapes meet in it, or blend the shapes in order (default: "
        "exactly for up to 8 shapes)",
    )
    add("--engine", default="auto", help="renderer: auto, cpu, gpu, or gpu:N from 'sdfcanvas info' (default: auto)")
    add("--overwrite", action="store_true", help="replace any dataset that sdfcanvas wrote to OUT earlier")
    add("--quiet", action="store_true", help="show no progress bar and no summary")
    add = generate.add_argument_group("scene options", "Each applies only to the datasets in brackets.").add_argument
    add("--kinds", nargs="+", metavar="KIND", help=f"[shapes, sprites] kinds of shape, from: {', '.join(KINDS)}")
    add(
        "--shuffle",
        action=argparse.BooleanOptionalAction,
        help="[sprites] take the sprites in random order (default: if --count takes only some of them)",
    )
    add(
        "--objects",
        nargs=2,
        type=int,
        metavar=("MIN", "MAX"),
        help="[shapes, flying] number of shapes per image (default: 3 12; flying: 6 12)",
    )
    add(
        "--radius",
        nargs=2,
        type=float,
        metavar=("MIN", "MAX"),
        help="[shapes, leaves] radius in pixels (default: 1/20 to 1/5 of the shorter side; leaves: 1/64 to 1/2)",
    )
    add("--colors", nargs="+", metavar="COLOR", help="[shapes, leaves] CSS colours to fill with (default: random)")
    add("--background", nargs="+", metavar="COLOR", help="[shapes] CSS colours for the background (default: random)")
    add("--overlap", action=argparse.BooleanOptionalAction, help="[shapes] let shapes overlap (default: yes)")
    add(
        "--min-contrast",
        type=float,
        metavar="LUMA",
        help="[shapes] minimum brightness difference from the background, 0 to 1 (default: 0.2)",
    )
    add(
        "--min-visible",
        type=float,
        metavar="FRACTION",
        help="[shapes] minimum visible fraction of each shape (default: 0.25)",
    )
    add(
        "--keypoints",
        action="store_true",
        default=None,
        help="[shapes] label each shape's centre as a keypoint (implied by --task pose)",
    )
    add("--frames", type=int, metavar="N", help="[flying] frames per clip (default: 2)")
    add(
        "--speed",
        type=float,
        metavar="PIXELS",
        help="[flying] maximum speed of a shape's centre per frame (default: 1/16 of the shorter side)",
    )
    add(
        "--textures",
        metavar="FILE.npy",
        help="[flying] array of texture images, (N, H, W) or (N, H, W, C) (default: noise)",
    )
    return parser


def _info() -> None:
    print(f"sdfcanvas {sc.__version__}")
    print(f"threads: {sc.get_num_threads()}")
    for engine in [sc.engine_info("cpu"), *sc.adapters()]:
        print(f"{engine.engine}: {engine.name} ({engine.backend}{', software' if engine.software else ''})")
    print(f"auto: {sc.engine_info().engine}")


def _scene_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The scene options that were passed, as keyword arguments for the dataset."""
    names = dict.fromkeys(name for own in _OPTIONS_OF.values() for name in own)
    options = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if unused := [name for name in options if name not in _OPTIONS_OF[arguments.dataset]]:
        raise ValueError(f"--{unused[0].replace('_', '-')} does not apply to --dataset {arguments.dataset}")
    if "objects" in options:
        options["count"] = checks.interval("--objects", options.pop("objects"), checks.whole)
    if "textures" in options:
        options["textures"] = _array_in(options["textures"])
    if arguments.size:
        options["size"] = arguments.size
    if arguments.seamless is not None:
        options["seamless"] = arguments.seamless
    return options | {"objects": not arguments.no_objects, "engine": arguments.engine}


def _array_in(file: str) -> Any:
    try:
        return np.lib.format.open_memmap(Path(file).expanduser(), "r")
    except ValueError as error:
        raise ValueError(f"--textures must be a .npy file of images, and {file} is not: {error}") from None


def _dataset(arguments: argparse.Namespace) -> sc.datasets.Dataset:
    options = _scene_options(arguments)
    has_keypoints = options.pop("keypoints", False) or arguments.task == "pose"
    if has_keypoints and (arguments.dataset != "shapes" or arguments.no_objects):
        raise ValueError("--task pose and --keypoints need --dataset shapes, and cannot be used with --no-objects")
    if arguments.dataset == "sprites":
        return _sprites(arguments, options)
    shapes = CentredShapes if has_keypoints else sc.datasets.RandomShapes
    make = {"shapes": shapes, "leaves": sc.datasets.DeadLeaves, "flying": sc.datasets.FlyingShapes}[arguments.dataset]
    data: sc.datasets.Dataset = make(arguments.count or 1000, **options)
    return data


def _sprites(arguments: argparse.Namespace, options: dict[str, Any]) -> sc.datasets.Dataset:
    is_shuffled = options.pop("shuffle", None)
    grid = sc.datasets.Sprites(**options)
    if (count := arguments.count or len(grid)) > len(grid):
        raise ValueError(f"--count is {count}, but the grid has only {len(grid)} sprites")
    if is_shuffled is None and count < len(grid):
        # The first sprites of the grid differ only in position.
        is_shuffled = arguments.overwrite or not _holds_first_sprites(arguments.out, count)
        if not is_shuffled:
            warn(
                f"{arguments.out} holds the first {count} of the {len(grid)} sprites, which are ordered by shape, "
                "scale, angle and position; for a sample of all of them, add --overwrite"
            )
    return (ShuffledSprites(**options) if is_shuffled else grid)[:count]


def _holds_first_sprites(out: str, count: int) -> bool:
    manifest = read_manifest(Folder(Path(out).expanduser()))
    settings = manifest["settings"] if manifest else {}
    return (
        settings.get("type") == "Sprites" and "shuffle_seed" not in settings and settings["scenes"]["length"] == count
    )


def _generate(arguments: argparse.Namespace) -> None:
    data = _dataset(arguments)
    path = Path(arguments.out).expanduser()
    options = {name: getattr(arguments, name) for name in ("task", "validation", "segmentation", "shard_size")}
    format = arguments.format or ("npy" if arguments.dataset == "flying" else "coco")
    shares = [share for word in arguments.splits or () for share in word]
    if len(dict(shares)) < len(shares):
        raise ValueError("--splits names a split twice")
    plan = planned(DatasetSource(data), path, format, splits=dict(shares) or None, **options)
    is_seeded = plan.settings.keys() & {"seed", "shuffle_seed", "split_seed"}
    if arguments.seed is not None and not is_seeded:
        raise ValueError("--seed does not apply to sprites that are neither shuffled nor split")
    progress = not arguments.quiet and sys.stderr.isatty()
    is_written = carry_out(plan, None, progress=progress, overwrite=arguments.overwrite)
    if not arguments.quiet:
        kept = "" if is_written else "; kept the finished run (--overwrite writes it again)"
        print(f"{arguments.out} holds {len(data)} {'clips' if plan.frames > 1 else 'images'} as {format}{kept}")


def _report(kind: str, problem: object) -> None:
    text = " ".join(str(problem).split()).replace("overwrite=True", "--overwrite")
    print(f"sdfcanvas: {kind}: {text or type(problem).__name__}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    arguments = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", sc.UsageWarning)
            warnings.showwarning = lambda message, *_, **__: _report("warning", message)
            if arguments.command == "info":
                _info()
            else:
                _generate(arguments)
    except (ValueError, OSError, MemoryError, sc.EngineError) as error:
        _report("error", error)
        return 1
    except KeyboardInterrupt:
        command = "the same command" + " without --overwrite" * getattr(arguments, "overwrite", False)
        print(f"sdfcanvas: interrupted; {command} will finish the run", file=sys.stderr)
        return 130
    return 0
