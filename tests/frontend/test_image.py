import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from numbra import ImageError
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


def claim_size(png, width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda png: b"", "empty file"),
        (lambda png: png[: len(png) // 2], "cut short"),
        (lambda png: b"file,number\n", "not a JPEG"),
        (lambda png: claim_size(png, 20000, 20000), "400 megapixels is over the limit of 250"),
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
