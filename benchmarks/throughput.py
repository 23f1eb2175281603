"""Measure what more cores give, and the HTTP service under load.

    python benchmarks/throughput.py BALLS

BALLS is a folder of pictures of balls. Prints the crops that are rendered a second, and the pictures that `numbra ball`
reads, on one core and on two. Then eight clients post those pictures to `numbra serve`, with a bad upload in every
five.
"""

import argparse
import http.client
import io
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from time import perf_counter
from urllib.parse import urlsplit

from PIL import Image

from numbra.datasets.fonts.catalogue import find_fonts
from numbra.datasets.training_set import render_crops
from numbra.frontend.image import list_pictures

NUMBRA = [sys.executable, "-m", "numbra"]
CROPS, CLIENTS = 8000, 8


def on_one_core_and_two(folder: Path) -> None:
    fonts, cores, count = find_fonts(), sorted(os.sched_getaffinity(0)), len(list_pictures(folder))
    for used in (1, 2):
        os.sched_setaffinity(0, cores[:used])
        start = perf_counter()
        render_crops(fonts, CROPS, seed=used)
        rendered = perf_counter()
        subprocess.run([*NUMBRA, "ball", folder, "--jobs", str(used)], stdout=subprocess.DEVNULL)
        rates = (
            f"{CROPS / (rendered - start):.0f} crops rendered, {count / (perf_counter() - rendered):.0f} pictures read"
        )
        print(f"{used} core: {rates} a second")


def under_load(folder: Path) -> None:
    Image.new("RGBA", (12000, 12000)).save(huge := io.BytesIO(), "PNG")
    good = [path.read_bytes() for path in list_pictures(folder)]
    bad = [b"no picture", good[0][:500], huge.getvalue(), os.urandom(5_000_000)]
    bodies = [bad[at // 5 % len(bad)] if at % 5 == 4 else body for at, body in enumerate(good)]
    with subprocess.Popen([*NUMBRA, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        place = urlsplit(server.stdout.readline().strip()).netloc

        def post(body: bytes) -> int:
            with closing(http.client.HTTPConnection(place)) as connection:
                connection.request("POST", "/ball", body)
                return connection.getresponse().status

        start = perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            statuses = Counter(clients.map(post, bodies))
        rate, status = len(bodies) / (perf_counter() - start), Path(f"/proc/{server.pid}/status").read_text().split()
        server.terminate()
    print(
        f"serve: {rate:.0f} requests a second, "
        f"{int(status[status.index('VmHWM:') + 1]) / 1e3:.0f} MB at most, {statuses}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("balls", type=Path)
    on_one_core_and_two(balls := parser.parse_args().balls)
    under_load(balls)
