"""Inspect canvases, annotations and datasets with matplotlib, which must be installed.

Each function draws on the matplotlib axes `ax`, or on a new figure, and returns the axes. Transparent areas are
shown as white, or as black if the drawing itself is nearly white.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdfcanvas._native import Canvas
from sdfcanvas.datasets import Dataset
from sdfcanvas.datasets._base import checks

try:
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
    from matplotlib.colors import Normalize, hsv_to_rgb
    from matplotlib.patches import Rectangle
    from matplotlib.patheffects import withStroke
    from matplotlib.ticker import MaxNLocator
except ModuleNotFoundError as _error:
    raise ModuleNotFoundError("sdfcanvas.plot needs matplotlib: pip install matplotlib", name=_error.name) from _error

if TYPE_CHECKING:
    from sdfcanvas._native import _Antialias
else:
    _Antialias = str

__all__ = ["annotations", "field", "flow", "pixels", "sheet"]

_Values = Literal["auto", "alpha", "gray"] | None
_Floats = NDArray[np.floating[Any]]
_Region = tuple[int, int, int, int]

_LUMA = np.array([0.299, 0.587, 0.114])
# For `pixels`: the largest canvas shown whole, the window on a larger one, and the area searched for an edge.
_WHOLE_SIDE, _WINDOW_SIDE, _SEARCH_SIDE = 24, 12, 1024
# Edges are traced on a grid of about this many cells a side, which is finer than the screen's.
_TRACE_SIDE = 1024
# No render, at any scale, may have a longer side.
_LONGEST_SIDE = 2**18
_SMALLEST_FONT = 4
# The number of arrows along the longer side of a flow field.
_ARROWS = 16


def _check_single(canvas: Canvas) -> None:
    if not isinstance(canvas, Canvas):
        raise TypeError(
            f"canvas must be a Canvas, not {type(canvas).__name__}; make one with Canvas(width, height).draw(shape), "
            "Canvas.from_array(image) or dataset.canvas(i)"
        )
    if canvas.batch is not None:
        raise ValueError(
            "canvas must be a single canvas, not a batch; pass one image, such as canvas[0], or use sc.plot.sheet"
        )


def _new_axes(width: float, height: float) -> Axes:
    return plt.subplots(figsize=(width, height), layout="constrained")[1]


def _axes_for(width: int, height: int) -> Axes:
    return _new_axes(6, min(max(5 * height / width, 2), 6))


def _opaque(rgba: _Floats) -> _Floats:
    """RGB from 0 to 1, over a backdrop against which the drawing shows."""
    color, alpha = rgba[..., :3].clip(0, 1), rgba[..., 3:]
    is_nearly_white = (color * alpha @ _LUMA).sum() > 0.85 * alpha.sum()
    return np.asarray(color * alpha + (0 if is_nearly_white else 1 - alpha)).clip(0, 1)


def _borders(ids: NDArray[np.integer[Any]]) -> _Floats:
    """The sides between cells that differ, as (N, 2, 2) segments."""
    row, column = np.nonzero(ids[:, 1:] != ids[:, :-1])
    upright = np.stack([column + 1, row, column + 1, row + 1], axis=-1)
    row, column = np.nonzero(ids[1:] != ids[:-1])
    level = np.stack([column, row + 1, column + 1, row + 1], axis=-1)
    return np.concatenate([upright, level]).reshape(-1, 2, 2).astype(np.float64)


def _add_lines(ax: Axes, segments: _Floats, color: str, label: str) -> None:
    lines = LineCollection(list(segments), colors=color, linewidths=1.2, capstyle="round", snap=False, label=label)
    ax.add_collection(lines, autolim=False)


def _centred(canvas: Canvas, x: int, y: int, side: int) -> _Region:
    """A square about a pixel, moved and cut to fit the canvas."""
    width, height = min(side, canvas.width), min(side, canvas.height)
    x0, y0 = min(max(x - width // 2, 0), canvas.width - width), min(max(y - height // 2, 0), canvas.height - height)
    return x0, y0, x0 + width, y0 + height


def _region_with_an_edge(canvas: Canvas) -> _Region:
    if max(canvas.width, canvas.height) <= _WHOLE_SIDE:
        return 0, 0, canvas.width, canvas.height
    searched = _centred(canvas, canvas.width // 2, canvas.height // 2, _SEARCH_SIDE)
    segments = _borders(canvas.annotate(region=searched).instances)
    middle = np.array([canvas.width, canvas.height]) / 2
    points = segments[:, 0] + searched[:2] if len(segments) else middle[None]
    x, y = points[np.hypot(*(points - middle).T).argmin()]
    return _centred(canvas, int(x), int(y), _WINDOW_SIDE)


def _true_edges(canvas: Canvas, region: _Region) -> _Floats:
    x0, y0, x1, y1 = region
    scale = max(min(_TRACE_SIDE // max(x1 - x0, y1 - y0), _LONGEST_SIDE // max(canvas.width, canvas.height)), 1)
    fine = np.multiply(region, scale)
    # The distance sees draws with `label=-1`, which the instances do not tell from the background.
    is_inside = canvas.distance(scale=scale, region=fine) < 0
    return _borders(2 * canvas.annotate(scale=scale, region=fine).instances + is_inside) / scale + (x0, y0)


def _write_values(ax: Axes, numbers: _Floats, shown: _Floats, region: _Region) -> None:
    ax.apply_aspect()
    points_per_pixel = ax.bbox.width * 72 / ax.figure.dpi / numbers.shape[1]
    size = min(points_per_pixel / 2.6, 10)
    if size < _SMALLEST_FONT:
        return
    for (row, column), number in np.ndenumerate(numbers):
        text = f"{number:.2f}".removesuffix(".00")
        color = "black" if shown[row, column] @ _LUMA > 0.5 else "white"
        x, y = region[0] + column + 0.5, region[1] + row + 0.5
        # Keeps the number clear of an edge that runs through it.
        halo = withStroke(linewidth=2, foreground=shown[row, column])
        ax.text(x, y, text, size=size, color=color, ha="center", va="center", path_effects=[halo], in_layout=False)


def _magnify(ax: Axes, rgba: _Floats, edges: _Floats, region: _Region, values: _Values, title: str) -> None:
    x0, y0, x1, y1 = region
    shown = _opaque(rgba)
    ax.imshow(shown, extent=(x0, x1, y1, y0), origin="upper", interpolation="nearest")
    if max(x1 - x0, y1 - y0) <= 2 * _WHOLE_SIDE:
        ax.vlines(range(x0 + 1, x1), y0, y1, colors="gray", linewidth=0.4, alpha=0.5)
        ax.hlines(range(y0 + 1, y1), x0, x1, colors="gray", linewidth=0.4, alpha=0.5)
    _add_lines(ax, edges, "deepskyblue", "true edge")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    ax.set(xlim=(x0, x1), ylim=(y1, y0), title=f"{title} ({values})" if values else title)
    if values:
        _write_values(ax, rgba[..., 3] if values == "alpha" else rgba[..., :3] * rgba[..., 3:] @ _LUMA, shown, region)


@overload
def pixels(
    canvas: Canvas,
    region: ArrayLike | None = None,
    *,
    antialias: _Antialias = "exact",
    seamless: bool | Literal["auto"] = "auto",
    values: _Values = "auto",
    ax: Axes | None = None,
) -> Axes: ...
@overload
def pixels(
    canvas: Canvas,
    region: ArrayLike | None = None,
    *,
    antialias: list[_Antialias] | tuple[_Antialias, ...],
    seamless: bool | Literal["auto"] = "auto",
    values: _Values = "auto",
    ax: Sequence[Axes] | NDArray[Any] | None = None,
) -> list[Axes]: ...
def pixels(
    canvas: Canvas,
    region: ArrayLike | None = None,
    *,
    antialias: _Antialias | list[_Antialias] | tuple[_Antialias, ...] = "exact",
    seamless: bool | Literal["auto"] = "auto",
    values: _Values = "auto",
    ax: Axes | Sequence[Axes] | NDArray[Any] | None = None,
) -> Axes | list[Axes]:
    """Plots a magnified region that shows each pixel, its value, and the exact boundaries of the shapes.

    Args:
        canvas: A single canvas, not a batch.
        region: The region to show, as (x0, y0, x1, y1) in pixels. By default, a canvas of up to 24 x 24 is shown
            whole. A larger one is shown in a window of 12 x 12 on the boundary nearest its centre.
        antialias: An antialiasing mode of `Canvas.render`, or a list of modes to compare side by side.
        seamless: False shows the seams that blending in order leaves between abutting shapes. See `Canvas.render`.
        values: The number to print in each pixel: "alpha", "gray", or None for no numbers. "auto" means "gray" on
            an opaque background, and "alpha" otherwise. Numbers that would be too small to read are omitted.
        ax: The axes to draw on, or one axes per mode if `antialias` is a list. By default, a new figure is created.

    Returns:
        The axes, in pixel coordinates, or a list of them if `antialias` is a list.
    """
    _check_single(canvas)
    if values is not None:
        checks.choice("values", values, ("auto", "alpha", "gray"))
    kinds = list(antialias) if isinstance(antialias, list | tuple) else [antialias]
    if not kinds:
        raise ValueError("antialias must list at least one mode")
    given = None if ax is None else list(np.asarray(ax, object).ravel())
    if given is not None and len(given) != len(kinds):
        raise ValueError(f"ax must have one axes per antialias mode: expected {len(kinds)}, got {len(given)}")

    region = _region_with_an_edge(canvas) if region is None else region
    pictures = [canvas.render(dtype=np.float32, antialias=kind, seamless=seamless, region=region) for kind in kinds]
    if not pictures[0].size:
        raise ValueError(f"region must hold at least one pixel, not {region!r}")
    x0, y0, x1, y1 = (int(corner) for corner in np.asarray(region))
    if values == "auto":
        background = canvas.copy().clear().render(channels="alpha", region=region)
        values = "gray" if background.min() == 255 else "alpha"
    edges = _true_edges(canvas, (x0, y0, x1, y1))

    if given is None:
        width = min(5, 15 / len(kinds))
        height = min(max(width * (y1 - y0) / (x1 - x0), 1), 6) + 0.3
        figure = plt.figure(figsize=(width * len(kinds), height), layout="constrained")
        given = list(figure.subplots(1, len(kinds), squeeze=False)[0])
    for axes, picture, kind in zip(given, pictures, kinds):
        _magnify(axes, picture, edges, (x0, y0, x1, y1), values, f"{kind}, seamless" if seamless is True else kind)
    return given if isinstance(antialias, list | tuple) else given[0]


def field(canvas: Canvas, *, levels: int | ArrayLike = 12, colorbar: bool = True, ax: Axes | None = None) -> Axes:
    """Plots the signed distance field from `Canvas.distance`, with contour lines.

    The field is blue inside shapes and red outside, and their boundary is the thick line.

    Args:
        canvas: A single canvas with at least one shape drawn on it.
        levels: The approximate number of contour lines, or the distances at which to draw them.
        colorbar: Whether to add a colour bar.
        ax: The axes to draw on. By default, a new figure is created.

    Returns:
        The axes. Coordinates and distances are in canvas units.
    """
    _check_single(canvas)
    distance = canvas.distance()
    if not np.isfinite(distance).all():
        raise ValueError("canvas has no distance field: nothing is drawn on it, apart from draws with label=None")
    if min(distance.shape) < 2:
        raise ValueError(f"canvas must be at least 2x2 to have contours, not {canvas.width}x{canvas.height}")
    least, most = float(distance.min()), float(distance.max())
    if isinstance(levels, int | np.integer):
        levels = MaxNLocator(checks.at_least_one("levels", levels)).tick_values(least, most)
    crossed = [level for level in np.unique(np.asarray(levels, float)) if least < level < most and level != 0]

    ax = _axes_for(canvas.width, canvas.height) if ax is None else ax
    reach = max(-least, most)
    image = ax.imshow(distance, extent=canvas.extent, origin="upper", cmap="RdBu_r", norm=Normalize(-reach, reach))
    left, right, bottom, top = canvas.extent
    x = left + (np.arange(canvas.width) + 0.5) * (right - left) / canvas.width
    y = top + (np.arange(canvas.height) + 0.5) * (bottom - top) / canvas.height
    if crossed:
        ax.contour(x, y, distance, crossed, colors="black", linewidths=0.5, linestyles="solid", alpha=0.5)
    if least < 0 < most:
        ax.contour(x, y, distance, [0], colors="black", linewidths=1.5)
    ax.set(xlim=(left, right), ylim=(bottom, top))
    if colorbar:
        scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), label="signed distance")
        scale.ax.set_ylim(least, most)
    return ax


def annotations(
    canvas: Canvas,
    *,
    names: Sequence[str] | None = None,
    masks: bool = True,
    boxes: bool = True,
    keypoints: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Plots the image with the mask, bounding box, label and keypoints of each visible object, coloured by class.

    Args:
        canvas: A single canvas, such as `dataset.canvas(i)`.
        names: The class names, indexed by label, such as `dataset.names`. By default, labels are shown as numbers.
        masks: Whether to tint each object's pixels in `Annotations.instances` and draw their border.
        boxes: Whether to draw the bounding boxes and their labels.
        keypoints: Whether to mark keypoints, with a dot if visible and a cross if occluded. They are numbered if
            objects have more than one.
        ax: The axes to draw on. By default, a new figure is created.

    Returns:
        The axes, in pixel coordinates.
    """
    _check_single(canvas)
    found = canvas.annotate()
    if names is not None and (unnamed := found.label[found.label >= len(names)]).size:
        raise ValueError(f"names has no entry for label {unnamed[0]}: its length is only {len(names)}")
    palette = plt.get_cmap("tab10")

    ax = _axes_for(canvas.width, canvas.height) if ax is None else ax
    extent = (0, canvas.width, canvas.height, 0)
    ax.imshow(_opaque(canvas.render(dtype=np.float32)), extent=extent, origin="upper")
    if masks:
        tint = palette(found.classes % palette.N)
        tint[..., 3] = 0.45 * (found.instances > 0)
        ax.imshow(tint, extent=extent, origin="upper", interpolation="nearest")
        _add_lines(ax, _borders(found.instances), "white", "masks")
    if boxes:
        is_visible = found.area > 0
        for label, (x0, y0, x1, y1) in zip(found.label[is_visible], found.box[is_visible]):
            color = palette(label % palette.N)
            ax.add_patch(Rectangle((x0, y0), x1 - x0, y1 - y0, fill=False, edgecolor=color, linewidth=1.5, zorder=2.5))
            tag = {"facecolor": color, "linewidth": 0, "pad": 1}
            # At the top of the image, a tag above its box would stick out.
            side = "bottom" if y0 > canvas.height / 20 else "top"
            ax.text(x0, y0, str(label) if names is None else names[label], size=8, color="white", va=side, bbox=tag)
    if keypoints:
        _mark_keypoints(ax, found.keypoints[found.area > 0], palette(found.label[found.area > 0] % palette.N))
        ax.set(xlim=extent[:2], ylim=extent[2:])
    return ax


def _mark_keypoints(ax: Axes, keypoints: _Floats, colors: _Floats) -> None:
    halo = withStroke(linewidth=2, foreground="black")
    for flag, marker, name in ((2, "o", "visible keypoints"), (1, "X", "covered keypoints")):
        rows, numbers = np.nonzero(keypoints[..., 2] == flag)
        x, y = keypoints[rows, numbers, :2].T
        if len(rows):
            ax.scatter(x, y, 45, colors[rows], marker=marker, edgecolors="white", zorder=3.5, label=name)
        for number, point in zip(numbers, zip(x, y)) if keypoints.shape[1] > 1 else ():
            style: dict[str, Any] = {"size": 7, "color": "white", "path_effects": [halo], "in_layout": False}
            ax.annotate(str(number), point, (4, 3), textcoords="offset points", **style)


def _one_step(name: str, given: ArrayLike, axes: int) -> NDArray[np.float64]:
    """Converts to an array, dropping the leading axis of length 1 that a two-frame clip's target has."""
    try:
        array = np.asarray(checks.readable(name, given), np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be an array, such as target[{name!r}], not {type(given).__name__}") from None
    if array.ndim > axes and len(array) != 1:
        raise ValueError(f"{name} has the shape {array.shape}; pass a single frame of it, such as {name}[0]")
    return array[0] if array.ndim > axes else array


def flow(flow: ArrayLike, occluded: ArrayLike | None = None, *, arrows: bool = True, ax: Axes | None = None) -> Axes:
    """Plots optical flow, with hue for its direction (red is +x) and saturation for its speed.

    Args:
        flow: The (x, y) displacement of each pixel, of shape (H, W, 2) or (2, H, W). The `target["flow"]` of a
            two-frame clip can be passed as it is. Pixels with NaN or infinite flow are black.
        occluded: An (H, W) mask of pixels to darken, or the `target["occluded"]` of a two-frame clip.
        arrows: Whether to add a grid of arrows, drawn to scale.
        ax: The axes to draw on. By default, a new figure is created.

    Returns:
        The axes, in pixel coordinates.
    """
    vectors = _one_step("flow", flow, 3)
    if vectors.ndim == 3 and len(vectors) == 2 != vectors.shape[2]:
        vectors = np.moveaxis(vectors, 0, -1)
    if vectors.ndim != 3 or vectors.shape[2] != 2 or not vectors.size:
        raise ValueError(f"flow must have the shape (H, W, 2), not {vectors.shape}")
    height, width, _ = vectors.shape
    is_known = np.isfinite(vectors[..., 0] + vectors[..., 1])
    dx, dy = np.moveaxis(np.where(is_known[..., None], vectors, 0), -1, 0)
    speed, brightness = np.hypot(dx, dy), is_known.astype(np.float64)
    if occluded is not None:
        if (is_hidden := _one_step("occluded", occluded, 2)).shape != (height, width):
            raise ValueError(f"occluded must have the shape {(height, width)}, as flow does, not {is_hidden.shape}")
        brightness[is_hidden != 0] *= 0.5
    colors = np.dstack([np.arctan2(dy, dx) / (2 * np.pi) % 1, speed / (speed.max() or 1), brightness])

    ax = _axes_for(width, height) if ax is None else ax
    ax.imshow(hsv_to_rgb(colors), extent=(0, width, height, 0), origin="upper", interpolation="nearest")
    if arrows:
        step = math.ceil(max(width, height) / _ARROWS)
        y, x = np.mgrid[min(step, height) // 2 : height : step, min(step, width) // 2 : width : step]
        ax.quiver(x + 0.5, y + 0.5, dx[y, x], dy[y, x], angles="xy", scale_units="xy", scale=1, width=0.003)
    ax.set(xlim=(0, width), ylim=(height, 0), title=f"flow, up to {speed.max():.3g} px")
    return ax


def sheet(images: Canvas | Dataset, *, count: int = 32, columns: int = 8, ax: Axes | None = None) -> Axes:
    """Plots the first images of a batch or a dataset in a grid, rendering only those that are shown.

    Args:
        images: A batch canvas or a dataset. Slice it to start at another image. Clips are shown frame by frame, and
            a dataset's `transform` is not applied.
        count: The maximum number of images to show.
        columns: The maximum number of images per row.
        ax: The axes to draw on. By default, a new figure is created.

    Returns:
        The axes. Each row is labelled with the index of its first image.
    """
    if not isinstance(images, Canvas | Dataset):
        raise TypeError(
            f"images must be a batch or a dataset, not {type(images).__name__}; "
            "for an array, use Canvas.from_array(images, batch=True)"
        )
    if isinstance(images, Canvas) and images.batch is None:
        raise ValueError("images is a single canvas, not a batch; make it with batch=N")
    if not len(images):
        raise ValueError("images is empty")
    count = checks.at_least_one("count", count)
    if isinstance(images, Dataset):
        batch = images.canvas(slice(math.ceil(count / images._frames)))
        images = Canvas.from_array(images._render(batch, images.engine), batch=True)
    count = min(count, len(images))
    columns = min(checks.at_least_one("columns", columns), count)
    shown = _opaque(images[:count].render(dtype=np.float32))

    rows, gap = math.ceil(count / columns), max(images.width, images.height) / 16
    across, down = images.width + gap, images.height + gap
    if ax is None:
        inches = min(1.1 / max(across, down), 12 / (columns * across))
        ax = _new_axes(columns * across * inches + 0.4, rows * down * inches + 0.1)
    for index, image in enumerate(shown):
        x, y = index % columns * across, index // columns * down
        ax.imshow(image, extent=(x, x + images.width, y + images.height, y), origin="upper")
        ax.add_patch(Rectangle((x, y), images.width, images.height, fill=False, edgecolor="silver", linewidth=0.5))
    ax.set(xlim=(-gap / 2, columns * across - gap / 2), ylim=(rows * down - gap / 2, -gap / 2), frame_on=False)
    ax.set_xticks([])
    ax.set_yticks(np.arange(rows) * down + images.height / 2, [str(row * columns) for row in range(rows)])
    ax.tick_params(length=0)
    return ax
