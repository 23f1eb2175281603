"""Find fonts, check that they have real lining digits, and draw their glyphs."""

import os
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from numbra.arguments import PathName
from numbra.datasets.fonts.collection import collection_folder, listed_families
from numbra.datasets.fonts.restyle import restyle
from numbra.errors import FontError
from numbra.frontend.arrays import Grey
from numbra.progress import Progress

FONT_SUFFIXES = {".ttf", ".otf", ".ttc", ".woff", ".woff2"}
SYSTEM_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "C:/Windows/Fonts",
    "~/AppData/Local/Microsoft/Windows/Fonts",
)
EM_PX = 96  # glyphs are drawn once at this size, then scaled
LINING_TOLERANCE = 0.1  # of the digit height: old-style figures rise and drop by twice this or more
HELD_OUT_ONE_IN = 8
RESTYLED_SHARE = 0.4
OLD_STYLE = "its digits are not lining figures of one height"


@dataclass(frozen=True)
class Font:
    """One weight of one family. With no path, it is the font built into Pillow. A `style` redraws it."""

    family: str
    path: Path | None = None
    style: int | None = None

    def glyph(self, text: str) -> Grey:
        """Return the text's ink coverage, cut to its bounds. The array is shared: do not write to it."""
        return _draw(self.path, text) if self.style is None else _redraw(self.path, text, self.style)

    def drop(self, text: str) -> float:
        """Return how far the middle of a glyph lies below that of the 8, in the glyphs' pixels."""
        return _level(self.path, text) - _level(self.path, "8")

    def restyled(self, rng: np.random.Generator) -> "Font":
        """Return this font or, as often as RESTYLED_SHARE says, a new typeface that is made from it."""
        return replace(self, style=int(rng.integers(2**31))) if rng.random() < RESTYLED_SHARE else self

    @property
    def digit_height(self) -> int:
        return len(self.glyph("8"))


BUILT_IN = Font("Aileron")


@dataclass(frozen=True)
class Fonts:
    """The fonts to render with, and a sentence that says where they came from."""

    printed: tuple[Font, ...]
    handwritten: tuple[Font, ...] = ()
    origin: str = ""
    skipped: tuple[str, ...] = ()
    old_style: tuple[Font, ...] = ()  # their figures rise and drop, as those of some puzzles do, and of no ball

    def split(self) -> tuple["Fonts", "Fonts"]:
        """Return the training and the held-out fonts. No family is in both, unless there is only one."""
        families = sorted({font.family for font in self.printed})
        held = {name for name in families if zlib.crc32(name.encode()) % HELD_OUT_ONE_IN == 0}
        if len(held) in (0, len(families)):
            held = {families[-1]}
        training = tuple(font for font in self.printed if font.family not in held) or self.printed
        held_out = tuple(font for font in self.printed if font.family in held)
        return replace(self, printed=training), replace(self, printed=held_out)

    def favouring(self, own: "Fonts") -> "Fonts":
        """Return these fonts and a user's own, which repeat until they are about a third of all that is drawn."""
        repeats = max(len(self.printed) // (2 * len(own.printed)), 1)
        return replace(self, printed=self.printed + own.printed * repeats)


def find_fonts() -> Fonts:
    """Return the open collection if all of it has been fetched, or else this computer's own fonts."""
    families = listed_families()
    fetched = [family for family in families if family.folder.is_dir()]
    if len(fetched) == len(families):
        paths = _font_files(family.folder for family in families if not family.handwritten)
        printed, skipped = _check(paths)
        hands = _font_files(family.folder for family in families if family.handwritten)
        if printed:
            handwritten = tuple(Font(path.parent.name, path) for path in hands)
            old = tuple(Font(path.parent.name, path) for path in paths if f"{path.name}: {OLD_STYLE}" in skipped)
            return Fonts(printed, handwritten, f"Using {_count(printed)} from the open collection.", old_style=old)
        advice = f"The open collection has no usable font; delete {collection_folder()}, and run `numbra fonts`."
    elif fetched:
        advice = f"The open collection has only {len(fetched)} of its {len(families)} packages; run `numbra fonts`."
    else:
        advice = "`numbra fonts` fetches the full open collection."
    # Unlike Path's, this expanduser does not fail for a user without a home.
    folders = (Path(os.path.expanduser(folder)) for folder in SYSTEM_FOLDERS)  # noqa: PTH111
    printed = (BUILT_IN, *_check(_font_files(folders))[0])
    return Fonts(printed, origin=f"Using only the {_count(printed)} found on this computer. {advice}")


def choose_fonts(folder: PathName | None, progress: Progress) -> Fonts:
    """Return the fonts in a folder, or else the best at hand, and say which they are."""
    fonts = find_fonts() if folder is None else load_fonts(Path(folder))
    for skipped in fonts.skipped:
        progress.note(f"Skipped {skipped}.")
    progress.note(fonts.origin)
    return fonts


def load_fonts(folder: Path) -> Fonts:
    """Return the usable fonts in a folder and below it; `skipped` names each of the others with the cause."""
    if not folder.is_dir():
        raise FontError(f"{folder}: no such folder of fonts")
    printed, skipped = _check(_font_files([folder]))
    if not printed:
        cause = "; ".join(skipped[:3]) or f"no file ends in {', '.join(sorted(FONT_SUFFIXES))}"
        raise FontError(f"{folder}: no usable font ({cause})")
    return Fonts(printed, origin=f"Using {_count(printed)} from {folder}.", skipped=skipped)


def _count(fonts: Sequence[Font]) -> str:
    return f"{len(fonts)} font faces in {len({font.family for font in fonts})} families"


def _font_files(folders: Iterable[Path]) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob("*") if path.suffix.lower() in FONT_SUFFIXES)


def _check(paths: list[Path]) -> tuple[tuple[Font, ...], tuple[str, ...]]:
    fonts, skipped = [], []
    for path in paths:
        try:
            fault = _digit_fault(path)
        except OSError:
            fault = "not a scalable font"
        if fault:
            skipped.append(f"{path.name}: {fault}")
        else:
            fonts.append(Font(_family(_open(path).getname()[0] or path.stem), path))
    return tuple(fonts), tuple(skipped)


def _family(name: str) -> str:
    """Return the name's first word: "Roboto Condensed" and "Roboto Light" share their digits with "Roboto"."""
    return name.split()[0]


def _digit_fault(path: Path) -> str | None:
    glyphs = [_draw(path, str(digit)) for digit in range(10)]
    if len({glyph.tobytes() for glyph in glyphs}) < 10:  # a font draws one placeholder for all that it lacks
        return "it has no digits"
    bounds = np.array([_open(path).getbbox(str(digit)) for digit in range(10)])
    if np.ptp(bounds[:, [1, 3]], axis=0).max() > LINING_TOLERANCE * len(glyphs[8]):
        return OLD_STYLE
    if glyphs[1].sum() >= glyphs[8].sum() or glyphs[8].shape[1] > 1.1 * len(glyphs[8]):
        return "it has symbols in place of digits"
    return None


@cache
def _open(path: Path | None) -> ImageFont.FreeTypeFont:
    if path:
        return ImageFont.FreeTypeFont(path, EM_PX, layout_engine=ImageFont.Layout.BASIC)
    return cast(ImageFont.FreeTypeFont, ImageFont.load_default(EM_PX))


@cache
def _draw(path: Path | None, text: str) -> Grey:
    canvas = Image.new("L", (EM_PX * (len(text) + 2), EM_PX * 3))
    ImageDraw.Draw(canvas).text((EM_PX // 2, EM_PX // 2), text, 255, _open(path))
    return np.array(canvas.crop(canvas.getbbox() or (0, 0, 1, 1)))


@cache
def _level(path: Path | None, text: str) -> float:
    return sum(_open(path).getbbox(text)[1::2]) / 2


@lru_cache(1024)
def _redraw(path: Path | None, text: str, style: int) -> Grey:
    zero = _draw(path, "0")
    return restyle(_draw(path, text), text, float(zero[len(zero) // 2].sum()) / 255 / 2, style)
