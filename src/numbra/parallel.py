"""Spread a long loop over the cores, with its results in order and few of them waiting."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from numbra.errors import WorkerError

T = TypeVar("T")

AHEAD = 4  # results that each worker may have ready
_work: list[Callable[[int], Any]] = []  # in a worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_parallel(
    work: Callable[[int], T], count: int, workers: int | None = None, polite: bool = False
) -> Generator[T, None, None]:
    """Yield `work` of each index. `polite` workers give way to this process.

    On Linux the workers are forked, so `work` need not pickle. Elsewhere forking is unsafe, and they are threads.
    """
    workers = min(workers or cores(), count)
    if count < 2 or (workers < 2 and not polite) or multiprocessing.current_process().daemon:
        yield from map(work, range(count))
        return
    pool: Executor = ThreadPoolExecutor(workers)
    if sys.platform == "linux":
        pool, work = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work, polite)), _run
    try:
        waiting = deque[Future[T]]()
        for index in range(count):
            waiting.append(pool.submit(work, index))
            if len(waiting) > AHEAD * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool as error:
        raise WorkerError("a worker process was killed, as happens when memory runs out") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[int], Any], polite: bool) -> None:
    import cv2

    gc.freeze()  # what the parent has left for collection is not this process's to close
    _work[:] = [work]
    cv2.setNumThreads(0)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    os.nice(5 * polite)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which stops its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> Any:
    return _work[0](index)
