"""The game that the players play: cards, stages and verdicts, and where a hall keeps its files."""
