"""Rendered Sudoku pages."""
