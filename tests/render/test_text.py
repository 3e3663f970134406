"""Text covers what HarfBuzz shapes and fontTools outlines."""

import functools

import numpy as np
import pandas as pd
import pytest
import shapely
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.boundsPen import BoundsPen
from shapely import affinity

import sdfcanvas as sc

from support.truth import fonts
from support.truth import reference as ref
from support.truth.reference import BOUND, assert_covers

SIZE = (160, 48)
BLOCKS = sc.Font(fonts.blocks())


def alpha(canvas, engine="cpu", **options):
    return canvas.render(dtype=np.float32, channels="alpha", engine=engine, **options)


def drawn(shape, engine="cpu", size=SIZE, **paint):
    return alpha(sc.Canvas(*size).draw(shape, **paint), engine)


@functools.cache
def expected(runs, *arguments, **options):
    return ref.areas(fonts.region(runs, *arguments, **options), SIZE)


@pytest.mark.parametrize(
    "runs",
    [
        ("AVATAR Today",),
        ("office fluff",),
        ("1,234.50",),
        ("Ωμέγα",),
        ("Привет",),
        ("q\u0307\u0323 e\u0301 Ç",),
        ("שָׁלוֹם עולם",),
        ("مرحبا لا",),
        ("ab ", "αβ"),
    ],
    ids=["kerning", "ligatures", "digits", "Greek", "Cyrillic", "accents", "Hebrew", "Arabic", "two scripts"],
)
def test_a_line_is_shaped_as_by_harfbuzz(runs, engine):
    found = drawn(sc.Text("".join(runs), 3.3, 30.6, 17), engine)
    assert np.abs(found - expected(runs, 3.3, 30.6, 17)).max() <= BOUND


def test_directions_mix_by_the_bidirectional_algorithm():
    assert (
        np.abs(drawn(sc.Text("ab אב 12 גד", 3, 30, 17)) - expected(("ab ", " גד", "12", "אב "), 3, 30, 17)).max()
        <= BOUND
    )
    assert np.abs(drawn(sc.Text("אב cd", 3, 30, 17)) - expected(("cd", "אב "), 3, 30, 17)).max() <= BOUND


@pytest.mark.parametrize(
    ("size", "angle"), [(0.7, 0), (2.5, 1), (8, 0), (11.4, -0.4), (32, np.pi / 2), (64, 3), (140, 0.2), (400, 0)]
)
def test_every_size_and_angle(size, angle, engine):
    found = drawn(sc.Text("g&", 80.2, 30.1, size, align="center", angle=angle), engine)
    assert found.any()
    assert np.abs(found - expected("g&", 80.2, 30.1, size, angle=angle, align=0.5)).max() <= BOUND


def test_areas_boxes_and_advances_are_those_of_fonttools():
    font = fonts.opened(fonts.DEJAVU)[0]
    letters, glyphs, scale = list("AQgi8&@%ЖΩ"), font.getGlyphSet(), 40 / 2048
    objects = sc.Canvas(64, 64, batch=len(letters)).text(letters, 8, 48, 40).annotate()
    right = sc.Text(letters, 8, 48, 40, align="right").bounds()
    for index, letter in enumerate(letters):
        glyph, area, bounds = glyphs[font.getBestCmap()[ord(letter)]], AreaPen(glyphs), BoundsPen(glyphs)
        glyph.draw(area), glyph.draw(bounds)
        x0, y0, x1, y1 = np.multiply(bounds.bounds, scale)
        assert objects.area[index] == pytest.approx(abs(area.value) * scale**2, abs=0.01)
        np.testing.assert_allclose(objects.box[index], [8 + x0, 48 - y1, 8 + x1, 48 - y0], atol=1e-3)
        assert right[index, 0] == pytest.approx(8 + x0 - glyph.width * scale, abs=1e-3)


@pytest.mark.parametrize(("align", "left"), [("left", 0), ("center", 0.5), ("right", 1)])
@pytest.mark.parametrize(("baseline", "first"), [("alphabetic", 0), ("top", 0.8), ("middle", -0.5), ("bottom", -1.8)])
def test_lines_are_aligned_and_anchored(align, left, baseline, first):
    """The font reaches 0.8 up and 0.3 down, so two lines 1.5 apart are 2.6 high."""
    text = sc.Text("ab\r\nb", 80, 24, 10, font=BLOCKS, align=align, baseline=baseline, line_height=1.5)
    lines = [
        fonts.region(line, 80, 24 + 10 * (first + 1.5 * row), 10, fonts.blocks(), align=left)
        for row, line in enumerate(["ab", "b"])
    ]
    assert_covers(drawn(text), ref.union(lines))


@pytest.mark.parametrize(
    ("text", "line_height"), [("+", 1.2), ("wwb", 1.2), ("___", 1.2), ("bb\nbb", 0.3), ("b\nb", 0), ("b\n\nb", 0.4)]
)
def test_glyphs_that_overlap_or_abut_are_one_region(text, line_height, engine):
    shape = sc.Text(text, 10.3, 22.4, 21, font=BLOCKS, line_height=line_height)
    lines = [
        fonts.region(line, 10.3, 22.4 + 21 * line_height * row, 21, fonts.blocks())
        for row, line in enumerate(text.split("\n"))
    ]
    region = ref.without_slivers(ref.union([ref.overlapping(line) for line in lines]))
    assert_covers(drawn(shape, engine), region)
    assert_covers(drawn(shape, engine, stroke="red"), ref.combine("__sub__", *ref.band_edges(region, 1, "inside")))


def test_it_is_a_shape_like_any_other(engine):
    text, region = sc.Text("Ag", 50, 34, 36), fonts.region("Ag", 50, 34, 36)
    assert_covers(drawn(sc.Box(70, 24, 50, 20) - text, engine), ref.combine("__sub__", ref.box(70, 24, 50, 20), region))
    slanted = affinity.affine_transform(region, [1, -0.3, 0, 1, 9, 0])
    assert_covers(drawn(text.transform([[1, -0.3, 9], [0, 1, 0]]), engine), slanted)
    x, y = np.meshgrid(np.arange(160) + 0.5, np.arange(48) + 0.5)
    found = sc.Canvas(*SIZE).draw(text).distance(engine=engine)
    np.testing.assert_allclose(
        found[::4, ::4], ref.signed_distance(region, x[::4, ::4], y[::4, ::4]), atol=ref.DISTANCE_BOUND
    )
    instances = sc.Canvas(*SIZE).draw(text).annotate(engine=engine).instances
    np.testing.assert_array_equal(
        instances[np.abs(found) > 0.001] == 1, shapely.contains_xy(region, x, y)[np.abs(found) > 0.001]
    )


@pytest.mark.parametrize(
    "extent",
    [(0, 160, 0, 48), (160, 0, 48, 0), (160, 0, 0, 48), (-1000, 1000, 0, 1)],
    ids=["y up", "x left", "both", "stretched"],
)
def test_the_canvas_draws_it_upright_under_any_extent(extent, engine):
    left, right, bottom, top = extent
    x, y, size = left + (right - left) * 20 / 160, top + (bottom - top) * 30 / 48, abs(top - bottom) * 17 / 48
    found = alpha(sc.Canvas(*SIZE, extent=extent).text("Rg", x, y, size), engine)
    assert np.abs(found - expected("Rg", 20, 30, 17)).max() <= BOUND


def test_its_angle_turns_toward_y_as_any_shapes_does():
    found = alpha(sc.Canvas(*SIZE, extent=(0, 160, 0, 48)).text("Rg", 20, 18, 17, angle=0.3))
    assert np.abs(found - expected("Rg", 20, 30, 17, angle=-0.3)).max() <= BOUND


def test_each_image_of_a_batch_has_its_own_word(engine):
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnopqrstuvwxyzAVT"), (1100, 3))]
    sizes = rng.uniform(8, 14, 1100)
    canvas = sc.Canvas(32, 16, batch=1100).text(words, 1, 12, sizes)
    images = alpha(canvas, engine)
    for image in 0, 511, 512, 1099:
        assert_covers(images[image], fonts.region(words[image], 1, 12, sizes[image]))
        np.testing.assert_array_equal(images[image], alpha(canvas[image], engine))
    np.testing.assert_array_equal(alpha(canvas, engine, region=(17, 3, 30, 14)), images[:, 3:14, 17:30])


def test_a_page_is_its_lines(engine):
    lines = [f"line {row}: the quick brown fox, ".ljust(20) * 4 for row in range(60)]
    page = drawn(sc.Text("\n".join(lines), -30, 4, 6), engine, (300, 400))
    apart = drawn(sc.Text(lines, -30, 4 + 7.2 * np.arange(60), 6), "cpu", (300, 400), blend="add")
    assert page.mean() > 0.05
    np.testing.assert_allclose(page, apart, atol=BOUND)


def test_characters_have_their_own_boxes():
    characters = sc.Text("a b\naa", 0, 0, 1000, font=BLOCKS).glyphs()
    assert characters.shape == (6,)
    nothing = [np.nan] * 4
    # The last two are the halves of a ligature.
    boxes = [
        [100, -500, 400, 0],
        nothing,
        [750, -750, 1375, 250],
        nothing,
        [0, 1075, 400, 1200],
        [400, 1075, 800, 1200],
    ]
    np.testing.assert_allclose(characters.bounds(), boxes, atol=1e-3)


@pytest.mark.parametrize("text", ["office AV", "e\u0301 q\u0307", "لا مرحبا", "אב cd"])
def test_characters_add_up_to_the_text(text):
    whole = sc.Text(text, 8.3, 30, 24, angle=0.1)
    characters = whole.glyphs()
    np.testing.assert_allclose(drawn(characters.union_all()), drawn(whole), atol=BOUND)
    # The accent of é is in the glyph of its letter.
    assert list(np.isnan(characters.bounds()[:, 0])) == [character in " \u0301" for character in text]


@pytest.mark.parametrize("mark", ["\u064e", "\u0650"], ids=["fatha", "kasra"])
def test_a_mark_within_a_ligature_stays_whole(mark):
    """Lam and alef are one glyph, whose right half is lam's."""
    text, whole = f"\u0644{mark}\u0627", fonts.region("لا", 10, 0, 100)
    x0, y0, x1, y1 = whole.bounds
    right, left = (whole & shapely.box((x0 + x1) / 2, y0, side, y1) for side in (x1, x0))
    expected = [part.bounds for part in (right, (fonts.region(text, 10, 0, 100) - whole.buffer(0.01)), left)]
    np.testing.assert_allclose(sc.Text(text, 10, 0, 100).glyphs().bounds(), expected, atol=0.01)


@pytest.mark.parametrize("ending", ["\r", "\r\n", "\f", "\x85", "\u2028", "\u2029"], ids=ascii)
def test_every_kind_of_line_break(ending):
    boxes = sc.Text(f"a{ending}b{ending}", 0, 0, 1000, font=BLOCKS, baseline="bottom").glyphs().bounds()
    np.testing.assert_allclose(
        boxes[[0, 1 + len(ending)]], [[100, -3200, 400, -2700], [0, -2250, 625, -1250]], atol=1e-3
    )


def test_right_to_left_characters_come_in_the_order_of_the_string():
    assert (np.diff(sc.Text("بلاد", 0, 0, 20).glyphs().bounds()[:, 0]) < 0).all()


def test_the_characters_of_an_array_get_a_last_axis():
    characters = sc.Text(["ab", "b"], [0, 100], 0, 1000, font=BLOCKS).glyphs()
    np.testing.assert_allclose(characters.bounds()[..., 0], [[100, 450], [100, np.nan]], atol=1e-3)
    canvas = sc.Canvas(32, 32, batch=2).draw(sc.Text("ab", [0, 10], 20, 10, font=BLOCKS).glyphs())
    np.testing.assert_allclose(canvas.annotate().box[:, 0], [1, 4.5, 11, 14.5], atol=1e-3)


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        np.array,
        functools.partial(np.array, dtype=object),
        pd.Series,
        functools.partial(pd.Series, dtype="string"),
    ],
)
def test_strings_as_people_hold_them(convert):
    words = ["one", "", "drei ü"]
    np.testing.assert_array_equal(sc.Text(convert(words), 0, 0, 9).bounds(), sc.Text(words, 0, 0, 9).bounds())


@pytest.mark.parametrize(
    "words", [np.ma.array(["a", "語", "b"], mask=[0, 1, 0]), pd.Series(["a", None, "b"], dtype="string")]
)
def test_a_masked_string_is_skipped(words):
    assert list(sc.Canvas(32, 32).text(words, [1, 11, 21], 20, 9, key=[0, 1, 2]).annotate().key) == [0, 2]


def test_no_text_draws_nothing(engine):
    assert not drawn(sc.Text(["", " ", "\n", "a"], 5, 20, [9, 9, 9, 0]), engine).any()
    assert sc.Text([], 0, 0, 9).shape == (0,)
    assert sc.Text("", 0, 0, 9).glyphs().shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((["a", "a語"], 0, 0, 9), {}, ValueError, r"text\[1\] has the character '語' \(U\+8A9E\).*DejaVu Sans"),
        (("x", 0, 0, 9), {"font": BLOCKS}, ValueError, "'x'.*Blocks Regular"),
        (("\ud800", 0, 0, 9), {}, ValueError, "surrogate"),
        ((12, 0, 0, 9), {}, TypeError, "text must be a string"),
        ((b"ab", 0, 0, 9), {}, TypeError, "text must be a string"),
        ((["a", np.nan], 0, 0, 9), {}, TypeError, r"text\[1\] must be a string"),
        (([("a", "b"), ("c", 1)], 0, 0, 9), {}, TypeError, r"text\[1, 1\] must be a string"),
        (("a\tb", 0, 0, 9), {}, ValueError, "expandtabs"),
        (("a", 0, 0, 9), {"font": "Arial"}, FileNotFoundError, "not looked up by name.*Arial"),
        ((["a", None], 0, 0, 9), {}, TypeError, r"text\[1\] must be a string"),
        ((["a", "b"], [0, 1, 2], 0, 9), {}, ValueError, r"text of shape \(2,\) and x of shape \(3,\)"),
        (("a", 0, 0, [9, -1]), {}, ValueError, r"size\[1\] must be finite and not negative"),
        (("a", 0, 0, 9), {"align": "middle"}, ValueError, "align must be one of"),
        (("a", 0, 0, 9), {"font": 3}, TypeError, "font must be a Font or a path"),
    ],
)
def test_wrong_text_is_named_and_queues_nothing(arguments, options, error, message):
    canvas = sc.Canvas(8, 8)
    with pytest.raises(error, match=message):
        canvas.text(*arguments, **options)
    assert canvas.draw_count == 0
