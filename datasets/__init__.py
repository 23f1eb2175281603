"""Synthetic data: fonts, and seeded renderers of crops, balls and Sudoku pages."""

from numbra.datasets.fonts.download import fetch_fonts
from numbra.datasets.synthesis import synth

__all__ = ["fetch_fonts", "synth"]
