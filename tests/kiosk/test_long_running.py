import gc
import tracemalloc

import pygame
import pytest

from tests.kiosk.helpers import visitor_at


@pytest.mark.parametrize("days", [49.7, 2**32 / 86_400_000 - 1e-4, 180])
def test_attract_runs_the_same_however_long_the_clocks_have_run(days):
    new, old = (visitor_at(awake=False, uptime_seconds=start) for start in (0, days * 86_400))
    for visitor in (new, old):
        visitor.wait(20)
    assert old.kiosk.screen.view.machine.time == pytest.approx(days * 86_400 + 20, abs=1e-3)
    assert new.kiosk.screen.view.snapshot.values_volts.any()
    assert (old.kiosk.screen.view.snapshot.values_volts == new.kiosk.screen.view.snapshot.values_volts).all()
    old.wake()
    assert old.kiosk.screen_name == "teach"


@pytest.mark.slow
@pytest.mark.parametrize("days", [49.7, 180])
def test_attract_keeps_moving_and_holds_its_memory_for_an_hour(days):
    visitor = visitor_at(awake=False, frame_seconds=1, uptime_seconds=days * 86_400)
    surface, watch = pygame.Surface((320, 180), depth=32), visitor.kiosk.screen.view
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
