"""What several screens show: an A-unit's lit wires, and a deck with its marks."""

from collections.abc import Sequence

from pygame import Rect, Surface

from markone.cards.deck import Deck
from markone.kiosk.activities.stimuli import PrintedCard
from markone.kiosk.view.cards import paint_pad
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.ui.icons import paint_mark
from markone.ui.viewport import grid

_MARKING_SECONDS = 0.5


def lit_wires(page: KioskPage, view: MachineView, unit: int) -> str:
    """How many of an A-unit's exciting and inhibiting wires come from lit cells."""
    board = view.machine.cabinet.plugboard
    signs = board.signs[0, :, unit] * view.snapshot.lit.ravel()[board.cells[0, :, unit]]
    return page.say("knobs.lit", plus=(signs > 0).sum(), minus=(signs < 0).sum())


class MarkedDeck:
    """A deck laid out face up, with a tick or a cross for the machine's present answer to each card."""

    def __init__(self, deck: Deck, view: MachineView) -> None:
        self._deck, self._view = deck, view
        self._cards = [
            PrintedCard(deck.picture(card) if deck.picture else light, light) for card, light in enumerate(deck.light)
        ]
        self._age_seconds = 0.0
        self.mark()

    def mark(self) -> None:
        """Ask the machine about every card, without teaching it."""
        self.right: Sequence[bool] = (self._view.machine.answers(self._deck.light) == self._deck.answers).tolist()
        self._age_seconds = 0

    def update(self, seconds: float) -> None:
        """Let time pass. The marks are renewed too seldom to flash."""
        self._age_seconds += seconds
        if self._age_seconds >= _MARKING_SECONDS:
            self.mark()

    def compose(self, page: KioskPage, rect: Rect, columns: int, names: Sequence[str] = ()) -> None:
        """`names` are those of the deck's labels, to stand under the cards."""
        page.caption(rect, page.say("parts.score", right=sum(self.right), total=len(self.right)))
        for card, cell in enumerate(grid(rect, len(self._deck), columns, 8)):
            side = min(cell.width, cell.height - (44 if names else 0))
            face = Rect(cell.centerx - side // 2, cell.y, side, side)
            page.piece(face, _paint_face, self._cards[card], self.right[card])
            if names:
                page.text(Rect(cell.x, face.bottom, cell.width, 44), names[self._deck.answers[card]], 32, bold=True)


def _paint_face(surface: Surface, rect: Rect, card: PrintedCard, right: bool) -> None:
    paint_pad(surface, rect, card, strength=1 if right else 0.45)
    side = round(min(rect.width * 0.4, surface.height / 18))
    paint_mark(surface, Rect(rect.right - side, rect.bottom - side, side, side), right)
