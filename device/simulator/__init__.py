"""A rig with no hardware: a grbl stand-in on a pty, a modelled carousel, and the ball renderer as its camera."""
