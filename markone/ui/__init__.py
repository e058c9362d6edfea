"""The toolkit of the panel and the kiosk. Import it before pygame, whose greeting it silences.

An `App` takes input and time, and composes a `Page` in a `Viewport`. A `FrameLoop` runs it in a `Window`.
"""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
