"""The panel's keyboard shortcuts, and the table of controls that the help shows."""

from collections.abc import Callable

import pygame

from markone.panel.desk import Desk
from markone.ui.input import ARROWS, MINUS_KEYS, PLUS_KEYS
from markone.ui.instruments.rack import Rack

INSTRUCTIONS = (
    ("Run or pause", "RUN, PAUSE", "Space"),
    ("Do one card", "ONE CARD", "N"),
    ("Change the speed", "turn SPEED", "\u2212 and +"),
    ("Teach the card that stands", "a TEACH key", "1 to 0; Page Up, Page Down"),
    ("Draw on the retina", "click or drag on its lamps", "R, arrows, Enter"),
    ("Darken the retina", "CLEAR", "C"),
    ("Show an image, or open a folder or machine", "drop it on the window", ""),
    ("See a knob's wires and value", "click the knob; click beside it to let go", "K, arrows; Esc lets go"),
    ("Turn that knob", "drag it, or roll the wheel", "J and U"),
    ("Read another R-unit's sum", "click its meter", "Tab"),
    ("Force that R-unit to 0 or 1", "click beside its switch", "O and I"),
    ("See the learned values on the retina", "LEARNED", "L"),
    ("Seek in a scenario or record", "drag SEEK", "left, right, Home, End"),
    ("Zero the knobs; save the machine", "ZERO; SAVE", "Z; S"),
    ("Watch a perceptron with two inputs", "2 INPUTS", "T"),
    ("Fill the screen; quit", "", "F11; Q"),
)

_DIGITS = {getattr(pygame, f"K_{pad}{(place + 1) % 10}"): place for place in range(10) for pad in ("", "KP")}
REPEATING = {*ARROWS, pygame.K_j, pygame.K_u}
"""The keys that act again while they are held."""


def press_key(desk: Desk, rack: Rack, key: int) -> None:
    """Do what a key does while nothing covers the panel. `rack` says which knobs are neighbours."""
    if key in ARROWS:
        _move(desk, rack, *ARROWS[key])
    elif key in _ACTIONS:
        _ACTIONS[key](desk)
    elif key in _DIGITS and _DIGITS[key] < len(desk.page_labels()):
        desk.teach(desk.page_labels()[_DIGITS[key]])


def _move(desk: Desk, rack: Rack, across: int, down: int) -> None:
    if desk.cell is not None:
        side = desk.playback.machine.spec.retina.side
        desk.cell = (desk.cell[0] + down) % side, (desk.cell[1] + across) % side
    elif desk.unit is not None:
        desk.select(rack.neighbour(desk.unit, across, down) if desk.unit in rack.units else 0)
    elif across:
        desk.seek(desk.playback.lessons + across)


def _point_at(desk: Desk, cell: tuple[int, int] | None, unit: int | None) -> None:
    desk.cell = cell
    desk.select(unit)


def _turn(desk: Desk, steps: int) -> None:
    if desk.unit is not None:
        desk.turn(desk.unit, steps * desk.playback.machine.spec.potentiometer.step_volts)


def _next_r_unit(desk: Desk) -> None:
    desk.r_unit = (desk.r_unit + 1) % desk.playback.machine.cabinet.code.r_units


_ACTIONS: dict[int, Callable[[Desk], object]] = {
    pygame.K_SPACE: Desk.run_or_pause,
    pygame.K_n: lambda desk: desk.run(1),
    **dict.fromkeys(MINUS_KEYS, lambda desk: desk.change_speed(-1)),
    **dict.fromkeys(PLUS_KEYS, lambda desk: desk.change_speed(1)),
    pygame.K_PAGEUP: lambda desk: desk.turn_page(-1),
    pygame.K_PAGEDOWN: lambda desk: desk.turn_page(1),
    pygame.K_r: lambda desk: _point_at(desk, (desk.playback.machine.spec.retina.side // 2,) * 2, None),
    pygame.K_RETURN: lambda desk: desk.cell and desk.switch_cell(desk.cell),
    pygame.K_c: Desk.clear_retina,
    pygame.K_k: lambda desk: _point_at(desk, None, desk.unit or 0),
    pygame.K_ESCAPE: lambda desk: _point_at(desk, None, None),
    pygame.K_j: lambda desk: _turn(desk, -1),
    pygame.K_u: lambda desk: _turn(desk, 1),
    pygame.K_TAB: _next_r_unit,
    pygame.K_o: lambda desk: desk.force(desk.r_unit, False),
    pygame.K_i: lambda desk: desk.force(desk.r_unit, True),
    pygame.K_l: Desk.toggle_values,
    pygame.K_HOME: lambda desk: desk.seek(0),
    pygame.K_END: lambda desk: desk.seek(desk.playback.length or 0),
    pygame.K_z: Desk.zero,
    pygame.K_s: Desk.save,
    pygame.K_t: lambda desk: desk.toggle_overlay("two-input"),
    **dict.fromkeys(
        (pygame.K_h, pygame.K_F1, pygame.K_SLASH, pygame.K_QUESTION), lambda desk: desk.toggle_overlay("help")
    ),
}
