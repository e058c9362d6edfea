import random

import numpy as np
import pytest

from markone.machine.operator import Operator
from markone.panel.desk import Desk
from markone.panel.playback import LONGEST_FRAME_SECONDS, SPEEDS, Playback
from markone.session.sources import open_session
from markone.spec.options import Options
from tests.panel.helpers import Visitor, letters, settle

CARDS = 25
TIMED = {
    "operator__waits_for_motors": False,
    "operator__card_change_seconds": 0.1,
    "operator__wait_seconds": 0.17,
    "photocell__linger_seconds": 0.3,
    "potentiometer__decay_per_second": 0.01,
    "faults__strike_seconds": 2.2,
}


def outcome(playback):
    machine = playback.machine
    return machine.time_us, machine.positions.tolist(), list(playback.wrong), machine.response


@pytest.mark.parametrize("settings", [{}, TIMED], ids=["patient", "hurried"])
def test_stalls_pauses_steps_speeds_and_frame_rates_give_the_same_run(settings):
    plain = letters("worn", **settings)
    plain.operator.run(CARDS)
    assert any(plain.wrong)

    for frames_per_second in (7, 60, 144):
        steady = letters("worn", **settings)
        steady.run(CARDS)
        while steady.moving:
            steady.tick(1 / frames_per_second)
        assert outcome(steady) == outcome(plain)

    dice, visitor = random.Random(1), Visitor(letters("worn", **settings), (640, 360))
    desk, playback = visitor.desk, visitor.desk.playback
    while playback.lessons < CARDS or playback.moving:
        if playback.paused and playback.lessons < CARDS:
            desk.run(1)
        playback.speed = dice.choice(list(SPEEDS))
        desk.tick(dice.choice([0, 1e-5, 0.016, 0.3, 45]), dice.choice([0, 1]))
        if playback.moving and dice.random() < 0.3:
            desk.pause()
            desk.tick(5)
            visitor.panel.picture()
            desk.pause()
    assert outcome(playback) == outcome(plain)


def test_a_stall_does_not_make_the_machine_leap():
    playback = letters()
    playback.speed = "1"
    playback.run()
    playback.tick(3600)
    assert playback.machine.time == LONGEST_FRAME_SECONDS


@pytest.mark.parametrize(("speed", "seconds"), [("1/10", 0.1), ("1", 1), ("100", 100)])
def test_a_second_of_ours_at_each_speed(speed, seconds):
    playback = letters()
    playback.speed = speed
    playback.run()
    for _ in range(20):
        playback.tick(0.05)
    assert playback.machine.time == pytest.approx(seconds, abs=1e-4)


def test_auto_speed_lingers_on_a_turn_whatever_the_motors_speed():
    for slew_seconds in (0.01, 30):
        playback = letters(potentiometer__slew_seconds=slew_seconds)
        playback.run(1)
        frames = 0
        while playback.moving:
            playback.tick(0.02)
            frames += playback.machine.turn is not None
        assert 50 <= frames <= 60


def test_a_pause_holds_the_shafts_in_mid_turn():
    desk = Desk(letters())
    desk.playback.skip(4.25)
    desk.pause()
    desk.tick(0.1)
    assert np.abs(desk.playback.machine.values).max() == pytest.approx(0.275)


def test_seeking_back_and_forth_ends_where_the_run_does():
    lessons = open_session("bars", Options("worn"))
    desk = Desk(Playback(open_session("bars", Options(spec="worn"))))
    for goal in (30, 7, 0, 8, 10**6):
        desk.seek(goal)
        settle(desk)
        machine, cards = lessons.machine.copy(), min(goal, len(lessons.operator.deck))
        Operator(machine, lessons.operator.deck, shuffles=False).run(cards)
        assert desk.playback.lessons == cards
        assert desk.playback.machine.time == machine.time
        assert desk.playback.machine.positions.tolist() == machine.positions.tolist()
    assert desk.playback.finished


def test_it_has_learned_only_after_a_whole_pass_without_error():
    playback = letters()
    cards = len(playback.operator.deck)
    while not playback.learned:
        playback.operator.run(1)
    assert playback.lessons % cards == 0
    assert not any(list(playback.wrong)[-cards:])
    assert any(list(playback.wrong)[-2 * cards :])
