"""The exhibit as one object that needs no window: events and time go in, and frames come out."""

import gc
from collections.abc import Callable
from datetime import datetime

import pygame
from numpy.random import RandomState
from pygame import Rect, Surface
from pygame.event import Event

from markone.kiosk.activities.machines import paced
from markone.kiosk.config.exhibit import Exhibit
from markone.kiosk.config.languages import Language
from markone.kiosk.input.focus import Focus
from markone.kiosk.input.presence import Place, Presence
from markone.kiosk.input.touches import Finger, Touch, Touches
from markone.kiosk.screens.home import Languages, Menu, choose_language
from markone.kiosk.screens.staff import Lock, Pin, Staff
from markone.kiosk.screens.waiting import Attract, Closed, StillThere
from markone.kiosk.service.sound import Sound
from markone.kiosk.service.usage import Usage
from markone.kiosk.view.instruments import Instruments, paint_focus
from markone.kiosk.view.layout import Window
from markone.kiosk.view.page import Key, Page
from markone.kiosk.view.painter import Painter
from markone.kiosk.visit import House, Screen, Visit
from markone.machine.machine import Machine
from markone.spec.units import microseconds
from markone.ui.palette import ENAMEL, IVORY, mix

LONGEST_FRAME_SECONDS = 1.0
SETTLING_SECONDS = 0.26
"""Targets are deaf for this long after one is pressed, so that a double tap does not act on the next screen too, and
drumming fingers cannot make the screen flash."""
STAFF_HOLD_SECONDS = 3.0
_STAFF_CORNER = Rect(-2000, -2000, 2200, 2180)
_PLAIN = mix(IVORY, ENAMEL, 0.75)


class Kiosk:
    def __init__(
        self,
        exhibit: Exhibit,
        size: tuple[int, int],
        *,
        sound: Sound | None = None,
        usage: Usage | None = None,
        now: Callable[[], datetime] = datetime.now,
        uptime_seconds: float = 0.0,
    ) -> None:
        """`now` is read only for the opening hours. The kiosk's clock and its machine's start at `uptime_seconds`."""
        self.wants_exit = False
        self.touches = 0
        """Presses of the screen and of the keys so far."""
        self._exhibit, self._sound, self._now, self._seconds = exhibit, sound or Sound(), now, uptime_seconds
        instruments = Instruments(Machine(paced(exhibit.spec), ["0", "1"], exhibit.seed))
        chance = RandomState(exhibit.seed % 2**32)
        self._house = House(exhibit, usage or Usage(), instruments, chance, self._reset)
        self._lock = Lock(exhibit.pin) if exhibit.pin else None
        self._touches, self._presence, self._painter = Touches(), Presence(), Painter()
        self._by_keys = False
        self._held_keys: set[int] = set()
        self._corner: tuple[Finger, float] | None = None
        self._deaf_until = self._seconds
        self._page: Page | None = None
        self._littered = False
        """Whether a past visitor's drawings may linger in cycles of references."""
        self._heard: Machine | None = None
        self._warning: StillThere | None = None
        self.visit = Visit(self._house)
        self.resize(size)
        self._wait()

    @property
    def screen(self) -> Screen:
        return self._warning or self.visit.aside or self.visit.screen

    @property
    def screen_name(self) -> str:
        return self.screen.name

    @property
    def page(self) -> Page:
        """What is on show at this instant."""
        if self._page is None:
            self._page = self._compose()
        return self._page

    def speak(self, language: Language) -> None:
        self.visit.language, self._page = language, None

    def targets(self) -> dict[str, Rect]:
        """What can be pressed, in the window's pixels and in the order of the keys."""
        return {name: self._window.pixels(target.rect) for name, target in self.page.targets.items()}

    def resize(self, size: tuple[int, int]) -> None:
        """The next frame is drawn whole."""
        self._window = Window(size, self._exhibit.screen.pixels_per_mm(size))
        self._page = None
        self._painter.forget()

    def handle(self, event: Event) -> None:
        if event.type == pygame.KEYDOWN and event.key not in self._held_keys:
            self._held_keys.add(event.key)
            self._key(event.key)
        elif event.type == pygame.KEYUP:
            self._held_keys.discard(event.key)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._held_keys.clear()
        elif touch := self._touches.read(event, self._window.size, self._seconds):
            self._touch(touch)
        self._page = None

    def update(self, seconds: float) -> None:
        seconds = min(max(seconds, 0), LONGEST_FRAME_SECONDS)
        self._seconds += seconds
        self._presence.wait(0 if self.screen.awaited else seconds)
        if self._lock:
            self._lock.barred_seconds = max(0, self._lock.barred_seconds - seconds)
        if self._corner and self._seconds - self._corner[1] >= STAFF_HOLD_SECONDS:
            self._corner = None
            self._ask_pin()
        if self._waiting:
            if self._exhibit.hours.is_open(self._now()) == isinstance(self.screen, Closed):
                self._wait()
        else:
            self._mind_idleness()
        self.screen.update(seconds)
        self._listen()
        self._page = None
        if self._littered:
            self._littered = False
            gc.collect()

    def draw(self, surface: Surface) -> list[Rect]:
        """The parts that were redrawn. The same surface must come back unchanged, or `resize` be called."""
        return self._painter.paint(surface, self.page)

    # Between visitors

    @property
    def _waiting(self) -> bool:
        return isinstance(self.screen, Attract | Closed)

    def _reset(self) -> None:
        """Forget knobs, drawings and language."""
        self._littered |= "began_teaching" in self.visit.counted
        self.visit, self._warning, self._page = Visit(self._house), None, None
        self.visit.go(Menu(self.visit))
        self._focus = Focus()
        self._painter.forget()
        self._house.instruments.wipe()
        self._listen()

    def _wait(self) -> None:
        self._reset()
        visit = self.visit
        visit.go(
            Attract(visit, microseconds(self._seconds)) if self._exhibit.hours.is_open(self._now()) else Closed(visit)
        )

    def _mind_idleness(self) -> None:
        idle = self._exhibit.idle
        left = idle.seconds + idle.warning_seconds - self._presence.idle_seconds
        if left <= 0:
            if self.visit.counted:
                self._house.usage.count("idle_resets")
            self._wait()
        elif left <= idle.warning_seconds:
            self._warning = self._warning or StillThere(self.visit)
            self._warning.seconds_left = left

    def _listen(self) -> None:
        watch = self.screen.watch
        machine = watch.machine if watch and (self._exhibit.sound.attract or not self._waiting) else None
        if machine is not self._heard:
            self._heard = machine
            self._sound.follow(machine)

    def _ask_pin(self) -> None:
        if self._lock:
            self._reset()
            self._presence.idle_seconds = 0
            visit = self.visit
            visit.go(Pin(visit, self._lock, lambda: visit.go(Staff(visit, self._sound, self._exit))))

    def _exit(self) -> None:
        self.wants_exit = True

    # Hands

    def _greet(self, place: Place) -> bool:
        """Note a press, and say whether the screen may have it. One that wakes the exhibit does nothing else."""
        person = self._presence.press(place)
        self.touches += person
        if not (self._waiting or self._warning):
            return True
        if person:
            if self._waiting:
                self._reset()
            self._warning, self._deaf_until = None, self._seconds + SETTLING_SECONDS
        return False

    def _touch(self, touch: Touch) -> None:
        point = self._window.in_design(touch.point)
        in_corner = _STAFF_CORNER.collidepoint(point)
        if self._corner and self._corner[0] == touch.finger and (touch.kind == "up" or not in_corner):
            self._corner = None
        if touch.kind == "up":
            self.visit.screen.lift(touch.finger)
        elif touch.kind == "move":
            self.screen.drag(touch.finger, point)
        else:
            self._by_keys = False
            if in_corner:
                self._corner = touch.finger, self._seconds
            name = next((name for name, target in self.page.targets.items() if target.rect.collidepoint(point)), None)
            x_mm, y_mm = (pixels / self._window.pixels_per_mm for pixels in touch.point)
            if self._warning and name == "start_over":
                self._warning = None
            if self._greet((x_mm, y_mm)):
                self.visit.pressed_at = touch.point
                if name:
                    self._operate(name)
                else:
                    self.screen.press(touch.finger, point)

    def _key(self, code: int) -> None:
        action = self._exhibit.keys.actions.get(code)
        self._by_keys = True
        if self._warning and action == "start_over":
            self._warning = None
        if action == "staff":
            self._presence.press(code)
            self._ask_pin()
        elif self._greet(code):
            self.visit.pressed_at = None
            names = list(self.page.targets)
            if action in ("next", "previous"):
                self._focus.move(names, 1 if action == "next" else -1)
            elif action == "select" and self._focus.name:
                self._operate(self._focus.name)
            elif action == "start_over":
                self._operate(action)
            elif action == "language":
                languages = self._exhibit.languages
                choose_language(self.visit, languages[(languages.index(self.visit.language) + 1) % len(languages)])

    def _operate(self, name: str) -> None:
        if name in self.page.targets and (self._seconds >= self._deaf_until or self.screen.typed_on):
            action, self._page = self.page.targets[name].action, None
            self._deaf_until = self._seconds + SETTLING_SECONDS
            before = self.screen_name
            action()
            if self.screen_name != before:
                self._presence.trust()

    # The page

    @property
    def _shown_focus(self) -> str | None:
        return self._focus.name if self._by_keys and not self._waiting else None

    def _compose(self) -> Page:
        screen, page = self.screen, Page(self._window, self.visit.language, self._shown_focus)
        screen.compose(page)
        if not self._waiting:
            self._compose_bar(page)
        self._focus.follow(screen, list(page.targets), page.default)
        if page.focus != self._shown_focus:
            return self._compose()
        if page.focus:
            page.piece(page.targets[page.focus].rect.inflate(14, 14), paint_focus)
        return page

    def _compose_bar(self, page: Page) -> None:
        """The keys that every screen has."""
        screen, visit = self.screen, self.visit
        at_menu = isinstance(screen, Menu)
        keys = [(Key("start_over", page.say("keys.start_over"), self._reset, "again"), 24, 212)]
        if not (at_menu or self._warning):
            keys.append((Key("menu", page.say("keys.menu"), lambda: visit.go(Menu(visit)), "menu"), 244, 180))
        offered = isinstance(screen, Languages | StillThere) or (isinstance(screen, Menu) and screen.offers_languages)
        if len(self._exhibit.languages) > 1 and not offered:
            keys.insert(0, (Key("language", page.say("keys.language"), self._offer_languages, "globe"), 1696, 200))
        for key, left, width in keys:
            page.small_key(key, page.in_bar(left, width), _PLAIN)

    def _offer_languages(self) -> None:
        self.visit.aside = Languages(self.visit)
