import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from numbra import ImageError

SHORT_OF_MEMORY = """
import resource, sys
from pathlib import Path
from PIL import Image
from numbra import ImageError
from numbra.frontend.image import load_photo

Image.init()
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 45_000_000, resource.RLIM_INFINITY))
for path in sys.argv[1:]:
    try:
        load_photo(path, 500)
    except ImageError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
def test_a_decoder_that_runs_out_of_memory_does_not_blame_the_file(ball_file, tmp_path):
    picture = Image.new("RGB", (3000, 3000), "teal")
    picture.save(tmp_path / "a.jpg", progressive=True, subsampling=0)
    picture.save(tmp_path / "a.webp", method=0)
    picture.save(tmp_path / "a.tif", compression="tiff_lzw", strip_size=2**30)
    ball_file.write_bytes(ball_file.read_bytes()[:900])
    command = [sys.executable, "-c", SHORT_OF_MEMORY, "a.jpg", "a.webp", "a.tif", "ball.png"]
    lines = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True).stdout.splitlines()
    assert [line.split(";")[0].split(" (")[0] for line in lines] == [
        *(f"{name}: there is not enough memory to read it" for name in ("a.jpg", "a.webp", "a.tif")),
        "ball.png: damaged or cut short",
    ]


@pytest.mark.parametrize(
    "exhaust",
    [lambda: np.empty(2**60, np.uint8), lambda: cv2.resize(np.zeros((2, 2)), (2**29, 2**29))],
    ids=["numpy", "opencv"],
)
def test_memory_that_runs_out_after_the_decoding_names_the_picture(reader, ball_file, monkeypatch, exhaust):
    monkeypatch.setattr("numbra.reader.trace_ball", lambda *_: exhaust())
    with pytest.raises(ImageError, match=r"ball\.png: there is not enough memory"):
        reader.read_ball(ball_file)
