"""Count what numbra and RapidOCR each read of labelled folders of single balls, by group.

    pip install rapidocr
    python benchmarks/general_ocr.py FOLDER...

RapidOCR has its default settings, and the same merged picture as numbra. Its call is the number of one or two digits
that it finds nearest the middle of the picture, with or without a bingo letter or a dot. If it finds none, it refuses.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from rapidocr import RapidOCR

from numbra import Reader
from numbra.datasets.labels import load_folder
from numbra.frontend.arrays import Picture
from numbra.frontend.image import to_colour

NUMBER = re.compile(r"\W*[BINGO]?\W*([0-9]{1,2})\W*")


def ocr_number(ocr: RapidOCR, picture: Picture) -> int | None:
    found, middle = ocr(to_colour(picture)), np.array(picture.shape[1::-1]) / 2
    numbers = [
        (np.linalg.norm(found.boxes[at].mean(0) - middle), int(match[1]))
        for at, text in enumerate(found.txts or ())
        if (match := NUMBER.fullmatch(text))
    ]
    return min(numbers)[1] if numbers else None


def main(folders: list[Path]) -> None:
    reader, ocr = Reader(), RapidOCR(params={"Global.log_level": "critical"})
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for folder in folders:
        for case in load_folder(folder).cases:
            trace = reader.trace_ball(*case.paths)
            for name, number in (("numbra", trace.reading.number), ("RapidOCR", ocr_number(ocr, trace.merged))):
                outcome = "refused" if number is None else "right" if str(number) == case.label else "wrong"
                counts[f"{folder.name} {case.group}"][f"{name} {outcome}"] += 1
    for group, count in counts.items():
        print(f"{group}, {count.total() // 2} pictures:", ", ".join(f"{key} {count[key]}" for key in sorted(count)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    main(parser.parse_args().folders)
