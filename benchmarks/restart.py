"""How long the exhibit is off the screen after its process is killed, and after it is frozen.

Run: xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/restart.py
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_SECONDS = 15
BLOWS = (signal.SIGKILL, signal.SIGSTOP) * 3
"""One straight after another, so that the last meet the longest back-off."""


def on_screen(status_file: Path, restarts: int) -> int:
    """Waits for the exhibit process to finish a frame, and returns its id."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        status = json.loads(status_file.read_text()) if status_file.exists() else {}
        if (status.get("state"), status.get("restarts")) == ("running", restarts):
            return int(status["pid"])
        time.sleep(0.02)
    sys.exit("the exhibit did not come on screen")


if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    print("skipped: this needs a display")
    sys.exit()

with tempfile.TemporaryDirectory() as folder:
    exhibit, status_file = Path(folder, "exhibit.toml"), Path(folder, "status.json")
    exhibit.write_text('state_folder = "."')
    with subprocess.Popen([sys.executable, "-m", "markone", "kiosk", exhibit], stderr=subprocess.DEVNULL) as supervisor:
        try:
            for restarts, blow in enumerate(BLOWS):
                os.kill(on_screen(status_file, restarts), blow)
                began = time.monotonic()
                on_screen(status_file, restarts + 1)
                print(f"{blow.name}: back in {time.monotonic() - began:.1f} s (target: under {TARGET_SECONDS} s)")
        finally:
            supervisor.terminate()
