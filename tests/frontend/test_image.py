import io
import pickle
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from numbra import ImageError, Reader
from numbra.frontend.image import load_photo

UNDOES_EXIF = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("progressive.jpg", "RGB", {"progressive": True}),
        ("cmyk.jpeg", "CMYK", {}),
        ("palette.png", "P", {}),
        ("alpha.png", "RGBA", {}),
        ("grey-alpha.png", "LA", {}),
        ("ball.webp", "RGB", {}),
        ("ball.tif", "RGB", {"compression": "tiff_lzw"}),
        ("ball.bmp", "RGB", {}),
        ("ball.gif", "P", {}),
        ("BALL.JPG", "L", {}),
        ("really a png.jpg", "L", {"format": "PNG"}),
        ("kügel 球.png", "L", {}),
    ],
)
def test_every_format_gives_the_same_number(reader, ball_file, name, mode, options):
    Image.open(ball_file).convert(mode).save(ball_file.with_name(name), **options)
    assert reader.read_ball(ball_file.with_name(name)).number == 47


def test_heic_is_read(reader, request):
    assert reader.read_ball(request.path.with_name("ball47.heic")).number == 47


@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_sixteen_bit_files_keep_their_levels(ball_file, white):
    levels = np.array(Image.open(ball_file))
    Image.fromarray((levels / 255 * white).astype(np.uint16)).save(ball_file)
    assert np.abs(load_photo(ball_file, 500).pixels.astype(int) - levels).max() <= 1


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", UNDOES_EXIF)
def test_exif_rotation_is_applied(ball_file, orientation, suffix):
    upright, exif = Image.open(ball_file).crop((0, 0, 220, 150)), Image.Exif()
    exif[274] = orientation
    upright.transpose(UNDOES_EXIF[orientation]).save(path := ball_file.with_suffix(suffix), exif=exif)
    photo = load_photo(path, 500)
    assert photo.size == (220, 150)
    assert np.abs(photo.pixels.reshape(150, 220, -1)[..., 0].astype(int) - upright).mean() < 4


def test_transparent_pixels_are_white_paper(tmp_path):
    Image.new("RGBA", (8, 8), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert load_photo(tmp_path / "clear.png", 500).pixels.min() == 255


def test_a_200_megapixel_photo_is_read_and_pillows_own_limit_stays(reader, ball_file):
    limit = Image.MAX_IMAGE_PIXELS
    Image.open(ball_file).resize((14200, 14200), Image.Resampling.NEAREST).save(path := ball_file.with_suffix(".jpg"))
    assert reader.read_ball(path).number == 47
    assert limit == Image.MAX_IMAGE_PIXELS


def test_a_108_megapixel_picture_with_transparency_is_read_within_a_gigabyte(ball_file):
    large = Image.open(ball_file).convert("RGBA").resize((10400, 10400), Image.Resampling.NEAREST)
    large.save(ball_file, compress_level=1)
    del large
    program = (
        "import numbra, sys; print(numbra.Reader().read_ball(sys.argv[1]).number, open('/proc/self/status').read())"
    )
    said = subprocess.run([sys.executable, "-c", program, ball_file], capture_output=True, text=True).stdout.split()
    assert (said[0], int(said[said.index("VmHWM:") + 1]) < 1e6) == ("47", True)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("white", [1023, 4095, 65535])
@pytest.mark.parametrize("opaque", [[], [65535]])
def test_colour_files_with_ten_or_twelve_bits_in_sixteen_keep_their_levels(ball_file, suffix, white, opaque):
    levels = cv2.imread(str(ball_file)) * [0.7, 0.9, 1]
    layers = np.dstack([levels / 255 * white, *(np.full(levels.shape[:2], level) for level in opaque)])
    cv2.imwrite(str(path := ball_file.with_suffix(suffix)), layers.astype(np.uint16))
    assert np.abs(load_photo(path, 500).pixels - levels).max() < 1.1


def test_floats_that_peak_just_above_one_are_fractions_of_white(reader, ball_file):
    levels = cv2.imread(str(ball_file))
    assert reader.read_ball(levels / levels.max() * 1.03).number == 47


@pytest.mark.parametrize(
    "form", [bytes, bytearray, memoryview, io.BytesIO, lambda content: Image.open(io.BytesIO(content))]
)
def test_a_picture_may_come_as_a_program_holds_it(reader, ball_file, form):
    content = ball_file.read_bytes()
    assert reader.read_ball(form(content)) == reader.read_ball(ball_file)
    assert reader.read_ball(form(content), form(content)).number == reader.read_balls(form(content))[0].number == 47


def test_a_file_that_is_open_as_text_is_named_as_such(reader, ball_file):
    with ball_file.open() as text, pytest.raises(ImageError, match='"rb"'):
        reader.read_ball(text)


def test_a_pdf_is_read_page_by_page(reader, shoot, command, tmp_path):
    pages = [Image.new("L", (220, 220), 255), *(Image.fromarray(np.minimum(*shoot(number))) for number in (47, 23))]
    pages[0].save(path := tmp_path / "balls.pdf", save_all=True, append_images=pages[1:])
    assert [(ball.page, ball.number) for ball in reader.read_balls(path.read_bytes())] == [(2, 47), (3, 23)]
    assert (reader.read_ball(path).page, reader.read_ball(path).number) == (2, 47)
    assert [line.split(" (")[0] for line in command("ball", ".", cwd=tmp_path).stdout.splitlines()] == [
        f"balls.pdf, page {page}" for page in ("1: refused", "2: 47", "3: 23")
    ]
    with pytest.raises(ImageError, match="PDF cannot be read"):
        reader.read_ball(path.read_bytes()[:60])


@pytest.mark.parametrize("recognizer", ["cnn", "histogram:nearest", "floodfill"])
def test_a_reader_pickles_with_its_options(ball_file, recognizer):
    reader = Reader(recognizer, numbers="1-50", threshold=0.5)
    copy = pickle.loads(pickle.dumps(reader))
    assert (copy.name, copy.numbers, copy.threshold) == (reader.name, reader.numbers, 0.5)
    assert copy.read_ball(ball_file) == reader.read_ball(ball_file)


def claim_size(png, width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda png: b"", "empty file"),
        (lambda png: png[: len(png) // 2], "cut short"),
        (lambda png: b"file,number\n", "not a JPEG"),
        (lambda png: claim_size(png, 20000, 20000), "400 megapixels is over the limit of 110"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(ball_file, spoil, cause):
    ball_file.write_bytes(spoil(ball_file.read_bytes()))
    with pytest.raises(ImageError, match=rf"ball\.png: .*{cause}"):
        load_photo(ball_file, 500)


@pytest.mark.parametrize("source", [np.zeros(5), np.zeros((0, 5)), np.zeros((5, 5, 2)), np.array([["a"]]), None])
def test_what_is_no_picture_is_an_image_error(source):
    with pytest.raises(ImageError):
        load_photo(source, 500)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 3), (1, 900), (4000, 3), (9, 9, 1), (30, 30, 4), (300, 300)])
def test_noise_of_any_shape_is_refused(reader, shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert not reader.read_ball(noise).accepted
    assert not reader.read_ball(noise, noise).accepted
    assert not reader.read_sudoku(noise).accepted
