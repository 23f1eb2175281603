"""What a crop can show. Classes 0 to 9 are the digits themselves."""

BLANK = 10
OTHER = 11  # not an upright printed digit: turned digits, letters, fragments, dirt, handwriting
CLASSES = (*"0123456789", "blank", "other")
HALF_TURNED = {0: 0, 1: 1, 6: 9, 8: 8, 9: 6}  # the digits that are still digits upside down
