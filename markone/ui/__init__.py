"""The one toolkit of the panel and the kiosk. Import it before pygame, whose greeting it silences."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
