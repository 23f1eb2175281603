"""The pages of a TIFF."""

from dataclasses import dataclass
from itertools import count
from typing import IO

from PIL import ExifTags

from numbra.frontend.decoding import DECODER_ERRORS, open_picture, own_limit
from numbra.frontend.page import Page

MAGICS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # each byte order, and the same for BigTIFF
PREVIEW_OR_MASK = 0b101  # the bits of NewSubfileType that mark a frame as part of another


@dataclass(frozen=True)
class TiffPage(Page):
    frame: int


def page_frames(stream: IO[bytes]) -> list[int]:
    """Return the frames that are pages. A damaged one ends the list, so that reading it gives the cause."""
    frames = []
    with open_picture(stream) as file, own_limit():
        for frame in count():
            try:
                file.seek(frame)
                if not file.getexif().get(ExifTags.Base.NewSubfileType, 0) & PREVIEW_OR_MASK:
                    frames.append(frame)
            except EOFError:
                break
            except DECODER_ERRORS:
                frames.append(frame)
                break
    return frames or [0]
