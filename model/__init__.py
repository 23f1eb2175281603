"""Recognizers, which turn crops into scores, and the shipped weights."""
