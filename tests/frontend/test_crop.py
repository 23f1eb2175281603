import numpy as np
import pytest

from numbra.frontend.crop import Box, find_ink, make_crop


@pytest.mark.parametrize(("height", "width", "paper", "ink"), [(20, 10, 250, 10), (34, 17, 90, 60), (60, 30, 200, 150)])
def test_crop_is_the_same_whatever_the_size_place_and_contrast(height, width, paper, ink):
    page = np.full((120, 120), paper, np.uint8)
    page[31 : 31 + height, 50 : 50 + width] = ink
    found = find_ink(page, 35)
    crop = make_crop(found, Box.around(found > found.max() / 2))
    assert (crop.shape, crop.dtype, crop.max(), crop[0, 0]) == ((46, 30), np.uint8, 255, 0)
    box = Box.around(crop > 127)
    assert (box.top, box.bottom) == (6, 40)
    assert box.width == pytest.approx(17, abs=1)
    assert box.centre[0] == pytest.approx(14.5, abs=0.5)
