"""Rendered balls: their makes, artwork, wear and photographs."""
