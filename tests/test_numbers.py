import numpy as np
import pytest

from numbra import UsageError
from numbra.numbers import parse_numbers, spell_numbers


@pytest.mark.parametrize("numbers", ["1-75", " 1 – 75 ", "1..75", "1-40,41-75", range(1, 76), np.arange(1, 76)])
def test_a_range_can_be_written_in_the_usual_ways(numbers):
    assert spell_numbers(parse_numbers(numbers)) == "1-75"


@pytest.mark.parametrize("numbers", ["", "75-1", "1-100", "-5", "one", [], [100], [1.5], 75, (1, 75)])
def test_a_bad_range_is_refused(numbers):
    with pytest.raises(UsageError, match="1-75"):
        parse_numbers(numbers)
