import gc
import json
import subprocess
import tracemalloc

import pygame
import pytest

from markone.kiosk.checks import soak
from markone.kiosk.kiosk import Kiosk
from markone.kiosk.screens.breaking import BreakIt
from tests.kiosk.helpers import shipped, visitor_at
from tests.kiosk.service.helpers import kiosk_command


@pytest.mark.slow
def test_a_short_soak():
    result = json.loads(subprocess.run(kiosk_command("--soak", "64", "--json"), capture_output=True, check=True).stdout)
    assert (result["visits"], result["crashes"], result["stuck"]) == (64, 0, 0)
    assert result["rss_mb_end"] - result["rss_mb_start"] < 10


def test_the_soak_counts_crashes_and_screens_that_fail_to_reset(monkeypatch):
    monkeypatch.setattr(soak, "stops", lambda *_: [])
    monkeypatch.setattr(soak, "_LEAST_WARM_UP", 0)
    monkeypatch.setattr(soak, "_DOINGS", (soak._break, soak._mash))
    monkeypatch.setattr(BreakIt, "update", lambda *_: 1 / 0)
    assert soak.soak(shipped(), 1)["crashes"] == 1
    monkeypatch.setattr(soak, "_DOINGS", (soak._mash,))
    monkeypatch.setattr(BreakIt, "update", lambda *_: None)
    monkeypatch.setattr(Kiosk, "_mind_idleness", lambda _: None)
    assert soak.soak(shipped(), 1)["stuck"] == 1


@pytest.mark.parametrize("days", [49.7, 2**32 / 86_400_000 - 1e-4, 180])
def test_attract_runs_the_same_however_long_the_clocks_have_run(days):
    new, old = (visitor_at(awake=False, uptime_seconds=start) for start in (0, days * 86_400))
    for visitor in (new, old):
        visitor.wait(20)
    assert old.kiosk.screen.watch.machine.time == pytest.approx(days * 86_400 + 20, abs=1e-3)
    assert new.kiosk.screen.watch.snapshot.values_volts.any()
    assert (old.kiosk.screen.watch.snapshot.values_volts == new.kiosk.screen.watch.snapshot.values_volts).all()
    old.wake()
    old.tap("teach")
    assert old.kiosk.screen_name == "choose"


@pytest.mark.slow
@pytest.mark.parametrize("days", [49.7, 180])
def test_attract_keeps_moving_and_holds_its_memory_for_an_hour(days):
    visitor = visitor_at(awake=False, frame_seconds=1, uptime_seconds=days * 86_400)
    surface, watch = pygame.Surface((320, 180), depth=32), visitor.kiosk.screen.watch
    visitor.kiosk.resize(surface.size)
    visitor.kiosk.draw(surface)
    tracemalloc.start()
    levels = []
    for _ in range(60):
        values = set()
        for _ in range(60):
            visitor.wait(1)
            values.add(watch.snapshot.values_volts.tobytes())
        assert len(values) > 1
        assert visitor.kiosk.draw(surface)
        if len(levels) in (20, 59):
            gc.collect()
        levels.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert levels[59] - levels[20] < 200_000
