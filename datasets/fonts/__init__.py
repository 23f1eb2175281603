"""The fonts that the renderers draw with."""
