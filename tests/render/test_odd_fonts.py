"""Fonts as they are found: with blank glyphs, spacers, colour, fractional points, and packed for the web."""

import io
import pickle

import numpy as np
import pytest
import shapely
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.psCharStrings import T2CharString
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables.DefaultTable import DefaultTable

import sdfcanvas as sc

from support.truth import fonts
from support.truth import reference as ref

SQUARE = [(0, 0, 500, 500)]


def started(names, characters, is_ttf=True):
    builder = FontBuilder(1000, isTTF=is_ttf)
    builder.setupGlyphOrder([".notdef", *names])
    builder.setupCharacterMap({ord(character): name for character, name in characters.items()})
    builder.setupNameTable({"familyName": "Odd", "styleName": "Regular", "fullName": "Odd"})
    return builder


def finished(builder, lefts):
    builder.setupHorizontalMetrics({name: (600, lefts.get(name, 0)) for name in builder.font.getGlyphOrder()})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupPost()
    return builder


def built(glyphs, characters, features=""):
    """A builder for a font of rectangles, whose glyphs are all 600 wide."""
    builder = started(glyphs, characters)
    builder.setupGlyf(
        {name: fonts.traced(TTGlyphPen(None), own).glyph() for name, own in ({".notdef": SQUARE} | glyphs).items()}
    )
    finished(builder, {name: own[0][0] for name, own in glyphs.items() if own}).addOpenTypeFeatures(features)
    return builder


def opened(builder):
    return sc.Font(fonts.saved(builder.font))


def spans(text, font):
    """The left and the right of each character's shape, in the font's units."""
    whole = sc.Text(text, 0, 0, 1000, font=font)
    found = whole.glyphs().bounds()[:, [0, 2]]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(whole.glyphs())).bounds()[:, [0, 2]], found)
    return found.round(6)


@pytest.mark.parametrize("blank", ["\u2800", "\u3164", "\ufffc"])
def test_a_blank_character_takes_nothing_from_its_neighbour(blank):
    font = opened(built({"H": SQUARE, "blank": [], "space": []}, {"H": "H", blank: "blank", " ": "space"}))
    first, middle, last = spans(f"H{blank}H", font)
    assert first.tolist() == [0, 500] and np.isnan(middle).all() and last[1] - last[0] == 500


@pytest.mark.parametrize(
    ("wide", "rules"),
    [
        ((-600, 0, 500, 500), "sub exclam' equal by spacer; sub spacer equal' by wide;"),
        ((0, 0, 1100, 500), "sub exclam' equal by wide; sub wide equal' by spacer;"),
    ],
    ids=["spacer first", "spacer last"],
)
def test_a_ligature_over_a_spacer_is_shared_among_its_own_characters(wide, rules):
    glyphs = {"a": SQUARE, "exclam": SQUARE, "equal": SQUARE, "spacer": [], "wide": [wide]}
    font = opened(built(glyphs, {"a": "a", "!": "exclam", "=": "equal"}, f"feature calt {{ {rules} }} calt;"))
    assert spans("a!=a", font).tolist() == [[0, 500], [600, 1150], [1150, 1700], [1800, 2300]]


def test_a_letter_with_an_empty_glyph_is_refused():
    font = opened(built({"a": SQUARE, "b": [], "space": []}, {"a": "a", "b": "b", " ": "space"}))
    with pytest.raises(ValueError, match=r"text\[1\] has the character 'b' \(U\+0062\).*has no outline for"):
        sc.Text(["a a", "ab"], 0, 0, 9, font=font)


def test_a_ligature_with_an_empty_glyph_is_refused():
    font = opened(built({"a": SQUARE, "flag": []}, {"a": "a"}, "feature liga { sub a a by flag; } liga;"))
    with pytest.raises(ValueError, match=r"'a'.*has no outline for"):
        sc.Text("aa", 0, 0, 9, font=font)


@pytest.mark.parametrize("has_bounds", [False, True])
def test_a_colour_emoji_is_refused(has_bounds):
    builder = built({"face": [], "layer": SQUARE}, {"\U0001f600": "face"})
    if has_bounds:
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0)), pen.lineTo((500, 500)), pen.closePath()
        builder.font["glyf"]["face"] = pen.glyph()
    builder.setupCOLR({"face": [("layer", 0)]})
    builder.setupCPAL([[(1, 0, 0, 1)]])
    with pytest.raises(ValueError, match=r"U\+1F600.*only in colour"):
        sc.Text("\U0001f600", 0, 0, 9, font=opened(builder))


def test_every_character_of_the_default_font_shows_or_is_meant_to_be_blank():
    characters = [chr(code) for code in TTFont(fonts.DEJAVU).getBestCmap()]
    assert sc.Text(characters, 0, 0, 9).shape == (len(characters),)


@pytest.mark.parametrize("matrix", [None, [0.0005, 0, 0, 0.00025, 0, 0]])
def test_cff_points_between_units(matrix, engine):
    builder = started(["a"], {"a": "a"}, is_ttf=False)
    program = T2CharString(program=[10.75, 20.5, "rmoveto", 200.875, 0, -50.25, 150.625, "rlineto", "endchar"])
    builder.setupCFF("Odd", {"FontMatrix": matrix} if matrix else {}, {".notdef": program, "a": program}, {})
    text = sc.Text("a", 2, 30, 120, font=opened(finished(builder, {})))
    scale = 120 * np.array(matrix[:4:3] if matrix else [0.001] * 2) * (1, -1)
    corners = np.cumsum([(10.75, 20.5), (200.875, 0), (-50.25, 150.625)], axis=0)
    ref.assert_covers(ref.coverage(text, engine), shapely.Polygon(corners * scale + (2, 30)))


def test_an_instance_of_a_variable_cff2_font(engine):
    builder = started(["a"], {"a": "a"}, is_ttf=False)
    builder.setupFvar([("wght", 0, 0, 1000, "Weight")], [])
    program = T2CharString(program=[0, 0, "rmoveto", 100, 101, 1, "blend", 0, 0, 200, "rlineto"])
    builder.setupCFF2({".notdef": T2CharString(program=[]), "a": program}, regions=[{"wght": (0, 1, 1)}])
    font = sc.Font(fonts.saved(finished(builder, {}).font), variations={"wght": 750})
    right = 2 + 0.12 * (100 + 0.75 * 101)
    triangle = shapely.Polygon([(2, 30), (right, 30), (right, 6)])
    ref.assert_covers(ref.coverage(sc.Text("a", 2, 30, 120, font=font), engine), triangle)


def test_hiragana_and_katakana_are_kerned_together():
    features = "languagesystem kana dflt; feature kern { pos no ri -100; } kern;"
    font = opened(built({"no": SQUARE, "ri": SQUARE}, {"の": "no", "リ": "ri"}, features))
    assert spans("のリ", font).tolist() == [[0, 500], [500, 1000]]


@pytest.mark.parametrize(("text", "width"), [("ب 1.1", 300), ("1.1 ب", 300), ("a 1.1", 100)])
def test_digits_have_the_script_of_their_paragraph(text, width):
    glyphs = {
        "a": SQUARE,
        "beh": SQUARE,
        "one": SQUARE,
        "space": [],
        "dot": [(0, 0, 100, 99)],
        "arabic": [(0, 0, 300, 99)],
    }
    features = """languagesystem DFLT dflt; languagesystem latn dflt; languagesystem arab dflt;
        feature locl { script arab; sub dot by arabic; } locl;"""
    font = opened(built(glyphs, {"a": "a", "ب": "beh", "1": "one", " ": "space", ".": "dot"}, features))
    assert np.ptp(spans(text, font)[text.index(".")]) == width


def packed(flavor, kind):
    font = TTFont(io.BytesIO(fonts.blocks(kind)))
    font.flavor = flavor
    return fonts.saved(font)


@pytest.mark.parametrize("flavor", ["woff", "woff2"])
@pytest.mark.parametrize("kind", ["ttf", "otf", "variable"])
def test_fonts_for_the_web(flavor, kind, tmp_path):
    (path := tmp_path / f"blocks.{flavor}").write_bytes(packed(flavor, kind))
    for font in (path, pickle.loads(pickle.dumps(sc.Font(packed(flavor, kind))))):
        found = ref.coverage(sc.Text("ab+", 1, 20, 14, font=font), "cpu")
        ref.assert_covers(found, fonts.region("ab+", 1, 20, 14, fonts.blocks(kind)))


@pytest.mark.parametrize("flavor", ["woff", "woff2"])
def test_a_damaged_web_font_is_read_or_refused(flavor):
    rng, sound, refused = np.random.default_rng(0), np.frombuffer(packed(flavor, "ttf"), np.uint8), 0
    for _ in range(1000):
        damaged = sound.copy()
        damaged[rng.integers(4, len(sound), 2)] = rng.integers(256, size=2)
        try:
            sc.Text(
                "ab", 0, 0, 9, font=sc.Font(damaged[: rng.choice([len(sound), rng.integers(len(sound))])].tobytes())
            )
        except ValueError:
            refused += 1
    assert 500 < refused < 1000


def test_a_bitmap_font_is_called_that():
    """As in an .otb file, the table of outlines is there, and empty."""
    builder = built({"a": []}, {"a": "a"})
    builder.font["glyf"][".notdef"] = TTGlyphPen(None).glyph()
    for tag in ("EBLC", "EBDT"):
        builder.font[tag] = DefaultTable(tag)
        builder.font[tag].data = bytes([0, 2, 0, 0, 0, 0, 0, 0])
    with pytest.raises(ValueError, match="is a bitmap font"):
        opened(builder)


@pytest.mark.parametrize("part", ["a", "ab", "aab+ ", "a" * 601 + "b"], ids=len)
def test_a_very_long_line_is_shaped_as_one(part):
    """Its ligatures and kerning pairs lie across every place where it could be cut."""
    text = "b" + part * (40_000 // len(part)) + "_"
    glyphs, _ = fonts.shaped(text, fonts.blocks())
    whole = sc.Text(text, 0, 0, 1, font=sc.Font(fonts.blocks()))
    assert whole.glyphs()[-1].bounds()[0] == pytest.approx(glyphs[-1][1], abs=1e-6)
