from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import (
    Any,
    Generic,
    Literal,
    NoReturn,
    Protocol,
    TypeAlias,
    TypedDict,
    TypeVar,
    final,
    overload,
    type_check_only,
)

import numpy as np
from _typeshed import SupportsWrite
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import Self, Unpack, disjoint_base

__all__ = [
    "Annotations",
    "Arc",
    "Bezier",
    "Box",
    "Canvas",
    "Circle",
    "DeviceArray",
    "DistanceGradient",
    "Ellipse",
    "EngineError",
    "EngineInfo",
    "Font",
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
    "Text",
    "Texture",
    "UsageWarning",
    "__version__",
    "adapters",
    "engine_info",
    "geometries",
    "get_num_threads",
    "gray",
    "release_memory",
    "set_num_threads",
]

__version__: str

_Align: TypeAlias = Literal["inside", "center", "outside"]
_Antialias: TypeAlias = Literal["exact", "linear", "smoothstep", "none"]
_Blend: TypeAlias = Literal["normal", "add", "multiply", "screen", "darken", "lighten", "erase"]
_Cap: TypeAlias = Literal["butt", "round", "square"]
_Channels: TypeAlias = Literal["rgba", "rgb", "gray", "alpha"]
_DtypeName: TypeAlias = Literal["uint8", "uint16", "float16", "float32"]
_FillRule: TypeAlias = Literal["nonzero", "evenodd"]
_Join: TypeAlias = Literal["round", "miter", "bevel"]
_Layout: TypeAlias = Literal["hwc", "chw"]
_Colors: TypeAlias = ArrayLike | Gray | Sequence[ArrayLike]
_Point: TypeAlias = ArrayLike | tuple[ArrayLike, ArrayLike]
# With `ArrayLike` alone, mypy rejects nested lists that mix integers and floats.
_Rows: TypeAlias = ArrayLike | Sequence[Any]
_Strings: TypeAlias = str | ArrayLike | Sequence[Any]
_Sample = TypeVar("_Sample", np.uint8, np.uint16, np.float16, np.float32)
_Map_co = TypeVar("_Map_co", covariant=True)
_Masks_co = TypeVar("_Masks_co", covariant=True)
_Out = TypeVar("_Out", bound=NDArray[Any])

@type_check_only
class _HasGeoInterface(Protocol):
    @property
    def __geo_interface__(self) -> Mapping[str, Any]: ...

@type_check_only
class _Affine(Protocol):
    def to_gdal(self) -> Any: ...

@type_check_only
class _Paint(TypedDict, total=False):
    fill: _Colors | Gradient | Texture | None
    stroke: _Colors | Gradient | Texture | None
    stroke_width: ArrayLike
    stroke_align: _Align
    opacity: ArrayLike
    blend: _Blend
    feather: ArrayLike
    blur: ArrayLike
    clip: Shape | None
    z: ArrayLike
    where: ArrayLike
    image: ArrayLike | None
    label: ArrayLike | None
    key: ArrayLike
    group: ArrayLike | None
    keypoints: _Rows | None

@type_check_only
class _PictureOptions(TypedDict, total=False):
    channels: _Channels
    antialias: _Antialias
    seamless: bool | Literal["auto"]
    blur: ArrayLike
    premultiplied: bool
    scale: float
    region: ArrayLike | None
    engine: str

@type_check_only
class _RenderOptions(_PictureOptions, total=False):
    layout: _Layout

@type_check_only
class _PngOptions(_PictureOptions, total=False):
    dtype: type[np.uint8 | np.uint16] | np.dtype[np.uint8 | np.uint16] | Literal["uint8", "uint16"]

class EngineError(RuntimeError): ...
class UsageWarning(UserWarning): ...

@final
class EngineInfo:
    @property
    def kind(self) -> Literal["gpu", "cpu"]: ...
    @property
    def name(self) -> str: ...
    @property
    def backend(self) -> str: ...
    @property
    def engine(self) -> str: ...
    @property
    def software(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Gray: ...

@disjoint_base
class Gradient: ...

@final
class LinearGradient(Gradient):
    def __new__(
        cls, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, colors: _Colors, stops: ArrayLike | None = None
    ) -> Self: ...

@final
class RadialGradient(Gradient):
    def __new__(
        cls, x: ArrayLike, y: ArrayLike, radius: ArrayLike, colors: _Colors, stops: ArrayLike | None = None
    ) -> Self: ...

@final
class DistanceGradient(Gradient):
    def __new__(cls, distances: ArrayLike, colors: _Colors) -> Self: ...

@final
class Texture:
    def __new__(
        cls,
        pixels: ArrayLike,
        *,
        index: ArrayLike | None = None,
        wrap: Literal["repeat", "mirror", "clamp", "none"] = "repeat",
        filter: Literal["linear", "nearest"] = "linear",
    ) -> Self: ...
    def translate(self, dx: ArrayLike, dy: ArrayLike) -> Texture: ...
    def rotate(self, angle: ArrayLike, about: _Point = (0, 0)) -> Texture: ...
    def scale(self, sx: ArrayLike, sy: ArrayLike | None = None, about: _Point = (0, 0)) -> Texture: ...
    def transform(self, matrix: _Rows | _Affine) -> Texture: ...
    def __getitem__(self, index: Any, /) -> Texture: ...
    def __array__(self, dtype: Any = None, copy: Any = None) -> NoReturn: ...

@disjoint_base
class Shape:
    @property
    def shape(self) -> tuple[int, ...]: ...
    def __or__(self, other: Shape, /) -> Shape: ...
    def __and__(self, other: Shape, /) -> Shape: ...
    def __sub__(self, other: Shape, /) -> Shape: ...
    def __xor__(self, other: Shape, /) -> Shape: ...
    def __ror__(self, other: Shape, /) -> Shape: ...
    def __rand__(self, other: Shape, /) -> Shape: ...
    def __rsub__(self, other: Shape, /) -> Shape: ...
    def __rxor__(self, other: Shape, /) -> Shape: ...
    def union_all(self, axis: int | None = None, where: ArrayLike = True) -> Shape: ...
    def translate(self, dx: ArrayLike, dy: ArrayLike) -> Shape: ...
    def rotate(self, angle: ArrayLike, about: _Point = (0, 0)) -> Shape: ...
    def scale(self, sx: ArrayLike, sy: ArrayLike | None = None, about: _Point = (0, 0)) -> Shape: ...
    def transform(self, matrix: _Rows | _Affine) -> Shape: ...
    def offset(self, distance: ArrayLike, *, join: _Join = "round", miter_limit: ArrayLike = 4) -> Shape: ...
    def outline(self, width: ArrayLike, align: _Align = "center") -> Shape: ...
    def smooth_union(self, other: Shape, radius: ArrayLike) -> Shape: ...
    def smooth_subtract(self, other: Shape, radius: ArrayLike) -> Shape: ...
    def smooth_intersect(self, other: Shape, radius: ArrayLike) -> Shape: ...
    def area(self) -> NDArray[np.float64]: ...
    def bounds(self) -> NDArray[np.float64]: ...
    def distance(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]: ...
    def contours(self, tolerance: float | None = None) -> list[NDArray[np.float64]]: ...
    def __len__(self) -> int: ...
    def __bool__(self) -> bool: ...
    def __getitem__(self, index: Any, /) -> Shape: ...
    def __iter__(self) -> Iterator[Shape]: ...
    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn: ...
    def _repr_png_(self) -> bytes: ...

@final
class Circle(Shape):
    def __new__(cls, x: ArrayLike, y: ArrayLike, radius: ArrayLike) -> Self: ...

@final
class Box(Shape):
    def __new__(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        width: ArrayLike,
        height: ArrayLike,
        *,
        corner_radius: ArrayLike = 0,
        angle: ArrayLike = 0,
    ) -> Self: ...
    @staticmethod
    def from_corners(
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        *,
        corner_radius: ArrayLike = 0,
        angle: ArrayLike = 0,
    ) -> Box: ...

@final
class Line(Shape):
    def __new__(
        cls, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, width: ArrayLike = 1, *, cap: _Cap = "butt"
    ) -> Self: ...

@final
class Stroke(Shape):
    def __new__(
        cls,
        points: _Rows | Path | Bezier,
        width: ArrayLike = 1,
        *,
        cap: _Cap = "butt",
        join: _Join = "round",
        closed: bool = False,
        miter_limit: ArrayLike = 4,
        dash: ArrayLike | None = None,
        dash_offset: ArrayLike = 0,
        lengths: ArrayLike | None = None,
        gaps: bool = False,
    ) -> Self: ...

@final
class Ellipse(Shape):
    def __new__(cls, x: ArrayLike, y: ArrayLike, rx: ArrayLike, ry: ArrayLike, *, angle: ArrayLike = 0) -> Self: ...

@final
class RegularPolygon(Shape):
    def __new__(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        radius: ArrayLike,
        sides: ArrayLike,
        *,
        angle: ArrayLike = 0,
        corner_radius: ArrayLike = 0,
    ) -> Self: ...

@final
class Star(Shape):
    def __new__(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        radius: ArrayLike,
        inner_radius: ArrayLike,
        points: ArrayLike = 5,
        *,
        angle: ArrayLike = 0,
    ) -> Self: ...

@final
class Pie(Shape):
    def __new__(cls, x: ArrayLike, y: ArrayLike, radius: ArrayLike, start: ArrayLike, stop: ArrayLike) -> Self: ...

@final
class Arc(Shape):
    def __new__(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        radius: ArrayLike,
        start: ArrayLike,
        stop: ArrayLike,
        width: ArrayLike = 1,
        *,
        cap: _Cap = "butt",
    ) -> Self: ...

@final
class Polygon(Shape):
    def __new__(cls, points: _Rows, *, fill_rule: _FillRule = "nonzero", lengths: ArrayLike | None = None) -> Self: ...
    @staticmethod
    def from_geo(obj: _HasGeoInterface | Mapping[str, Any]) -> Path: ...

@final
class Path(Shape):
    def __new__(cls, d: str, *, fill_rule: _FillRule = "nonzero") -> Self: ...

@final
class Bezier(Shape):
    def __new__(cls, points: _Rows, *, closed: bool = False, fill_rule: _FillRule = "nonzero") -> Self: ...

@final
class Font:
    def __new__(
        cls,
        source: str | PathLike[str] | bytes | bytearray | memoryview,
        *,
        index: int = 0,
        variations: Mapping[str, float] | None = None,
    ) -> Self: ...

@final
class Text(Shape):
    def __new__(
        cls,
        text: _Strings,
        x: ArrayLike,
        y: ArrayLike,
        size: ArrayLike,
        *,
        font: Font | str | PathLike[str] | None = None,
        align: Literal["left", "center", "right"] = "left",
        baseline: Literal["alphabetic", "top", "middle", "bottom"] = "alphabetic",
        angle: ArrayLike = 0,
        line_height: ArrayLike = 1.2,
    ) -> Self: ...
    def glyphs(self) -> Text: ...

@final
class Canvas:
    def __new__(
        cls,
        width: int,
        height: int,
        *,
        background: _Colors | None = None,
        batch: int | None = None,
        extent: ArrayLike | None = None,
        transform: _Rows | _Affine | None = None,
        wrap: bool | Literal["x", "y"] = False,
        linear_light: bool = False,
    ) -> Self: ...
    @staticmethod
    def from_array(
        image: ArrayLike,
        *,
        batch: bool = False,
        extent: ArrayLike | None = None,
        transform: _Rows | _Affine | None = None,
        wrap: bool | Literal["x", "y"] = False,
        linear_light: bool = False,
    ) -> Canvas: ...
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def batch(self) -> int | None: ...
    @property
    def extent(self) -> tuple[float, float, float, float]: ...
    @property
    def wrap(self) -> bool | Literal["x", "y"]: ...
    @property
    def linear_light(self) -> bool: ...
    @property
    def draw_count(self) -> int: ...
    @property
    def _keypoint_count(self) -> int: ...
    @property
    def _has_keys(self) -> bool: ...
    def draw(self, shape: Shape, **paint: Unpack[_Paint]) -> Self: ...
    def circle(self, x: ArrayLike, y: ArrayLike, radius: ArrayLike, **paint: Unpack[_Paint]) -> Self: ...
    def box(
        self,
        x: ArrayLike,
        y: ArrayLike,
        width: ArrayLike,
        height: ArrayLike,
        *,
        corner_radius: ArrayLike = 0,
        angle: ArrayLike = 0,
        **paint: Unpack[_Paint],
    ) -> Self: ...
    def line(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        width: ArrayLike = 1,
        *,
        cap: _Cap = "butt",
        **paint: Unpack[_Paint],
    ) -> Self: ...
    def stroke(
        self,
        points: _Rows | Path | Bezier,
        width: ArrayLike = 1,
        *,
        cap: _Cap = "butt",
        join: _Join = "round",
        closed: bool = False,
        miter_limit: ArrayLike = 4,
        dash: ArrayLike | None = None,
        dash_offset: ArrayLike = 0,
        lengths: ArrayLike | None = None,
        gaps: bool = False,
        **paint: Unpack[_Paint],
    ) -> Self: ...
    def ellipse(
        self, x: ArrayLike, y: ArrayLike, rx: ArrayLike, ry: ArrayLike, *, angle: ArrayLike = 0, **paint: Unpack[_Paint]
    ) -> Self: ...
    def regular_polygon(
        self,
        x: ArrayLike,
        y: ArrayLike,
        radius: ArrayLike,
        sides: ArrayLike,
        *,
        angle: ArrayLike = 0,
        corner_radius: ArrayLike = 0,
        **paint: Unpack[_Paint],
    ) -> Self: ...
    def star(
        self,
        x: ArrayLike,
        y: ArrayLike,
        radius: ArrayLike,
        inner_radius: ArrayLike,
        points: ArrayLike = 5,
        *,
        angle: ArrayLike = 0,
        **paint: Unpack[_Paint],
    ) -> Self: ...
    def pie(
        self, x: ArrayLike, y: ArrayLike, radius: ArrayLike, start: ArrayLike, stop: ArrayLike, **paint: Unpack[_Paint]
    ) -> Self: ...
    def arc(
        self,
        x: ArrayLike,
        y: ArrayLike,
        radius: ArrayLike,
        start: ArrayLike,
        stop: ArrayLike,
        width: ArrayLike = 1,
        *,
        cap: _Cap = "butt",
        **paint: Unpack[_Paint],
    ) -> Self: ...
    def polygon(
        self,
        points: _Rows,
        *,
        fill_rule: _FillRule = "nonzero",
        lengths: ArrayLike | None = None,
        **paint: Unpack[_Paint],
    ) -> Self: ...
    def text(
        self,
        text: _Strings,
        x: ArrayLike,
        y: ArrayLike,
        size: ArrayLike,
        *,
        font: Font | str | PathLike[str] | None = None,
        align: Literal["left", "center", "right"] = "left",
        baseline: Literal["alphabetic", "top", "middle", "bottom"] = "alphabetic",
        angle: ArrayLike = 0,
        line_height: ArrayLike = 1.2,
        **paint: Unpack[_Paint],
    ) -> Self: ...
    def bezier(
        self, points: _Rows, *, closed: bool = False, fill_rule: _FillRule = "nonzero", **paint: Unpack[_Paint]
    ) -> Self: ...
    def path(self, d: str, *, fill_rule: _FillRule = "nonzero", **paint: Unpack[_Paint]) -> Self: ...
    def union(self, *shapes: Shape, **paint: Unpack[_Paint]) -> Self: ...
    def intersect(self, *shapes: Shape, **paint: Unpack[_Paint]) -> Self: ...
    def subtract(self, *shapes: Shape, **paint: Unpack[_Paint]) -> Self: ...
    def xor(self, *shapes: Shape, **paint: Unpack[_Paint]) -> Self: ...
    @overload
    def render(
        self,
        *,
        dtype: Literal["uint8"] = "uint8",
        out: None = None,
        device: Literal["cpu"] | None = None,
        **options: Unpack[_RenderOptions],
    ) -> NDArray[np.uint8]: ...
    @overload
    def render(
        self,
        *,
        dtype: type[_Sample] | np.dtype[_Sample],
        out: None = None,
        device: Literal["cpu"] | None = None,
        **options: Unpack[_RenderOptions],
    ) -> NDArray[_Sample]: ...
    @overload
    def render(
        self,
        *,
        dtype: _DtypeName | np.dtype[Any],
        out: None = None,
        device: Literal["cpu"] | None = None,
        **options: Unpack[_RenderOptions],
    ) -> NDArray[Any]: ...
    @overload
    def render(
        self,
        *,
        dtype: DTypeLike = ...,
        out: _Out,
        device: Literal["cpu"] | None = None,
        **options: Unpack[_RenderOptions],
    ) -> _Out: ...
    @overload
    def render(
        self, *, dtype: DTypeLike = ..., out: None = None, device: Literal["cuda"], **options: Unpack[_RenderOptions]
    ) -> DeviceArray: ...
    @overload
    def render(
        self, *, dtype: DTypeLike = ..., out: None = None, device: str | _TorchDevice, **options: Unpack[_RenderOptions]
    ) -> Any: ...
    @overload
    def distance(
        self,
        *,
        scale: float = 1,
        region: ArrayLike | None = None,
        engine: str = "auto",
        device: Literal["cpu"] | None = None,
    ) -> NDArray[np.float32]: ...
    @overload
    def distance(
        self, *, scale: float = 1, region: ArrayLike | None = None, engine: str = "auto", device: Literal["cuda"]
    ) -> DeviceArray: ...
    @overload
    def distance(
        self, *, scale: float = 1, region: ArrayLike | None = None, engine: str = "auto", device: str | _TorchDevice
    ) -> Any: ...
    @overload
    def annotate(
        self,
        *,
        scale: float = 1,
        region: ArrayLike | None = None,
        engine: str = "auto",
        device: Literal["cpu"] | None = None,
    ) -> Annotations: ...
    @overload
    def annotate(
        self, *, scale: float = 1, region: ArrayLike | None = None, engine: str = "auto", device: Literal["cuda"]
    ) -> _Labels[DeviceArray, DeviceArray]: ...
    @overload
    def annotate(
        self, *, scale: float = 1, region: ArrayLike | None = None, engine: str = "auto", device: str | _TorchDevice
    ) -> _Labels[Any, Any]: ...
    def save(self, path: str | PathLike[str] | SupportsWrite[bytes], **options: Unpack[_PngOptions]) -> None: ...
    def clear(self) -> Self: ...
    def copy(self) -> Canvas: ...
    def __copy__(self) -> Canvas: ...
    def __deepcopy__(self, memo: object, /) -> Canvas: ...
    def __len__(self) -> int: ...
    def __bool__(self) -> bool: ...
    def __getitem__(self, index: int | slice | ArrayLike, /) -> Canvas: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    def _repr_png_(self) -> bytes: ...

@type_check_only
class _TorchDevice(Protocol):
    @property
    def type(self) -> str: ...

@final
class DeviceArray:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def device(self) -> str: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...

@type_check_only
class _Labels(Generic[_Map_co, _Masks_co]):
    @property
    def instances(self) -> _Map_co: ...
    @property
    def classes(self) -> _Map_co: ...
    @property
    def id(self) -> NDArray[np.int32]: ...
    @property
    def label(self) -> NDArray[np.int32]: ...
    @property
    def image(self) -> NDArray[np.int64]: ...
    @property
    def key(self) -> NDArray[np.int64]: ...
    @property
    def area(self) -> NDArray[np.float64]: ...
    @property
    def box(self) -> NDArray[np.float64]: ...
    @property
    def centroid(self) -> NDArray[np.float64]: ...
    @property
    def full_area(self) -> NDArray[np.float64]: ...
    @property
    def full_box(self) -> NDArray[np.float64]: ...
    @property
    def occlusion(self) -> NDArray[np.float64]: ...
    @property
    def truncation(self) -> NDArray[np.float64]: ...
    @property
    def keypoints(self) -> NDArray[np.float64]: ...
    def masks(self, visible: bool = True) -> _Masks_co: ...
    def field(self, values: _Rows, *, background: ArrayLike = 0, visible: bool = True) -> NDArray[Any]: ...
    def sum(self, raster: ArrayLike, *, visible: bool = True) -> NDArray[Any]: ...
    def mean(self, raster: ArrayLike, *, visible: bool = True) -> NDArray[Any]: ...
    def weights(self, visible: bool = True) -> Any: ...
    def to_coco(
        self,
        names: Sequence[str] | None = None,
        *,
        segmentation: Literal["rle", "polygon"] = "rle",
        min_area: float | None = None,
    ) -> dict[str, Any]: ...
    def to_yolo(
        self, task: Literal["detect", "segment", "obb", "pose"] = "detect", *, min_area: float | None = None
    ) -> list[str]: ...
    def _coco_lines(
        self, image_ids: Sequence[int], segmentation: str, min_area: float | None, with_keys: bool
    ) -> str: ...
    def _listed(self, min_area: float | None) -> NDArray[np.bool_]: ...
    def _flow(self, motions: NDArray[np.float64]) -> tuple[NDArray[np.float32], NDArray[np.uint8]]: ...
    def _pixel_masks(self, rows: Sequence[int]) -> NDArray[np.uint8]: ...
    def __len__(self) -> int: ...

@final
class Annotations(_Labels[NDArray[np.int32], NDArray[np.float32]]): ...

def geometries(
    objects: Iterable[Any] | _HasGeoInterface, *, width: ArrayLike | None = None, radius: ArrayLike | None = None
) -> Shape: ...
def gray(values: ArrayLike) -> Gray: ...
def engine_info(engine: str = "auto") -> EngineInfo: ...
def adapters() -> list[EngineInfo]: ...
def release_memory() -> None: ...
def set_num_threads(count: int | None) -> None: ...
def get_num_threads() -> int: ...
def _load_canvas(data: bytes) -> Canvas: ...
def _load_font(data: bytes) -> Font: ...
def _load_texture(data: bytes, original: Texture | None = None) -> Texture: ...
def _load_gradient(data: bytes) -> Gradient: ...
def _load_shape(data: bytes) -> Shape: ...
def _stack(canvases: Sequence[Canvas], keypoint_count: int) -> Canvas: ...
def _choose_shapes(
    scenes: NDArray[np.uint64], settings: dict[str, Any]
) -> tuple[NDArray[np.uint8], NDArray[np.float64]]: ...
def _draw_leaves(scenes: NDArray[np.uint64], settings: dict[str, Any]) -> Canvas: ...
def _fill_uniform(out: NDArray[np.float64], scenes: NDArray[np.uint64], seed: int, purpose: str) -> None: ...
def _shuffle(places: NDArray[np.int64], length: int, seed: int) -> None: ...
def _encode_pngs(images: NDArray[np.uint8]) -> list[bytes]: ...
def _decode_png(file: bytes, length: int) -> bytes: ...
def _inject_gpu_faults(
    losses: int = 0, largest_buffer: int | None = None, receipts: int = 0, compilations: int = 0
) -> int: ...
def _uploaded_bytes() -> int: ...
def _pinned_renders() -> int: ...
def _routes() -> list[tuple[str, int]]: ...
def _stage_seconds(running: bool) -> list[tuple[str, float]]: ...
