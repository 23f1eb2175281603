"""What the print network says of a print: the meaning of its outputs, which the renderer's labels share."""

from enum import IntEnum


class Kind(IntEnum):
    """What a view shows, taken the way up that it is."""

    NUMBER = 0  # one or two digits, whole, that read this way up
    INVERTED = 1  # a number that reads only the other way up
    MIRRORED = 2
    PART = 3  # a number of which a digit is lost, hidden or cut off
    THREE_DIGITS = 4
    LETTERS = 5
    JUNK = 6


class Mark(IntEnum):
    """Which way up an underline, T, arc, barcode, dot or letter says that the print is."""

    NONE = 0
    THIS_WAY = 1
    OTHER_WAY = 2


NO_TENS = 10  # the class of the first digit of a number that has only one
NO_LETTER = 5  # after B, I, N, G and O

# The columns of the judge's output. `POSE` is the shift and the change that `Pose.moved` takes, each as two reals.
KIND, MARK, TENS, UNITS, LETTER = slice(0, 7), slice(7, 10), slice(10, 21), slice(21, 31), slice(31, 37)
POSE, EDGES = slice(37, 41), slice(41, 44)  # half the width of the digits, and the two inner edges of a pair
CLASS_GROUPS = (KIND, MARK, TENS, UNITS, LETTER)
JUDGE_OUTPUTS = EDGES.stop
