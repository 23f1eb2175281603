"""The pages of a PDF, each as a picture."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from numbra.errors import ImageError
from numbra.frontend.arrays import Picture
from numbra.frontend.page import Page, check_page_count

MAGIC, MAGIC_WITHIN = b"%PDF-", 1024
PAGE_PX = 2000  # along a page's longer side: 170 dots an inch on A4

_pdfium = threading.Lock()  # it may not run on two threads at once, even for different files


class PdfPage(Page):
    def render(self) -> Picture:
        with (
            _opened(self.file, str(self)) as document,
            closing(document[self.number - 1]) as page,
            closing(page.render(scale=PAGE_PX / max(*page.get_size(), 1))) as bitmap,
        ):
            return np.array(bitmap.to_numpy()[..., :3])


def list_pages(file: Path | bytes, name: str) -> list[PdfPage]:
    with _opened(file, name) as document:
        count = len(document)
    check_page_count(name, count)
    return [PdfPage(file, name, index + 1) for index in range(count)]


@contextmanager
def _opened(file: Path | bytes, name: str) -> Iterator[Any]:
    import pypdfium2  # few pictures are PDFs, and every reading would wait for this

    try:
        with _pdfium, closing(pypdfium2.PdfDocument(file)) as document:
            document.init_forms()  # or what was typed into a form is not drawn
            yield document
    except pypdfium2.PdfiumError as error:
        cause = "it needs a password; save a copy without one" if "password" in str(error) else "damaged or cut short"
        raise ImageError(f"{name}: this PDF cannot be read: {cause}") from error
