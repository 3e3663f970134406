"""Shapes to NumPy arrays, with each pixel's value the area that is covered.

>>> import sdfcanvas as sc
>>> c = sc.Canvas(64, 64, background="white")
>>> c.circle(32, 32, 20, fill="tomato", stroke="black").render().shape
(64, 64, 4)
"""

from sdfcanvas._native import (
    Annotations,
    Arc,
    Box,
    Canvas,
    Circle,
    DistanceGradient,
    Ellipse,
    EngineError,
    EngineInfo,
    Gradient,
    Line,
    LinearGradient,
    Path,
    Pie,
    Polygon,
    RadialGradient,
    RegularPolygon,
    Shape,
    Star,
    Stroke,
    __version__,
    adapters,
    engine_info,
    get_num_threads,
    gray,
    set_num_threads,
)

__all__ = [
    "Annotations",
    "Arc",
    "Box",
    "Canvas",
    "Circle",
    "DistanceGradient",
    "Ellipse",
    "EngineError",
    "EngineInfo",
    "Gradient",
    "Line",
    "LinearGradient",
    "Path",
    "Pie",
    "Polygon",
    "RadialGradient",
    "RegularPolygon",
    "Shape",
    "Star",
    "Stroke",
    "__version__",
    "adapters",
    "engine_info",
    "get_num_threads",
    "gray",
    "set_num_threads",
]
