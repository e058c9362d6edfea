"""What several screens show: the path of a card through the machine, and a deck with its marks."""

from collections.abc import Sequence

from pygame import Rect, Surface

from markone.cards.deck import Deck
from markone.kiosk.activities.stimuli import PrintedCard
from markone.kiosk.view.cards import paint_pad
from markone.kiosk.view.instruments import InstrumentPool, answer_window
from markone.kiosk.view.machine_view import MachineView
from markone.kiosk.view.page import KioskPage
from markone.ui.icons import paint_mark
from markone.ui.viewport import grid

CARD = Rect(62, 256, 300, 236)
RETINA = Rect(62, 556, 300, 300)
WIRES = Rect(402, 256, 330, 600)
RACK = Rect(772, 256, 776, 600)
METER = Rect(1588, 256, 270, 190)
ANSWER = Rect(1588, 556, 270, 300)
_SHORT_RACK = Rect(772, 256, 776, 410)
_DIALS = Rect(772, 678, 776, 208)
_MARKING_SECONDS = 0.5


def compose_card_path(
    page: KioskPage, instruments: InstrumentPool, view: MachineView, answer: str | None, dials: bool = True
) -> None:
    """Add every stage from card to answer. Without `dials` the rack is taller, and the card is left out."""
    if dials:
        instruments.easel(page, CARD, view, page.say("parts.card"))
        instruments.dials(page, _DIALS, view)
    instruments.monitor(page, RETINA, view, page.say("parts.retina"))
    instruments.plugboard(page, WIRES, view, page.say("parts.wires"))
    instruments.rack(page, _SHORT_RACK if dials else RACK, view, page.say("parts.rack"))
    page.caption(METER, page.say("parts.sum"))
    instruments.meter(page, METER, float(view.snapshot.sums_volts[0]) if answer else 0)
    answer_window(page, ANSWER, answer, page.say("parts.answer"))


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
