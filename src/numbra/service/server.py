"""Read pictures over HTTP. An upload is held in memory alone, and only until it is answered."""

import asyncio
import base64
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from types import GenericAlias
from typing import Annotated, Any, get_type_hints

import cv2
import fastapi
from fastapi.responses import JSONResponse, Response
from pydantic import create_model
from starlette.requests import ClientDisconnect

from numbra import drawing
from numbra.errors import ImageError, TooLargeError, UsageError
from numbra.frontend.arrays import Picture
from numbra.frontend.image import Source, count_megapixels, pages_of
from numbra.frontend.memory import memory_explained
from numbra.parallel import cores
from numbra.reader import Reader
from numbra.results import BallReading, Grid, SudokuReading
from numbra.service.recognising import Traces, trace_either
from numbra.service.wording import reason_for_a_page
from numbra.sudoku.by_hand import parse_by_hand
from numbra.webserver import add_files, guard, serving

FILES = {"/": "drop.html", "/drop.js": "drop.js", "/page.css": "page.css"}
MAX_BODY_MB, MAX_MEGAPIXELS, MAX_PAGES = 32, 50, 20
MAX_WAITING_MB, MAX_WAITING = 128, 256  # of all the uploads that are held at once
UPLOAD_S = 30
PICTURE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
FAILURES: dict[int | str, dict[str, Any]] = {
    400: {"description": "The body is no picture that can be read, or `set` is malformed."},
    413: {"description": f"It is over {MAX_BODY_MB} MB, {MAX_MEGAPIXELS} megapixels or {MAX_PAGES} pages."},
    503: {"description": "Too many uploads are waiting. Try again."},
}

Every = Annotated[bool, fastapi.Query(alias="all", description="Answer with a list of every one in the picture.")]
Settings = Annotated[
    list[str] | None, fastapi.Query(alias="set", description="Settle a cell by hand, as in r5c9=7; 0 means no given.")
]
Pictures = Annotated[bool, fastapi.Query(description="Add `overlay` and `stages` to the first reading, as data URLs.")]


def _schema(reading: type, **more: Any) -> Any:
    """Return the type of a reading's `--json` form."""
    kinds: dict[str, Any] = get_type_hints(reading) | {"accepted": bool} | more
    fields: dict[str, Any] = {name: (kind, ...) for name, kind in kinds.items()}
    return create_model(reading.__name__, **fields)


BALL = _schema(BallReading, number=int | None)
SUDOKU = _schema(SudokuReading, line=str | None, digits=Grid | None)


class _Uploads:
    """Counts what is held, so that neither one body nor many can fill the memory."""

    def __init__(self) -> None:
        self._bytes = self._count = 0

    @contextmanager
    def room(self) -> Iterator[bytearray]:
        if self._count >= MAX_WAITING:
            raise fastapi.HTTPException(503, "too many uploads are waiting; try again", {"Retry-After": "1"})
        self._count, body = self._count + 1, bytearray()
        try:
            yield body
        finally:
            self._count, self._bytes = self._count - 1, self._bytes - len(body)

    async def receive(self, request: fastapi.Request, body: bytearray) -> None:
        too_large = TooLargeError(f"the body is over the limit of {MAX_BODY_MB} MB; scale the picture down")
        if int(request.headers.get("content-length", 0)) > MAX_BODY_MB * 1e6:
            raise too_large
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise ImageError("send the picture itself as the body, not in a form: curl --data-binary @FILE")
        try:
            async with asyncio.timeout(UPLOAD_S):
                async for part in request.stream():
                    body += part
                    self._bytes += len(part)
                    if len(body) > MAX_BODY_MB * 1e6:
                        raise too_large
                    if self._bytes > MAX_WAITING_MB * 1e6:
                        raise fastapi.HTTPException(
                            503, "too many uploads are waiting; try again", {"Retry-After": "1"}
                        )
        except (TimeoutError, ClientDisconnect) as error:
            raise fastapi.HTTPException(408, f"the upload did not arrive within {UPLOAD_S} seconds") from error


def _data_url(picture: Picture) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(cv2.imencode('.jpg', picture)[1].tobytes()).decode()}"


def _checked_pages(body: bytes) -> list[Source]:
    pages = pages_of(body)
    if len(pages) > MAX_PAGES:
        raise TooLargeError(f"{len(pages)} pages is over the limit of {MAX_PAGES}; split the file")
    if (megapixels := max(map(count_megapixels, pages))) > MAX_MEGAPIXELS:
        raise TooLargeError(f"{megapixels:.0f} megapixels is over the limit of {MAX_MEGAPIXELS}; scale it down")
    return pages


def _records(traces: Traces, pictures: bool) -> list[dict[str, Any]]:
    for trace in traces:  # before they are drawn, as the drawings quote the reason
        trace.reading = replace(trace.reading, reason=reason_for_a_page(trace.reading))
    records = [trace.reading.to_dict() for trace in traces]
    if pictures and traces:
        with memory_explained("the picture"):
            records[0]["overlay"] = _data_url(drawing.overlay(traces))
            records[0]["stages"] = _data_url(drawing.explain(traces))
    return records


def _read_main(trace: Callable[[Source], Any], pictures: bool, body: bytes) -> dict[str, Any]:
    _checked_pages(body)
    return _records([trace(body)], pictures)[0]


def _read_every(trace: Callable[[Source], Traces], pictures: bool, body: bytes) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = []
    for page in _checked_pages(body):
        records += _records(trace(page), pictures and not records)
    return records


def build_app(reader: Reader, any_name: bool) -> fastapi.FastAPI:
    app = fastapi.FastAPI(title="numbra", version=version("numbra"), docs_url=None, redoc_url=None)
    uploads, workers = _Uploads(), ThreadPoolExecutor(min(cores(), 4))
    guard(app, lambda _: True, any_name)
    add_files(app, "numbra.service", FILES)

    @app.exception_handler(ImageError)
    @app.exception_handler(UsageError)
    def refused(_: fastapi.Request, error: ImageError | UsageError) -> Response:
        return JSONResponse({"detail": str(error)}, 413 if isinstance(error, TooLargeError) else 400)

    async def answer(request: fastapi.Request, read: Callable[[bytes], object]) -> Response:
        with uploads.room() as body:
            await uploads.receive(request, body)
            return JSONResponse(await asyncio.wrap_future(workers.submit(lambda: read(bytes(body)))))

    post = partial(app.post, responses=FAILURES, openapi_extra=PICTURE_BODY)

    @post("/ball", response_model=BALL | GenericAlias(list, BALL))
    async def ball(request: fastapi.Request, every: Every = False, pictures: Pictures = False) -> Response:
        """Read the main ball in the picture that is the body. A refused reading is an answer too, with status 200."""
        if every:
            return await answer(request, partial(_read_every, reader.trace_balls, pictures))
        return await answer(request, partial(_read_main, reader.trace_ball, pictures))

    @post("/sudoku", response_model=SUDOKU | GenericAlias(list, SUDOKU))
    async def sudoku(
        request: fastapi.Request, every: Every = False, pictures: Pictures = False, settings: Settings = None
    ) -> Response:
        """Read the main puzzle in the picture that is the body. A refused reading is an answer too, with status 200."""
        by_hand = parse_by_hand(settings or ())
        if every and by_hand:
            raise UsageError("set belongs to one puzzle, and does not go with all")
        if every:
            return await answer(request, partial(_read_every, reader.trace_sudokus, pictures))
        return await answer(request, partial(_read_main, partial(reader.trace_sudoku, by_hand=by_hand), pictures))

    @post("/read", response_model=GenericAlias(list, BALL | SUDOKU))
    async def read(request: fastapi.Request, pictures: Pictures = False) -> Response:
        """Read the puzzles or the balls on each page, whichever it shows. A ball has `number`, and a puzzle `line`."""
        return await answer(request, partial(_read_every, partial(trace_either, reader), pictures))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": app.version, "model": reader.recognizer.sha256}

    return app


@contextmanager
def serve(reader: Reader | None = None, host: str = "127.0.0.1", port: int = 0) -> Iterator[str]:
    """Serve readings from a thread, and yield the address.

    Example:
        >>> with numbra.service.serve() as address:
        ...     input(f"Drop a picture on {address}, and press Enter here to stop.")
    """
    exposed = host not in ("127.0.0.1", "localhost", "::1")  # then it has names that this computer does not know
    with serving(build_app(reader or Reader(), exposed), host, port, "the service") as address:
        yield address
