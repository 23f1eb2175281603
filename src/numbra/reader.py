"""The one class that a program needs."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

from numbra.ball.method import method_for
from numbra.ball.pipeline import BallTrace, trace_ball, trace_balls
from numbra.errors import ImageError, UsageError
from numbra.frontend.image import Source, name_of, pages_of
from numbra.frontend.memory import memory_explained
from numbra.frontend.page import Page
from numbra.frontend.video import Region, Video, VideoSource
from numbra.model.catalogue import Named, load_recognizer
from numbra.model.recognizer import Recognizer
from numbra.model.sessions import CPU
from numbra.numbers import DEFAULT_NUMBERS, parse_numbers
from numbra.progress import SILENT, Progress
from numbra.results import BallReading, Code, SudokuReading
from numbra.sudoku.by_hand import ByHand, check_by_hand
from numbra.sudoku.method import page_method_for
from numbra.sudoku.pipeline import SudokuTrace, trace_sudoku, trace_sudokus
from numbra.sudoku.watching import watch as watch_pages
from numbra.tracking.watcher import watch

NOTHING_THERE = (Code.NO_BALL, Code.NO_GRID, Code.NO_PUZZLE, Code.DARK_FRAME)

T = TypeVar("T", BallTrace, SudokuTrace)


class Reader:
    """Reads balls and Sudoku puzzles. One reader may be shared between threads, and pickled for other processes.

    A picture is a path, bytes, a binary file, a PIL image, or a grey or BGR array. A bad one raises `ImageError`.

    Args:
        recognizer: "cnn", "histogram", "floodfill", a file from `numbra export` or `numbra tables`, or a `Recognizer`.
        numbers: the ball numbers in play, as text ("1-75") or integers (`range(1, 76)`), within 0–99.
        nearest: read only the print nearest the camera, as the classic reader does. So does a name + ":nearest".
        threshold: the least confidence at which a ball is called, in place of the model's own. A name may end in
            one too, as in "cnn@0.999".
        threads: the threads that the CNN may use for one reading.
        providers: ONNX Runtime's execution providers for a named model, the most wanted first.

    Example:
        >>> ball = Reader(numbers="1-75").read_ball("a.png", "b.png")
        >>> print(ball.number if ball.accepted else ball.reason)
    """

    def __init__(
        self,
        recognizer: str | os.PathLike[str] | Recognizer = "cnn",
        *,
        numbers: str | Iterable[int] = DEFAULT_NUMBERS,
        nearest: bool = False,
        threshold: float | None = None,
        threads: int = 1,
        providers: str | Sequence[str] = CPU,
    ) -> None:
        self.numbers = parse_numbers(numbers)
        if isinstance(recognizer, str | os.PathLike):
            named = Named.parse(os.fspath(recognizer))
            recognizer = load_recognizer(named.name, threads, providers)
        else:
            named = Named(recognizer.name)
        if threshold is None:
            threshold = named.threshold
        elif named.threshold not in (None, threshold):
            raise UsageError(f"{named} has a threshold in its name, so it cannot have {threshold} too")
        self.recognizer = recognizer
        self.nearest = nearest or named.nearest
        self.name = str(Named(recognizer.name, self.nearest, named.threshold))
        self.method = method_for(recognizer, self.numbers, threshold, self.nearest)
        self._page_method = page_method_for(recognizer)
        self.threshold = self.method.rules.threshold

    def __reduce__(self) -> tuple[object, ...]:
        options = partial(Reader, numbers=self.numbers, nearest=self.nearest, threshold=self.threshold)
        return options, (self.recognizer,), {"name": self.name}

    def read_ball(self, image: Source, second: Source | None = None) -> BallReading:
        """Read the main ball from one exposure or two. Of several pages, read the first that shows a ball."""
        return self.trace_ball(image, second).reading

    def read_balls(self, image: Source, second: Source | None = None) -> list[BallReading]:
        """Read every ball in a picture, in rows from the top left. A ball that is refused has its place in the list."""
        return [trace.reading for page in pages_of(image) for trace in self.trace_balls(page, second)]

    def watch_balls(
        self, source: VideoSource, *, region: Region | None = None, mirror: bool = False, progress: Progress = SILENT
    ) -> Iterator[BallReading]:
        """Yield one reading for each ball that is shown to a camera: a call, or a refusal once it has left.

        Args:
            source: a webcam's number, a video file, an RTSP or MJPEG address, or frames. A frame is an array, or its
                time in seconds and an array. A live source is followed, through any break, until you stop iterating.
            region: x, y, width and height of the part of the picture to look at.
            mirror: undo the mirroring of the camera.
            progress: is told when a live source drops, and when it is back.

        Example:
            >>> for ball in Reader(numbers="1-75").watch_balls(0):
            ...     print(ball.time_s, ball.number if ball.accepted else ball.reason)
        """
        return (seen.reading for seen in watch(Video(source, region, mirror).frames(progress.note), self.method))

    def read_sudoku(self, image: Source, by_hand: ByHand | None = None) -> SudokuReading:
        """Read the main puzzle in a picture. Of several pages, read the first that shows a puzzle.

        Args:
            by_hand: the givens of cells that you settle yourself, by row and column from 0. 0 stands for none.

        Example:
            >>> page = Reader().read_sudoku("page.jpg", by_hand={(4, 8): 7})
        """
        return self.trace_sudoku(image, by_hand).reading

    def read_sudokus(self, image: Source) -> list[SudokuReading]:
        """Read every puzzle in a picture, the main one first. A puzzle that is refused has its place in the list."""
        return [trace.reading for page in pages_of(image) for trace in self.trace_sudokus(page)]

    def watch_sudokus(
        self, source: VideoSource, *, region: Region | None = None, mirror: bool = False, progress: Progress = SILENT
    ) -> Iterator[SudokuReading]:
        """Yield each puzzle that is shown to a camera, once. The arguments are those of `watch_balls`."""
        return watch_pages(Video(source, region, mirror).frames(progress.note), self._page_method)

    def trace_ball(self, image: Source, second: Source | None = None) -> BallTrace:
        """Read a ball, and keep what every stage made, for `numbra.drawing`."""
        return _first_found(lambda page: [trace_ball(_exposures(page, second), self.method)], image)

    def trace_balls(self, image: Source, second: Source | None = None) -> list[BallTrace]:
        """Read every ball, and keep what every stage made, for `numbra.drawing`."""
        return list(_by_page(lambda page: trace_balls(_exposures(page, second), self.method), image))

    def trace_sudoku(self, image: Source, by_hand: ByHand | None = None) -> SudokuTrace:
        """Read a puzzle, and keep what every stage made, for `numbra.drawing`."""
        check_by_hand(by_hand or {})
        return _first_found(lambda page: [trace_sudoku(page, self._page_method, by_hand)], image)

    def trace_sudokus(self, image: Source) -> list[SudokuTrace]:
        """Read every puzzle, and keep what every stage made, for `numbra.drawing`."""
        return list(_by_page(lambda page: trace_sudokus(page, self._page_method), image))


def _exposures(first: Source, second: Source | None) -> list[Source]:
    if second is not None and isinstance(first, Page):
        raise ImageError(f"{first.name}: a file of pages has no second exposure")
    return [first] if second is None else [first, second]


def _by_page(trace: Callable[[Source], list[T]], image: Source) -> Iterator[T]:
    for page in pages_of(image):
        with memory_explained(name_of(page)):
            traces = trace(page)
        for each in traces:
            yield replace(each, reading=replace(each.reading, page=page.number)) if isinstance(page, Page) else each


def _first_found(trace: Callable[[Source], list[T]], image: Source) -> T:
    traces = _by_page(trace, image)
    first = next(traces)
    return next((each for each in chain([first], traces) if each.reading.code not in NOTHING_THERE), first)
