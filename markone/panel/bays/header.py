"""The band along the top: what is running, the nameplate and the machine's clock."""

from pygame import Rect, Surface

from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay
from markone.ui.cache import sprite_cache
from markone.ui.materials import enamel, engrave, screw
from markone.ui.page import Page
from markone.ui.palette import BLACK, FADED, FRAME, INK, IVORY, RED_INK, WHITE, Colour, mix
from markone.ui.shapes import box
from markone.ui.text import Style, write


class Header(Bay):
    """The title, the nameplate, and drum counters for the cards and the machine's time."""

    def build(self) -> None:
        backdrop, view, playback = self.backdrop, self.view, self.desk.playback
        enamel(backdrop, view.rect(8, 6, 1904, 62), self.scale, FRAME, screws=False)
        enamel(backdrop, view.rect(596, 6, 728, 62), self.scale, IVORY, screws=False)
        size, y = (34, 28) if playback.caveat else (40, 36)
        engrave(backdrop, "MARK I  PERCEPTRON", Style(size * self.scale, INK, "sign", 0.16), view.at(960, y))
        for x in (620, 1300):
            screw(backdrop, view.at(x, 37), 6 * self.scale)
        training, room = playback.machine.spec.training, 550 * self.scale
        if playback.caveat:
            engrave(backdrop, playback.caveat, view.text(17, RED_INK, "bold"), view.at(960, 56))
        if not self.desk.watched:
            engrave(backdrop, playback.title, view.text(24, IVORY, "bold"), view.at(28, 26), "left", room)
            details = playback.machine.spec.name, training.mode, training.reinforcement, f"seed {playback.machine.seed}"
            engrave(backdrop, "  \u00b7  ".join(details), view.text(17, FADED), view.at(28, 52), "left", room)
        engrave(backdrop, "CARDS", view.legend(16, IVORY), view.at(1428, 37), "right")
        for y, word in ((28, "MACHINE"), (47, "TIME")):
            engrave(backdrop, word, view.legend(16, IVORY), view.at(1668, y), "right")
        self._cards, self._clock = self.well(1442, 20, 115, 34), self.well(1682, 20, 210, 34)

    def compose(self, page: Page, snapshot: Snapshot) -> None:
        minutes, tenths = divmod(int(snapshot.seconds * 10 + 1e-6), 600)
        clock = f"{minutes // 60 % 1000:03}:{minutes % 60:02}:{tenths / 10:04.1f}"
        cards = f"{self.desk.playback.cards % 100_000:05}"
        for area, digits in ((self._clock, clock), (self._cards, cards)):
            page.draw(area.inflate(4, 0), _paint_counter, tuple(area), digits, self.scale)


def _paint_counter(surface: Surface, place: tuple[int, ...], digits: str, scale: float) -> None:
    """A drum for each digit, red after the decimal point, and a narrow one for each separator."""
    area, shares = Rect(place), [1 if digit.isdigit() else 0.38 for digit in digits]
    x, pitch = float(area.x), area.width / sum(shares)
    for index, (digit, share) in enumerate(zip(digits, shares, strict=True)):
        colour = RED_INK if digits[index - 1] == "." else mix(INK, WHITE, 0.12) if share == 1 else BLACK
        surface.blit(_drum(digit, int(pitch * share - scale), area.height, colour), (round(x + scale / 2), area.y))
        x += pitch * share


@sprite_cache(megabytes=1)
def _drum(digit: str, width: int, height: int, colour: Colour) -> Surface:
    """One wheel of a counter."""
    drum = Surface((max(1, width), height), depth=32)
    upper = drum.get_rect(height=height * 2 // 5)
    box(drum, mix(colour, BLACK, 0.7), upper, 0, colour)
    box(drum, colour, drum.get_rect(y=upper.bottom, height=height - upper.height), 0, mix(colour, BLACK, 0.85))
    write(drum, digit, Style(height * 0.78, IVORY, "legend"), drum.get_rect().center)
    return drum
