"""Instruments that fit any rectangle of pixels. They hold no words, so they serve every language."""
