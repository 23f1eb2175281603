"""The pages that a station serves."""
