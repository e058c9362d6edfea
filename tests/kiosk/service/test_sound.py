import pytest

from markone.cards.figures import figure_light
from markone.kiosk.service.sound import Sound, Speaker
from markone.machine.machine import Machine
from markone.spec.loading import load_spec


class Ear(Speaker):
    def __init__(self):
        super().__init__()
        self.heard = []

    def click(self, size, loudness):
        self.heard.append("click")

    def knock(self, loudness):
        self.heard.append("knock")

    def hum(self, loudness):
        self.heard.append("whirr" if loudness else "still")


@pytest.fixture
def machine():
    return Machine(load_spec(), ["E", "X"])


def teach(machine, sound, letter):
    for act in (lambda: machine.show_light(figure_light(letter)), lambda: machine.teach(letter)):
        act()
        for _ in range(20):
            machine.advance(0.1)
            sound.play(0.1)


def test_a_new_card_clicks_and_only_a_mistake_whirrs(machine):
    sound = Sound(60, ear := Ear())
    sound.follow(machine)
    teach(machine, sound, "E")
    assert ear.heard == ["click", "whirr", "still"]
    teach(machine, sound, "E")
    assert ear.heard == ["click", "whirr", "still"]


@pytest.mark.parametrize(("volume", "muted"), [(0, False), (60, True)])
def test_silence_is_silent(machine, volume, muted):
    sound = Sound(volume, ear := Ear())
    sound.muted = muted
    sound.follow(machine)
    teach(machine, sound, "E")
    assert ear.heard == []


def test_a_machine_dropped_in_mid_turn_stops_whirring_and_is_let_go(machine):
    sound = Sound(60, ear := Ear())
    sound.follow(machine)
    machine.show_light(figure_light("E"))
    machine.settle()
    machine.teach("E")
    sound.play(0.2)
    sound.follow(None)
    sound.play(0.2)
    assert ear.heard[-2:] == ["whirr", "still"]
    assert machine.listeners == []


def test_shafts_knock_when_they_meet_their_stops_and_the_motors_whirr_on():
    machine = Machine(load_spec("mark-i", {"training.mode": "forced"}), ["E", "X"])
    potentiometer = machine.spec.potentiometer
    machine.set_values(potentiometer.travel_volts - potentiometer.step_volts / 2)
    sound = Sound(60, ear := Ear())
    sound.follow(machine)
    teach(machine, sound, "X")
    assert ear.heard[-3:] == ["whirr", "knock", "still"]


def test_relays_go_unheard_only_from_a_full_clatter_to_its_click(machine):
    def hears_relays():
        return any("relay_closed" in listener.kinds for listener in machine.listeners)

    sound = Sound(60, Ear())
    sound.follow(machine)
    for letter in "EXEX":
        machine.show_light(figure_light(letter))
        machine.settle()
    assert not hears_relays()
    sound.play(0.1)
    assert hears_relays()


def test_a_fast_machine_does_not_buzz(machine):
    sound = Sound(60, ear := Ear())
    sound.follow(machine)
    for letter in "EX" * 30:
        machine.show_light(figure_light(letter))
        machine.settle()
        sound.play(1 / 60)
    assert 10 <= ear.heard.count("click") <= 17
