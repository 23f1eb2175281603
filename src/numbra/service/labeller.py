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
from numbra.service.label_checks import DoubtfulLabelError
from numbra.service.label_queue import Answered, LabelQueue, save_balls_of
from numbra.webserver import add_files, guard, has_token, serving

FILES = {"/": "label.html", "/label.js": "label.js", "/page.css": "page.css"}
PICTURE_PX = 900


class Change(BaseModel):
    turn: str


class Answer(Change):
    label: str | None
    insist: bool = False


def _state(queue: LabelQueue) -> dict[str, Any]:
    asked = None
    if question := queue.current:
        asked = {"key": question.key, "name": question.case.name, "guess": question.guess, "remark": question.remark}
    return {
        "turn": queue.turn,
        "total": len(queue.questions),
        "confirmed": queue.confirmed,
        "skipped": queue.skipped,
        "sudoku": queue.sudoku,
        "question": asked,
        "last": _describe(queue.last, queue.sudoku) if queue.last else None,
    }


def _describe(answered: Answered, sudoku: bool) -> str:
    name = answered.question.case.name
    if answered.label is None:
        return f"Skipped {name}."
    if not answered.label:
        return f"Saved that there is nothing to read in {name}."
    return f"Saved {'the grid' if sudoku else answered.label} for {name}."


def build_app(queue: LabelQueue, token: str) -> fastapi.FastAPI:
    app, lock = fastapi.FastAPI(openapi_url=None), threading.Lock()
    guard(
        app, lambda request: has_token(request, token) or (request.method == "GET" and request.scope["path"] in FILES)
    )
    add_files(app, "numbra.service", FILES)

    @app.exception_handler(NumbraError)
    @app.exception_handler(OSError)
    def refused(_: fastapi.Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, 409)

    @app.exception_handler(DoubtfulLabelError)
    def doubted(_: fastapi.Request, error: DoubtfulLabelError) -> Response:
        return JSONResponse({"detail": f"Not saved: {error}.", "cells": error.cells}, 409)

    @app.get("/state")
    def state() -> dict[str, Any]:
        with lock:
            return _state(queue)

    @app.get("/pictures/{key}.jpg")
    def picture(key: str) -> Response:
        paths = next((question.case.paths for question in queue.questions if question.key == key), None)
        if not paths:
            raise fastapi.HTTPException(404)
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
        with lock:
            queue.answer(given.turn, given.label, given.insist)
            return _state(queue)

    @app.post("/undo")
    def undo(given: Change) -> dict[str, Any]:
        with lock:
            queue.undo(given.turn)
            return _state(queue)

    @app.post("/again")
    def again(given: Change) -> dict[str, Any]:
        with lock:
            queue.ask_skipped_again(given.turn)
            return _state(queue)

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
            if queue.skipped:
                progress.note(f"You skipped {queue.skipped}, which the next run will ask about again.")
