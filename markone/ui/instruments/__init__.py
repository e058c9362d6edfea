"""Materials and instruments that fit any rectangle of pixels, hold no words of their own and need no window."""
