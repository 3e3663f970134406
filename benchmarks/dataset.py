"""Writing a labelled dataset, beside two scripts of Skia, pycocotools and Pillow on the same cores."""

import functools
import itertools
import json
import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely
import skia
from numpy.typing import NDArray
from ours import engines
from PIL import Image
from pycocotools import mask as rle
from timing import compare

import sdfcanvas as sc

IMAGES, SIZE = 2000, 128
KINDS = ("circle", "square", "triangle", "ellipse", "star")
CHECKED = range(0, IMAGES, 100)
# How many images a script's workers take at a time.
CHUNK = 25

Mask = NDArray[np.uint8]
# Saves a scene's picture, and returns the visible mask of each shape.
Script = Callable[[int, Path], list[Mask]]
# A scene's background, and from the bottom up each shape's label, x, y, radius, angle and colour.
Scene = tuple[list[int], list[tuple[Any, ...]]]
# What forked workers inherit. The scripts are given their scenes, while sdfcanvas is timed choosing them too.
SCENES: list[Scene] = []


def random_shapes(engine: str = "auto") -> sc.datasets.RandomShapes:
    return sc.datasets.RandomShapes(IMAGES, size=SIZE, count=(3, 12), kinds=KINDS, engine=engine)


def scenes() -> Iterator[Scene]:
    backgrounds, shapes = (field.tolist() for field in random_shapes()._choose(np.arange(IMAGES)))
    for image, rows in itertools.groupby(shapes, key=lambda row: int(row[0])):
        yield backgrounds[image], [(int(row[2]), *row[3:7], [int(part) for part in row[7:]]) for row in rows][::-1]


def unit_outline(kind: str) -> NDArray[np.complex128]:
    def turn(points: int) -> NDArray[np.complex128]:
        return -1j * np.exp(2j * np.pi * np.arange(points) / points)

    return {
        "circle": turn(2048),
        "square": turn(4) * np.exp(1j * np.pi / 4),
        "triangle": turn(3),
        "ellipse": turn(2048).real + 0.5j * turn(2048).imag,
        "star": turn(10) * np.tile([1, 0.5], 5),
    }[kind]


def skia_path(kind: str) -> skia.Path:
    if kind in ("circle", "ellipse"):
        half_height = 1 if kind == "circle" else 0.5
        return skia.Path().addOval(skia.Rect(-1, -half_height, 1, half_height))
    return skia.Path().addPoly([skia.Point(point.real, point.imag) for point in unit_outline(kind)], True)


PATHS = [skia_path(kind) for kind in KINDS]


def draw(canvas: skia.Canvas, shape: tuple[Any, ...], paint: skia.Paint) -> None:
    label, x, y, radius, angle, _ = shape
    canvas.setMatrix(skia.Matrix.RotateRad(angle).postScale(radius, radius).postTranslate(x, y))
    canvas.drawPath(PATHS[label], paint)


def skia_picture(index: int) -> NDArray[np.uint8]:
    (background, shapes), pixels = SCENES[index], np.empty((SIZE, SIZE, 4), np.uint8)
    canvas = skia.Canvas(pixels, colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kPremul_AlphaType)
    canvas.clear(skia.Color(*background))
    paint = skia.Paint(AntiAlias=True)
    for shape in shapes:
        paint.setColor(skia.Color(*shape[-1]))
        draw(canvas, shape, paint)
    return pixels


def plain_image(index: int, file: Path) -> list[Mask]:
    """As such scripts are usually written: a mask for each shape, less those above it, and Pillow's defaults."""
    Image.fromarray(skia_picture(index)[..., :3]).save(file)
    masks, covered, paint = [], np.zeros((SIZE, SIZE), bool), skia.Paint()
    for shape in reversed(SCENES[index][1]):
        pixels = np.zeros((SIZE, SIZE), np.uint8)
        draw(skia.Canvas(pixels, colorType=skia.kAlpha_8_ColorType), shape, paint)
        whole = pixels > 0
        masks.append((whole & ~covered).view(np.uint8))
        covered |= whole
    return masks[::-1]


def tuned_image(index: int, file: Path) -> list[Mask]:
    """One map of ids, turned to the column-major order that pycocotools wants, and the quickest compression."""
    Image.frombytes("RGB", (SIZE, SIZE), skia_picture(index).data, "raw", "RGBX").save(file, compress_level=1)
    shapes, ids = SCENES[index][1], np.zeros((SIZE, SIZE), np.uint8)
    canvas, paint = skia.Canvas(ids, colorType=skia.kAlpha_8_ColorType), skia.Paint(BlendMode=skia.BlendMode.kSrc)
    for number, shape in enumerate(shapes, 1):
        paint.setAlpha(number)
        draw(canvas, shape, paint)
    columns = np.ascontiguousarray(ids.T)
    return [(columns == number).view(np.uint8).T for number in range(1, len(shapes) + 1)]


def coco_object(index: int, label: int, mask: Mask) -> dict[str, Any]:
    run = rle.encode(np.asfortranarray(mask))
    return {
        "image_id": index,
        "category_id": label + 1,
        "bbox": rle.toBbox(run).tolist(),
        "area": int(rle.area(run)),
        "iscrowd": 0,
        "segmentation": {"size": run["size"], "counts": run["counts"].decode()},
    }


def yolo_line(label: int, mask: Mask) -> str:
    """The mask's largest contour."""
    by_rows = mask.flags.c_contiguous
    contours, _ = cv2.findContours(mask if by_rows else mask.T, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours or len(points := max(contours, key=cv2.contourArea)) < 3:
        return ""
    shares = ((points if by_rows else points[..., ::-1]).ravel() + 0.5) / SIZE
    return f"{label}{' %.6f' * len(shares)}\n" % tuple(shares.tolist())


def script_chunk(script: Script, format: str, folder: Path, indices: range) -> list[dict[str, Any]]:
    objects = []
    for index in indices:
        masks = script(index, folder / "images" / f"{index:08}.png")
        labelled = [(shape[0], mask) for shape, mask in zip(SCENES[index][1], masks)]
        if format == "coco":
            objects += [coco_object(index, *one) for one in labelled]
        else:
            (folder / "labels" / f"{index:08}.txt").write_text("".join(yolo_line(*one) for one in labelled))
    return objects


def with_script(pool: Any, script: Script, format: str, folder: Path) -> None:
    (folder / "images").mkdir()
    (folder / "labels").mkdir()
    chunks = [range(start, start + CHUNK) for start in range(0, IMAGES, CHUNK)]
    found = pool.map(functools.partial(script_chunk, script, format, folder), chunks, chunksize=1)
    if format == "coco":
        coco = {
            "images": [{"id": i, "file_name": f"{i:08}.png", "width": SIZE, "height": SIZE} for i in range(IMAGES)],
            "annotations": [{"id": i, **one} for i, one in enumerate((one for part in found for one in part), 1)],
            "categories": [{"id": label + 1, "name": name} for label, name in enumerate(KINDS)],
        }
        (folder / "annotations.json").write_text(json.dumps(coco))


def with_sdfcanvas(engine: str, format: str, folder: Path) -> None:
    task = "segment" if format == "yolo" else None
    sc.datasets.write(random_shapes(engine), folder, format, task=task, progress=False)


def visible_parts(index: int) -> Iterator[tuple[int, Any]]:
    above = shapely.Polygon()
    for label, x, y, radius, angle, _ in reversed(SCENES[index][1]):
        points = unit_outline(KINDS[label]) * radius * np.exp(1j * angle) + x + 1j * y
        whole = shapely.Polygon(np.c_[points.real, points.imag])
        yield label, whole - above
        above |= whole


def check_pictures(folder: Path) -> None:
    for index in CHECKED:
        with Image.open(next(folder.glob(f"images/**/{index:08}.png"))) as image:
            difference = np.asarray(image, np.int64) - skia_picture(index)[..., :3]
        assert np.abs(difference).mean() < 1, f"image {index} is wrong"


def coco_error(folder: Path) -> float:
    """Of a box, in pixels."""
    check_pictures(folder)
    objects, errors = json.loads((folder / "annotations.json").read_bytes())["annotations"], []
    for index in CHECKED:
        for label, part in visible_parts(index):
            boxes = np.array([o["bbox"] for o in objects if (o["image_id"], o["category_id"]) == (index, label + 1)])
            errors.append(np.abs(np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]] - part.bounds).max(axis=1).min())
    return float(max(errors))


def yolo_error(folder: Path) -> float:
    """1 - IoU, of a polygon and the visible part."""
    check_pictures(folder)
    errors = []
    for index in CHECKED:
        lines = next(folder.glob(f"labels/**/{index:08}.txt")).read_text().splitlines()
        rings = [np.array(line.split()[1:], float).reshape(-1, 2) * SIZE for line in lines]
        polygons = shapely.make_valid([shapely.Polygon(ring) for ring in rings])
        for _, part in visible_parts(index):
            errors.append(1 - max((polygon & part).area / (polygon | part).area for polygon in polygons))
    return float(max(errors))


def dataset() -> None:
    SCENES[:] = scenes()
    cores = sc.get_num_threads()
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.get_context("fork").Pool(cores) as pool:

        def in_new_folder(write: Callable[..., None], *arguments: Any) -> Callable[[], Path]:
            def job() -> Path:
                write(*arguments, folder := Path(tempfile.mkdtemp(dir=scratch)))
                return folder

            return job

        for format, title, labeller, error in [
            ("coco", "dataset, COCO (error of a box in px)", "pycocotools", coco_error),
            ("yolo", "dataset, YOLO polygons (error: 1 - IoU)", "OpenCV", yolo_error),
        ]:
            contenders = {f"sdfcanvas {e}": in_new_folder(with_sdfcanvas, e, format) for e in engines()}
            for style, script in {"plain": plain_image, "tuned": tuned_image}.items():
                name = f"Skia, {labeller}, Pillow: {style}, {cores} processes"
                contenders[name] = in_new_folder(with_script, pool, script, format)
            compare(title, contenders, error)
