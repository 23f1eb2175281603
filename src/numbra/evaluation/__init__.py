"""Measure recognizers: calibration, scores on labelled folders, and comparisons."""
