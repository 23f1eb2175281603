"""From pictures to 30×46 digit crops, with NumPy and OpenCV."""
