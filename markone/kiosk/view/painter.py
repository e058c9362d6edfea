"""Puts pages on a surface, redrawing only what differs from the page before."""

from pygame import Rect, Surface

from markone.kiosk.view.page import Page, Piece
from markone.ui.palette import BLACK


class Painter:
    def __init__(self) -> None:
        self._backdrop: Surface | None = None
        self._fixtures: list[Piece] = []
        self._pieces: list[Piece] | None = None

    def forget(self) -> None:
        """Let go of all that was shown. The next page is painted whole."""
        self._pieces = None

    def paint(self, surface: Surface, page: Page) -> list[Rect]:
        """The parts of `surface` that were redrawn."""
        if self._backdrop is None or self._backdrop.size != surface.size:
            self._backdrop, self._fixtures, self._pieces = Surface(surface.size, 0, surface), [], None
        if page.fixtures != self._fixtures:
            self._backdrop.fill(BLACK)
            for fixture in page.fixtures:
                fixture.paint(self._backdrop)
            self._fixtures, self._pieces = page.fixtures, None
        if self._pieces is None:
            stale = [surface.get_rect()]
        else:
            changed = set(self._pieces) ^ set(page.pieces)
            stale = _merged([Rect(piece.area) for piece in changed])
        self._pieces = page.pieces
        for area in stale:
            surface.set_clip(area)
            surface.blit(self._backdrop, area, area)
            for piece in page.pieces:
                if area.colliderect(piece.area):
                    surface.set_clip(area.clip(piece.area))
                    piece.paint(surface)
        surface.set_clip(None)
        return stale


def _merged(areas: list[Rect]) -> list[Rect]:
    """The areas, less any that lies within another."""
    kept: list[Rect] = []
    for area in sorted(areas, key=lambda area: -area.width * area.height):
        if not any(larger.contains(area) for larger in kept):
            kept.append(area)
    return kept
