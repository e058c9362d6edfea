"""The base of the front panel, the two-input view and the kiosk."""

from pygame import Event, Rect, Surface

from markone.ui.input import InputReader, KeyPress, Scroll, Touch
from markone.ui.page import Page, Painter
from markone.ui.shapes import Size
from markone.ui.viewport import Viewport


class App:
    """An interface that needs no window: events and time go in, and frames come out.

    A frame loop, a film or a test calls `handle`, `update` and `draw`. A subclass writes `compose`, which lists what is
    on show, and the `on_` methods for the input that it takes. It calls `resize` at the end of its `__init__`.
    """

    viewport: Viewport

    def __init__(self) -> None:
        self.wants_exit = False
        self.seconds = 0.0
        """All the time that `update` has been given."""
        self._input, self._painter = InputReader(), Painter()
        self._page: Page | None = None

    def handle(self, event: Event) -> None:
        """Act on one of pygame's events, whose positions are in the viewport's pixels."""
        match self._input.read(event, self.viewport.size, self.seconds):
            case Touch() as touch:
                self.on_touch(touch)
            case Scroll() as scroll:
                self.on_scroll(scroll)
            case KeyPress() as press:
                self.on_key(press)
        self.invalidate()

    def update(self, seconds: float) -> None:
        """Let time pass. A subclass calls `invalidate` if that changes what is on show."""
        self.seconds += seconds

    def draw(self, surface: Surface) -> list[Rect]:
        """Redraw what has changed, and return those areas. Call `repaint` first if `surface` is not the last frame."""
        return self._painter.paint(surface, self.page)

    def resize(self, size: Size) -> None:
        """Lay out for a window of `size` pixels."""
        self.viewport = self.viewport_for(size)
        self.repaint()

    def repaint(self) -> None:
        """Make the next `draw` cover the whole surface."""
        self._painter.forget()
        self.invalidate()

    def picture(self) -> Surface:
        """The whole frame, on a new surface."""
        self.invalidate()
        surface = Surface(self.viewport.size, depth=32)
        Painter().paint(surface, self.page)
        return surface

    @property
    def page(self) -> Page:
        """What is on show at this instant."""
        if self._page is None:
            self._page = self.compose()
        return self._page

    def invalidate(self) -> None:
        """Have the page composed again when it is next needed."""
        self._page = None

    def targets(self) -> dict[str, Rect]:
        """The area in pixels of everything that can be pressed, by name, in the order of the keyboard's focus."""
        return {name: target.area for name, target in self.page.targets.items()}

    # For subclasses

    def compose(self) -> Page:
        """A new page for the present state."""
        raise NotImplementedError

    def viewport_for(self, size: Size) -> Viewport:
        """The design to show in a window of this size."""
        return Viewport(size)

    def on_touch(self, touch: Touch) -> None:
        """A finger or a mouse button has come down, moved or lifted."""

    def on_scroll(self, scroll: Scroll) -> None:
        """The mouse's wheel has turned."""

    def on_key(self, press: KeyPress) -> None:
        """A key has come down, or is repeating."""
