"""The labelling page's server. It listens on loopback alone, and all but the page's own files need its token."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import fastapi
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel

from numbra.arguments import PathName
from numbra.drawing.sheet import fit
from numbra.errors import NumbraError
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.sudoku.mesh import Mesh
from numbra.progress import SILENT, Progress
from numbra.reader import Reader
from numbra.service.label_queue import LabelQueue, save_balls_of
from numbra.webserver import add_files, guard, has_token, serving

FILES = {"/": "label.html", "/label.js": "label.js", "/page.css": "page.css"}
PICTURE_PX = 900


class Answer(BaseModel):
    position: int
    label: str | None


def build_app(queue: LabelQueue, token: str) -> fastapi.FastAPI:
    app, turn = fastapi.FastAPI(openapi_url=None), threading.Lock()
    guard(
        app, lambda request: has_token(request, token) or (request.method == "GET" and request.scope["path"] in FILES)
    )
    add_files(app, "numbra.service", FILES)

    @app.exception_handler(NumbraError)
    @app.exception_handler(OSError)
    def refused(_: fastapi.Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, 409)

    @app.get("/state")
    def state() -> dict[str, Any]:
        counts = {"position": queue.position, "total": len(queue.questions), "confirmed": queue.confirmed}
        asked = [
            {"name": question.case.name, "guess": question.guess, "remark": question.remark}
            for question in queue.questions[queue.position : queue.position + 1]
        ]
        return counts | {"sudoku": queue.sudoku, "question": asked[0] if asked else None}

    @app.get("/pictures/{position}.jpg")
    def picture(position: int) -> Response:
        if not 0 <= position < len(queue.questions):
            raise fastapi.HTTPException(404)
        paths = queue.questions[position].case.paths
        if queue.sudoku:  # upright, as the label is
            trace = queue.reader.trace_sudoku(paths[0])
            pixels = (
                trace.photo.pixels if trace.crossings is None else Mesh(trace.crossings, 64).square(trace.photo.pixels)
            )
        else:
            pixels = BallScene(paths).merged
        return Response(cv2.imencode(".jpg", fit(pixels, PICTURE_PX))[1].tobytes(), media_type="image/jpeg")

    @app.post("/answer")
    def answer(given: Answer) -> dict[str, Any]:
        with turn:
            queue.answer(given.position, given.label)
            return state()

    @app.post("/undo")
    def undo() -> dict[str, Any]:
        with turn:
            queue.undo()
            return state()

    return app


@contextmanager
def label(
    source: PathName, reader: Reader | None = None, *, sudoku: bool = False, port: int = 0, progress: Progress = SILENT
) -> Iterator[str]:
    """Serve a page on which to label a folder's pictures, or a video's balls, and yield its address.

    Example:
        >>> with numbra.service.label("photos") as address:
        ...     input(f"Open {address}, and press Enter here when you are done.")
    """
    reader, token = reader or Reader(numbers="0-99"), secrets.token_urlsafe(18)
    folder = save_balls_of(Path(source), reader, progress) if Path(source).is_file() else Path(source)
    queue = LabelQueue(folder, reader, sudoku, progress)
    with serving(build_app(queue, token), "127.0.0.1", port, "the labelling page") as address:
        try:
            yield f"{address}#{token}"
        finally:
            progress.note(f"You confirmed {queue.confirmed} of {len(queue.questions)} labels in {folder}.")
