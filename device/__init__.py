"""The station: an edge computer that runs a four-pocket ball carousel."""
