import io

import cv2
import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from numbra import ImageError
from numbra.frontend.image import load_photo, pages_of

# One text field, which holds 47 and has no stored appearance.
FORM = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]/NeedAppearances true/DR<</Font<</Helv 5 0 R>>>>>>>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Annots[4 0 R]>> endobj
4 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(47)/F 4/P 3 0 R/Rect[100 100 190 190]/DA(/Helv 60 Tf 0 g)>> endobj
5 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
trailer <</Root 1 0 R>>
"""


@pytest.fixture(scope="module")
def pages(shoot):
    return [Image.new("L", (300, 200), 255), *(Image.fromarray(np.minimum(*shoot(number))) for number in (47, 23))]


@pytest.fixture
def tiff(pages, tmp_path):
    pages[0].save(tmp_path / "balls.tif", save_all=True, append_images=pages[1:], compression="tiff_lzw")
    return tmp_path / "balls.tif"


def test_what_was_typed_into_a_pdf_form_is_drawn_in_its_field_on_white():
    grey = load_photo(pages_of(FORM)[0], 2000).grey
    assert np.count_nonzero(grey[100:1000, 1000:1900] < 100) > 20_000
    assert np.count_nonzero(grey < 100) == np.count_nonzero(grey[100:1000, 1000:1900] < 100)
    assert np.median(grey[100:1000, 1000:1900]) == 255


def test_a_tiff_is_read_page_by_page(reader, command, tiff):
    assert [(ball.page, ball.number) for ball in reader.read_balls(tiff.read_bytes())] == [(2, 47), (3, 23)]
    assert (reader.read_ball(tiff).page, reader.read_ball(tiff).number) == (2, 47)
    assert [line.split(" (")[0] for line in command("ball", ".", cwd=tiff.parent).stdout.splitlines()] == [
        f"balls.tif, page {page}" for page in ("1: refused", "2: 47", "3: 23")
    ]


def test_no_page_stands_in_for_a_tiff_where_one_picture_is_needed(reader, tiff, ball_file):
    with pytest.raises(ImageError, match=r"balls\.tif: it has 3 pages"):
        reader.read_ball(ball_file, tiff)
    with pytest.raises(ImageError, match="no second exposure"):
        reader.read_ball(tiff, ball_file)


def test_each_page_of_a_sixteen_bit_colour_tiff_is_its_own(reader, pages, tmp_path):
    levels = [np.asarray(page.convert("RGB")).astype(np.uint16) * 16 for page in pages[1:]]
    cv2.imwritemulti(str(tmp_path / "deep.tif"), levels)
    assert [(ball.page, ball.number) for ball in reader.read_balls(tmp_path / "deep.tif")] == [(1, 47), (2, 23)]


def test_a_tiffs_preview_is_no_page(reader, pages):
    content = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(content) as writer:
        pages[1].resize((20, 20)).save(writer, "TIFF", tiffinfo={254: 1})
        writer.newFrame()
        pages[1].save(writer, "TIFF")
        writer.newFrame()
    assert [(ball.page, ball.number) for ball in reader.read_balls(content.getvalue())] == [(None, 47)]


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_tiff_that_is_cut_short_gives_its_whole_pages_and_names_the_damaged_one(command, tiff):
    tiff.write_bytes(tiff.read_bytes()[:-2000])
    done = command("ball", "balls.tif", cwd=tiff.parent)
    assert "balls.tif, page 2: 47" in done.stdout
    assert (done.returncode, "balls.tif, page 3: damaged or cut short" in done.stderr) == (2, True)
