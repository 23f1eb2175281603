"""The link to the hall's server."""
