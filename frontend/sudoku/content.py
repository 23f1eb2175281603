"""The meaning of the cell network's outputs, and of the table in which it compares a page's cells."""

from enum import IntEnum


class Content(IntEnum):
    """What one cell shows, taken by itself."""

    EMPTY = 0
    PRINTED = 1
    WRITTEN = 2
    NOTES = 3  # small candidates, or hint marks
    COVERED = 4
    OTHER = 5  # a letter, a blot or a scribble
    CAGE = 6  # the dashed outline and the sum of a killer puzzle


class Role(IntEnum):
    """What a cell is to the puzzle, in the light of its whole page."""

    NOTHING = 0
    GIVEN = 1
    WRITTEN = 2  # by the player, as is the next
    TYPED = 3
    HIDDEN = 4  # a given may be there, and cannot be read


# The columns of the cell network's output. `FORM` is the log type size, x and y in cells, and the log stroke width.
CONTENT, DIGIT, FORM = slice(0, 7), slice(7, 16), slice(16, 20)
CELL_OUTPUTS = FORM.stop

# A page's table has a row for each cell that is looked at: these features, then its likeness in shape to each row.
INK_FEATURES = ("depth", "hue", "tint", "ink", "ink_blue", "ink_red", "paper", "shade", "flat", "dark_theme")
FEATURES = (
    *(content.name.lower() for content in Content),
    "size",
    "x",
    "y",
    "weight",
    *INK_FEATURES,
    "digit",
    "row",
    "column",
)
