"""The line that says in plain words what the machine is doing."""

import numpy as np

from markone.machine.events import Snapshot
from markone.machine.operator import Reading
from markone.panel.desk import Desk
from markone.panel.playback import Playback
from markone.wording import counted

_LONGEST_LABEL = 24


def commentary(desk: Desk, snapshot: Snapshot) -> str:
    """One line on what is most relevant: a notice, the selected knob, or the card on show."""
    playback = desk.playback
    if playback.failure or desk.notice:
        return playback.failure or desk.notice
    if desk.unit is not None:
        return _unit(playback, desk.unit, snapshot)
    if desk.shows_values:
        r_unit = f"R{desk.r_unit + 1}"
        return f"The knobs, laid back on the retina: light on a + cell pushes {r_unit} to 1, and on a \u2212 cell to 0."
    if playback.fast_forwarding or playback.finished:
        return f"{'The run is over' if playback.finished else 'Running fast'}: {recent_errors(playback)}."
    if playback.reading:
        return _verdict(playback, playback.reading)
    if playback.operator and playback.working and playback.card is not None:
        deck = playback.operator.deck
        card = f"The card is {_named(deck.labels[deck.answers[playback.card]])}."
        settling = playback.machine.quiet_us > playback.machine.time_us
        return card if settling else f"{card} {_firing(snapshot)}."
    if playback.working:
        return "The operator fetches a card."
    if not snapshot.lit.any():
        return "The retina is dark. Draw on it, drop an image on the window, or press RUN."
    return f"{_firing(snapshot)}, and the machine {_says(snapshot.response)}. Press a TEACH key to correct it."


def recent_errors(playback: Playback) -> str:
    """A phrase such as "2 errors in the last 20 cards"."""
    recent = list(playback.wrong)[-max(20, len(playback.machine.labels)) :]
    return f"{counted(sum(recent), 'error')} in the last {counted(len(recent), 'card')}"


def _verdict(playback: Playback, reading: Reading) -> str:
    mode, motors = playback.machine.spec.training.mode, playback.motors
    said = f"The card is {_named(reading.label)}, and the machine {_says(reading.response, 'said', 'gave')}"
    turning = counted(motors, "knob")
    turning = f"the motors {'turn' if playback.machine.turn else 'have turned'} {turning}"
    if mode == "spontaneous":
        return f"{said}. With no teacher, {turning} to strengthen its own answer."
    if not reading.right:
        return f"{said}. Wrong, " + (f"so {turning}." if motors else "but no A-unit fires that could put it right.")
    if motors:
        return f"{said}. Correct, but {'training is forced' if mode == 'forced' else 'the trainer slips'}: {turning}."
    learned = f" It has learned every card: {playback.right_in_a_row:,} correct in a row." if playback.learned else ""
    return f"{said}. Correct, so nothing turns.{learned}"


def _unit(playback: Playback, unit: int, snapshot: Snapshot) -> str:
    cabinet = playback.machine.cabinet
    board = cabinet.plugboard
    live = board.signs[0, :, unit][snapshot.lit.ravel()[board.cells[0, :, unit]] & ~board.broken[0, :, unit]]
    state = "is dead" if cabinet.relays.dead[0, unit] else "fires" if snapshot.active[unit] else "does not fire"
    last = "Its motor is stuck." if cabinet.shafts.stuck[0, unit] else "Drag its knob to turn it."
    if playback.real:
        last = "Its knob is on the machine."
    wires = f"{np.sum(live > 0)} of its + wires and {np.sum(live < 0)} of its \u2212 wires"
    return f"A-unit {unit} has light on {wires}, and {state}. {last}"


def _firing(snapshot: Snapshot) -> str:
    cells, units = counted(int(snapshot.lit.sum()), "cell"), counted(int(snapshot.active.sum()), "A-unit")
    return f"The figure lights {cells} and fires {units}"


def _says(response: str | None, says: str = "says", gives: str = "gives") -> str:
    return f"{gives} no answer" if response is None else f"{says} {_named(response)}"


def _named(label: str) -> str:
    half = _LONGEST_LABEL // 2
    return "\u201c" + (label if len(label) <= _LONGEST_LABEL else f"{label[:half]}\u2026{label[-half:]}") + "\u201d"
