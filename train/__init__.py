"""Training of the CNN on synthetic crops. Needs the `train` extra."""
