"""Font files of each kind open, and damaged ones are named."""

import contextlib
import io
import pickle

import numpy as np
import pytest
from fontTools.pens.areaPen import AreaPen
from fontTools.ttLib import TTFont

import sdfcanvas as sc

from support.system import HOME
from support.truth import fonts
from support.truth.reference import assert_covers, coverage


def box_of_a(font):
    return list(sc.Text("a", 0, 0, 1000, font=font).bounds().round(3))


@pytest.mark.parametrize("kind", ["ttf", "otf", "variable"])
def test_each_kind_of_outline(kind, engine):
    found = coverage(sc.Text("ab+aa", 1.3, 20.2, 10, font=sc.Font(fonts.blocks(kind))), engine)
    assert_covers(found, fonts.region("ab+aa", 1.3, 20.2, 10, fonts.blocks(kind)))


@pytest.mark.parametrize("name", ["DejaVuSerif-Italic.ttf", "STIXGeneral.ttf", "cmr10.ttf"])
def test_real_fonts(name):
    found = coverage(sc.Text("fiW", 1.3, 20.2, 16, font=fonts.FOLDER / name), "cpu")
    assert_covers(found, fonts.region("fiW", 1.3, 20.2, 16, fonts.FOLDER / name))


def test_latin_greek_and_cyrillic_glyphs_have_their_areas():
    font = fonts.opened(fonts.DEJAVU)[0]
    glyphs, characters, areas = font.getGlyphSet(), [*range(0x21, 0x7F), *range(0x3B1, 0x3CA), *range(0x410, 0x450)], []
    for character in characters:
        glyphs[font.getBestCmap()[character]].draw(pen := AreaPen(glyphs))
        areas.append(abs(pen.value) * (16 / 2048) ** 2)
    canvas = sc.Canvas(24, 24, batch=len(characters)).text([chr(character) for character in characters], 3, 17, 16)
    np.testing.assert_allclose(canvas.render(dtype=np.float32, channels="alpha").sum((1, 2)), areas, atol=2e-3)


def test_every_source_gives_the_same_font(tmp_path, monkeypatch):
    (path := tmp_path / "Blöcke.TTF").write_bytes(data := fonts.blocks())
    monkeypatch.setenv(HOME, str(tmp_path))
    sources = [path, str(path), "~/Blöcke.TTF", data, bytearray(data), memoryview(data)]
    assert [box_of_a(font) for font in [*sources[:3], *map(sc.Font, sources)]] == [[100, -500, 400, 0]] * 9


def test_a_file_that_has_changed_is_read_again(tmp_path):
    (path := tmp_path / "font").write_bytes(fonts.blocks())
    assert box_of_a(path) == [100, -500, 400, 0]
    path.write_bytes(fonts.blocks("otf", em=2000))
    assert box_of_a(path) == [50, -250, 200, 0]


def test_a_collection():
    both = fonts.collection(fonts.blocks(), fonts.blocks(em=2000))
    assert [box_of_a(sc.Font(both, index=index))[2] for index in (0, 1)] == [400, 200]
    with pytest.raises(ValueError, match="index must be below 2"):
        sc.Font(both, index=2)


def test_variations_move_outlines_and_advances():
    font = sc.Font(fonts.blocks("variable"), variations={"wght": 650})
    for same in font, pickle.loads(pickle.dumps(font)):
        assert box_of_a(same) == [100, -500, 500.5, 0]
        assert sc.Text("a+", 0, 0, 1000, font=same).bounds()[2] == pytest.approx(600 + 750, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "variations", "message"),
    [
        ("variable", {"wdth": 50}, 'axis "wdth".*has the axes wght'),
        ("variable", {"wght": 1000}, "from 400 to 900"),
        ("ttf", {"wght": 400}, "is not variable"),
    ],
)
def test_wrong_variations(kind, variations, message):
    with pytest.raises(ValueError, match=message):
        sc.Font(fonts.blocks(kind), variations=variations)


def test_a_pickle_opens_without_the_file(tmp_path):
    (path := tmp_path / "font.ttf").write_bytes(fonts.blocks())
    text = sc.Text("aab", 0, 20, 10, font=path)
    stored = pickle.dumps([sc.Font(path), text, sc.Canvas(32, 32).draw(text)])
    path.unlink()
    font, again, canvas = pickle.loads(stored)
    assert box_of_a(font) == [100, -500, 400, 0]
    np.testing.assert_allclose(again.glyphs().bounds()[:, 0], [0, 4, 9], atol=1e-3)
    assert_covers(canvas.render(dtype=np.float32, channels="alpha"), fonts.region("aab", 0, 20, 10, fonts.blocks()))


def test_a_pickle_holds_each_glyph_once_and_no_font():
    canvas = sc.Canvas(8, 8)
    for _ in range(100):
        canvas.text("&@", 0, 0, 9)
    assert len(pickle.dumps(canvas)) < 40_000


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a TTF"),
        (b"<!doctype html><title>404</title>", "not a TTF"),
        (b"wOF2" + bytes(60), "WOFF"),
        (fonts.DEJAVU.read_bytes()[:400_000], "ends before its"),
        (fonts.blocks().replace(b"cmap", b"cmaq", 1), "cmap table"),
        (fonts.blocks().replace(b"glyf", b"glyg", 1), "no outlines"),
    ],
    ids=["empty", "a web page", "WOFF", "cut short", "no cmap", "no outlines"],
)
def test_a_file_that_is_no_font_is_named(data, message, tmp_path):
    (path := tmp_path / "broken.ttf").write_bytes(data)
    with pytest.raises(ValueError, match=f"broken.ttf.*{message}"):
        sc.Text("a", 0, 0, 9, font=path)


def test_a_damaged_glyph_names_its_font(tmp_path):
    data, font = bytearray(fonts.blocks()), TTFont(io.BytesIO(fonts.blocks()))
    start = font.reader.tables["glyf"].offset + font["loca"][font.getGlyphID("a")]
    # Its one contour now claims a thousand points.
    data[start + 10 : start + 12] = (1000).to_bytes(2, "big")
    (path := tmp_path / "broken.ttf").write_bytes(data)
    with pytest.raises(ValueError, match=r"broken.ttf.*damaged: glyph 2"):
        sc.Text("a", 0, 0, 9, font=path)


def test_a_missing_file_is_named():
    with pytest.raises(FileNotFoundError, match="Arial"):
        sc.Text("a", 0, 0, 9, font="Arial")


@pytest.mark.parametrize("kind", ["ttf", "otf", "variable"])
def test_any_damage_is_drawn_or_refused(kind):
    rng, data, drawn = np.random.default_rng(0), fonts.blocks(kind), 0
    for _ in range(400):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
        with contextlib.suppress(ValueError):
            assert np.isfinite(coverage(sc.Text("aab+ w", 0, 20, 9, font=sc.Font(damaged.tobytes())), "cpu")).all()
            drawn += 1
    assert 0 < drawn < 400
