"""From one or two exposures of a ball to candidate crops of each print in view."""
