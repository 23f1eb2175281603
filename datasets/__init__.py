"""Synthetic data: fonts, and seeded renderers of crops, balls and Sudoku pages."""
