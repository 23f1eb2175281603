"""Calling a game: the cycle, reading a pocket, the position, operator commands and restarts."""
