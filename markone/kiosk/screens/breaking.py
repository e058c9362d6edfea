"""Break it: the visitor damages a machine that knows the alphabet, and lets it learn again."""

from collections.abc import Callable
from functools import partial

from markone.kiosk.activities.damage import HANDFUL, Damage, alphabet
from markone.kiosk.screens.parts import MarkedDeck
from markone.kiosk.screens.waiting import finish_button
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.kiosk.visit import Screen, Visit
from markone.ui.icons import Icon
from markone.ui.page import Button

_GLANCE_SECONDS = 0.04
"""At a hundred times the speed, most knobs move in every frame; the rack need not be redrawn so often."""


class BreakIt(Screen):
    """The rack beside the marked alphabet."""

    name = "break"
    view: MachineView

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        visit.count("broke_it")
        self.damage = Damage(visit.exhibit.spec, visit.exhibit.seed, visit.context.alphabet_volts, visit.context.rng)
        self.view = visit.view_of(self.damage.machine)
        self.board = MarkedDeck(alphabet(), self.view)
        self.last_pressed = "start"
        self._since_refresh_seconds = 0.0

    def update(self, seconds: float) -> None:
        was_learning = self.damage.learning
        self.damage.advance(seconds)
        self._since_refresh_seconds += seconds
        if self._since_refresh_seconds >= _GLANCE_SECONDS:
            self.view.update(self._since_refresh_seconds)
            self._since_refresh_seconds = 0
        if was_learning:
            self.board.update(seconds)
            if not self.damage.learning:
                self.board.mark()

    def compose(self, page: KioskPage) -> None:
        damage, perfect = self.damage, all(self.board.right)
        units = damage.machine.spec.association.units
        state = self.last_pressed
        if damage.learning:
            state = "learning"
        elif damage.pulled == units:
            state = "empty"
        elif state == "relearn":
            state = "recovered" if perfect else "struggling"
        elif state in ("pull", "scramble") and perfect:
            state = "unharmed"
        page.room()
        page.heading(page.say(f"break.{state}"), page.say(f"break.{state}_why", count=HANDFUL))
        rack, board = page.split(page.body, *((1, 1) if page.portrait else (3, 2)))
        self.visit.context.instruments.rack(page, rack, self.view, page.say("break.left", count=units - damage.pulled))
        self.board.compose(page, board, 7 if board.width > 1.3 * board.height else 6)

        def button(name: str, icon: Icon, act: Callable[[], None], usable: bool, lit: bool = False) -> Button:
            action = partial(self._do, name, act) if usable and not damage.learning else None
            return Button(name, page.say(f"break.{name}_key"), action, icon, lit and action is not None)

        fading = state in ("start", "unharmed") or (
            state == "pull" and 2 * sum(self.board.right) > len(self.board.right)
        )
        whole = damage.pulled < units
        page.actions(
            [
                button("pull", "pull", damage.pull, whole, lit=fading),
                button("scramble", "dice", damage.scramble, whole),
                button("mend", "plug", damage.mend, damage.pulled > 0, lit=state in ("empty", "struggling")),
                button(
                    "relearn",
                    "knob",
                    damage.relearn,
                    whole and not perfect,
                    lit=not fading and state in ("pull", "scramble", "mend"),
                ),
                finish_button(page, self.visit, lit=state == "recovered" or (state == "mend" and perfect)),
            ]
        )

    def _do(self, name: str, act: Callable[[], None]) -> None:
        self.last_pressed = name
        act()
        self.board.mark()
