"""The whole path of a card, from left to right."""

from pygame import Rect

from markone.kiosk.view.instruments import Instruments, answer_window
from markone.kiosk.view.page import KioskPage
from markone.kiosk.view.watch import Watch

CARD = Rect(62, 256, 300, 236)
RETINA = Rect(62, 556, 300, 300)
WIRES = Rect(402, 256, 330, 600)
RACK = Rect(772, 256, 776, 600)
METER = Rect(1588, 256, 270, 190)
ANSWER = Rect(1588, 556, 270, 300)
_SHORT_RACK = Rect(772, 256, 776, 410)
_DIALS = Rect(772, 678, 776, 208)


def compose_cabinet(
    page: KioskPage, instruments: Instruments, watch: Watch, answer: str | None, dials: bool = True
) -> None:
    """Without `dials` the rack fills its bay, and the card is left to the caller."""
    if dials:
        instruments.easel(page, CARD, watch, page.say("parts.card"))
        instruments.dials(page, _DIALS, watch)
    instruments.monitor(page, RETINA, watch, page.say("parts.retina"))
    instruments.plugboard(page, WIRES, watch, page.say("parts.wires"))
    instruments.rack(page, _SHORT_RACK if dials else RACK, watch, page.say("parts.rack"))
    page.caption(METER, page.say("parts.sum"))
    instruments.meter(page, METER, float(watch.snapshot.sums_volts[0]) if answer else 0)
    answer_window(page, ANSWER, answer, page.say("parts.answer"))


def lit_wires(page: KioskPage, watch: Watch, unit: int) -> str:
    """How many of an A-unit's exciting and inhibiting wires come from lit cells."""
    board = watch.machine.cabinet.plugboard
    signs = board.signs[0, :, unit] * watch.snapshot.lit.ravel()[board.cells[0, :, unit]]
    return page.say("knobs.lit", plus=(signs > 0).sum(), minus=(signs < 0).sum())
