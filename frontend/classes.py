"""What a crop can show. Classes 0 to 9 are the digits themselves."""

BLANK = 10
OTHER = 11  # not an upright printed digit: turned digits, letters, fragments, dirt, handwriting
CLASSES = (*"0123456789", "blank", "other")
