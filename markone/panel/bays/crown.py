"""The band along the top: what is running, the nameplate and the machine's clock."""

from pygame import Surface

from markone.machine.events import Snapshot
from markone.panel.bays.bay import Bay
from markone.ui.cache import kept
from markone.ui.materials import enamel, engrave, screw
from markone.ui.palette import BLACK, FADED, FRAME, INK, IVORY, RED_INK, WHITE, Colour, mix
from markone.ui.shapes import box
from markone.ui.text import Style, write


class Crown(Bay):
    def build(self) -> None:
        backdrop, grid, session = self.backdrop, self.grid, self.desk.session
        enamel(backdrop, grid.rect(8, 6, 1904, 62), self.scale, FRAME, screws=False)
        enamel(backdrop, grid.rect(596, 6, 728, 62), self.scale, IVORY, screws=False)
        size, y = (34, 28) if session.caveat else (40, 36)
        engrave(backdrop, "MARK I  PERCEPTRON", Style(size * self.scale, INK, "sign", 0.16), grid.at(960, y))
        for x in (620, 1300):
            screw(backdrop, grid.at(x, 37), 6 * self.scale)
        training, room = session.machine.spec.training, 550 * self.scale
        engrave(backdrop, session.title, grid.text(24, IVORY, "bold"), grid.at(28, 26), "left", room)
        if session.caveat:
            engrave(backdrop, session.caveat, grid.text(17, RED_INK, "bold"), grid.at(960, 56))
        details = session.machine.spec.name, training.mode, training.reinforcement, f"seed {session.machine.seed}"
        engrave(backdrop, "  \u00b7  ".join(details), grid.text(17, FADED), grid.at(28, 52), "left", room)
        engrave(backdrop, "CARDS", grid.legend(16, IVORY), grid.at(1428, 37), "right")
        for y, word in ((28, "MACHINE"), (47, "TIME")):
            engrave(backdrop, word, grid.legend(16, IVORY), grid.at(1668, y), "right")
        self._cards, self._clock = self.well(1442, 20, 115, 34), self.well(1682, 20, 210, 34)

    def draw(self, surface: Surface, snapshot: Snapshot, seconds: float) -> None:
        minutes, tenths = divmod(int(snapshot.seconds * 10 + 1e-6), 600)
        clock = f"{minutes // 60 % 1000:03}:{minutes % 60:02}:{tenths / 10:04.1f}"
        cards = f"{self.desk.session.cards % 100_000:05}"
        for rect, figures in ((self._clock, clock), (self._cards, cards)):
            shares = [1 if figure.isdigit() else 0.38 for figure in figures]
            x, pitch = float(rect.x), rect.width / sum(shares)
            for place, (figure, share) in enumerate(zip(figures, shares, strict=True)):
                colour = RED_INK if figures[place - 1] == "." else mix(INK, WHITE, 0.12) if share == 1 else BLACK
                surface.blit(
                    _drum(figure, int(pitch * share - self.scale), rect.height, colour),
                    (round(x + self.scale / 2), rect.y),
                )
                x += pitch * share


@kept(megabytes=1)
def _drum(figure: str, width: int, height: int, colour: Colour) -> Surface:
    """One wheel of a counter."""
    drum = Surface((max(1, width), height), depth=32)
    upper = drum.get_rect(height=height * 2 // 5)
    box(drum, mix(colour, BLACK, 0.7), upper, 0, colour)
    box(drum, colour, drum.get_rect(y=upper.bottom, height=height - upper.height), 0, mix(colour, BLACK, 0.85))
    write(drum, figure, Style(height * 0.78, IVORY, "legend"), drum.get_rect().center)
    return drum
