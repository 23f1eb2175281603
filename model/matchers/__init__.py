"""The two classical recognizers."""
