"""From the scored prints of a ball to a number or a refusal."""
