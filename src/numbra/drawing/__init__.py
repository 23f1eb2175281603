"""Pictures of readings: overlays, and sheets that explain every stage."""

from numbra.drawing.traces import explain, overlay

__all__ = ["explain", "overlay"]
