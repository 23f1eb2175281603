"""Pictures of readings: overlays, and sheets that explain every stage."""
