"""A live camera or a video file as a source of cards. OpenCV, the extra `camera`, is imported only when one is opened.

`capture` reads frames, and `viewfinder` turns each into a steady figure. It compares the frame with the `room`, and
looks for a card (`held`, on the geometry in `rectangles`) or else for a hand or a cut-out (`silhouettes`).
"""
