import shutil
import subprocess

import numpy as np
import pytest

from markone.ui.shapes import as_image

_ROWS = {10: "1234567890", 24: "qwertyuiop", 38: "asdfghjkl;", 52: "zxcvbnm,./"}
KEYCODES = {key: first + place for first, row in _ROWS.items() for place, key in enumerate(row)}
"""X's number for each key of a US keyboard. xdotool presses the key of a number, whatever the layout makes of it."""


def set_layout(environment, layout):
    if not shutil.which("setxkbmap"):
        pytest.skip("setxkbmap is absent")
    subprocess.run(["setxkbmap", "-layout", layout], env=environment, check=True)


def pixels(surface, rect=None):
    return np.asarray(as_image(surface.subsurface(rect) if rect else surface)).astype(int)
