"""Datasets take their arguments as NumPy and pandas hold them, or say which one they cannot."""

import numpy as np
import pandas as pd
import pytest

import sdfcanvas as sc
from sdfcanvas.datasets import Generated, RandomShapes, Sprites

from support.datasets.folders import contents, small, write

SINGLE = {"length": 2, "size": 24, "count": 2, "radius": 3.5, "kinds": "star", "colors": "random", "background": 0.5}
SINGLE |= {"overlap": False, "min_visible": 0.5, "seed": 7, "channels": "gray", "engine": "cpu"}
LISTS = {"size": [32, 24], "count": [1, 2], "radius": [2.5, 4.5], "kinds": ["star", "ring"], "colors": ["red", "blue"]}
COLUMNS = {
    "array": np.array,
    "unmasked": np.ma.array,
    "series": lambda values: pd.Series(values, index=[5, 3]),
    "nullable": lambda values: pd.Series(values).convert_dtypes(),
    "categorical": pd.Categorical,
    "objects": lambda values: np.array(values, object),
    "0-d arrays": lambda values: [np.array(value) for value in values],
}


def samples(**options):
    data = RandomShapes(**{"length": 2, "size": 24, "count": 2, "engine": "cpu", **options})
    return [(image.tolist(), target["labels"].tolist()) for image, target in data], data.names


@pytest.mark.parametrize("form", [np.array, np.ma.array, lambda value: np.array(value)[()]])
def test_scalars_and_arrays_of_no_axes(form):
    assert samples(**{name: form(value) for name, value in SINGLE.items()}) == samples(**SINGLE)


@pytest.mark.parametrize("form", COLUMNS.values(), ids=COLUMNS)
def test_columns(form):
    assert samples(**{name: form(values) for name, values in LISTS.items()}) == samples(**LISTS)
    assert Generated(print, 1, names=form(["a", "b"])).names == ("a", "b")
    assert Sprites().factors(form([1, 33])).tolist() == [[0, 0, 0, 0, 1], [0, 0, 0, 1, 1]]


def test_the_rows_of_a_table_are_colours():
    rows = [[250, 200, 0], [0, 200, 250]]
    table = pd.DataFrame(rows, columns=["red", "green", "blue"])
    assert samples(colors=table) == samples(colors=table.convert_dtypes()) == samples(colors=rows)


@pytest.mark.parametrize("name", SINGLE)
def test_a_missing_value_is_named(name):
    masked = [np.ma.array(SINGLE[name], mask=True)]
    columns = [pd.Series([LISTS[name][0], None]).convert_dtypes()] if name in LISTS else []
    for value in [pd.NA, *masked, *columns]:
        with pytest.raises((TypeError, ValueError), match=name):
            samples(**{name: value})


@pytest.mark.parametrize("name", ["radius", "min_visible", "overlap"])
@pytest.mark.parametrize("value", [10**400, np.ones(3)], ids=["huge", "array"])
def test_odd_values_are_named(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        samples(**{name: value})


@pytest.mark.parametrize("indices", [[1, [2, 3]], pd.array([1, None]), pd.NA], ids=["ragged", "nullable", "NA"])
def test_bad_indices_are_named(indices):
    with pytest.raises(TypeError, match="indices"):
        small().canvas(indices)


def test_masked_values_are_never_used():
    rows = np.ma.array([[250, 200, 0], [0, 200, 250]], mask=[[0] * 3, [1] * 3])
    with pytest.raises(ValueError, match="colors has masked values"):
        samples(colors=rows)
    assert samples(colors=rows.filled(0)) == samples(colors=[[250, 200, 0], [0, 0, 0]])
    with pytest.raises(ValueError, match="indices has masked values"):
        small().canvas(np.ma.array([1, 2], mask=[0, 1]))
    with pytest.raises(ValueError, match="extra 'x' of scene 0 has masked values"):
        Generated(lambda rng: (sc.Canvas(8, 8), {"x": rows}), 1)[0]


def test_the_arguments_of_write(tmp_path):
    given = write(small(), tmp_path / "given", np.array("yolo"), np.array(4), validation=np.array(0.5))
    assert contents(given) == contents(write(small(), tmp_path / "plain", "yolo", 4, validation=0.5))
    with pytest.raises(TypeError, match="overwrite"):
        write(small(), given, "coco", overwrite="no")
    with pytest.raises(TypeError, match="path must be"):
        write(small(), None, "coco")
