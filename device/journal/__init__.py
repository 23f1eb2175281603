"""The station's memory: one SQLite file and a folder of pictures. All SQL is in this package."""
