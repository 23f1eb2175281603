"""Load pictures as people have them."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, TypeAlias

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from numbra.errors import ImageError
from numbra.frontend.arrays import Array, Grey, Picture
from numbra.frontend.decoding import DECODER_ERRORS, Decoded, decode_file, decode_pillow, from_array, open_picture
from numbra.frontend.memory import memory_explained
from numbra.frontend.page import Page, check_page_count
from numbra.frontend.pdf import MAGIC, MAGIC_WITHIN, PdfPage, list_pages
from numbra.frontend.tiff import MAGICS, TiffPage, page_frames

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array | Page

SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".tif", ".tiff", ".bmp", ".gif"}
WRITABLE = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")


@dataclass(frozen=True)
class Photo:
    """An upright picture. `size` is the original's width and height; `pixels` may hold fewer."""

    pixels: Picture
    size: tuple[int, int]

    @cached_property
    def grey(self) -> Grey:
        return to_grey(self.pixels)

    @property
    def shrunk_by(self) -> float:
        return max(self.size) / int(max(self.pixels.shape[:2]))


def load_photo(source: Source, enough_px: int) -> Photo:
    """Return a picture as eight-bit grey or BGR. A large one is shrunk, but not below `enough_px` long."""
    with _explained(source):
        pixels, size = _decode(source, enough_px)
        return Photo(shrink(pixels, 2 * enough_px), size)


def _decode(source: Source, enough_px: int) -> Decoded:
    if isinstance(source, np.ndarray | PdfPage):
        pixels = source.render() if isinstance(source, PdfPage) else from_array(source)
        return pixels, (pixels.shape[1], pixels.shape[0])
    if isinstance(source, Image.Image):
        return decode_pillow(source, enough_px)
    with _open_frame(source) as (stream, frame):
        return decode_file(stream, name_of(source), enough_px, frame)


@contextmanager
def _open_frame(source: Source) -> Iterator[tuple[IO[bytes], int]]:
    """Yield a picture's file, and which of its frames is the picture."""
    if isinstance(source, TiffPage):
        with _open(source.file) as stream:
            yield stream, source.frame
        return
    with _open(_file_of(source)) as stream:
        start = stream.read(MAGIC_WITHIN)
        if not start:
            raise ImageError(f"{name_of(source)}: empty file")
        frames = page_frames(stream) if start.startswith(MAGICS) else [0]
        if len(frames) > 1:
            raise ImageError(f"{name_of(source)}: it has {len(frames)} pages where one is needed; split the file")
        yield stream, frames[0]


def _open(file: Path | bytes) -> IO[bytes]:
    """Given a path in place of a stream, Pillow maps a plain TIFF and loses its rotation."""
    return file.open("rb") if isinstance(file, Path) else io.BytesIO(file)


def pages_of(source: Source) -> list[Source]:
    """Return each page of a PDF or of a TIFF of several, or else the picture, in a form that can be read again."""
    if isinstance(source, np.ndarray | Page | Image.Image):
        return [source]
    name = name_of(source)
    with _explained(source):
        file = _file_of(source)
        if isinstance(file, Path) and file.exists() and not file.is_file() and not file.is_dir():  # a pipe
            file = file.read_bytes()
        with _open(file) as stream:
            start = stream.read(MAGIC_WITHIN)
            frames = page_frames(stream) if start.startswith(MAGICS) else [0]
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(MAGIC):
        return list(list_pages(file, name))
    if len(frames) > 1:
        check_page_count(name, len(frames))
        return [TiffPage(file, name, number, frame) for number, frame in enumerate(frames, 1)]
    return [source if isinstance(file, Path) else file]


def count_megapixels(source: Source) -> float:
    """Return the size of a picture's file or of a page, from its header alone. A PDF's page has no pixels yet."""
    if isinstance(source, PdfPage):
        return 0
    with _explained(source), _open_frame(source) as (stream, frame), open_picture(stream, frame) as file:
        return file.width * file.height / 1e6


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike | Page):
        return str(source)
    return "an array" if isinstance(source, np.ndarray) else str(getattr(source, "name", "the picture"))


def _file_of(source: object) -> Path | bytes:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if isinstance(source, io.TextIOBase):
        raise ImageError('the file is open as text; open it with "rb"')
    content = source.read() if hasattr(source, "read") else source
    if not isinstance(content, bytes | bytearray | memoryview):
        raise ImageError(f"expected a path, bytes, a binary file, a PIL image or an array, not {type(source).__name__}")
    return bytes(content)


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        with memory_explained(name_of(source)):
            yield
    except UnidentifiedImageError as error:
        raise ImageError(f"{name_of(source)}: not a JPEG, PNG, WebP, HEIC, TIFF, BMP or GIF picture") from error
    except DECODER_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short ({' '.join(str(error).split())})"
        raise ImageError(f"{name_of(source)}: {cause}") from error


def list_pictures(folder: Path, suffixes: set[str] = SUFFIXES) -> list[Path]:
    """Return the files in and below a folder that are pictures by name or by content, without hidden ones."""
    shown = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in shown if path.is_file() and (path.suffix.lower() in suffixes or _opens(path)))


def _opens(path: Path) -> bool:
    try:
        with path.open("rb") as stream, open_picture(stream):
            return True
    except (*DECODER_ERRORS, MemoryError):
        return False


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in WRITABLE:
        raise ImageError(f"{path}: the name of a picture to write must end in one of {', '.join(WRITABLE)}")


def save_picture(path: Path, picture: Picture) -> None:
    """Write a picture in the format that the path's extension names."""
    check_picture_name(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
    except OSError as error:
        raise ImageError(f"{path}: cannot be written ({error.strerror})") from error


def shrink(picture: Picture, longest_px: float) -> Picture:
    """Return the picture, scaled down if it is longer than `longest_px`."""
    scale = longest_px / max(picture.shape[:2])
    if scale >= 1:
        return picture
    size = (max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1))
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:  # halving is OpenCV's fast case
        picture = resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    return resize(picture, size)


def resize(picture: Picture, size: Sequence[int]) -> Picture:
    """OpenCV's usual interpolation rounds differently on x86 and on ARM. This one does not."""
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR_EXACT)


def to_grey(picture: Picture) -> Grey:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def to_colour(picture: Picture) -> Picture:
    """Return a BGR copy to draw on."""
    return picture.copy() if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
