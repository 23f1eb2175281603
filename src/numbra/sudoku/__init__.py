"""From the scored cells of a grid to a puzzle or a refusal."""
