import io
import os
import shutil
import sys
import tarfile

import pytest
from fontTools.ttLib import TTFont
from PIL import ImageFont

from numbra import FontError
from numbra.datasets.fonts import catalogue
from numbra.datasets.fonts.catalogue import BUILT_IN, Font, Fonts, find_fonts, load_fonts
from numbra.datasets.fonts.collection import collection_folder, listed_families
from numbra.datasets.fonts.download import fetch_fonts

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
    assert [font.path.name for font in fonts.printed] == ["good.TTF"]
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
    fonts = tuple(Font(f"family{index % families}", index) for index in range(3 * families))
    training, held_out = ({font.family for font in part.printed} for part in Fonts(fonts).split())
    assert training
    assert held_out
    assert len(training) + len(held_out) == len(training | held_out) == families


def test_the_tests_own_collection_is_the_built_in_font_alone():
    (font,) = find_fonts().printed
    assert all((font.glyph(digit) == BUILT_IN.glyph(digit)).all() for digit in "0123456789")


@pytest.fixture
def computer(tmp_path, monkeypatch):
    """A computer with one font of its own, no collection, and an npm that hands out `package.tgz`."""
    for folder in ("system", "bin"):
        (tmp_path / folder).mkdir()
    (tmp_path / "system" / "own.ttf").write_bytes(FONT)
    with tarfile.open(tmp_path / "package.tgz", "w:gz") as archive:
        for name in ("LICENSE", "files/a-latin-400-normal.woff", "files/a-greek-400-normal.woff", "index.css"):
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(FONT)
            archive.addfile(member, io.BytesIO(FONT))
    each = f"""cp '{tmp_path}/package.tgz' "$(echo "${{package#@}}" | tr /@ --).tgz\""""
    (tmp_path / "bin" / "npm").write_text(f"#!/bin/sh\nshift 3\nfor package; do {each}; done\n")
    (tmp_path / "bin" / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(catalogue, "SYSTEM_FOLDERS", (str(tmp_path / "system"), "~nobody-here/fonts"))
    return tmp_path


def test_without_the_collection_local_fonts_are_used_and_that_is_said(computer):
    fonts = find_fonts()
    assert [font.path for font in fonts.printed] == [None, computer / "system" / "own.ttf"]
    assert "found on this computer. `numbra fonts` fetches" in fonts.origin


def test_the_collection_is_used_only_when_whole_and_a_second_fetch_completes_it(computer):
    fetch_fonts()
    families, whole = listed_families(), find_fonts()
    assert sorted(path.name for path in families[0].folder.iterdir()) == ["LICENSE", "a-latin-400-normal.woff"]
    assert "from the open collection" in whole.origin
    assert len(whole.printed) == sum(not family.handwritten for family in families) > 100

    for family in (families[0], families[-1]):
        family.folder.rename(family.folder.with_name(f"{family.name}.partial"))
        assert "found on this computer. The open collection has only" in find_fonts().origin
        fetch_fonts()
    shutil.copytree(families[0].folder, families[0].folder.with_name("retired.partial"))
    assert find_fonts() == whole


def test_a_package_that_was_cut_short_is_an_error_and_no_family(computer):
    (computer / "package.tgz").write_bytes((computer / "package.tgz").read_bytes()[:3000])
    with pytest.raises(FontError, match="came damaged"):
        fetch_fonts()
    assert not listed_families()[0].folder.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have their own folder for caches")
def test_the_collection_is_where_earlier_releases_fetched_it_to(tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert collection_folder() == tmp_path / ".cache" / "numbra" / "fonts"
