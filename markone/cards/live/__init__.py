"""A live camera or a video file as a source of cards. OpenCV, the extra `camera`, is imported only when one is opened.

`capture` reads frames, `viewfinder` turns each into a steady figure, and `held` finds the card in the room.
"""
