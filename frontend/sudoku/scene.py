"""The entry to the Sudoku front end, for reading and harvesting alike."""

from numbra.frontend.image import Source, load_photo
from numbra.frontend.stopwatch import Stopwatch
from numbra.frontend.sudoku.grid import GridOutline, find_grids
from numbra.frontend.sudoku.sheet import Sheet, read_sheet

ENOUGH_PX = 1500  # a grid a tenth as long as the picture then has cells of 16 pixels


class SudokuScene:
    """A picture with its `grids`, the largest first. To find `every` one takes longer.

    Example:
        >>> scene = SudokuScene("page.jpg")
        >>> crops = [glyph.crop() for glyph in scene.square(scene.grids[0]).glyphs]
    """

    def __init__(self, source: Source, every: bool = False) -> None:
        self.watch = Stopwatch()
        self.photo = load_photo(source, ENOUGH_PX)
        self.watch.lap("picture")
        self.grids = find_grids(self.photo.grey, every)
        self.watch.lap("grid")

    def square(self, grid: GridOutline) -> Sheet:
        sheet = read_sheet(self.photo, grid)
        self.watch.lap("ink")
        return sheet
