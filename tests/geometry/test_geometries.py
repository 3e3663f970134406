"""`sc.geometries`: shapely, geopandas and GeoJSON as an array of shapes."""

import json
import pickle
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import sdfcanvas as sc
from sdfcanvas import _geometries

from support.processes import run
from support.truth import reference as ref
from support.truth.reference import assert_covers

HOLED = shapely.Polygon(
    [(2, 2), (20, 3), (19, 21), (3, 18)], [[(5, 5), (9, 5), (7, 9)], [(12, 12), (12, 16), (16, 12)]]
)
TRACK = [(3, 28), (14, 24), (29, 29)]
TRIANGLE = shapely.Polygon([(22, 2), (22, 12), (30, 2)])
WIDTH, RADIUS = 1.5, 2.25
ROAD, DOT = ref.polyline(TRACK, WIDTH, "round"), ref.disc(26, 19, RADIUS)
NOTHING = shapely.Polygon()
# Each member, and the region that it stands for.
MEMBERS = [
    (HOLED, HOLED),
    (None, NOTHING),
    (HOLED.reverse(), HOLED),
    (shapely.MultiPolygon([TRIANGLE, HOLED]), TRIANGLE | HOLED),
    (shapely.Polygon(), NOTHING),
    (shapely.force_3d(TRIANGLE, 7), TRIANGLE),
    (shapely.LineString(TRACK), ROAD),
    (shapely.LinearRing(TRACK), ref.polyline(TRACK, WIDTH, closed=True)),
    (shapely.MultiLineString([TRACK[:2], TRACK[1:]]), ROAD),
    (shapely.Point(26, 19), DOT),
    (shapely.Point(), NOTHING),
    (shapely.MultiPoint([(26, 19), (24, 18)]), DOT | ref.disc(24, 18, RADIUS)),
    (shapely.GeometryCollection(), NOTHING),
    (
        shapely.GeometryCollection(
            [shapely.Point(26, 19), shapely.GeometryCollection([HOLED, shapely.MultiLineString([TRACK])]), TRIANGLE]
        ),
        ref.union([DOT, HOLED, ROAD, TRIANGLE]),
    ),
    (None, NOTHING),
]
GEOMETRIES = [member for member, _ in MEMBERS]
FORMS = {
    "list": lambda: GEOMETRIES,
    "generator": lambda: iter(GEOMETRIES),
    "list with nan": lambda: [np.nan if member is None else member for member in GEOMETRIES],
    "array": lambda: np.array(GEOMETRIES),
    "series": lambda: pd.Series([pd.NA if member is None else member for member in GEOMETRIES]),
    "geoseries": lambda: gpd.GeoSeries(GEOMETRIES, index=range(len(GEOMETRIES), 0, -1), crs=32633),
    "geometry array": lambda: gpd.GeoSeries(GEOMETRIES).values,
    "geodataframe": lambda: gpd.GeoDataFrame({"outline": GEOMETRIES, "name": "a"}, geometry="outline"),
    "feature collection": lambda: json.loads(gpd.GeoSeries(GEOMETRIES).to_json()),
    "mappings": lambda: [None if member is None else member.__geo_interface__ for member in GEOMETRIES],
    "mixed": lambda: [GEOMETRIES[0].__geo_interface__, *GEOMETRIES[1:]],
}


def coverages(shapes, engine="cpu"):
    return sc.Canvas(32, 32, batch=len(shapes)).draw(shapes).render(dtype=np.float32, channels="alpha", engine=engine)


@pytest.mark.parametrize("form", FORMS)
def test_each_member_is_one_shape(form, engine):
    shapes = sc.geometries(FORMS[form](), width=WIDTH, radius=RADIUS)
    assert shapes.shape == (len(MEMBERS),)
    for found, (_, region) in zip(coverages(shapes, engine), MEMBERS):
        assert_covers(found, region)


def test_members_keep_their_rows_across_stretches(monkeypatch):
    monkeypatch.setattr(_geometries, "POINTS_AT_ONCE", 25)
    shapes = sc.geometries(np.array(GEOMETRIES * 3), width=WIDTH, radius=RADIUS)
    np.testing.assert_allclose(shapes.area(), [region.area for _, region in MEMBERS] * 3, atol=1e-3)


def test_a_pickle_keeps_the_rings():
    shapes = pickle.loads(pickle.dumps(sc.geometries([HOLED, None, TRIANGLE])))
    np.testing.assert_allclose(shapes.area(), [HOLED.area, 0, TRIANGLE.area])


def test_missing_members_are_objects_with_no_area():
    a = sc.Canvas(32, 32).draw(sc.geometries([None, TRIANGLE, shapely.Polygon()])).annotate()
    np.testing.assert_allclose(a.area, [0, TRIANGLE.area, 0])
    assert sc.geometries([np.nan, pd.NA]).area().tolist() == [0, 0]
    assert sc.geometries([]).shape == sc.geometries(gpd.GeoSeries()).shape == (0,)


def test_an_array_keeps_its_axes_and_a_lone_geometry_has_none():
    sides = np.arange(1, 7).reshape(2, 3)
    np.testing.assert_allclose(sc.geometries(shapely.box(0, 0, sides, sides).T).area(), sides.T**2)
    for lone in (GEOMETRIES[3], GEOMETRIES[3].__geo_interface__):
        assert sc.geometries(lone).shape == ()
        assert sc.geometries(lone).area() == pytest.approx(GEOMETRIES[3].area)


def test_sizes_are_read_only_where_they_are_needed():
    members = [TRIANGLE, shapely.LineString([(0, 0), (3, 4)]), shapely.Point(1, 1), shapely.Point(5, 1), None]
    shapes = sc.geometries(members, width=[np.nan, 2, -1, 0, 0], radius=pd.array([None, None, 3, None, 1]))
    np.testing.assert_allclose(shapes.area(), [40, 10 + np.pi, 9 * np.pi, 0, 0])
    assert len(sc.Canvas(8, 8).draw(shapes).annotate()) == len(members)


@pytest.mark.parametrize(
    "points",
    [[(2, 2), (28, 25), (28, 5), (2, 29)], 16 + 14 * np.c_[np.sin(t := np.arange(5) * 0.8 * np.pi), np.cos(t)]],
)
def test_a_ring_that_crosses_itself_is_filled_by_the_nonzero_rule(points, engine):
    crossed = shapely.Polygon(points)
    assert not crossed.is_valid
    for found in coverages(sc.geometries([crossed, crossed.reverse()]), engine):
        assert_covers(found, ref.filled(points))


def test_a_shapely_array_takes_no_python_call_for_each_member():
    boxes, calls = shapely.box(np.arange(5000), 0, np.arange(5000) + 1, 1), []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        sc.geometries(boxes)
    finally:
        sys.setprofile(None)
    assert len(calls) < 1000


def test_geojson_needs_no_shapely():
    run("""
        import sys
        square = {"type": "Polygon", "coordinates": [[(0, 0), (2, 0), (2, 2), (0, 2)]]}
        assert sc.geometries([square, None]).area().tolist() == [4, 0]
        assert not {"shapely", "pandas", "scipy"} & set(sys.modules)
    """)


@pytest.mark.parametrize(
    ("objects", "options", "error", "message"),
    [
        ([TRIANGLE, shapely.LineString(TRACK)], {}, ValueError, r"objects\[1\] has a line.*width="),
        ([None, shapely.Point(1, 1)], {"width": 1}, ValueError, r"objects\[1\] has a point.*radius="),
        ([shapely.MultiPoint(TRACK)], {"radius": -1}, ValueError, "radius must be finite and not negative"),
        ([TRIANGLE] * 3, {"width": [1, 2]}, ValueError, r"objects of shape \(3,\) and width of shape \(2,\)"),
        ([None, shapely.Point(np.inf, 1)], {"radius": 1}, ValueError, r"objects\[1\] must be finite"),
        ([TRIANGLE, (TRIANGLE, 4)], {}, TypeError, r"objects\[1\] must be a GeoJSON mapping"),
        ([{"type": "Blob"}], {}, ValueError, r"objects\[0\] is not valid GeoJSON"),
        ([{"type": "Polygon", "coordinates": 3}], {}, TypeError, r"objects\[0\] must be a list"),
        (pd.DataFrame({"geometry": [TRIANGLE]}), {}, TypeError, "pass its column of geometries"),
        ("zones.gpkg", {}, TypeError, "objects must be a list"),
    ],
)
def test_wrong_input_is_named(objects, options, error, message):
    with pytest.raises(error, match=message):
        sc.geometries(objects, **options)


@pytest.mark.parametrize("given", [TRIANGLE, gpd.GeoSeries([TRIANGLE]), np.array([TRIANGLE])])
def test_drawing_a_geometry_itself_points_the_way(given):
    with pytest.raises(TypeError, match=r"sc\.geometries"):
        sc.Canvas(4, 4).draw(given)


def polygon_of(*rings):
    return {"type": "Polygon", "coordinates": [[*map(tuple, ring), tuple(ring[0])] for ring in rings]}


def assert_repaired(given, engine="cpu"):
    expected = shapely.make_valid(shapely.geometry.shape(given), method="structure", keep_collapsed=False)
    shapes = sc.geometries([TRIANGLE, given, HOLED])
    for shape in (shapes[1], pickle.loads(pickle.dumps(shapes))[1], sc.Polygon.from_geo(given)):
        assert_covers(ref.coverage(shape, engine), expected)
    np.testing.assert_allclose(shapes.area()[::2], [TRIANGLE.area, HOLED.area])


def test_a_figure_of_eight_as_a_hole(engine):
    assert_repaired(polygon_of([(2, 2), (30, 2), (30, 30), (2, 30)], [(8, 8), (24, 24), (24, 8), (8, 24)]), engine)


@pytest.mark.parametrize("seed", range(60))
def test_invalid_polygons_are_repaired_as_by_make_valid(seed):
    """Rings cross themselves and each other, and holes overlap, poke out or lie apart. Half are on a coarse grid."""
    rng = np.random.default_rng(seed)

    def ring(size):
        points = rng.uniform(0, 32 - size, 2) + rng.uniform(0, size, (rng.integers(3, 7), 2))
        return (points / 4).round() * 4 if seed % 2 else points

    polygons = [polygon_of(ring(26), *(ring(12) for _ in range(rng.integers(4)))) for _ in range(rng.integers(1, 3))]
    assert_repaired({"type": "MultiPolygon", "coordinates": [polygon["coordinates"] for polygon in polygons]})


def test_only_some_positions_have_a_height():
    ring = [[0, 0, 5], [4, 0], (4, 3, 1, 9), [0, 0]]
    assert sc.geometries([{"type": "Polygon", "coordinates": [ring]}]).area() == pytest.approx([6])
    line = sc.geometries([{"type": "LineString", "coordinates": ring[:2]}], width=2)
    assert line.area() == pytest.approx([8 + np.pi])
