"""The soak test passes a sound exhibit, and fails each planted fault by name, even when asked for a single visit."""

import json
import mmap
import os
import signal
import subprocess
import sys
import time
from itertools import count

import pytest

from markone.core.response import NO_ANSWER, Code
from markone.core.rule import Rule
from markone.kiosk.checks import monitors, soak
from markone.kiosk.checks.monitors import MemoryMonitor, StallMonitor
from markone.kiosk.checks.visitor import SoakError
from markone.kiosk.kiosk import Kiosk
from markone.kiosk.screens.breaking import BreakIt
from markone.kiosk.screens.drawing import ExerciseScreen
from markone.kiosk.screens.menus import Menu
from markone.kiosk.screens.staff import LampTest
from markone.kiosk.screens.story_demos import Neuron
from markone.kiosk.screens.teaching import Verdict
from markone.kiosk.screens.waiting import Attract
from markone.kiosk.service.loop import Loop
from markone.kiosk.service.supervisor import Timeouts
from markone.kiosk.view.layout import Access
from tests.kiosk.helpers import kiosk_command, visitor_at

pytestmark = pytest.mark.slow


@pytest.fixture
def fault(cli):
    """The fault of a soak of one visit, which must fail."""

    def run():
        finished = cli("kiosk", "--soak", 1, "--json")
        assert finished.code == 1
        [named] = finished.json["faults"]
        assert named in finished.err
        return named

    return run


@pytest.fixture
def plant(monkeypatch):
    """Puts `fault(original, *arguments)` in the place of a method or function."""

    def replace(owner, name, fault):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments, **named: fault(original, *arguments, **named))

    return replace


def once(action, call=0):
    """A fault that does `action` before the call of this number, and nothing at the others."""
    calls = count()

    def fault(original, *arguments):
        if next(calls) == call:
            action()
        return original(*arguments)

    return fault


@pytest.mark.parametrize(("visits", "options"), [(64, []), (1, ["--spec", "worn", "--seed", "2"])])
def test_a_sound_exhibit_passes(visits, options):
    done = subprocess.run(kiosk_command("--soak", str(visits), "--json", *options), capture_output=True, check=True)
    result = json.loads(done.stdout)
    assert (result["visits"], result["crashes"], result["stuck"], result["faults"]) == (visits, 0, 0, [])
    assert result["rss_mb_end"] - result["rss_mb_start"] < 10


def test_a_leak_at_every_frame_is_stopped_in_the_warm_up(plant, fault, monkeypatch):
    held = []
    monkeypatch.setattr(monitors, "RUNAWAY_MB", 200)
    plant(Kiosk, "update", lambda update, *arguments: (held.append(b"x" * 40_000_000), update(*arguments)))
    assert fault().startswith("memory leak")
    assert len(held) < 20


def test_memory_that_is_taken_once_in_the_warm_up_is_no_leak(plant, cli):
    held = []
    plant(Kiosk, "update", once(lambda: held.append(b"x" * 200_000_000), call=3))
    assert cli("kiosk", "--soak", 1, "--json").json["faults"] == []
    assert held


def test_a_slow_leak_shows_in_a_short_soak(plant, fault):
    held = []

    def leaking(play, *visit):
        # New pages, since the heap may have room left from earlier tests.
        held.append(mmap.mmap(-1, 1_000_000, access=mmap.ACCESS_COPY))
        held[-1].write(b"x" * 1_000_000)
        play(*visit)

    plant(soak, "play_visit", leaking)
    assert fault().startswith("memory leak")


GROWTH_MB = {
    "120 kB a visit": (lambda visit: 0.12 * visit, True),
    "25 kB a visit": (lambda visit: 0.025 * visit, True),
    "5 MB at every hundredth visit": (lambda visit: 5 * (visit // 100), True),
    "a leak that starts late": (lambda visit: 0.3 * max(0, visit - 1800), True),
    "a leak under garbage": (lambda visit: 0.05 * visit + 30 * (visit % 7 == 3), True),
    "5 kB a visit": (lambda visit: 0.005 * visit, False),
    "150 MB taken once": (lambda visit: 150 * (visit > 700) + 0.004 * visit, False),
    "a cache that fills": (lambda visit: 30 * (1 - 0.95**visit), False),
}


@pytest.mark.parametrize("name", GROWTH_MB)
def test_growth_over_2000_visits_is_a_leak_if_it_goes_on_and_a_year_of_it_would_fill_the_computer(monkeypatch, name):
    (growth_mb, leaks), visits = GROWTH_MB[name], count()
    monkeypatch.setattr(MemoryMonitor, "_used_mb", lambda _: 200 + growth_mb(next(visits)))
    memory = MemoryMonitor()

    def play():
        for _ in range(2000):
            memory.check_visit()

    if leaks:
        with pytest.raises(SoakError, match="memory leak"):
            play()
    else:
        play()


@pytest.mark.parametrize(
    ("screen", "name"),
    [
        (Attract, "attract"),
        (Verdict, "verdict"),
        (Neuron, "story.neuron"),
        (LampTest, "lamp_test"),
    ],
)
def test_a_screen_that_composes_nothing(plant, fault, screen, name):
    plant(screen, "compose", lambda *_: None)
    assert fault().startswith(f"blank screen: {name!r}")


@pytest.mark.parametrize("access", [Access(high_contrast=True), Access(larger_text=True, lowered=True)])
def test_a_visitors_settings_do_not_make_a_screen_seem_blank(access):
    kiosk = visitor_at(size=soak.SIZE).kiosk
    kiosk.visit.access = access
    with soak._headless() as window:
        window.open()
        kiosk.repaint()
        with pytest.raises(SoakError, match="blank"):
            window.check_picture(kiosk)
        kiosk.draw(window.surface)
        window.check_picture(kiosk)


def test_a_screen_that_is_only_a_background(plant, fault):
    plant(Menu, "compose", lambda _, screen, page: page.room())
    assert fault().startswith("blank screen: 'menu'")


@pytest.mark.parametrize("name", ["attract", "teach"])
def test_a_screen_that_is_never_drawn(plant, fault, name):
    plant(Kiosk, "draw", lambda draw, kiosk, surface: [] if kiosk.screen_name == name else draw(kiosk, surface))
    assert fault().startswith(f"blank screen: {name!r}")


@pytest.mark.parametrize("method", ["update", "draw"])
def test_a_stall_of_8_seconds(plant, fault, method):
    plant(Kiosk, method, once(lambda: time.sleep(8), call=5))
    assert fault().startswith("stall")


def test_a_frame_that_never_ends_is_broken_off():
    with StallMonitor(Timeouts(start=0.5)) as stalls, pytest.raises(SoakError, match="not ended"), stalls.frame("menu"):
        time.sleep(600)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not suspend a process by signal")
def test_time_spent_suspended_is_no_stall(monkeypatch):
    seconds = 0
    monkeypatch.setattr(monitors, "_own_seconds", lambda: seconds)
    with StallMonitor(Timeouts()) as stalls:
        with stalls.frame("menu"):
            seconds += 60
            os.kill(os.getpid(), signal.SIGCONT)
        with pytest.raises(SoakError, match="stall"), stalls.frame("menu"):
            seconds += 60


@pytest.mark.parametrize(("owner", "method"), [(Loop, "frame"), (Loop, "run"), (BreakIt, "update")])
def test_a_frame_loop_or_a_screen_that_raises(plant, cli, owner, method):
    plant(owner, method, lambda *_, **__: 1 / 0)
    finished = cli("kiosk", "--soak", 1, "--json")
    assert (finished.code, finished.json["crashes"]) == (1, 1)
    assert "crash: ZeroDivisionError" in finished.err


def test_an_exhibit_that_fails_to_reset(plant, cli):
    plant(Kiosk, "_check_idle", lambda *_: None)
    finished = cli("kiosk", "--soak", 1, "--json")
    assert (finished.code, finished.json["stuck"]) == (1, 1)


def test_a_machine_with_inverted_answers(plant, fault):
    plant(Code, "decode", lambda decode, code, states: decode(code, -states))
    assert fault().startswith("wrong answers")


def test_a_screen_that_shows_the_other_answer(plant, fault):
    def other(_, bench, page):
        answer = bench.exercise.machine.answer
        return None if answer == NO_ANSWER else bench.name_of(page, 1 - answer)

    plant(ExerciseScreen, "shown_guess", other)
    assert fault().startswith("wrong answers")


@pytest.mark.parametrize(("factor", "named"), [(-1, "reversed motors"), (0, "dead motors")])
def test_motors_that_turn_the_wrong_way_or_not_at_all(plant, fault, factor, named):
    plant(Rule, "drive", lambda drive, *arguments: factor * drive(*arguments))
    assert fault().startswith(named)
