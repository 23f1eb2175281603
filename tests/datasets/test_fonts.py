import io
import tarfile

import pytest
from fontTools.ttLib import TTFont
from PIL import ImageFont

from numbra import FontError
from numbra.datasets.fonts.catalogue import Face, Fonts, collection_folder, find_fonts, load_fonts
from numbra.datasets.fonts.download import listed_families, unpack_family

FONT = ImageFont.load_default(20).font_bytes


def altered(path, change):
    font = TTFont(io.BytesIO(FONT))
    for table in font["cmap"].tables:
        change(table.cmap)
    font.save(path)


def test_fonts_without_lining_digits_are_skipped_and_named(tmp_path):
    (tmp_path / "good.TTF").write_bytes(FONT)
    (tmp_path / "broken.otf").write_bytes(FONT[:100])
    altered(tmp_path / "letters.ttf", lambda glyphs: [glyphs.pop(ord(digit), None) for digit in "0123456789"])
    altered(tmp_path / "old-style.ttf", lambda glyphs: glyphs.update({ord("0"): "o", ord("9"): "g"}))
    fonts = load_fonts(tmp_path)
    assert [face.path.name for face in fonts.printed] == ["good.TTF"]
    assert fonts.skipped == (
        "broken.otf: not a scalable font",
        "letters.ttf: it has no digits",
        "old-style.ttf: its digits are not lining figures of one height",
    )


def test_a_folder_with_no_usable_font_is_an_error(tmp_path):
    with pytest.raises(FontError, match="no usable font"):
        load_fonts(tmp_path)


@pytest.mark.parametrize("families", [2, 5, 60])
def test_validation_holds_out_whole_families(families):
    faces = tuple(Face(f"family{index % families}", index) for index in range(3 * families))
    training, held_out = ({face.family for face in part.printed} for part in Fonts(faces).split())
    assert training
    assert held_out
    assert len(training) + len(held_out) == len(training | held_out) == families


def test_without_the_collection_local_fonts_are_used_and_that_is_said():
    fonts = find_fonts()
    assert fonts.printed
    assert "found on this computer" in fonts.origin
    assert "numbra fonts" in fonts.origin


def test_a_fetched_family_is_unpacked_with_its_licence_and_then_used(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        for name in ("LICENSE", "files/a-latin-400-normal.woff", "files/a-greek-400-normal.woff", "index.css"):
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(FONT)
            archive.addfile(member, io.BytesIO(FONT))
    unpack_family(tmp_path / "a.tgz", target := collection_folder() / "printed" / "a")
    assert sorted(path.name for path in target.iterdir()) == ["LICENSE", "a-latin-400-normal.woff"]
    assert "1 font faces in 1 families from the open collection" in find_fonts().origin
    assert sum(kind == "printed" for kind, _, _ in listed_families()) > 100
