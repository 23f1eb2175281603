"""Follow the balls in a video in three steps: detect them in a frame, link them into tracks, and decide on each."""
