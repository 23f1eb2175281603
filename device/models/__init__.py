"""The model that a station reads with: replaying a candidate on the journal, checking it, and changing to it."""
