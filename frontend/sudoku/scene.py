"""The entry to the Sudoku front end, for reading and harvesting alike."""

from collections.abc import Iterator

from numbra.frontend.image import Source, load_photo
from numbra.frontend.stopwatch import Stopwatch
from numbra.frontend.sudoku.grid import GridOutline, find_grids
from numbra.frontend.sudoku.sheet import Sheet, read_sheet

ENOUGH_PX = 1500  # a grid a tenth as long as the picture then has cells of 16 pixels


class SudokuScene:
    """A picture that may hold Sudoku grids.

    Example:
        >>> grid, sheet = next(SudokuScene("page.jpg").sheets())
        >>> crops = [glyph.crop() for glyph in sheet.glyphs]
    """

    def __init__(self, source: Source) -> None:
        self.watch = Stopwatch()
        self.photo = load_photo(source, ENOUGH_PX)
        self.watch.lap("picture")

    def sheets(self, every: bool = False) -> Iterator[tuple[GridOutline, Sheet]]:
        """Yield each grid, the largest first, with its squared picture and its glyphs. For `every`, search harder."""
        grids = find_grids(self.photo.grey, every)
        self.watch.lap("grid")
        for grid in grids:
            sheet = read_sheet(self.photo, grid)
            self.watch.lap("ink")
            yield grid, sheet
